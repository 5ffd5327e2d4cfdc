"""The result of analysing a command line."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.streams import Stream


class Write:
    """A file or folder that may be created, changed or removed.

    `path` is absolute, as written. `real` has links resolved as the operation would resolve them, and `unfollowed` only
    those among the folders. `recursive` says that what lies below the folder is affected too. Unless `exact`, the name
    holds U+FFFD for a part that is unknown.
    """

    __slots__ = ("append", "content", "exact", "path", "real", "recursive", "removes", "unfollowed")

    def __init__(
        self,
        path: str,
        unfollowed: str,
        real: str,
        *,
        removes: bool = False,
        recursive: bool = False,
        append: bool = False,
        exact: bool = True,
        content: Stream | None = None,
    ) -> None:
        self.path, self.unfollowed, self.real, self.exact = path, unfollowed, real, exact
        self.removes, self.recursive, self.append = removes, recursive, append
        self.content = content

    @property
    def text(self) -> str | None:
        """What is written, when all of it stands in the command."""
        return self.content.literal() if self.content else None

    def key(self) -> tuple[object, ...]:
        return self.path, self.real, self.removes, self.recursive, self.append, self.text

    def __repr__(self) -> str:
        marks = [name for name in ("removes", "recursive", "append") if getattr(self, name)]
        return f"Write({', '.join([repr(self.path), *marks])})"


class Effects:
    __slots__ = ("background", "handed", "side_effects", "unknown", "writes")

    def __init__(self) -> None:
        self.writes: list[Write] = []
        self.handed: list[tuple[str, str]] = []  # A path, and the program of unknown effect that is given it.
        self.unknown: list[str] = []  # Why some effect or target cannot be known.
        self.background = False  # A job may outlive the call.
        self.side_effects = False  # Something changes that no write lists, such as git's index or HEAD.

    @property
    def read_only(self) -> bool:
        """Proven to change no file and not to move HEAD."""
        return not (self.writes or self.unknown or self.side_effects)
