disciplines:
  - id: unresolved
    why: A conflict marker means that a merge was left unfinished.
    fix: Choose what the merged text should be, then delete the marker lines.
    # Git puts a label after each of these. A row of signs alone can be the underline of a heading.
    forbid: '^(?:<<<<<<<|>>>>>>>|\|\|\|\|\|\|\|)(?= \S)'
    examples:
      breaks:
        - {path: app.py, pre: "a = 1\n", post: "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> topic\n"}
        - {path: README.md, post: "Kept text\r\n>>>>>>> 4f2a9c1 (Reword the title)\r\n"}
        - {path: app.py, post: "||||||| merged common ancestors\n"}
      passes:
        - {path: README.md, post: "Install\n=======\n"}
        - {path: guide.rst, post: "=======\nInstall\n=======\n\nOptions\n>>>>>>>\n\nDetails\n<<<<<<<\n"}
        - {path: guide.md, post: "A conflict starts with:\n\n    <<<<<<< HEAD\n"}
        - {path: merge.py, post: "if line.startswith('<<<<<<< '):\n"}
        - {path: build.log, post: ">>>>>>>>>>>> starting\n"}
