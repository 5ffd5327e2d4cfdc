"""`find`: the paths that it selects, and what it does to them. A test that is not known may pass."""

from msgspec import Struct

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.overlay import basename, join
from covenant.shell.programs.find_status import status_test
from covenant.shell.programs.on_demand import only_reads, print_on_demand
from covenant.shell.programs.regexes import Regex
from covenant.shell.registry import program
from covenant.shell.state import FALSE, TRUE
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import UNKNOWN, first_index, integer, join_lines, known, negated

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_TO_FILE = ("-fprint", "-fprint0", "-fprintf", "-fls")
_PRINTERS = ("-print", "-print0", "-printf", "-ls")
_ALWAYS = "-true -depth -maxdepth -mindepth -xdev -mount -follow -regextype -daystart".split()
_MAX_DEPTH = 60
_BARE = """-print -print0 -ls -delete -prune -quit -empty -true -false -depth -xdev -mount -follow -daystart -readable
    -writable -executable -nouser -nogroup -noleaf -ignore_readdir_race -nowarn -warn"""
TYPES = {"f": FILE, "d": FOLDER, "l": LINK}


class _Term(Struct):
    """An operator with its operands, or a primary with its arguments and the paths on which it was reached."""

    name: str
    args: list[str] = []
    operands: list["_Term"] = []
    reached: list[str] = []
    harmless: bool = False


def _delete(call: Invocation, paths: list[str], folders: set[str]) -> None:
    """A folder goes only once it is empty. One that goes stands for all that was in it, which keeps the list short."""
    going: dict[str, None] = {}
    emptied = set()
    for path in reversed(paths):
        if path not in folders or call.kind(path, follow=False) != FOLDER:
            going[path] = None
            continue
        is_empty = all(join(path, name) in going for name in call.overlay.entries(call.real(path)))
        if is_empty and basename(path) not in (".", ".."):  # The system refuses to remove these two.
            going[path] = None
            emptied.add(path.rstrip("/"))
    for path in going:
        bare = path.rstrip("/")
        if bare.rpartition("/")[0] not in emptied:
            call.remove(path, recursive=bare in emptied)


class _Expression:
    def __init__(self, args: list[str]) -> None:
        self.pending = args[::-1]
        self.primaries: list[_Term] = []
        self.root = self._alternatives()

    def _take(self, *tokens: str) -> bool:
        if self.pending and self.pending[-1] in tokens:
            self.pending.pop()
            return True
        return False

    def _alternatives(self) -> _Term:
        operands = [self._conjunction()]
        while self._take("-o", "-or", ","):
            operands.append(self._conjunction())
        if len(operands) == 1:
            return operands[0]
        return _Term("or", [], operands)

    def _conjunction(self) -> _Term:
        operands = []
        while self.pending and self.pending[-1] not in ("-o", "-or", ",", ")"):
            if not self._take("-a", "-and"):
                operands.append(self._factor())
        return _Term("and", [], operands)

    def _factor(self) -> _Term:
        if self._take("!", "-not"):
            negation = _Term("not")
            if self.pending:
                negation.operands.append(self._factor())
            return negation
        if self._take("("):
            inner = self._alternatives()
            self._take(")")
            return inner
        primary = _Term(self.pending.pop())
        while self.pending and _wants_argument(primary):
            primary.args.append(self.pending.pop())
        self.primaries.append(primary)
        return primary

    def named(self, *names: str) -> list[_Term]:
        return [term for term in self.primaries if term.name in names]

    def setting(self, name: str, default: str) -> str:
        return next((term.args[0] for term in self.named(name) if term.args), default)


def _wants_argument(primary: _Term) -> bool:
    if primary.name in _RUNNERS:
        return primary.args[-1:] != [";"] and primary.args[-2:] != ["{}", "+"]
    if primary.name == "-fprintf":
        return len(primary.args) < 2
    return not primary.args and primary.name not in _BARE.split()


