"""`grep` and `rg`: the lines or file names that they would print."""

import os

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.programs.regexes import Regex
from covenant.shell.registry import program
from covenant.shell.state import MAYBE, status_of
from covenant.shell.values import UNKNOWN, Exhausted, any_true, join_lines, known, line_end, negated, split_lines

SHARED = """e|regexp= f|file= m|max-count= A|after-context= B|before-context= C|context= i|ignore-case v|invert-match
    w|word-regexp x|line-regexp F|fixed-strings l|files-with-matches|name-only o|only-matching c|count
    q|quiet color? """
GREP = (
    SHARED
    + """r|R|recursive E|extended-regexp P|perl-regexp L|files-without-match Z|null z|null-data include=
    exclude= exclude-dir= exclude-from= d|directories= D|devices= label= binary-files="""
)
RIPGREP = (
    SHARED
    + """g|glob= iglob= t|type= T|type-not= r|replace= d|max-depth= j|threads= M|max-columns= E|encoding=
    0|null .|hidden u|unrestricted no-ignore S|smart-case U|multiline files files-without-match pre= sort= sortr=
    type-add= ignore-file= max-filesize= colors= engine= hostname-bin="""
)
_LOOKS_PER_FILE = 10_000
_TYPES = {"py": "py pyi", "js": "js jsx mjs cjs", "ts": "ts tsx", "yaml": "yml yaml", "md": "md markdown", "rust": "rs"}
_TYPES |= {"python": "py pyi", "markdown": "md markdown", "tf": "tf tfvars", "sh": "sh bash env bashrc zsh"}
_TYPES |= {name: name for name in ("sql", "json", "go", "java", "toml", "txt", "html", "css", "php")}


class TextSearch:
    def __init__(self, call: Invocation, options: Options, extended: bool) -> None:
        self.call = call
        self.options = options
        self.extended = extended
        if options.has("e", "f", "files"):
            self.patterns, self.paths = options.all("e"), options.operands
        else:
            self.patterns, self.paths = options.operands[:1], options.operands[1:]
        self.stdin = call.stdin
        call.read(options.all("f"))
        call.state.status = MAYBE

    def _regexes(self) -> list[Regex]:
        options = self.options
        patterns = list(self.patterns)
        for name in options.all("f"):
            patterns += split_lines(self.call.open(name).text())
        fixed = options.has("F") or self.call.name == "fgrep"
        bounds = ""
        if options.has("x"):
            bounds = "line"
        elif options.has("w"):
            bounds = "word"
        pieces = [piece for pattern in patterns for piece in pattern.split("\n")]
        return [Regex(self.call, piece, self.extended, fixed, options.has("i", "S"), bounds) for piece in pieces]

    def output(self, files: list[str], named: bool, separator: str = "\n", exact: bool = True) -> str:
        """For files that are sure to be searched if `exact`. With `named`, each line starts with its file."""
        if self.options.has("q"):
            return ""
        if self.options.has("c"):
            return UNKNOWN
        regexes = self._regexes()
        only_names = self.options.has("l", "L", "files", "files-without-match")
        if not only_names and not named:
            return self._matching_lines(regexes, files)
        answers = {name: self._listed(regexes, name) for name in files}
        lines = [name for name, answer in answers.items() if answer is not False]
        if not only_names:
            lines = [f"{name}:{UNKNOWN}" for name in lines]
        return join_lines(lines, separator, exact and None not in answers.values())

    def _listed(self, regexes: list[Regex], name: str) -> bool | None:
        if self.options.has("files"):
            return True
        data = self.call.overlay.read(self.call.real(name))
        if data is None or self.options.has("v", "U", "z"):
            return None
        found = any_true([regex.in_any_line(os.fsdecode(data)) for regex in regexes])
        if self.options.has("L", "files-without-match"):
            return negated(found)
        return found

    def shows(self, real: str) -> bool:
        """Whether the file is named, or lines of it may be printed."""
        self.call.overlay.budget.top_up(_LOOKS_PER_FILE)
        self.call.shell.budget.top_up(_LOOKS_PER_FILE)
        try:
            if any(self.call.real(name) == real for name in self.paths):
                return True
            if self.options.has("q", "c", "l", "L", "files-without-match", "count-matches"):
                return False
            return self._listed(self._regexes(), real) is not False
        except Exhausted:
            return True

    def status(self) -> str:
        """Of `grep -q`, where the files are sure to be as they are now."""
        call, effects = self.call, self.call.shell.effects
        if not self.options.has("q") or not self.options.only("q e i w x F E s") or effects.side_effects:
            return MAYBE
        if effects.unknown or not self.paths or not all(call.overlay.status(call.real(each)) for each in self.paths):
            return MAYBE
        regexes = self._regexes()
        return status_of(any_true([self._listed(regexes, name) for name in self.paths]))

    def _matching_lines(self, regexes: list[Regex], files: list[str]) -> str:
        options = self.options
        separator = line_end(nul=options.has("z"))
        source = self.call.input(files) if files else self.stdin
        text = source.text()
        exact = known(text) and options.only("e f i v w x F E P o z h s color")
        kept = []
        for line in split_lines(text, separator):
            self.call.overlay.budget.spend()
            found = any_true([regex.test(line) for regex in regexes])
            if found is None:
                exact = False
            if found and options.has("o"):
                kept += [each for regex in regexes for each in regex.matches(line) or ()]
            elif found != options.has("v") or options.has("A", "B", "C"):
                kept.append(line)
        return join_lines(kept, separator, exact)


