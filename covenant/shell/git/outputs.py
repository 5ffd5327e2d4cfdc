"""Git commands that write where they are told to, or run other commands."""

from covenant.shell.expansion.patterns import matches
from covenant.shell.git.disarming import DISARMING_SECTIONS, disarms
from covenant.shell.git.listings import diff
from covenant.shell.git.repository import GitView
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename, join
from covenant.shell.programs.archives import deliver
from covenant.shell.programs.patches import patched_files
from covenant.shell.registry import git_command
from covenant.shell.values import UNKNOWN, integer

_CONFIG = """f|file= blob= t|type= default= comment= value= e|edit global system worktree
    READ|get|get-all|get-regexp|get-urlmatch|get-color|l|list UNSET|unset|unset-all
    SECTION|remove-section|rename-section"""
_CONFIG_VERBS = ("get", "list", "set", "unset", "edit", "remove-section", "rename-section")


@git_command("apply am")
def apply(call: Invocation) -> None:
    options = call.options("p= C= directory= exclude= include= whitespace= apply cached check stat numstat summary")
    repository = GitView(call)
    repository.remember()
    inspects = options.has("check", "stat", "numstat", "summary") and not options.has("apply")
    if inspects or options.has("cached", "abort", "continue", "skip", "quit", "show-current-patch"):
        return
    for patched in patched_files(call, call.input(options.operands).text(), integer(options.get("p", "1"))):
        name = f"{options.get('directory')}/{patched}".lstrip("/")
        included = any(matches(pattern, name) for pattern in options.all("include") or ["*"])
        if not included or any(matches(pattern, name) for pattern in options.all("exclude")):
            continue
        # Names in a diff made by git start at the root, and those in any other at the working directory.
        from_root = join(repository.root, name)
        if UNKNOWN not in repository.root and (call.kind(from_root) or not call.kind(name)):
            name = from_root
        call.replace(name)


@git_command("archive")
def archive(call: Invocation) -> None:
    options = call.options("o|output= format= prefix= remote= exec=")
    if options.has("remote"):
        call.has_side_effects()
    repository = GitView(call)

    def names() -> list[str]:
        listed = repository.ask("ls-tree", "-rz", "--name-only", "--end-of-options", *options.operands)
        return (listed or f"{UNKNOWN}\0").split("\0")[:-1]

    deliver(call, options.get("o", "-"), lambda: [options.get("prefix") + name for name in names()])
    call.read_later(names)


@git_command("config")
def config(call: Invocation) -> None:
    options = call.options(_CONFIG)
    verb, operands = "", options.operands
    if operands and operands[0] in _CONFIG_VERBS:
        verb, *operands = operands
    writes = verb or len(operands) > 1 or options.has("e", "UNSET", "SECTION")
    if not writes or options.has("READ") or verb in ("get", "list"):
        return
    repository = GitView(call)
    repository.remember()
    if len(operands) > 1 and operands[0].startswith("alias."):
        call.shell.git_aliases[operands[0]] = operands[1]
    if options.has("f") and not call.real(options.get("f")).endswith("/.git/config"):
        call.write(options.get("f"))
    elif _disarms(options, verb, operands):
        call.write(options.get("f") or _config_file(call, repository, options))


def _disarms(options: Options, verb: str, operands: list[str]) -> bool:
    if options.has("SECTION") or verb.endswith("-section"):
        return any(each.lower().partition(".")[0] in DISARMING_SECTIONS for each in operands)
    if options.has("e") or verb == "edit":
        return True
    key, *values = operands or [""]
    value, *_ = values or ["false"]  # A key that is unset counts as false.
    return key.startswith(UNKNOWN) or disarms(key, value)


def _config_file(call: Invocation, repository: GitView, options: Options) -> str:
    """A key in the user's or the system's file disarms this repository just the same, so that counts as its own."""
    if options.has("global"):
        call.write(f"{call.variable('HOME', UNKNOWN)}/.gitconfig")
    return (repository.ask("rev-parse", "--git-path", "config") or ".git/config").rstrip("\n")


@git_command("init")
def init(call: Invocation) -> None:
    options = call.options("b|initial-branch= template= separate-git-dir= object-format=")
    folder = options.operand(0) or "."
    GitView(call).remember()
    call.make_folder(f"{folder}/.git")
    if options.get("template"):
        call.unknown([f"{folder}/.git/hooks"])


@git_command("clone")
def clone(call: Invocation) -> None:
    options = call.options("b|branch= o|origin= c|config= depth= reference= template= filter= j|jobs= u=")
    GitView(call).remember()
    call.make_folder(options.operand(1) or basename(options.operand(0)).removesuffix(".git"))


@git_command("worktree")
def worktree(call: Invocation) -> None:
    options = call.options("b|B= reason=")
    verb = options.operand(0)
    if verb == "list":
        return
    GitView(call).remember()
    if verb == "add":
        call.make_folder(options.operand(1))
    elif verb in ("remove", "move"):
        call.unknown(options.operands[1:])


@git_command("bundle")
def bundle(call: Invocation) -> None:
    options = call.options()
    if options.operand(0) != "verify":
        GitView(call).remember()
    if options.operand(0) == "create":
        call.write(options.operand(1))


@git_command("merge-file")
def merge_file(call: Invocation) -> None:
    options = call.options("L= p|stdout")
    GitView(call).remember()
    call.read(options.operands)
    if not options.has("p"):
        call.write(options.operand(0))


@git_command("format-patch")
def format_patch(call: Invocation) -> None:
    options = call.options("o|output-directory= output> stdout subject-prefix= v= to= cc= base=")
    GitView(call).remember()
    if options.has("stdout"):
        call.name = "git log"
        diff(call)
    elif not options.has("output"):
        call.write(f"{options.get('o', '.')}/{UNKNOWN}.patch")


@git_command("rebase")
def rebase(call: Invocation) -> None:
    GitView(call).remember("move")
    for code in call.options("x|exec= onto= s|strategy= X=").all("x"):
        call.run_script(code)


@git_command("bisect submodule")
def run_for_each(call: Invocation) -> None:
    verb, *args = call.args or [""]
    if verb in ("status", "log", "summary"):
        return
    GitView(call).remember("move")
    if verb == "run":
        call.run(args)
    elif verb == "foreach":
        call.run_script(" ".join(arg for arg in args if arg != "--recursive"), cwd=UNKNOWN)
    elif verb in ("add", "deinit"):
        call.unknown()
