"""`fd`: an upper bound on the paths that it selects, and the command that it runs on them."""

from __future__ import annotations

from covenant.shell.expansion.patterns import matches
from covenant.shell.options import Options
from covenant.shell.programs.find import TYPES
from covenant.shell.programs.regexes import Regex
from covenant.shell.programs.search import unignored_files
from covenant.shell.programs.wrappers import fill_placeholders
from covenant.shell.tree import FILE, FOLDER, LINK
from covenant.shell.values import UNKNOWN, join_lines
from covenant.shell.workspace import basename

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.call import Call


def fd(call: Call) -> None:

    runners = ("-x", "--exec", "-X", "--exec-batch")
    cut = next((index for index, arg in enumerate(call.args) if arg in runners), len(call.args))
    spec = "extension|e= kind|t|type= E|exclude= d|max-depth= .|H|hidden no-ignore|I u glob|g p|full-path 0|print0 S="
    options = Options(call.args[:cut], spec)
    pattern, *folders = options.operands or [""]

    def selected(path: str) -> bool:
        name = path if options.has("p") else basename(path)
        if not name.endswith(tuple(f".{each}" for each in options.all("extension")) or ""):
            return False
        return matches(pattern, name) if options.has("glob") else regex.test(name) is not False

    def found() -> list[str]:
        kinds = tuple(TYPES.get(each[:1], FILE) for each in options.all("kind")) or (FILE, FOLDER, LINK)
        paths = [path for folder in folders or [""] for path in unignored_files(call, options, folder, kinds)]
        return list(filter(selected, paths)) if call.workspace.tree else [UNKNOWN]

    regex, argv = Regex(call, pattern, extended=True, fold=True), [arg for arg in call.args[cut + 1 :] if arg != ";"]
    if not argv:
        call.print(lambda: join_lines(found(), "\0" if options.has("0") else "\n", exact=False))
    for path in found() if argv else ():
        call.run(fill_placeholders(argv, path))
