pre-commit:
  commands:
    pdks:
      run: @COMMAND@
      interactive: true
