"""One run of one program: what its model may ask, and how it reports what would happen."""

import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.effects import CommandRun, Read, Write
from covenant.shell.expansion.globs import glob
from covenant.shell.machine import Shell
from covenant.shell.mentions import input_paths, is_sentence, paths_in_arguments, words_in_text
from covenant.shell.options import Options
from covenant.shell.overlay import MadeEntry, basename, join, normal
from covenant.shell.state import LIKELY, MAYBE, ShellState
from covenant.shell.streams import Stream
from covenant.shell.values import OR, UNKNOWN, Exhausted

REDIRECT = "a redirect"
"""The name under which the shell itself opens a file."""

_STANDARD = {"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2"}
_OPTION_BEFORE_VALUE = re.compile(r"\A(--[\w-]+=|-\w)")
_MAX_NAME = 1024
_MAX_LOOKED_UP = 50  # Arguments of one command that may name a file which the line wrote.
_LOOKS_PER_WRITE = 2
# These write and print only what the line spells out. Any other program is taken to generate its output.
_EDITORS = """echo print printf cat tee sponge sed gsed awk gawk mawk nawk perl ruby php python pypy node nodejs bun
    tsx ts-node ed ex vi vim nvim nano pico emacs micro sudoedit patch apply_patch applypatch cp mv ln link install
    rename dd rm unlink shred touch truncate head tail sort uniq cut tr tac rev paste grep egrep fgrep rg jq yq sd
    base64 xargs find ditto"""
_EDITING = frozenset([*_EDITORS.split(), REDIRECT, "git apply"])