class _Walk:
    def __init__(self, call: Invocation, expression: _Expression, follows: bool) -> None:
        self.call = call
        self.expression = expression
        self.follows = follows
        self.shallowest = integer(expression.setting("-mindepth", "0")) or 0
        self.deepest = min(integer(expression.setting("-maxdepth", str(_MAX_DEPTH))) or 0, _MAX_DEPTH)
        self.prints_all = not expression.named("-delete", *_RUNNERS, *_PRINTERS, *_TO_FILE)
        self.printed: list[str] = []
        self.folders: set[str] = set()  # Those that it has come to.
        self.exact = not expression.named("-quit")
        self.runs_tests = False  # Whether the status of `-exec grep -q ...` decides what is written.
        self._pruned = False

    def start(self, roots: list[str], follows_roots: bool) -> None:
        for root in roots:
            real = self.call.real(root, follows_roots)
            kind = self.call.overlay.kind(real)
            if kind:
                self._visit(root, real, kind, 0)
            if not known(real) or not self.call.overlay.disk or (not kind and self.call.shell.effects.unknown):
                self._visit(f"{root}/{UNKNOWN}", real, FILE, self.deepest)

    def _visit(self, path: str, real: str, kind: str, depth: int) -> None:
        overlay = self.call.overlay
        self._pruned = False
        if kind == LINK and self.follows:
            real = overlay.resolve(real)
            kind = overlay.kind(real) or LINK
        if kind == FOLDER:
            self.folders.add(path)
        if depth >= self.shallowest:
            answer = self._holds(self.expression.root, path, kind, certain=True)
            if answer is not False and self.prints_all:
                self.printed.append(path + "\n")
        if kind == FOLDER and depth < self.deepest and not self._pruned:
            for name, below in overlay.entries(real).items():
                self._visit(f"{path.rstrip('/')}/{name}", f"{real.rstrip('/')}/{name}", below, depth + 1)

    def _holds(self, term: _Term, path: str, kind: str, certain: bool) -> bool | None:
        """Evaluate a term for a path, which is sure to reach it if `certain`. None if the answer is not known."""
        if term.name in ("and", "or"):
            return self._combined(term.operands, path, kind, certain, decisive=term.name == "or")
        if term.name == "not":
            return negated(self._combined(term.operands, path, kind, certain, decisive=False))
        if self.runs_tests and term.harmless and term.name == "-exec" and term.args[-1] == ";":
            status = self.call.run([arg.replace("{}", path) for arg in term.args[:-1]])
            return {TRUE: True, FALSE: False}.get(status)
        if self._act(term, path, certain):
            return True
        answer = self._test(term.name, "".join(term.args[:1]), path, kind)
        if answer is None:
            self.exact = False
        return answer

    def _combined(self, terms: list[_Term], path: str, kind: str, certain: bool, decisive: bool) -> bool | None:
        """The terms in turn, until one gives the decisive answer."""
        unsure = False
        for term in terms:
            answer = self._holds(term, path, kind, certain and not unsure)
            if answer is decisive:
                return decisive
            if answer is None:
                unsure = True
        if unsure:
            return None
        return not decisive

    def _act(self, term: _Term, path: str, certain: bool) -> bool:
        """Whether this is an action that always succeeds."""
        if term.name in _PRINTERS:
            self.printed.append(_printed(term, path))
        elif term.name == "-prune":
            self._pruned = certain and not self.expression.named("-depth", "-delete")
        elif term.name == "-delete":
            term.reached.append(path)
        elif term.name in _RUNNERS:
            term.reached.append(path)
            return False
        else:
            return term.name in _ALWAYS or term.name in _TO_FILE
        return True

    def _test(self, name: str, value: str, path: str, kind: str) -> bool | None:
        if not known(value + path):
            return None
        fold = str.lower if name.startswith("-i") else str
        if name in ("-name", "-iname"):
            return matches(fold(value), fold(basename(path)))
        if name in ("-path", "-ipath", "-wholename", "-iwholename"):
            return matches(fold(value), fold(path))
        if name == "-type":
            return kind in [TYPES.get(letter) for letter in value.split(",")]
        if name in ("-regex", "-iregex"):
            flavour = self.expression.setting("-regextype", "emacs")
            if flavour == "emacs":
                value = value.replace("+", "\\+").replace("?", "\\?")
            extended = flavour.endswith(("extended", "egrep", "awk"))
            return Regex(self.call, value, extended, fold=name == "-iregex", bounds="line").test(path)
        if name == "-false":
            return False
        return status_test(self.call, name, value, path, kind)


def _printed(term: _Term, path: str) -> str:
    if term.name != "-printf":
        return path + ("\0" if term.name == "-print0" else "\n")
    fields = {"p": path, "f": basename(path), "h": path.rpartition("/")[0] or ".", "P": path.partition("/")[2]}
    first, *rest = unescape("".join(term.args)).split("%")
    return first + "".join(fields.get(field[:1], UNKNOWN) + field[1:] for field in rest)


@program("find")
def find(call: Invocation) -> None:
    flags = [arg for arg in call.args[:2] if arg in ("-H", "-L", "-P", "-E")]
    args = call.args[len(flags) :]
    count = first_index(args, lambda arg: arg.startswith("-") or arg in ("(", "!"))
    roots = args[:count] or ["."]
    expression = _Expression(args[count:])
    walk = _Walk(call, expression, follows="-L" in flags or bool(expression.named("-follow")))
    for term in expression.named(*_TO_FILE):
        call.write("".join(term.args[:1]))
    actions = expression.named("-delete", *_RUNNERS)
    for term in actions:
        term.harmless = only_reads(call, term.args[:-1], "{}")
    walk.runs_tests = not all(term.harmless for term in actions)

    def act() -> None:
        walk.start(roots, walk.follows or "-H" in flags)
        call.print(lambda: join_lines(walk.printed, separator="", exact=walk.exact))
        for term in actions:
            _perform(call, term, walk.folders)

    if walk.runs_tests:
        act()
    else:
        print_on_demand(call, act, runs_commands=bool(actions))


def _perform(call: Invocation, term: _Term, folders: set[str]) -> None:
    paths = term.reached
    argv = term.args[:-1]
    if term.name == "-delete":
        _delete(call, paths, folders)
    elif term.name.endswith("dir"):
        for path in paths:
            call.run([arg.replace("{}", f"./{basename(path)}") for arg in argv], cwd=path.rpartition("/")[0])
    elif term.args[-1:] != ["+"]:
        for path in paths:
            call.run([arg.replace("{}", path) for arg in argv])
    elif paths:
        call.run(argv[:-1] + paths)