def _matches_any(patterns: list[str], name: str) -> bool:
    return any(matches(pattern.rstrip("/"), name) for pattern in patterns)


def below(folder: str, path: str) -> str:
    if not folder:
        return path
    return f"{folder.rstrip('/')}/{path}"


@program("grep egrep fgrep")
def grep(call: Invocation) -> None:
    options = call.options(GREP)
    search = TextSearch(call, options, extended=options.has("E", "P") or call.name == "egrep")
    recursive = options.has("r") or options.get("d") == "recurse"
    paths = search.paths
    if recursive and not paths:
        paths = [""]
    named = (recursive or len(paths) > 1 or options.has("H")) and not options.has("h")

    def skipped(path: str, kind: str) -> bool:
        if kind == FOLDER:
            return _matches_any(options.all("exclude-dir"), basename(path))
        wanted = _matches_any(options.all("include") or ["*"], basename(path))
        return kind != FILE or not wanted or _matches_any(options.all("exclude"), basename(path))

    def files() -> list[str]:
        found = []
        for name in paths:
            if not call.is_folder(name or "."):
                found.append(name)
            elif recursive:
                walked = call.overlay.walk(call.real(name), skipped)
                found += [below(name, path) for path, kind in walked if kind == FILE]
        return found

    def output() -> str:
        return search.output(files(), named, line_end(nul=options.has("Z")))

    if paths:
        call.predict(output)
        call.read_later(files, [name or "." for name in paths], search.shows)
    else:
        call.print(output)
    call.state.status = search.status()


@program("rg")
def ripgrep(call: Invocation) -> None:
    options = call.options(RIPGREP)
    search = TextSearch(call, options, extended=True)
    if options.has("pre", "hostname-bin"):
        call.unknown()

    def searches_input() -> bool:
        listing = options.has("l", "files", "files-without-match")
        return not search.paths and not listing and search.stdin.text() != UNKNOWN

    def files() -> list[str]:
        if searches_input():
            return []
        return [each for name in search.paths or [""] for each in unignored_files(call, options, name)]

    def output() -> str:
        if searches_input():
            return search.output([], named=False)
        found = files()
        return search.output(found, found != search.paths[:1], line_end(nul=options.has("0")), exact=False)

    call.predict(output)
    is_piped = not search.paths and not search.stdin.inherited
    if not options.has("files") and not is_piped:
        call.read_later(files, search.paths or ["."], search.shows)


def unignored_files(call: Invocation, options: Options, folder: str, kinds: tuple[str, ...] = (FILE,)) -> list[str]:
    """What `rg` and `fd` look at: no hidden or git-ignored names, unless options or globs ask for them."""
    if not call.is_folder(folder or "."):
        return [folder]
    level = len(options.all("u"))
    ignored = set()
    if not level and not options.has("no-ignore"):
        ignored = _ignored(call, folder)
    globs = [each for glob in options.all("g", "iglob") for each in _alternatives(glob)]
    wanted = [glob for glob in globs if not glob.startswith("!")]
    unwanted = [glob[1:] for glob in globs if glob.startswith("!")]

    def skipped(path: str, kind: str) -> bool:
        if _globbed(unwanted, below(folder, path)):
            return True
        if _globbed(wanted, below(folder, path)):
            return False
        if kind == FILE and (wanted or not _typed(options.all("t"), path)):
            return True
        shows_hidden = options.has(".") or level > 1 or (kind == FILE and options.has("t"))
        return path in ignored or (basename(path).startswith(".") and not shows_hidden)

    return [below(folder, path) for path, kind in call.overlay.walk(call.real(folder), skipped) if kind in kinds]


def _ignored(call: Invocation, folder: str) -> set[str]:
    disk = call.overlay.disk
    listed = disk and disk.git(call.real(folder), "ls-files", "-zoi", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in os.fsdecode(listed or b"").split("\0")}


def _alternatives(glob: str) -> list[str]:
    before, _, rest = glob.partition("{")
    choices, closed, after = rest.partition("}")
    if not closed:
        return [glob]
    return [before + choice + after for choice in choices.split(",")]


def _globbed(globs: list[str], path: str) -> bool:
    anywhere = [glob.removeprefix("**/") for glob in globs]
    flattened = [glob.replace("**/", "*").lstrip("/") for glob in globs if "/" in glob]
    names = [glob for glob in anywhere if "/" not in glob.rstrip("/")]
    return _matches_any(names, basename(path)) or _matches_any(flattened, path.removeprefix("./"))


def _typed(types: list[str], path: str) -> bool:
    extension = path.rpartition(".")[2]
    return not types or any(name not in _TYPES or extension in _TYPES[name].split() for name in types)