class Invocation:
    """Names are as the program gets them: relative to `cwd`, and perhaps unknown in part."""

    def __init__(self, shell: Shell, state: ShellState, argv: list[str]) -> None:
        self.shell = shell
        self.state = state
        self.overlay = shell.overlay
        self.program = argv[0]
        self.name = basename(argv[0])
        self.args = argv[1:]
        self.cwd = state.cwd
        self.printed = False
        self.followed = True  # All that it does is known.
        self.after = [state]  # More than one when a builtin may leave the shell in several ways.

    # What a model may ask.

    def options(self, spec: str = "", stop_at_operand: bool = False) -> Options:
        """Also records the writes to the files that options marked `>` name."""
        options = Options(self.args, spec, stop_at_operand)
        if ">" in spec and any(arg.startswith(UNKNOWN) for arg in options.operands):  # It may be such an option.
            self.has_side_effects()
        for name in options.outputs:
            self.write(name)
        return options

    def variable(self, name: str, default: str = "") -> str:
        value = self.state.variables.get(name, self.shell.env.get(name))
        if isinstance(value, str) and OR not in value:
            return value
        return default

    def path(self, name: str) -> str:
        if name.startswith("/proc/self/cwd/"):
            name = "." + name.removeprefix("/proc/self/cwd")
        return join(self.cwd, name)

    def real(self, name: str, follow: bool = True) -> str:
        return self.overlay.resolve(self.path(name), follow)

    def kind(self, name: str, follow: bool = True) -> str | None:
        if not name:
            return None
        return self.overlay.kind(self.real(name, follow))

    def is_folder(self, name: str) -> bool:
        return self.kind(name) == FOLDER

    def glob(self, pattern: str, hidden: bool = True) -> list[str]:
        """A glob that the program expands itself, where `**` crosses folders."""
        options = {"globstar"}
        if hidden:
            options.add("dotglob")
        try:
            return glob(self.overlay, self.cwd, pattern, frozenset(options))
        except Exhausted:
            return []

    # Input and output.

    @property
    def stdin(self) -> Stream:
        return self.state.descriptors["0"]

    def descriptor(self, name: str) -> Stream | None:
        """The stream behind a name such as `/dev/stdin` or `/dev/fd/3`."""
        if name.startswith("/dev/fd/"):
            number = name.removeprefix("/dev/fd/")
        else:
            number = _STANDARD.get(name, "")
        return self.state.descriptors.get(number) or self.shell.pipes.get(number)

    def open(self, name: str) -> Stream:
        if name == "/dev/null":
            return Stream()
        if name == "-":
            return self.stdin
        self.read([name])
        return self.descriptor(name) or self.overlay.stream(self.real(name))

    def text_from_line(self, name: str) -> str | None:
        """The text of a file that comes from this line: a pipe, a heredoc, or a file that it wrote."""
        entry = self.overlay.made(self.real(name))
        if name == "-" or self.descriptor(name) or (entry and entry.content):
            return self.open(name).text()
        return None

    def input(self, names: list[str]) -> Stream:
        """The named files in turn, or else standard input."""
        stream = Stream()
        for name in names or ["-"]:
            stream.add(self.open(name))
        return stream

    def read(self, names: Iterable[str], recursive: bool = False, shows: Callable[[str], bool] | None = None) -> None:
        """Note that the content of these files is read, and with `recursive` all that lies in these folders."""
        for name in names:
            if _may_be_path(name) and name != "-" and not name.startswith("/dev/"):
                self.shell.read[self.path(name), recursive and self.is_folder(name), self.name, shows] = None

    def rename(self, name: str, new_name: str) -> None:
        """Note that a file, or all that lies in a folder, gets another name. A symbolic link holds no content."""
        real, new_real = self.real(name, follow=False), self.real(new_name, follow=False)
        kind = self.overlay.kind(real)
        if kind == FOLDER and self.overlay.made(real):  # The disk does not show what it holds.
            for entry in self.overlay.entries(real):
                self.rename(join(real, entry), join(new_real, entry))
        elif kind in (FILE, FOLDER):
            self.shell.renamed.append(Read(real, real, kind == FOLDER, self.name, new_real=new_real))

    def read_later(
        self,
        list_names: Callable[[], list[str]],
        folders: Iterable[str] = (),
        shows: Callable[[str], bool] | None = None,
    ) -> None:
        """As `read`, for files that are costly to list. If there are too many, the folders stand for them."""

        def work() -> None:
            try:
                self.read(list_names(), shows=shows)
            except Exhausted:
                self.read(folders, recursive=True, shows=shows)

        self.shell.put_off.append(work)

    def print(self, content: str | Callable[[], str] | Stream) -> None:
        self.printed = True
        output = self.state.descriptors["1"]
        output.add(content)
        if not self._edits() or self.stdin.generated:
            output.generated = True

    def predict(self, produce: Callable[[], str]) -> None:
        """Print what depends on the disk, which is unknown where there is no disk to ask."""
        if self.overlay.disk:
            self.print(produce)
        else:
            self.print(UNKNOWN)

    def _edits(self) -> bool:
        return self.followed and self.name in _EDITING

    # Changes.

    def write(self, name: str, content: Stream | None = None, append: bool = False, copy_of: str = "") -> None:
        """Open a file for writing, through any link."""
        write = self._record(name, follow=True, append=append, content=content, origin=copy_of)
        if write is None:
            return
        kind = self.overlay.kind(write.real)
        if kind == FOLDER:
            return
        if append and content:
            earlier = self.overlay.stream(write.real) if kind else Stream()
            content = _joined(earlier, content)
        self.overlay.put(write.real, MadeEntry(FILE, content=content))

    def write_output(self, name: str) -> None:
        """As `write`, for a program that takes `-` to mean standard output."""
        if name != "-":
            self.write(name)

    def change(self, name: str, recursive: bool = False, follow: bool = True) -> None:
        """Change a mode, an owner or a time."""
        made = self.overlay.made(self.real(name, follow))
        if made and made.content:  # The line's own write is listed already, and its text still stands.
            return
        self._record(name, follow, recursive=recursive and self.kind(name, follow) not in (FILE, LINK))

    def replace(
        self, name: str, entry: MadeEntry | None = None, copy_of: str = "", outcome: Stream | None = None
    ) -> None:
        """Put something new under the name, without following a link that is there."""
        entry = entry or MadeEntry(FILE)
        if entry.kind == FILE:
            copy_of = copy_of or entry.origin
        is_folder = entry.kind == FOLDER
        write = self._record(name, False, entry.content, copy_of, outcome, makes_folder=is_folder)
        if write and not (self.shell.doubt and self.overlay.kind(write.real) == LINK):
            self.overlay.put(write.real, entry)

    def make_folder(self, name: str) -> None:
        """Unless something is there already."""
        if not self.kind(name):
            self.replace(name, MadeEntry(FOLDER))

    def remove(self, name: str, recursive: bool = False) -> None:
        recursive = recursive and self.kind(name, follow=False) not in (FILE, LINK)
        write = self._record(name, follow=False, removes=True, recursive=recursive)
        if write and not self.shell.doubt:
            self.overlay.discard(write.real)

    def _record(
        self,
        name: str,
        follow: bool,
        content: Stream | None = None,
        origin: str = "",
        outcome: Stream | None = None,
        **how: bool,
    ) -> Write | None:
        path = self.path(name)
        spelled = normal(path)
        is_device = spelled.startswith("/dev/") and not spelled.startswith("/dev/shm/")
        if not name or is_device:
            return None
        self.overlay.budget.spend(_LOOKS_PER_WRITE)
        exact = UNKNOWN not in path
        if not exact:
            self.shell.note(f"{self.name} writes to a path that is not known")
            if not name.strip(UNKNOWN):
                self.hand(["."])
                return None
        real = unfollowed = self.overlay.resolve(path, follow=False)
        if follow:
            real = self.overlay.resolve(path)
        write = Write(
            spelled,
            unfollowed,
            real,
            exact=exact,
            content=content,
            origin=origin,
            outcome=outcome,
            sure_of_origin=not self.shell.effects.unknown,
            program=self.name,
            by_editor=self._edits(),
            **how,
        )
        self.shell.effects.writes.append(write)
        return write

    def has_side_effects(self) -> None:
        """Something may change that no write lists, so the line is not proven to be harmless."""
        self.shell.effects.side_effects = True

    # What cannot be known.

    def hand(self, names: Iterable[str]) -> None:
        """Note paths that are given to something whose effect is not known."""
        for name in dict.fromkeys(names):
            if _may_be_path(name):
                self.shell.handed[normal(self.path(name)), self.name] = None
                self.shell.handed[self.real(name), self.name] = None

    def unknown(self, args: list[str] | None = None, why: str = "") -> None:
        """The effect cannot be known. The paths among `args`, by default all arguments, count as handed over."""
        if args is None:
            args = self.args
        self.followed = False
        self.shell.note(why or f"what {self.name} writes is not known")
        self.shell.runs_as_code(self.stdin)
        self.hand(self._mentioned([*args, *self.state.given]))
        self.read_mentioned(args)
        self.state.status = MAYBE

    def unreadable(self, code: str, why: str = "") -> None:
        """Code that cannot be followed: every word of it counts as handed over."""
        words = words_in_text(code)
        self.shell.note(why or f"the code given to {self.name} cannot be followed")
        self.hand(words)
        self.read(words)

    # Other commands.

    def list_as_run(self, source: str) -> None:
        files = self._files_from_line()
        argv = (self.program, *self.args)
        self.shell.effects.commands.append(CommandRun(self.name, argv[1:], argv, self.cwd, source, self.stdin, files))

    def list_as_subcommand(self) -> None:
        """Correct the latest entry in the list of commands, once a model has got past the program's own options."""
        commands = self.shell.effects.commands
        files = self._files_from_line()
        commands[-1] = replace(commands[-1], name=self.name, args=tuple(self.args), cwd=self.cwd, files=files)

    def _files_from_line(self) -> dict[str, Stream]:
        files: dict[str, Stream] = {}
        if not self.shell.effects.writes and not self.shell.pipes:
            return files
        for arg in self.args[:_MAX_LOOKED_UP]:
            name = _OPTION_BEFORE_VALUE.sub("", arg)
            made = self.overlay.made(self.real(name))
            stream = self.descriptor(name) or (made and made.content)
            if stream:
                files[name] = stream
        return files

    def child(self, cwd: str = "", stdin: Stream | None = None) -> ShellState:
        """The state in which a process started by this one begins."""
        state = self.state.copy(LIKELY)
        state.cwd = normal(self.path(cwd))
        state.traps = ()
        if stdin:
            state.descriptors = {**state.descriptors, "0": stdin}
        self.printed = True
        self.state.status = MAYBE
        return state

    def run(self, argv: list[str], cwd: str = "", stdin: Stream | None = None) -> str:
        """Start another program, and return its status."""
        state = self.child(cwd, stdin)
        if not argv:
            return LIKELY
        return self.shell.process(lambda: self.shell.invoke(argv, state, functions=False))

    def run_script(self, code: str, arguments: list[str] | None = None, cwd: str = "") -> None:
        state = self.child(cwd)
        state.arguments = arguments or ["sh"]
        self.shell.process(lambda: self.shell.evaluate(code, state))

    def read_mentioned(self, args: list[str]) -> None:
        """As `read`, for every path that the arguments may mean."""
        self.read_later(lambda: [*self._mentioned(args), *input_paths(args)])

    def _mentioned(self, args: list[str]) -> list[str]:
        paths = paths_in_arguments(self.name, args, self.glob)
        return [path for path in paths if _may_be_path(path) and not is_sentence(path, self.kind)]


def _may_be_path(name: str) -> bool:
    return bool(name.strip(UNKNOWN)) and len(name) < _MAX_NAME and "\n" not in name


def _joined(first: Stream, second: Stream) -> Stream:
    return Stream(lambda: first.text() + second.text())
