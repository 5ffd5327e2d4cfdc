"""Rules that read code, beside ast-grep and Semgrep: `python bench/code_rules.py [commit|edit|packs]`.

It needs ruff on PATH. Semgrep is left out unless it is there too.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import (
    BARE_PYTHON,
    ENV,
    PDKS,
    WITH_RESIDENT,
    Command,
    race,
    sh,
    show,
    start_resident,
    stdlib_repository,
    twenty_rules,
)
from speed import adopt, hook, payload

AST_GREP = str(Path(sys.executable).with_name("ast-grep"))
FILES = 1000
# Half of them are common in the standard library.
CALLS = (
    "print eval exec breakpoint input os.system os.popen time.sleep pickle.loads yaml.load subprocess.call sys.exit"
    " tempfile.mktemp hashlib.md5 random.random globals datetime.utcnow pdb.set_trace requests.get os.chmod"
).split()
RULES = [{"id": call, "enforce": "block", "in": "*.py", "forbidCode": f"{call}($$$)"} for call in CALLS]
# No text screens these out, and nearly every large file has old matches.
SHAPES = [
    *("print($$$)", "eval($A)", "open($A)", "time.sleep($A)", "sys.exit($$$)", "os.path.join($$$)", "$A.format($$$)"),
    *("$A == None", "$A != None", "type($A) == $B", "len($A) == 0", "lambda: $A", "assert $A, $B"),
    *("raise Exception($$$)", "subprocess.run($$$, shell=True)"),
    {"kind": "import_statement", "inside": {"kind": "function_definition", "stopBy": "end"}},
    {"kind": "global_statement"},
    {"kind": "wildcard_import"},
    {"kind": "except_clause", "regex": "^except:"},
    {"kind": "default_parameter", "has": {"field": "value", "kind": "list"}},
]
PACKS = ["secrets", "honest-tests", "honest-checks", "git-safety", "conflict-markers"]


def append(files, text):
    for file in files:
        file.write_bytes(file.read_bytes() + text.encode())


def insert(files, lines):
    """Into the middle of each file, in front of a `return`."""
    for file in files:
        data = file.read_bytes()
        found = re.compile(rb"^( +)return ", re.MULTILINE).search(data, len(data) // 2)
        place, indent = (found.start(), found[1]) if found else (len(data), b"")
        file.write_bytes(data[:place] + b"".join(indent + line + b"\n" for line in lines) + data[place:])


def reformat(files):
    """ruff fails on the few test files that are broken on purpose, and formats the rest."""
    subprocess.run(["ruff", "format", "--isolated", "--no-cache", *files], env=ENV, capture_output=True)


EDITS = {
    "a statement at the end of each": lambda files: append(files, "\nchanged = 1\n"),
    "a statement in the middle of each": lambda files: insert(files, [b"changed = 1"]),
    "a string of two lines in each": lambda files: insert(files, [b'text = """', b'"""']),
}


def commit(folder):
    commit_under(folder / "calls", [f"{call}($$$)" for call in CALLS])
    commit_under(folder / "shapes", SHAPES)


def commit_under(folder, code):
    root = folder / "project"
    rules = [{"id": f"r{number}", "enforce": "block", "in": "*.py", "forbidCode": it} for number, it in enumerate(code)]
    files = stdlib_repository(root, {"disciplines": rules})
    files = [files[number * len(files) // FILES] for number in range(FILES)]
    names = [str(file.relative_to(root)) for file in files]
    objects = [{"pattern": each} if isinstance(each, str) else each for each in code]
    for_ast_grep = [{"id": f"r{number}", "language": "python", "rule": each} for number, each in enumerate(objects)]
    (folder / "ast-grep.yml").write_text("\n---\n".join(map(json.dumps, for_ast_grep)))
    scan = [AST_GREP, "scan", "--rule", str(folder / "ast-grep.yml"), "--report-style=short", *names]
    commands = {"ast-grep scan": Command(scan, cwd=root), "pdks": Command([PDKS, "check"], cwd=root)}
    if shutil.which("semgrep") and code is not SHAPES:
        terms = {"languages": ["python"], "severity": "INFO", "message": "forbidden"}
        for_semgrep = [{"id": call, "pattern": f"{call}(...)", **terms} for call in CALLS]
        (folder / "semgrep.yml").write_text(json.dumps({"rules": for_semgrep}))
        offline = ["--metrics=off", "--disable-version-check"]
        commands["Semgrep"] = Command(["semgrep", "scan", *offline, f"--config={folder}/semgrep.yml", *names], cwd=root)
    heading = f"20 {folder.name}, {FILES:,} staged files"
    for title, change in EDITS.items():
        change(files)
        sh("git add -A", root)
        show(f"{heading}, {title}", race(commands, rounds=5, budget=30), "ast-grep scan")
        commands.pop("Semgrep", None)  # It is slow, and reads the same files again.
        sh("git reset -q --hard", root)
    shutil.copytree(root / "lib", folder / "old/lib")
    reformat(files)
    sh("git add -A", root)
    both = Command([*scan, *(f"../old/{name}" for name in names)], cwd=root)
    times = race(commands | {"ast-grep scan, old and new": both}, rounds=5, budget=30)
    show(f"{heading}, all reformatted, so that old and new are parsed", times, "ast-grep scan")
    sh("git reset -q --hard", root)
    sh("git rm -q --cached -- $NAMES; git commit -qm without; git add -A", root, NAMES=" ".join(names))
    commands["pdks"].expect = 2
    show(f"{heading}, all new", race(commands, rounds=5, budget=30), "ast-grep scan")


def edit(folder):
    adopt(folder, RULES)
    edits = {
        "not parsed, 2,600 lines": ("lib/argparse.py", "x = 1", 0),
        "parsed, 150 lines": ("lib/colorsys.py", "report.print(1)", 0),
        "refused, 150 lines": ("lib/colorsys.py", "print(1)", 2),
        "parsed on both sides, 490 lines": ("lib/textwrap.py", "report.print(1)", 0),
        "parsed on both sides, 2,600 lines": ("lib/argparse.py", "report.print(1)", 0),
        "refused, 2,600 lines": ("lib/argparse.py", "print(1)", 2),
    }
    commands = {"bare Python": Command(BARE_PYTHON)}
    for name, (path, line, expect) in edits.items():
        change = {"file_path": f"{folder}/{path}", "old_string": "\n__all__ =", "new_string": f"\n{line}\n__all__ ="}
        commands[name] = hook(folder, payload(folder, "Edit", change), expect=expect)
    show("An agent's edit, 20 code rules", race(commands, rounds=41), "bare Python")


def packs(folder):
    changes = {
        "5 modules": ["argparse", "textwrap", "shlex", "json/decoder", "csv"],
        "3 modules and 2 tests": ["argparse", "textwrap", "shlex", "test/test_textwrap", "test/test_csv"],
    }
    configs = {"20 text rules": {"disciplines": twenty_rules()}, "all packs": {"use": PACKS}}
    for number, config in enumerate(configs.values()):
        stdlib_repository(folder / str(number), config)
        start_resident(folder / str(number))
    for title, modules in changes.items():
        commands = {}
        for number, name in enumerate(configs):
            root = folder / str(number)
            sh("git reset -q --hard", root)
            append([root / f"lib/{module}.py" for module in modules], "\n\ndef test_sum():\n    assert sum([1]) == 1\n")
            sh("git add -A", root)
            commands[name] = Command([PDKS, "covenant", "check"], cwd=root, env=WITH_RESIDENT)
            commands[f"{name}, no resident"] = Command([PDKS, "covenant", "check"], cwd=root)
        show(f"A commit of {title}", race(commands), "20 text rules")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["commit", "edit", "packs"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"commit": commit, "edit": edit, "packs": packs}[name](Path(scratch).resolve())
