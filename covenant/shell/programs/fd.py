"""`fd`: an upper bound on the paths that it selects, and the command that it runs on them."""

from collections.abc import Callable

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename, normal
from covenant.shell.programs.find import TYPES
from covenant.shell.programs.regexes import Regex
from covenant.shell.programs.search import unignored_files
from covenant.shell.programs.wrappers import fill_placeholders
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN, first_index, integer, join_lines, line_end

_SPEC = """extension|e= kind|t|type= excluded|E|exclude= d|max-depth= .|H|hidden no-ignore|I|no-ignore-vcs
    u|unrestricted glob|g F|fixed-strings p|full-path 0|print0 s|case-sensitive search-path= base-directory= min-depth=
    S|size= c|color= j|threads= o|owner= changed-within|newer= changed-before|older= max-results= ignore-file= and="""
_RUNNERS = ("-x", "--exec", "-X", "--exec-batch")


@program("fd fdfind")
def fd(call: Invocation) -> None:
    start = first_index(call.args, lambda arg: arg in _RUNNERS)
    end = [*call.args, ";"].index(";", start)
    options = Options(call.args[:start] + call.args[end + 1 :], _SPEC)
    argv = call.args[start + 1 : end]
    call.cwd = call.path(options.get("base-directory", "."))
    if argv:
        for path in _found(call, options):
            call.run(fill_placeholders(argv, path))
    else:
        call.print(lambda: join_lines(_found(call, options), line_end(nul=options.has("0")), exact=False))


def _found(call: Invocation, options: Options) -> list[str]:
    if call.overlay.disk is None:
        return [UNKNOWN]
    pattern, *folders = options.operands or [""]
    kinds = tuple(TYPES.get(each[:1], FILE) for each in options.all("kind")) or (FILE, FOLDER, LINK)
    deepest = integer(options.get("d"))
    selected = _selector(call, options, pattern)
    found = []
    for folder in folders + options.all("search-path") or [""]:
        for path in unignored_files(call, options, folder, kinds):
            depth = path.removeprefix(folder).lstrip("/").count("/")
            if selected(path) and (deepest is None or depth < deepest):
                found.append(path)
    return found


def _selector(call: Invocation, options: Options, pattern: str) -> Callable[[str], bool]:
    regex = Regex(call, pattern, extended=True, fixed=options.has("F"), fold=not options.has("s"))
    endings = tuple("." + each.lstrip(".").lower() for each in options.all("extension"))

    def selected(path: str) -> bool:
        name = normal(call.path(path)) if options.has("p") else basename(path)
        excluded = any(matches(each, part) for each in options.all("excluded") for part in path.split("/"))
        if excluded or not name.lower().endswith(endings or ""):
            return False
        if options.has("glob"):
            return matches(pattern.lower(), name.lower())
        return regex.test(name) is not False

    return selected
