"""Failures that have a name and can be told in one line."""

from covenant.core.credentials import hide_credentials


class Failure(Exception):
    """Something could not be judged or done. `code` is stable; the wording is not."""

    def __init__(self, code: str, message: str, details: list[str] | None = None) -> None:
        self.code = code
        # Masked here, since a message can quote a URL, a command or a line of a file, and goes to many places.
        self.message = hide_credentials(message)
        self.details = [hide_credentials(line) for line in details or ()]  # Such as each fault of a config.
        super().__init__(code, self.message, self.details)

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
