"""One run of one program: what its model may ask, and how it reports what would happen."""

from __future__ import annotations

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.effects import Write
from covenant.shell.options import Options
from covenant.shell.overlay import MadeEntry, basename, join, normal
from covenant.shell.state import LIKELY, MAYBE
from covenant.shell.streams import Stream
from covenant.shell.values import OR, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from covenant.shell.interpreter import Shell
    from covenant.shell.state import ShellState

_STANDARD = {"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2"}


class Invocation:
    """Names are as the program gets them: relative to `cwd`, and perhaps unknown in part."""

    def __init__(self, shell: Shell, state: ShellState, argv: list[str]) -> None:
        self.shell, self.state, self.overlay = shell, state, shell.overlay
        self.program, self.name, self.args = argv[0], basename(argv[0]), argv[1:]
        self.cwd = state.cwd
        self.printed = False
        self.after = [state]  # More than one when a builtin may leave the shell in several ways.

    def options(self, spec: str = "", stop_at_operand: bool = False) -> Options:
        """Also records the writes to the files that options marked `>` name."""
        options = Options(self.args, spec, stop_at_operand)
        if ">" in spec and any(arg.startswith(UNKNOWN) for arg in options.operands):  # It may be such an option.
            self.shell.effects.side_effects = True
        for name in options.outputs:
            self.write(name)
        return options

    def variable(self, name: str, default: str = "") -> str:
        value = self.state.variables.get(name, self.shell.env.get(name))
        return value if isinstance(value, str) and OR not in value else default

    def path(self, name: str) -> str:
        if name.startswith("/proc/self/cwd/"):
            name = "." + name.removeprefix("/proc/self/cwd")
        return join(self.cwd, name)

    def real(self, name: str, follow: bool = True) -> str:
        return self.overlay.resolve(self.path(name), follow)

    def kind(self, name: str, follow: bool = True) -> str | None:
        return self.overlay.kind(self.real(name, follow)) if name else None

    def is_folder(self, name: str) -> bool:
        return self.kind(name) == FOLDER

    @property
    def stdin(self) -> Stream:
        return self.state.descriptors["0"]

    def descriptor(self, name: str) -> Stream | None:
        """The stream behind a name such as `/dev/stdin` or `/dev/fd/3`."""
        number = _STANDARD.get(name) or (name[8:] if name.startswith("/dev/fd/") else "")
        return self.state.descriptors.get(number) or self.shell.pipes.get(number)

    def open(self, name: str) -> Stream:
        if name == "/dev/null":
            return Stream()
        return self.stdin if name == "-" else self.descriptor(name) or self.overlay.stream(self.real(name))

    def input(self, names: list[str]) -> Stream:
        """The named files in turn, or else standard input."""
        stream = Stream()
        for name in names or ["-"]:
            stream.add(self.open(name))
        return stream

    def print(self, content: str | Callable[[], str] | Stream) -> None:
        self.printed = True
        self.state.descriptors["1"].add(content)

    def predict(self, produce: Callable[[], str]) -> None:
        """Print what depends on the disk, which is unknown where there is no disk to ask."""
        self.print(produce if self.overlay.disk else UNKNOWN)

    def write(self, name: str, content: Stream | None = None, append: bool = False) -> None:
        """Open a file for writing, through any link."""
        if write := self._record(name, True, append=append, content=content):
            whole = content if not append else None
            if append and content:
                earlier = self.overlay.stream(write.real) if self.overlay.kind(write.real) else Stream()
                whole = Stream(lambda: earlier.text() + content.text())
            if self.overlay.kind(write.real) != FOLDER:
                self.overlay.put(write.real, MadeEntry(FILE, content=whole))

    def change(self, name: str, recursive: bool = False, follow: bool = True) -> None:
        """Change a mode, an owner or a time, or the content in a way that leaves it of no further use here."""
        self._record(name, follow, recursive=recursive and self.kind(name, follow) not in (FILE, LINK))

    def replace(self, name: str, entry: MadeEntry | None = None) -> None:
        """Put something new under the name, without following a link that is there."""
        write = self._record(name, False, content=entry.content if entry else None)
        if write and not (self.shell.doubt and self.overlay.kind(write.real) == LINK):
            self.overlay.put(write.real, entry or MadeEntry(FILE))

    def make_folder(self, name: str) -> None:
        """Unless something is there already."""
        if not self.kind(name):
            self.replace(name, MadeEntry(FOLDER))

    def remove(self, name: str, recursive: bool = False) -> None:
        recursive = recursive and self.kind(name, follow=False) not in (FILE, LINK)
        write = self._record(name, False, removes=True, recursive=recursive)
        if write and not self.shell.doubt:
            self.overlay.discard(write.real)

    def _record(self, name: str, follow: bool, content: Stream | None = None, **marks: bool) -> Write | None:
        path = self.path(name)
        if not name or (normal(path).startswith("/dev/") and not normal(path).startswith("/dev/shm/")):
            return None
        self.overlay.budget.spend(4)
        if UNKNOWN in path:
            self.shell.note(f"{self.name} writes to a path that is not known")
            if not name.strip(UNKNOWN):
                self.hand(["."])
                return None
        unfollowed = self.overlay.resolve(path, False)
        real = self.overlay.resolve(path, True) if follow else unfollowed
        write = Write(normal(path), unfollowed, real, exact=UNKNOWN not in path, content=content, **marks)
        self.shell.effects.writes.append(write)
        return write

    def hand(self, names: Iterable[str]) -> None:
        """Note paths that are given to something whose effect is not known."""
        for name in dict.fromkeys(names):
            if name.strip(UNKNOWN) and len(name) < 1024 and "\n" not in name:
                for path in (normal(self.path(name)), self.real(name)):
                    self.shell.handed[path, self.name] = None

    def unknown(self, args: list[str] | None = None, why: str = "") -> None:
        """The effect cannot be known. The paths among `args`, by default all arguments, count as handed over."""
        from covenant.shell.mentions import paths_in_arguments

        self.shell.note(why or f"what {self.name} writes is not known")
        self.shell.runs_as_code(self.stdin)
        self.hand(paths_in_arguments(self, [*(self.args if args is None else args), *self.state.given]))
        self.state.status = MAYBE

    def unreadable(self, code: str, why: str = "") -> None:
        """Code that cannot be followed: every word of it counts as handed over."""
        from covenant.shell.mentions import words_in_text

        self.shell.note(why or f"the code given to {self.name} cannot be followed")
        self.hand(words_in_text(code))

    def child(self, cwd: str = "", stdin: Stream | None = None) -> ShellState:
        """The state in which a process started by this one begins."""
        state = self.state.copy(LIKELY)
        state.cwd, state.traps = normal(self.path(cwd)), ()
        if stdin:
            state.descriptors = {**state.descriptors, "0": stdin}
        self.printed = True
        self.state.status = MAYBE
        return state

    def run(self, argv: list[str], cwd: str = "", stdin: Stream | None = None) -> str:
        """Start another program, and return its status."""
        state = self.child(cwd, stdin)
        return self.shell.process(lambda: self.shell.invoke(argv, state, functions=False)) if argv else LIKELY

    def run_script(self, code: str, arguments: list[str] | None = None, cwd: str = "") -> None:
        state = self.child(cwd)
        state.arguments = arguments or ["sh"]
        self.shell.process(lambda: self.shell.evaluate(code, state))
