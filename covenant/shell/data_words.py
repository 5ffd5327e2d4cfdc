"""Which words of a command are data: messages, printed text, search patterns and the programs of text tools."""

from itertools import pairwise

from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.programs.wrappers import RUNNING_VERBS, WRAPPER_NAMES
from covenant.shell.values import first_index

MASK = "…"

_SEARCH = "DATA|e|regexp= SOURCE|f|file= m= A= B= C= include= exclude= exclude-dir= "
_LOG = "DATA|S|G|grep|author|committer|format= pretty? n="
_MESSAGE = "DATA|m|message= F|file= "
_FORGE = "DATA|t|title|b|body|n|notes|m|message|d|description|subject|comment|q|jq|search= F= B= H= R="
# The options of each, where DATA takes data, and whether the first operand is data when no DATA or SOURCE is given.
_ROWS = {
    "grep, egrep, fgrep, zgrep, ag, ack, git grep": (_SEARCH, True),
    "rg": (_SEARCH + "g|glob= t|type= T= r|replace= SOURCE|files", True),
    "sed, gsed": ("DATA|e|expression= SOURCE|f|file= i?", True),
    "awk, gawk, mawk, nawk": ("DATA|e|source= SOURCE|f|file= F= v= i=", True),
    "jq, gojq, yq": ("SOURCE|f|from-file indent=", True),
    "pgrep": ("u= U= P= g= d=", True),
    "gh api": ("DATA|f|raw-field|q|jq= X|method= H|header= F|field=", False),
    "git commit": (_MESSAGE + "C= c= t= S? u? author= date= trailer=", False),
    "git push": ("o|push-option= repo= CODE|receive-pack|exec=", False),
    "git am": ("C? p? S? resolvemsg= directory= include= exclude=", False),
    "npm version, pnpm version, yarn version, lerna version, lerna publish": (_MESSAGE, False),
    "pytest, py.test": ("DATA|k|m= c= o= p= r= W=", False),
    "jest, vitest": ("DATA|t|testNamePattern=", False),
    "mocha, playwright test": ("DATA|g|grep|fgrep=", False),
    "go test": ("DATA|-run|-skip|-bench|-list=", False),
    "git tag, git merge, git notes, git stash, git commit-tree, hg commit, svn commit, jj describe": (_MESSAGE, False),
    "git log, git show, git diff, git rev-list, git shortlog, git reflog": (_LOG, False),
    "gh pr, gh issue, gh release, gh search, glab mr, glab issue": (_FORGE, False),
}
_BY_NAME = {name.strip(): row for names, row in _ROWS.items() for name in names.split(",")}
# These run no argument but a CODE, so any other with a space in it is text and not several options.
_ALL_TEXT = ("git commit", "git am", "git push")
# In any program, a value of these that has a space in it is a message or a pattern.
_PROSE_OPTIONS = """-m --message --msg --title --body --description --comment --reason --subject --grep --regex --regexp
    --pattern --search"""
_BEFORE_SUBCOMMAND = "C= c= git-dir= work-tree= namespace= config-env= R|repo="
# Their last words are a command, which is masked as such. The text that a shell is given is listed when it runs.
_WRAPPERS = (*WRAPPER_NAMES, "env", "command", "builtin", "xargs", "find", "flock", "parallel")
_PRINTERS = ("echo", "print", "printf", "logger", "notify-send", "say", ":")
_FIND_PATTERNS = ("-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-printf")
_SHELLS = "sh bash dash zsh ksh eval"
_TAKE_PROSE = ("test", "[", "read")


def spellings(argv: list[str], is_function: bool) -> list[list[str]]:
    """The command as given, by the program's bare name, and without git's own options."""
    masked = without_prose(argv) if is_function else _masked(argv)
    name = basename(argv[0]) or argv[0]
    found = [masked, [name, *masked[1:]]]
    if name == "git":
        found.append(["git", *masked[_subcommand_at(argv) :]])
    return [words for index, words in enumerate(found) if words not in found[:index]]


def without_prose(words: list[str]) -> list[str]:
    return [_unless_prose(word) for word in words]


def _unless_prose(word: str) -> str:
    if " " in word or "\n" in word:
        return MASK
    return word


def _subcommand_at(argv: list[str]) -> int:
    return len(argv) - len(Options(argv[1:], _BEFORE_SUBCOMMAND, stop_at_operand=True).operands)


def _masked(argv: list[str]) -> list[str]:
    if len(argv) < 2:
        return argv
    name = basename(argv[0])
    if name in _PRINTERS:
        return [argv[0], MASK]
    if name in (*_SHELLS.split(), *_TAKE_PROSE) or argv[:3] == ["git", "stash", "save"]:
        return without_prose(argv)
    if name == "find":
        argv = [MASK if before in _FIND_PATTERNS else word for before, word in zip(["", *argv], argv, strict=False)]
    if name in _WRAPPERS or argv[1] in RUNNING_VERBS.get(name, ()):
        return _without_prose_values(_masked_inside(argv))
    if name.startswith("python") and argv[1:3] == ["-m", "pytest"]:
        return argv[:2] + _masked(argv[2:])
    if name in _BY_NAME:
        return [argv[0], *_mask_data(argv[1:], *_BY_NAME[name])]

    start = _subcommand_at(argv) + 1
    command = " ".join([name, *argv[start - 1 : start]])
    if command not in _BY_NAME:
        if "--" in argv[1:]:  # A command may follow.
            cut = argv.index("--", 1) + 1
            argv = argv[:cut] + _masked(argv[cut:])
        return _without_prose_values(argv)
    spec, first_operand = _BY_NAME[command]
    args = _mask_data(argv[start:], spec, first_operand)
    if command in _ALL_TEXT:
        args = _without_text(args, spec)
    return argv[:start] + args


def _without_prose_values(argv: list[str]) -> list[str]:
    options = _PROSE_OPTIONS.split()
    masked = argv[:1]
    for previous, word in pairwise(argv):
        name, equals, value = word.partition("=")
        if previous in options:
            word = _unless_prose(word)
        elif name in options:
            word = name + equals + _unless_prose(value)
        masked.append(word)
    return masked


def _without_text(args: list[str], spec: str) -> list[str]:
    options = Options(args, spec)
    value_starts = dict(options.spans)
    masked = []
    for index, arg in enumerate(args):
        start = value_starts.get(index, 0)
        masked.append(arg[:start] + _unless_prose(arg[start:]))
    for (name, value), (index, offset) in zip(options.given, options.spans, strict=True):
        if name == "CODE":
            masked[index] = args[index]
        elif value.startswith("-") and value != "-" and not offset:  # It only looks like an option.
            masked[index] = MASK
    return masked


def _masked_inside(argv: list[str]) -> list[str]:
    names = {"echo", "printf", *_SHELLS.split(), *(name.split()[0] for name in _BY_NAME)}
    start = 1 + first_index(argv[1:], lambda word: basename(word) in names)
    end = start + first_index(argv[start:], lambda word: word in (";", "+"))
    return argv[:start] + _masked(argv[start:end]) + argv[end:]


def _mask_data(args: list[str], spec: str, first_operand: bool) -> list[str]:
    options = Options(args, spec)
    data = [position for (name, _), position in zip(options.given, options.spans, strict=True) if name == "DATA"]
    if first_operand and not options.has("DATA", "SOURCE"):
        data += [(index, 0) for index in options.operand_indexes[:1]]
    masked = list(args)
    for index, offset in data:
        masked[index] = masked[index][:offset] + MASK
    return masked
