pre-commit:
  commands:
    @JOB@:
      run: @COMMAND@
      interactive: true
