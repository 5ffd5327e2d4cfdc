"""`find`: the paths that it selects, and what it does to them. A test that is not known may pass."""

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.overlay import basename
from covenant.shell.programs.find_status import status_test
from covenant.shell.programs.on_demand import only_reads, print_on_demand
from covenant.shell.programs.regexes import Regex
from covenant.shell.registry import program
from covenant.shell.state import FALSE, TRUE
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import OR, UNKNOWN, integer, known

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_TO_FILE = ("-fprint", "-fprint0", "-fprintf", "-fls")
_PRINTERS = ("-print", "-print0", "-printf", "-ls")
_ALWAYS = (
    "-true",
    "-depth",
    "-maxdepth",
    "-mindepth",
    "-xdev",
    "-mount",
    "-follow",
    "-regextype",
    "-daystart",
    *_TO_FILE,
)
_BARE = """-print -print0 -ls -delete -prune -quit -empty -true -false -depth -xdev -mount -follow -daystart -readable
    -writable -executable -nouser -nogroup -noleaf -ignore_readdir_race -nowarn -warn"""
TYPES = {"f": FILE, "d": FOLDER, "l": LINK}


class _Term:
    """An operator with its operands, or a primary with its arguments and the paths on which it was reached."""

    def __init__(self, name: str, args: list[str], operands: list["_Term"]) -> None:
        self.name, self.args, self.operands = name, args, operands
        self.reached: list[str] = []
        self.harmless = False


class _Expression:
    def __init__(self, args: list[str]) -> None:
        self.pending = args[::-1]
        self.primaries: list[_Term] = []
        self.root = self._alternatives()

    def _take(self, *tokens: str) -> bool:
        return bool(self.pending and self.pending[-1] in tokens and self.pending.pop())

    def _alternatives(self) -> _Term:
        operands = [self._conjunction()]
        while self._take("-o", "-or", ","):
            operands.append(self._conjunction())
        return _Term("or", [], operands)

    def _conjunction(self) -> _Term:
        operands = []
        while self.pending and self.pending[-1] not in ("-o", "-or", ",", ")"):
            if not self._take("-a", "-and"):
                operands.append(self._factor())
        return _Term("and", [], operands)

    def _factor(self) -> _Term:
        if self._take("!", "-not"):
            return _Term("not", [], [self._factor()] if self.pending else [])
        if self._take("("):
            inner = self._alternatives()
            self._take(")")
            return inner
        name = self.pending.pop()
        self.primaries.append(_Term(name, self._arguments(name), []))
        return self.primaries[-1]

    def _arguments(self, name: str) -> list[str]:
        args: list[str] = []
        count = 0 if name in _BARE.split() else 2 if name == "-fprintf" else 1
        while self.pending and (
            args[-1:] != [";"] and args[-2:] != ["{}", "+"] if name in _RUNNERS else len(args) < count
        ):
            args.append(self.pending.pop())
        return args

    def named(self, *names: str) -> list[_Term]:
        return [term for term in self.primaries if term.name in names]

    def setting(self, name: str, default: str) -> str:
        return next((term.args[0] for term in self.named(name) if term.args), default)


class _Walk:
    def __init__(self, call: Invocation, expression: _Expression, follows: bool) -> None:
        self.call, self.expression, self.follows = call, expression, follows
        self.shallowest = integer(expression.setting("-mindepth", "0")) or 0
        self.deepest = min(integer(expression.setting("-maxdepth", "60")) or 0, 60)
        self.implicit = not expression.named("-delete", *_RUNNERS, *_PRINTERS, *_TO_FILE)
        self.printed: list[str] = []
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
        overlay, self._pruned = self.call.overlay, False
        if kind == LINK and self.follows:
            real = overlay.resolve(real)
            kind = overlay.kind(real) or LINK
        if depth >= self.shallowest and self._holds(self.expression.root, path, kind, True) is not False:
            self.printed += [path + "\n"] * self.implicit
        if kind == FOLDER and depth < self.deepest and not self._pruned:
            for name, below in overlay.entries(real).items():
                self._visit(f"{path.rstrip('/')}/{name}", f"{real.rstrip('/')}/{name}", below, depth + 1)

    def _holds(self, term: _Term, path: str, kind: str, certain: bool) -> bool | None:
        if term.name in ("and", "or", "not"):
            decisive = term.name == "or"
            result: bool | None = not decisive
            for operand in term.operands:
                answer = self._holds(operand, path, kind, certain and result is not None)
                result = answer if answer is not (not decisive) else result
                if answer is decisive:
                    break
            return not result if term.name == "not" and result is not None else result
        if self.runs_tests and term.harmless and term.name == "-exec" and term.args[-1] == ";":
            status = self.call.run([arg.replace("{}", path) for arg in term.args[:-1]])
            return {TRUE: True, FALSE: False}.get(status)
        answer = self._act(term, path, certain) or self._test(term.name, "".join(term.args[:1]), path, kind)
        self.exact &= answer is not None
        return answer

    def _act(self, term: _Term, path: str, certain: bool) -> bool:
        """Whether this is an action that always succeeds."""
        if term.name in _PRINTERS:
            self.printed.append(_printed(term, path))
        elif term.name == "-prune":
            self._pruned = certain and not self.expression.named("-depth", "-delete")
        elif term.name == "-delete" or term.name in _RUNNERS:
            term.reached.append(path)
        return term.name in (*_PRINTERS, *_ALWAYS, "-prune", "-delete")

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
            value = value.replace("+", "\\+").replace("?", "\\?") if flavour == "emacs" else value
            extended = flavour.endswith(("extended", "egrep", "awk"))
            return Regex(self.call, value, extended, fold=name == "-iregex", bounds="line").test(path)
        return False if name == "-false" else status_test(self.call, name, value, path, kind)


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
    count = next((index for index, arg in enumerate(args) if arg.startswith("-") or arg in ("(", "!")), len(args))
    roots, expression = args[:count] or ["."], _Expression(args[count:])
    walk = _Walk(call, expression, "-L" in flags or bool(expression.named("-follow")))
    for term in expression.named(*_TO_FILE):
        call.write("".join(term.args[:1]))
    actions = expression.named("-delete", *_RUNNERS)
    for term in actions:
        term.harmless = only_reads(call, term.args[:-1], "{}")
    walk.runs_tests = not all(term.harmless for term in actions)

    def act() -> None:
        walk.start(roots, walk.follows or "-H" in flags)
        call.print(lambda: OR * (not walk.exact) + "".join(walk.printed))
        for term in actions:
            _perform(call, term)

    if walk.runs_tests:
        act()
    else:
        print_on_demand(call, act)


def _perform(call: Invocation, term: _Term) -> None:
    paths, argv = term.reached, term.args[:-1]
    if term.name == "-delete":
        for path in reversed(paths):
            if call.kind(path, follow=False) != FOLDER or not call.overlay.entries(call.real(path)):
                call.remove(path)
    elif term.args[-1:] == ["+"] and not term.name.endswith("dir"):
        call.run(argv[:-1] + paths if paths else [])
    else:
        for path in paths:
            folder, name = (path.rpartition("/")[0], f"./{basename(path)}") if term.name.endswith("dir") else ("", path)
            call.run([arg.replace("{}", name) for arg in argv], folder)
