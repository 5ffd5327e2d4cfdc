@HOOK@:
  commands:
    @JOB@:
      run: @COMMAND@
      use_stdin: true
