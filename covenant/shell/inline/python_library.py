"""What calls into Python's library do, and the values that they return.

A value is a plain Python one, with lists for all sequences. What is not known is the string UNKNOWN.
"""

import posixpath
from collections.abc import Callable
from pathlib import PurePosixPath

from msgspec import Struct

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.inline.actions import ON_TWO, by_name, perform
from covenant.shell.invocation import Invocation
from covenant.shell.values import OR, UNKNOWN, known, split_lines


class DottedName(Struct, frozen=True):
    """A module, or something in one, by its dotted name."""

    dotted: str


FOREIGN = DottedName("?")
"""Whatever came out of code that is not known."""

_HARMLESS_MODULES = """abc argparse ast base64 binascii bisect calendar collections configparser copy csv dataclasses
    datetime decimal difflib enum filecmp fnmatch fractions functools hashlib heapq html itertools json math
    operator platform pprint random re secrets shlex stat statistics string struct sys textwrap time tokenize tomllib
    tomli traceback typing unicodedata urllib.parse uuid warnings yaml zlib __future__ os.path os.environ
    os.getenv os.stat os.lstat os.access os.readlink os.getpid os.sep shutil.which io.StringIO io.BytesIO"""
_MODELLED_MODULES = "os pathlib shutil subprocess glob io codecs gzip fileinput sqlite3 zipfile tarfile builtins"
_OPAQUE = """eval exec compile getattr globals vars sys.modules __builtins__ * argparse.FileType operator.methodcaller
    operator.attrgetter yaml.unsafe_load"""
_OPENERS = ("open", "io.open", "codecs.open", "gzip.open", "builtins.open", "zipfile.ZipFile", "tarfile.open")
_FUNCTIONS = by_name(
    {
        "write": "os.truncate os.mkfifo shutil.make_archive",
        "change": "os.chmod os.chown os.utime shutil.chown",
        "remove": "os.remove os.unlink os.rmdir os.removedirs",
        "remove-tree": "shutil.rmtree",
        "make-folder": "os.mkdir os.makedirs",
        "shell": "os.system os.popen subprocess.getoutput subprocess.getstatusoutput",
        "copy": "shutil.copy shutil.copy2 shutil.copyfile",
        "copy-tree": "shutil.copytree",
        "move": "shutil.move",
        "rename": "os.rename os.replace os.renames",
        "link": "os.link",
        "symlink": "os.symlink",
        "write-second": "shutil.copymode shutil.copystat urllib.request.urlretrieve",
        "unpack": "shutil.unpack_archive",
    }
)
_METHODS = by_name(
    {
        "write": "write_text write_bytes touch",
        "change": "chmod lchmod",
        "remove": "unlink rmdir symlink_to hardlink_to",
        "make-folder": "mkdir",
        "rename": "rename replace",
    }
)
_RUNNERS = ("run", "call", "check_call", "check_output", "Popen")
_READING_VERBS = ("read", "load", "safe_load", "parse", "get", "dotenv_values", "validate", "exists", "is_", "find")
_PURE_PATH_FUNCTIONS = ("join", "dirname", "basename", "normpath", "splitext", "split")
_PURE_METHODS = """startswith endswith lower upper strip lstrip rstrip split rsplit splitlines removeprefix removesuffix
    with_name with_suffix with_stem joinpath as_posix relative_to match"""
_PATH_ATTRIBUTES = ("name", "parent", "stem", "suffix", "parts")
_MAX_TEXT = 4096
_MAX_LISTED = 100


def text_of(value: object) -> str:
    is_small_number = isinstance(value, int) and abs(value) < 1 << 64
    if is_small_number or isinstance(value, (str, PurePosixPath)):
        return str(value)
    return UNKNOWN


