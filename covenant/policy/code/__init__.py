"""Compiling the patterns and ast-grep rules of `forbidCode` and `keepCode`."""
