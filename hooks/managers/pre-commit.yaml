- repo: local
  hooks:
    - id: @JOB@
      name: @JOB@
      entry: @COMMAND@
      language: system
      pass_filenames: @TAKES_FILE@
      always_run: true
      verbose: true
      stages: [@HOOK@]
