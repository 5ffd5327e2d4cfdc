"""Failures that have a name and can be told in one line."""

from __future__ import annotations


class Failure(Exception):
    """Something could not be judged or done. `code` is stable; the wording is not."""

    def __init__(self, code: str, message: str, details: list[str] | None = None) -> None:
        self.code = code
        self.message = message
        self.details = details or []  # Further lines, such as each fault of a config.

    def __str__(self) -> str:
        return "\n".join([self.message, *self.details])


class ConfigError(Failure):
    """There is no config, more than one, or one that does not load."""


class Interruption(BaseException):
    """Raised by a signal handler, at any point. It is no Exception, so that no handler on the way can swallow it."""

    def __init__(self, code: str, message: str) -> None:
        self.failure = Failure(code, message)
