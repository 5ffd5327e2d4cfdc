- repo: local
  hooks:
    - id: pdks
      name: pdks
      entry: @COMMAND@
      language: system
      pass_filenames: false
      always_run: true
      verbose: true
      stages: [pre-commit]
