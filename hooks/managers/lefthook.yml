@HOOK@:
  commands:
    @JOB@:
      run: @COMMAND@
      interactive: true
