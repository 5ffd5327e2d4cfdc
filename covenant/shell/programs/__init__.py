"""What each program does with its arguments. `table` says which module knows which name.

To add a program:

- if it only reads, add a word to `readers`;
- if it edits its operands, perhaps only with an option, add a row to `tools`;
- if it runs another command, add a row to `wrappers`;
- otherwise write a function that takes an `Invocation`, marked `@program("name")`.

Then add commands to `tests/shell/samples/`. `PDKS_RUN_ALL_SAMPLES=1 pytest tests/shell` runs every sample in a
throw-away project to check that it is in the right file, and compares the parser with `shfmt` on installed scripts.
"""
