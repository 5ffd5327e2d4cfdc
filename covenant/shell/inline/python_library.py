"""What calls into Python's library do, and the values that they return.

A value is a plain Python one, with lists for all sequences. What is not known is the string UNKNOWN.
"""

import posixpath
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.inline.actions import ON_TWO, by_name, perform
from covenant.shell.invocation import Invocation
from covenant.shell.values import OR, UNKNOWN, known, split_lines


class Name(NamedTuple):
    """A module, or something in one, by its dotted name."""

    dotted: str


FOREIGN = Name("?")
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
        "link": "os.symlink os.link",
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


def text_of(value: Any) -> str:
    small = isinstance(value, int) and abs(value) < 1 << 64
    return str(value) if small or isinstance(value, (str, PurePosixPath)) else UNKNOWN


def is_known(value: Any, depth: int = 0) -> bool:
    if isinstance(value, (list, dict)):
        return depth < 3 and len(value) < 2000 and all(is_known(each, depth + 1) for each in value)
    return value is None or isinstance(value, bool) or known(text_of(value))


def _within(dotted: str, names: str) -> bool:
    return any(f"{dotted}.".startswith(f"{name}.") for name in names.split())


class Library:
    def __init__(self, call: Invocation, args: list[str]) -> None:
        self.call, self.args = call, args
        self.lost = False  # Something may be written, and it is not known what.
        self.reads = 0

    def hand(self, values: list[Any]) -> None:
        flat = [each for value in values for each in (value if isinstance(value, list) else [value])]
        self.call.unknown([text_of(each) for each in flat], "the Python code cannot be followed")

    def imported(self, dotted: str) -> None:
        if dotted.endswith("*") and not _within(dotted, _HARMLESS_MODULES):
            self.lost = True
        if not _within(dotted, f"{_HARMLESS_MODULES} {_MODELLED_MODULES}"):
            self.hand([])

    def passed(self, value: Any) -> Any:
        """A function that is used as a value may be called with anything."""
        if isinstance(value, Name):
            method = value.dotted.startswith("pathlib.") and value.dotted.rpartition(".")[2] in _METHODS
            runner = value.dotted.startswith("subprocess.") and value.dotted.rpartition(".")[2] in _RUNNERS
            if method or runner or value.dotted in (*_FUNCTIONS, *_OPENERS, *_OPAQUE.split()):
                self.lost = True
        return ["-c", *self.args] if value == Name("sys.argv") else value

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Name):
            return owner if owner is FOREIGN else Name(f"{owner.dotted}.{name}")
        if isinstance(owner, PurePosixPath) and name in _PATH_ATTRIBUTES:
            return list(owner.parts) if name == "parts" else getattr(owner, name)
        if name in _METHODS or name in ("__globals__", "__subclasses__"):
            self.lost = True
        return UNKNOWN

    def items(self, value: Any) -> list[Any]:
        """What a loop over the value may see. A short file may be a list of paths."""
        if isinstance(value, (list, dict)):
            return list(value)
        source = value.path if isinstance(value, _File) else "-" if value == Name("sys.stdin") else ""
        lines = split_lines(self.call.open(source).text()) if source else []
        return [*(lines if len(lines) <= _MAX_LISTED else ()), FOREIGN if value is FOREIGN else UNKNOWN]

    def invoke(self, callee: Any, method: str, args: list[Any], keywords: dict[str, Any]) -> Any:
        if callee is FOREIGN:
            return self._foreign(method, args, keywords)
        if isinstance(callee, Name):
            return self._function(f"{callee.dotted}.{method}".rstrip("."), args, keywords)
        return self._method(callee, method, args, keywords)

    def _foreign(self, name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
        self.hand([] if name.startswith(_READING_VERBS) else [*args, *keywords.values()])
        return FOREIGN

    def _perform(self, action: str, values: list[Any]) -> Any:
        first, second = [*map(text_of, values), "." if action == "unpack" else UNKNOWN, UNKNOWN][:2]
        if first.strip("/").startswith(UNKNOWN) or first.endswith(UNKNOWN):
            self.lost = True
        if action in ON_TWO and not known(second):
            self.lost = True
        perform(self.call, action, [first], [second])
        return UNKNOWN

    def _open(self, name: Any, mode: Any) -> Any:
        if isinstance(name, int) or not text_of(mode).partition(":")[0].strip("rbtU"):
            self.reads += 1
            return _File(text_of(name))
        return self._perform("write", [name])

    def _function(self, dotted: str, args: list[Any], keywords: dict[str, Any]) -> Any:
        _, through, inner = dotted.replace("._os.", ".os.").rpartition(".os.")  # Many modules import `os`.
        dotted = f"os.{inner}" if through else dotted
        module, _, name = dotted.rpartition(".")
        given = [*args, *(keywords[key] for key in sorted(keywords, key=lambda key: key != "src"))]
        first = (given or ["."])[0]
        if dotted in _FUNCTIONS:
            return self._perform(_FUNCTIONS[dotted], given)
        if dotted in _OPENERS:
            return self._open(keywords.get("file", first), keywords.get("mode", (args[1:] or ["r"])[0]))
        if module == "sys.stdin":
            return _File("-")
        if module == "subprocess" and name in _RUNNERS:
            return self._run(first, keywords)
        if dotted in ("fileinput.input", "fileinput.FileInput", "sqlite3.connect"):
            return self._edit(dotted, first if args or "files" in keywords else self.args, keywords)
        if dotted == "print" and "file" not in keywords:
            self.call.print(lambda: f"{OR}{' '.join(map(text_of, args))}\n{UNKNOWN}\n")
        if dotted in ("exec", "eval"):
            self.call.run(["python", "-c", text_of(first)])
        if dotted == "os.chdir":
            self.call.cwd = self.call.path(text_of(first))
            return None
        if module == "pathlib.Path" and args:
            return self._method(PurePosixPath(text_of(first)), name, args[1:], keywords)
        result = self._computed(dotted, args, first)
        if result is not None or _within(dotted, _HARMLESS_MODULES) or not module:
            if dotted in _OPAQUE.split():
                self.lost = True
            return UNKNOWN if result is None else result
        return self._foreign(name, args, keywords)

    def _computed(self, dotted: str, args: list[Any], first: Any) -> Any:
        """The result of a function that changes nothing, or None if this is not one."""
        module, _, name = dotted.rpartition(".")
        texts, call = [text_of(each)[:_MAX_TEXT] for each in args], self.call
        if module == "pathlib" or dotted in ("pathlib.Path.cwd", "pathlib.Path.home"):
            return PurePosixPath(*{"cwd": [call.cwd], "home": [call.variable("HOME", UNKNOWN)]}.get(name, texts))
        if module == "os.path" and name in _PURE_PATH_FUNCTIONS:
            return _pure(getattr(posixpath, name), texts)
        if dotted in ("os.path.abspath", "os.path.realpath", "os.path.expanduser", "os.getcwd", "str", "os.fspath"):
            return call.cwd if name == "getcwd" else self._at_home(text_of(first))
        if dotted in ("sorted", "list", "tuple", "set", "reversed", "iter") and isinstance(first, list):
            return first[::-1] if name == "reversed" else sorted(first, key=text_of) if name == "sorted" else first
        if dotted == "enumerate" and isinstance(first, list):
            return [[UNKNOWN, each] for each in first]
        if dotted == "__import__":
            self.imported(text_of(first))
            return Name(text_of(first))
        return self._listing(dotted, text_of(first))

    def _at_home(self, path: str) -> str:
        return self.call.variable("HOME", UNKNOWN) + path[1:] if path.startswith("~/") else path

    def _listing(self, dotted: str, path: str) -> list[Any] | None:
        if dotted not in ("glob.glob", "glob.iglob", "os.listdir", "os.scandir", "os.walk"):
            return None
        overlay = self.call.overlay
        if not known(path) or overlay.disk is None:
            return [UNKNOWN]
        if dotted.startswith("glob."):
            return list(self.call.glob(path, hidden=False)) or [UNKNOWN]
        if dotted != "os.walk":
            return list(overlay.entries(self.call.real(path))) if dotted == "os.listdir" else [UNKNOWN]
        below = [f"{path}/{name}" for name, kind in overlay.walk(self.call.real(path)) if kind == FOLDER]
        listed = [(folder, overlay.entries(self.call.real(folder)).items()) for folder in [path, *below]]
        return [
            [folder, *([name for name, kind in names if (kind == FOLDER) == wanted] for wanted in (True, False))]
            for folder, names in listed
        ]

    def _run(self, command: Any, keywords: dict[str, Any]) -> Any:
        cwd = text_of(keywords.get("cwd") or "")
        words = [text_of(each) for each in command] if isinstance(command, list) else ["sh", "-c", text_of(command)]
        if not all(map(known, words)):
            self.lost = True
        self.call.run(words, cwd)
        return UNKNOWN

    def _edit(self, dotted: str, files: Any, keywords: dict[str, Any]) -> Any:
        if dotted == "sqlite3.connect":  # SQL can attach other files.
            self.call.has_side_effects()
        if keywords.get("inplace") or (dotted == "sqlite3.connect" and files != ":memory:"):
            for name in files if isinstance(files, list) else [files]:
                self._perform("write", [name])
        return UNKNOWN

    def _method(self, owner: Any, name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
        given = [*args, *keywords.values()]
        if isinstance(owner, _File) and name in ("extract", "extractall"):
            return self._perform("unpack", [owner.path, *given[name == "extract" :]])
        if isinstance(owner, _File):
            return owner if name in ("read", "readlines", "strip", "split", "splitlines") else UNKNOWN
        may_be_path = isinstance(owner, PurePosixPath) or owner == UNKNOWN
        if may_be_path and name in _METHODS and (name != "replace" or len(args) == 1):
            return self._perform(_METHODS[name], [owner, *given])
        if may_be_path and name == "open":
            return self._open(owner, keywords.get("mode", (args or ["r"])[0]))
        if isinstance(owner, PurePosixPath):
            return self._path_method(owner, name, args)
        if isinstance(owner, dict) and name in ("items", "keys", "values"):
            return [list(each) if name == "items" else each for each in getattr(owner, name)()]
        if isinstance(owner, str) and name == "format":
            return _formatted(owner, args, keywords)
        return _text_method(owner, name, args) if isinstance(owner, str) else UNKNOWN

    def _path_method(self, path: PurePosixPath, name: str, args: list[Any]) -> Any:
        if name in ("glob", "rglob", "iterdir"):
            pattern = f"{path}/{'**/' * (name == 'rglob')}{text_of(args[0]) if args else '*'}"
            return [PurePosixPath(each) for each in self.call.glob(pattern) or [f"{path}/{UNKNOWN}"]]
        if name in ("resolve", "absolute", "expanduser"):
            return PurePosixPath(self.call.path(self._at_home(str(path))))
        if name in ("is_file", "is_dir") and (kind := self.call.kind(str(path))):
            return kind == (FILE if name == "is_file" else FOLDER)
        if name in ("copy", "copy_into", "move", "move_into"):
            return self._perform(name[:4], [path, *args])
        if name in ("read_text", "read_bytes"):
            return self._open(path, "r")
        return _pure(getattr(path, name), args) if name in _PURE_METHODS.split() and is_known(args) else UNKNOWN


class _File(NamedTuple):
    """A file that is open for reading, or its text."""

    path: str


def _formatted(template: str, args: list[Any], keywords: dict[str, Any]) -> str:
    values = {str(index): each for index, each in enumerate(args)} | keywords
    first, *fields = template.split("{")
    pieces = [first]
    for index, (key, _, rest) in enumerate(field.partition("}") for field in fields[:_MAX_LISTED]):
        pieces += [text_of(values.get(key or str(index), UNKNOWN))[:_MAX_TEXT], rest]
    return "".join(pieces)[:_MAX_TEXT] + UNKNOWN * (len(fields) > _MAX_LISTED)


def _text_method(text: str, name: str, args: list[Any]) -> Any:
    texts = [text_of(each) for each in args]
    if len(text) > _MAX_TEXT or any(len(each) > _MAX_TEXT for each in texts):
        return UNKNOWN
    if name == "join" and args and isinstance(args[0], list) and len(args[0]) < 100:
        return text.join(text_of(each)[:_MAX_TEXT] for each in args[0])
    if name in (*_PURE_METHODS.split(), "replace") and known(text) and is_known(args) and hasattr(text, name):
        return _pure(getattr(text, name), [tuple(each) if isinstance(each, list) else each for each in args])
    return UNKNOWN


def _pure(function: Any, args: list[Any]) -> Any:
    try:
        result = function(*args)
    except (TypeError, ValueError, AttributeError):
        return UNKNOWN
    return list(result) if isinstance(result, tuple) else result
