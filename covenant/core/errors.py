"""Failures that have a name and can be told in one line."""

from __future__ import annotations


class Failure(Exception):
    """Something could not be judged or done. `code` is stable; the wording is not."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
