"""The result of analysing a command line. In any text here, U+FFFD stands for a part that is not known."""

from collections.abc import Callable

from msgspec import Struct

from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN, known


class Write(Struct, frozen=True, eq=False):
    """A file or folder that may be created, changed or removed."""

    path: str  # Absolute, as written.
    unfollowed: str  # With the links among its folders resolved.
    real: str  # With links resolved as the operation would resolve them.
    removes: bool = False
    recursive: bool = False  # What lies below the folder is affected too.
    append: bool = False
    makes_folder: bool = False
    exact: bool = True  # All of the name is known.
    content: Stream | None = None
    program: str = ""
    by_editor: bool = False  # The program does only what the line spells out, as `sed` and a redirect do.
    origin: str = ""  # As `copy_of`, for a write without `content`.
    sure_of_origin: bool = False  # Nothing unknown has run that may have changed the origin.
    outcome: Stream | None = None  # What an edit in place leaves, for a write without `content`.

    @property
    def text(self) -> str | None:
        """What is written, when all of it stands in the command."""
        if self.content is None:
            return None
        return self.content.literal()

    @property
    def foreseen(self) -> str | None:
        """What the file will hold, if that can be worked out from the command and the disk. This is costly."""
        if self.append:
            return None
        stream = self.content or self.outcome
        if self.text is None and stream and self.sure_of_origin and known(stream.text()):
            return stream.text()
        return self.text

    @property
    def typed(self) -> str:
        """What is written, as far as it stands in the command."""
        if self.content is None:
            return UNKNOWN
        return self.content.typed_part()

    @property
    def by_hand(self) -> bool:
        """Whether the line itself edits the file. `protoc --go_out=.` does not, and nor does `./generate > file`."""
        return self.by_editor and not (self.content and self.content.generated)

    @property
    def copy_of(self) -> str:
        """Where all the new content comes from, if that is certain.

        That is the real path of a file as it is before the line runs, or git's name for a blob: `REVISION:PATH`, or
        `:PATH` for the index.
        """
        if self.append or not self.sure_of_origin:
            return ""
        if self.content:
            return self.content.copy_of
        return self.origin

    def key(self) -> tuple[object, ...]:
        return self.path, self.real, self.removes, self.recursive, self.append, self.typed


class PartialText(Struct, frozen=True):
    """What a line leaves in a file when only some of it stands in the command, as in a heredoc with one `$(date)`."""

    real: str
    text: str
    append: bool  # It comes after what the file holds now.


class Read(Struct, frozen=True):
    """A file whose content a program is given, or with `recursive` a folder and all below it."""

    path: str  # Absolute, as written.
    real: str  # With links resolved.
    recursive: bool
    program: str
    shows: Callable[[str], bool] | None = None  # For a search, whether it would print some of the file at a real path.
    new_real: str = ""  # The name that a move or a hard link gives it, under which it could be read later.


class CommandRun(Struct, frozen=True):
    """A builtin or program that may run. A wrapper and the command that it starts are one each."""

    name: str  # Without its folder. For git it has the subcommand, as in `git commit`.
    args: tuple[str, ...]  # Expanded. For git, those after the subcommand.
    argv: tuple[str, ...]  # All of its words, expanded.
    cwd: str  # For git, after `-C`.
    source: str  # The simple command as it was typed, wrappers included.
    input: Stream
    files: dict[str, Stream]  # The arguments that name a file which the line wrote earlier.

    @property
    def stdin(self) -> str | None:
        """The standard input, when all of it stands in the command."""
        return self.input.literal()


class Effects(Struct):
    writes: list[Write] = []
    commands: list[CommandRun] = []  # In the order in which they start.
    handed: list[tuple[str, str]] = []  # A path, and the program of unknown effect that is given it.
    unknown: list[str] = []  # Why some effect or target cannot be known.
    background: bool = False  # A job may outlive the call.
    side_effects: bool = False  # Something changes that no write lists, such as git's index or HEAD.
    find_reads: Callable[[], list[Read]] = list

    @property
    def reads(self) -> list[Read]:
        """Worked out when first asked for, since that may list whole folders."""
        return self.find_reads()

    @property
    def partial_texts(self) -> list[PartialText]:
        standing: dict[str, list[Write]] = {}  # For each file, the writes that no later one replaces.
        for write in self.writes:
            if not write.append:
                standing.pop(write.real, None)
            if write.exact and write.content:
                standing.setdefault(write.real, []).append(write)
        found = []
        for real, writes in standing.items():
            text = "".join(write.typed for write in writes)
            if UNKNOWN in text and text.replace(UNKNOWN, "").strip():
                found.append(PartialText(real, text, writes[0].append))
        return found

    @property
    def read_only(self) -> bool:
        """Proven to change no file and not to move HEAD."""
        return not (self.writes or self.unknown or self.side_effects)
