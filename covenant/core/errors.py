"""Failures that have a name and can be told in one line."""


class Failure(Exception):
    """Something could not be judged or done. `code` is stable; the wording is not."""

    def __init__(self, code: str, message: str, details: list[str] | None = None) -> None:
        super().__init__(code, message, details)
        self.code = code
        self.message = message
        self.details = details or []  # Further lines, such as each fault of a config.

    def __str__(self) -> str:
        return "\n".join([self.message, *self.details])


class ConfigError(Failure):
    """There is no config, more than one, or one that does not load."""


class RunawayRule(Failure):
    """A rule took too much time or memory, and its worker was ended."""


class Interruption(BaseException):
    """Raised by a signal handler, at any point. It is no Exception, so that no handler on the way can swallow it."""

    def __init__(self, code: str, message: str) -> None:
        self.failure = Failure(code, message)


class NeedsCaller(BaseException):
    """Raised by `caller.require()`. It is no Exception, so that no handler on the way turns it into a verdict."""
