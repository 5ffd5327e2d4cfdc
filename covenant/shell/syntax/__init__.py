"""Bash text to a syntax tree."""
