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
_CREATORS = {
    "git init": "b|initial-branch= template= separate-git-dir= object-format=",
    "git clone": "b|branch= o|origin= c|config= depth= reference= template= filter= j|jobs= u=",
    "git worktree": "b|B= reason=",
    "git bundle": "",
    "git format-patch": "o|output-directory= output> stdout subject-prefix= v= to= cc= base=",
    "git merge-file": "L= p|stdout",
}


@git_command("apply am")
def apply(call: Invocation) -> None:
    options = call.options("p= C= directory= exclude= include= whitespace= apply cached check stat numstat summary")
    repository = GitView(call)
    repository.remember()
    inspects = options.has("check", "stat", "numstat", "summary") and not options.has("apply")
    if inspects or options.has("cached", "abort", "continue", "skip", "quit", "show-current-patch"):
        return
    names = patched_files(call, call.input(options.operands).text(), integer(options.get("p", "1")))
    for name in (f"{options.get('directory')}/{name}".lstrip("/") for name in names):
        included = any(matches(each, name) for each in options.all("include") or ["*"])
        if included and not any(matches(each, name) for each in options.all("exclude")):
            # Names in a diff made by git start at the root, and those in any other at the working directory.
            from_root = UNKNOWN not in repository.root and (
                call.kind(join(repository.root, name)) or not call.kind(name)
            )
            call.replace(join(repository.root, name) if from_root else name)


@git_command("archive")
def archive(call: Invocation) -> None:
    options = call.options("o|output= format= prefix= remote= exec=")
    if options.has("remote"):
        call.has_side_effects()
    repository = GitView(call)

    def names() -> list[str]:
        listed = repository.ask("ls-tree", "-rz", "--name-only", "--end-of-options", *options.operands)
        return [options.get("prefix") + name for name in (listed or f"{UNKNOWN}\0").split("\0")[:-1]]

    deliver(call, options.get("o", "-"), names)


@git_command("config")
def config(call: Invocation) -> None:
    options, repository = call.options(_CONFIG), GitView(call)
    verb = options.operands[0] if options.operands and "." not in options.operands[0] else ""
    verb = verb if verb in ("get", "list", "set", "unset", "edit", "remove-section", "rename-section") else ""
    operands = options.operands[bool(verb) :]
    writes = verb or len(operands) > 1 or options.has("e", "UNSET", "SECTION")
    if not writes or options.has("READ") or verb in ("get", "list"):
        return
    repository.remember()
    if len(operands) > 1 and operands[0].startswith("alias."):
        call.shell.git_aliases[operands[0]] = operands[1]
    if options.has("f") and not call.real(options.get("f")).endswith("/.git/config"):
        call.write(options.get("f"))
    elif _disarms(options, verb, [each.lower() for each in operands]):
        call.write(options.get("f") or _config_file(call, repository, options))


def _disarms(options: Options, verb: str, operands: list[str]) -> bool:
    if options.has("SECTION") or verb.endswith("-section"):
        return any(each.partition(".")[0] in DISARMING_SECTIONS for each in operands)
    key, value = [*operands, "", "false"][0], [*operands, "false", "false"][1]
    return options.has("e") or verb == "edit" or key.startswith(UNKNOWN) or disarms(key, value)


def _config_file(call: Invocation, repository: GitView, options: Options) -> str:
    """A key in the user's or the system's file disarms this repository just the same, so that counts as its own."""
    if options.has("global"):
        call.write(f"{call.variable('HOME', UNKNOWN)}/.gitconfig")
    return (repository.ask("rev-parse", "--git-path", "config") or ".git/config").rstrip("\n")


@git_command("init clone worktree bundle format-patch merge-file")
def create(call: Invocation) -> None:
    options = call.options(_CREATORS[call.name])
    first, second, *rest = [*options.operands, "", ""]
    if (call.name, first) in (("git worktree", "list"), ("git bundle", "verify")):
        return
    GitView(call).remember()
    if call.name == "git init":
        call.make_folder(f"{first or '.'}/.git")
        if options.get("template"):
            call.unknown([f"{first or '.'}/.git/hooks"])
    elif call.name == "git clone":
        call.make_folder(second or basename(first).removesuffix(".git"))
    elif (call.name, first) == ("git worktree", "add"):
        call.make_folder(second)
    elif call.name == "git worktree" and first in ("remove", "move"):
        call.unknown([second, *rest])
    elif (call.name, first) == ("git bundle", "create"):
        call.write(second)
    elif call.name == "git merge-file" and not options.has("p"):
        call.write(first)
    elif call.name == "git format-patch":
        _format_patch(call, options)


def _format_patch(call: Invocation, options: Options) -> None:
    if options.has("stdout"):
        call.name = "git log"
        diff(call)
    elif not options.has("output"):
        call.write(f"{options.get('o', '.')}/{UNKNOWN}.patch")


@git_command("rebase bisect submodule")
def run_commands(call: Invocation) -> None:
    if call.args[:1] in (["status"], ["log"], ["summary"]) and call.name != "git rebase":
        return
    GitView(call).remember("move")
    if call.name == "git rebase":
        for code in call.options("x|exec= onto= s|strategy= X=").all("x"):
            call.run_script(code)
    elif call.args[:1] == ["run"]:
        call.run(call.args[1:])
    elif call.args[:1] == ["foreach"]:
        call.run_script(" ".join(arg for arg in call.args[1:] if arg != "--recursive"), cwd=UNKNOWN)
    elif call.args[:1] in (["add"], ["deinit"]):
        call.unknown()