def as_list(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [value]


def attempt(function: Callable[..., object], args: list[object]) -> object:
    """The result of one of Python's own functions that change nothing."""
    try:
        result = function(*args)
    except (TypeError, ValueError, LookupError, AttributeError):
        return UNKNOWN
    if isinstance(result, tuple):
        return list(result)
    return result


def is_known(value: object, depth: int = 0) -> bool:
    if isinstance(value, (list, dict)):
        return depth < 3 and len(value) < 2000 and all(is_known(each, depth + 1) for each in value)
    return value is None or isinstance(value, bool) or known(text_of(value))


def _within(dotted: str, names: str) -> bool:
    return any(f"{dotted}.".startswith(f"{name}.") for name in names.split())


class Library:
    def __init__(self, call: Invocation, args: list[str]) -> None:
        self.call = call
        self.args = args
        self.lost = False  # Something may be written, and it is not known what.
        self.opened = 0  # How many files were opened for reading.

    def hand(self, values: list[object]) -> None:
        texts = [text_of(each) for value in values for each in as_list(value)]
        self.call.unknown(texts, "the Python code cannot be followed")

    def imported(self, dotted: str) -> None:
        if dotted.endswith("*") and not _within(dotted, _HARMLESS_MODULES):
            self.lost = True
        if not _within(dotted, f"{_HARMLESS_MODULES} {_MODELLED_MODULES}"):
            self.hand([])

    def passed(self, value: object) -> object:
        """A function that is used as a value may be called with anything."""
        if not isinstance(value, DottedName):
            return value
        if value.dotted == "sys.argv":
            return ["-c", *self.args]
        name = value.dotted.rpartition(".")[2]
        is_method = value.dotted.startswith("pathlib.") and name in _METHODS
        is_runner = value.dotted.startswith("subprocess.") and name in _RUNNERS
        if is_method or is_runner or value.dotted in (*_FUNCTIONS, *_OPENERS, *_OPAQUE.split()):
            self.lost = True
        return value

    def attribute(self, owner: object, name: str) -> object:
        if owner is FOREIGN:
            return FOREIGN
        if isinstance(owner, DottedName):
            return DottedName(f"{owner.dotted}.{name}")
        if isinstance(owner, PurePosixPath) and name in _PATH_ATTRIBUTES:
            return attempt(getattr, [owner, name])
        if name in _METHODS or name in ("__globals__", "__subclasses__"):
            self.lost = True
        return UNKNOWN

    def items(self, value: object) -> list[object]:
        """What a loop over the value may see. A short file may be a list of paths."""
        if isinstance(value, (list, dict)):
            return list(value)
        if value is FOREIGN:
            return [FOREIGN]
        if value == DottedName("sys.stdin"):
            value = _File("-")
        if isinstance(value, _File) and value.path:
            lines = split_lines(self.call.open(value.path).text())
            if len(lines) <= _MAX_LISTED:
                return [*lines, UNKNOWN]
        return [UNKNOWN]

    def invoke(self, callee: object, method: str, args: list[object], keywords: dict[str, object]) -> object:
        if callee is FOREIGN:
            return self._foreign(method, args, keywords)
        if isinstance(callee, DottedName):
            return self._function(f"{callee.dotted}.{method}".rstrip("."), args, keywords)
        return self._method(callee, method, args, keywords)

    def _foreign(self, name: str, args: list[object], keywords: dict[str, object]) -> object:
        given = [*args, *keywords.values()]
        if name.startswith(_READING_VERBS):
            self.hand([])
            if not name.startswith(("exists", "is_", "find")):
                self.call.read(map(text_of, given))
        else:
            self.hand(given)
        return FOREIGN

    def _perform(self, action: str, values: list[object]) -> object:
        missing = "." if action == "unpack" else UNKNOWN
        first, second, *_ = [*map(text_of, values), missing, UNKNOWN]
        if first.strip("/").startswith(UNKNOWN) or first.endswith(UNKNOWN):
            self.lost = True
        if action in ON_TWO and not known(second):
            self.lost = True
        perform(self.call, action, [first], [second])
        return UNKNOWN

    def _open(self, name: object, mode: object) -> object:
        only_reads = not text_of(mode).partition(":")[0].strip("rbtU")
        if isinstance(name, int) or only_reads:
            self.opened += 1
            self.call.read([text_of(name)])
            return _File(text_of(name))
        return self._perform("write", [name])

    def _function(self, dotted: str, args: list[object], keywords: dict[str, object]) -> object:
        _, through_os, inner = dotted.replace("._os.", ".os.").rpartition(".os.")
        if through_os:  # Many modules import `os`.
            dotted = f"os.{inner}"
        module, _, name = dotted.rpartition(".")
        source_first = sorted(keywords, key=lambda key: key != "src")
        given = [*args, *(keywords[key] for key in source_first)]
        first = next(iter(given), ".")

        if dotted in _FUNCTIONS:
            return self._perform(_FUNCTIONS[dotted], given)
        if dotted in _OPENERS:
            return self._open(keywords.get("file", first), _mode(args[1:], keywords))
        if module == "sys.stdin":
            return _File("-")
        if module == "subprocess" and name in _RUNNERS:
            return self._run(first, keywords)
        if dotted in ("fileinput.input", "fileinput.FileInput", "sqlite3.connect"):
            files = first if args or "files" in keywords else self.args
            return self._edit(dotted, files, keywords)
        if dotted == "os.chdir":
            self.call.cwd = self.call.path(text_of(first))
            return None
        if module == "pathlib.Path" and args:
            return self._method(PurePosixPath(text_of(first)), name, args[1:], keywords)
        if dotted == "print" and "file" not in keywords:
            self.call.print(lambda: f"{OR}{' '.join(map(text_of, args))}\n{UNKNOWN}\n")
        if dotted in ("exec", "eval"):
            self.call.run(["python", "-c", text_of(first)])
        if dotted in _OPAQUE.split() and (not module or _within(dotted, _HARMLESS_MODULES)):
            self.lost = True

        result = self._computed(dotted, args, first)
        if result is not None:
            return result
        if not module or _within(dotted, _HARMLESS_MODULES):
            return UNKNOWN
        return self._foreign(name, args, keywords)

    def _computed(self, dotted: str, args: list[object], first: object) -> object:
        """The result of a function that changes nothing, or None if this is not one."""
        module, _, name = dotted.rpartition(".")
        texts = [text_of(each)[:_MAX_TEXT] for each in args]
        match dotted:
            case "pathlib.Path.cwd":
                return PurePosixPath(self.call.cwd)
            case "pathlib.Path.home":
                return PurePosixPath(self.call.variable("HOME", UNKNOWN))
            case "os.getcwd":
                return self.call.cwd
            case "os.path.abspath" | "os.path.realpath" | "os.path.expanduser" | "str" | "os.fspath":
                return self._at_home(text_of(first))
            case "list" | "tuple" | "set" | "iter" if isinstance(first, list):
                return first
            case "sorted" if isinstance(first, list):
                return sorted(first, key=text_of)
            case "reversed" if isinstance(first, list):
                return first[::-1]
            case "enumerate" if isinstance(first, list):
                return [[UNKNOWN, each] for each in first]
            case "__import__":
                self.imported(text_of(first))
                return DottedName(text_of(first))
            case "glob.glob" | "glob.iglob" | "os.listdir" | "os.scandir" | "os.walk":
                return self._listing(dotted, text_of(first))
        if module == "pathlib":
            return PurePosixPath(*texts)
        if module == "os.path" and name in _PURE_PATH_FUNCTIONS:
            return attempt(getattr(posixpath, name), [*texts])
        return None

    def _at_home(self, path: str) -> str:
        if path.startswith("~/"):
            return self.call.variable("HOME", UNKNOWN) + path[1:]
        return path

    def _listing(self, dotted: str, path: str) -> object:
        overlay = self.call.overlay
        if not known(path) or overlay.disk is None or dotted == "os.scandir":
            return [UNKNOWN]
        if dotted.startswith("glob."):
            return self.call.glob(path, hidden=False) or [UNKNOWN]
        if dotted == "os.listdir":
            return list(overlay.entries(self.call.real(path)))
        below = [f"{path}/{name}" for name, kind in overlay.walk(self.call.real(path)) if kind == FOLDER]
        walked = []
        for folder in [path, *below]:
            entries = overlay.entries(self.call.real(folder))
            folders = [name for name, kind in entries.items() if kind == FOLDER]
            files = [name for name, kind in entries.items() if kind != FOLDER]
            walked.append([folder, folders, files])
        return walked

    def _run(self, command: object, keywords: dict[str, object]) -> object:
        if isinstance(command, list):
            words = [text_of(each) for each in command]
        else:
            words = ["sh", "-c", text_of(command)]
        if not all(map(known, words)):
            self.lost = True
        self.call.run(words, cwd=text_of(keywords.get("cwd") or ""))
        return UNKNOWN

    def _edit(self, dotted: str, files: object, keywords: dict[str, object]) -> object:
        is_database = dotted == "sqlite3.connect"
        if is_database:  # SQL can attach other files.
            self.call.has_side_effects()
        self.call.read(map(text_of, as_list(files)))
        if keywords.get("inplace") or (is_database and files != ":memory:"):
            for name in as_list(files):
                self._perform("write", [name])
        return UNKNOWN

    def _method(self, owner: object, name: str, args: list[object], keywords: dict[str, object]) -> object:
        given = [*args, *keywords.values()]
        may_be_path = isinstance(owner, PurePosixPath) or owner == UNKNOWN
        if may_be_path and name in _METHODS and (name != "replace" or len(args) == 1):
            return self._perform(_METHODS[name], [owner, *given])
        if may_be_path and name == "open":
            return self._open(owner, _mode(args, keywords))
        match owner, name:
            case _File(path), "extract":
                return self._perform("unpack", [path, *given[1:]])
            case _File(path), "extractall":
                return self._perform("unpack", [path, *given])
            case _File(), "read" | "readlines" | "strip" | "split" | "splitlines":
                return owner
            case PurePosixPath() as pure_path, _:
                return self._path_method(pure_path, name, args)
            case dict(mapping), "items":
                return [list(pair) for pair in mapping.items()]
            case dict(), "keys" | "values":
                return list(getattr(owner, name)())
            case str(template), "format":
                return _formatted(template, args, keywords)
            case str(text), _:
                return _text_method(text, name, args)
        return UNKNOWN

    def _path_method(self, path: PurePosixPath, name: str, args: list[object]) -> object:
        if name in ("glob", "rglob", "iterdir"):
            pattern = text_of(next(iter(args), "*"))
            if name == "rglob":
                pattern = f"**/{pattern}"
            found = self.call.glob(f"{path}/{pattern}") or [f"{path}/{UNKNOWN}"]
            return [PurePosixPath(each) for each in found]
        if name in ("resolve", "absolute", "expanduser"):
            return PurePosixPath(self.call.path(self._at_home(str(path))))
        if name in ("is_file", "is_dir") and (kind := self.call.kind(str(path))):
            return (name, kind) in (("is_file", FILE), ("is_dir", FOLDER))
        if name in ("copy", "copy_into", "move", "move_into"):
            return self._perform(name.removesuffix("_into"), [path, *args])
        if name in ("read_text", "read_bytes"):
            return self._open(path, "r")
        if name in _PURE_METHODS.split() and is_known(args) and hasattr(path, name):
            return attempt(getattr(path, name), args)
        return UNKNOWN


class _File(Struct, frozen=True):
    """A file that is open for reading, or its text."""

    path: str


def _formatted(template: str, args: list[object], keywords: dict[str, object]) -> str:
    values = {str(index): each for index, each in enumerate(args)} | keywords
    text, *fields = template.split("{")
    for index, field in enumerate(fields[:_MAX_LISTED]):
        key, _, rest = field.partition("}")
        text += text_of(values.get(key or str(index), UNKNOWN))[:_MAX_TEXT] + rest
    if len(fields) > _MAX_LISTED:
        return text[:_MAX_TEXT] + UNKNOWN
    return text[:_MAX_TEXT]


def _mode(args: list[object], keywords: dict[str, object]) -> object:
    """Of an `open`, from the arguments after the file."""
    return keywords.get("mode", next(iter(args), "r"))


def _text_method(text: str, name: str, args: list[object]) -> object:
    texts = [text_of(each) for each in args]
    if len(text) > _MAX_TEXT or any(len(each) > _MAX_TEXT for each in texts):
        return UNKNOWN
    if name == "join" and args and isinstance(args[0], list) and len(args[0]) < 100:
        return text.join(text_of(each)[:_MAX_TEXT] for each in args[0])
    if name in (*_PURE_METHODS.split(), "replace") and known(text) and is_known(args) and hasattr(text, name):
        return attempt(getattr(text, name), [tuple(each) if isinstance(each, list) else each for each in args])
    return UNKNOWN
