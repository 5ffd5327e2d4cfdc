"""Syntax trees, through ast-grep: the languages, reading a pattern as its author means it, and searching."""
