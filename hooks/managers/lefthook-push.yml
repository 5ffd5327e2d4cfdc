@JOB@:
  files: echo @CONFIG@ # Lefthook skips a job for which it finds no file.
  run: @COMMAND@
  use_stdin: true
