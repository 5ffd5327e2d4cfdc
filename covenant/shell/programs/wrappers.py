"""Programs that run another one."""

import shlex

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.programs.names import which
from covenant.shell.programs.on_demand import only_reads, print_on_demand
from covenant.shell.programs.tools import has_row, tool
from covenant.shell.registry import program
from covenant.shell.simple_commands import store
from covenant.shell.state import MAYBE
from covenant.shell.streams import Stream
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import OR, UNKNOWN, first_index, integer, split_lines

# The options of each, and how many operands come before the command. FOLDER is where it runs; CODE is shell text.
_WRAPPERS = {
    "arch": ("-arch= -arm64 -arm64e -x86_64 -x86_64h -i386 -32 -64 d= e=", 0),
    "chrt": ("", 1),
    "doas": ("u= C=", 0),
    "dotenv": ("e= f|file= c? v=", 0),
    "env-cmd": ("f|file= e|environments= r=", 0),
    "exec": ("a=", 0),
    "gosu": ("", 1),
    "gtimeout": ("k|kill-after= s|signal=", 1),
    "ionice": ("c|class= n|classdata=", 0),
    "ltrace": ("o|output> e= s=", 0),
    "nice": ("n|adjustment=", 0),
    "npx": ("p|package= CODE|c|call= w|workspace=", 0),
    "repeat": ("", 1),
    "sandbox-exec": ("f= n= p= D=", 0),
    "sshpass": ("f= d= p= P=", 0),
    "stdbuf": ("i|input= o|output= e|error=", 0),
    "strace": ("o|output> e= s= p= P=", 0),
    "sudo": ("u|user= g|group= h|host= p|prompt= C= r= t= T= U= FOLDER|D|chdir= EDIT|e|edit", 0),
    "taskset": ("", 1),
    "time": ("o|output> f|format=", 0),
    "timeout": ("k|kill-after= s|signal=", 1),
    "uvx": ("from= with= p|python=", 0),
    "watch": ("n|interval=", 0),
    "xcrun": ("-sdk= -toolchain= -run -log -verbose -no-cache LOOKS|f|-find", 0),
    "xvfb-run": ("n= s|server-args= f= e>", 0),
}
_PLAIN_WRAPPERS = """nohup setsid busybox unbuffer chronic caffeinate fakeroot bunx pnpx cross-env prlimit unshare
    nocache eatmydata noglob nocorrect corepack proxychains proxychains4 torsocks valgrind"""
WRAPPER_NAMES = [*_WRAPPERS, *_PLAIN_WRAPPERS.split(), "rtk", "nix"]
# Each with the subcommands that run a program. For those that lack it, `run` names a script of the project.
_RUNNERS = {
    "run exec dlx": """uv poetry pipenv pdm hatch pipx rye conda mamba micromamba pixi bundle direnv doppler infisical
        op dotenvx volta devbox""",
    "exec dlx x": "npm pnpm yarn bun mise asdf pyenv rbenv nodenv fnm",
}
RUNNING_VERBS = {name: verbs.split() for verbs, names in _RUNNERS.items() for name in names.split()}
_DETACHING = ("nohup", "setsid")
_FETCHING = ("npx", "pnpx", "bunx", "uvx")
_FROM_NPM = ("dotenv", "cross-env", "env-cmd")
_RUNNER_OPTIONS = """FOLDER|directory|C|cwd|cd|dir= project= with= p|python|package= env-file= extra= group= n|name=
    w|workspace= F|filter= prefix= spec= CODE|call|command="""
_RTK_PASSING = ("proxy", "run", "err", "test", "summary")
_RTK_READING = ("read", "smart", "json", "log", "deps")
_ENDING_WITH_DASHES = ("mise", "doppler", "infisical", "op", "dotenvx", "fnm")  # Their own words come before `--`.


@program("rtk")
def rtk(call: Invocation) -> None:
    """Shortens the output of the command after it. A few names are its own."""
    argv = call.options(stop_at_operand=True).operands
    verb, *args = argv or [""]
    call.print(UNKNOWN)
    if verb in _RTK_READING:
        call.read(Options(args, "l|level= m|max-lines= d|depth=").operands)
    elif verb == "run" and args[:1] in (["-c"], ["--command"]):
        call.run_script(" ".join(args[1:]))
    elif verb in _RTK_PASSING and len(args) == 1:
        call.run_script(args[0])
    elif verb in _RTK_PASSING and args and not args[0].startswith("-"):
        call.run(args)
    else:
        call.run(argv)


@program("nix nix-shell")
def nix(call: Invocation) -> None:
    """The command follows an option, wherever that stands."""
    marks = ("-c", "--command") if call.name == "nix" else ("--run", "--command")
    start = first_index(call.args, marks.__contains__)
    argv = call.args[start + 1 :]
    if not argv:
        tool(call)
        return
    call.shell.note(f"what {call.name} installs is not known")
    if call.name == "nix":
        call.run(argv)
    else:
        call.run_script(argv[0])


XARGS = """a|arg-file= d|delimiter= E= e|eof? I= i|replace? J= L|max-lines= l? n|max-args= P|max-procs= s|max-chars=
    0|null r|no-run-if-empty process-slot-var="""


@program(" ".join([*_WRAPPERS, _PLAIN_WRAPPERS]))
def wrap(call: Invocation) -> None:
    spec, skipped = _WRAPPERS.get(call.name, ("", 0))
    options = call.options(spec, stop_at_operand=True)
    argv = options.operands[skipped:]
    call.shell.effects.background |= call.name in _DETACHING
    if call.name in _FETCHING:
        call.has_side_effects()
    if options.has("LOOKS") or (not argv and call.name in ("arch", "xcrun")):
        return
    if call.name == "dotenv" and argv[:1] in (["set"], ["unset"]):
        call.write(options.get("f", ".env"))
    elif options.has("EDIT"):
        call.unknown(argv)
    elif options.has("CODE") or (call.name == "watch" and not options.has("x")):
        call.run_script(options.get("CODE") or " ".join(argv))
    else:
        argv = _after(argv, "run") if call.name == "dotenv" else argv
        if call.name in _FETCHING and argv:
            argv[0] = argv[0][0:1] + argv[0][1:].partition("@")[0]
        _run_with_assignments(call, _after(argv, "--"), options.get("FOLDER"))


def _after(argv: list[str], word: str) -> list[str]:
    if argv[:1] == [word]:
        return argv[1:]
    return argv


def _run_with_assignments(call: Invocation, argv: list[str], cwd: str) -> None:
    count = first_index(argv, lambda arg: "=" not in arg)
    call.state.status = MAYBE
    call.state = call.state.copy()
    for assignment in argv[:count]:
        name, _, value = assignment.partition("=")
        store(call.shell, call.state, name, value)
    call.state.given += tuple(argv[:count])
    call.run(argv[count:], cwd)


@program("env")
def env(call: Invocation) -> None:
    options = call.options("u|unset= C|chdir= S|split-string=", stop_at_operand=True)
    argv = [word.strip("'\"") for word in options.get("S").split()] + _after(options.operands, "-")
    _run_with_assignments(call, argv, options.get("C"))


@program("command builtin")
def command(call: Invocation) -> None:
    options = call.options(stop_at_operand=True)
    if options.has("v", "V"):
        which(call)
    elif options.operands:
        call.printed = True
        call.after = call.shell.invoke(options.operands, call.state, functions=False)


@program(" ".join(RUNNING_VERBS))
def run_subcommand(call: Invocation) -> None:
    """Managers of packages, versions and secrets."""
    outer = Options(call.args, _RUNNER_OPTIONS, stop_at_operand=True)
    operands = outer.operands
    if call.name == "yarn" and outer.operand(0) == "workspace":
        operands = operands[2:]
    verb, *rest = operands or [""]
    if verb not in RUNNING_VERBS[call.name]:
        _run_other_verb(call, operands, outer.get("FOLDER"))
        return
    call.shell.note(f"what {call.name} {verb} installs is not known")
    spec = _RUNNER_OPTIONS
    if call.name in ("mise", "npm", "infisical"):
        spec += " CODE|c="
    elif call.name == "doppler":
        spec += " c|config="
    if call.name in _ENDING_WITH_DASHES and "--" in rest:
        inner = Options(rest[: rest.index("--")], spec)
        argv = rest[rest.index("--") + 1 :]
    else:
        inner = Options(rest, spec, stop_at_operand=call.name != "mise")  # Its tools come before `-c`.
        argv = inner.operands
    if call.name == "direnv":  # A folder comes first.
        argv = argv[1:]
    if inner.has("CODE"):
        call.run_script(inner.get("CODE"))
    elif argv and (argv[0] == "-" or argv[0].endswith(".py")):
        argv = ["python", *argv]
    call.run(argv, inner.get("FOLDER") or outer.get("FOLDER"))


def _run_other_verb(call: Invocation, operands: list[str], folder: str) -> None:
    """`pnpm vitest` and `yarn run dotenv` start the installed tool, if no script has its name."""
    argv = _after(operands, "run")
    if call.name in ("pnpm", "yarn", "bun") and argv and (has_row(argv[0]) or argv[0] in _FROM_NPM):
        call.shell.note(f"what {call.name} {argv[0]} runs is not known")
        call.run(argv, folder)
    else:
        tool(call, operands)


@program("xargs")
def xargs(call: Invocation) -> None:
    options = call.options(XARGS, stop_at_operand=True)
    argv = options.operands or ["echo"]
    source = call.input(options.all("a"))
    marker = options.get("I") or options.get("J")
    if not marker and options.has("i"):
        marker = options.get("i") or "{}"

    def act() -> None:
        text = source.text()
        items = _items(text, options, whole_lines=bool(marker))
        call.printed = True
        if OR in text:
            call.print(OR)
        if marker:
            for item in items:
                call.run([arg.replace(marker, item) for arg in argv], stdin=Stream())
        else:
            for batch in _batches(items, options, exact=OR not in text):
                call.run(argv + batch, stdin=Stream())

    trial = argv if marker else [*argv, UNKNOWN, UNKNOWN]
    if source.literal() is None and only_reads(call, trial, marker or UNKNOWN):
        print_on_demand(call, act)
    else:
        act()


def _batches(items: list[str], options: Options, exact: bool) -> list[list[str]]:
    if not items and not options.has("r"):
        return [[]]
    size = integer(options.get("n") or options.get("L"))
    if size and not exact:  # Any item may be missing, so it is not known which come together.
        size = 1
    size = max(size or len(items), 1)
    return [items[start : start + size] for start in range(0, len(items), size)]


def _items(text: str, options: Options, whole_lines: bool) -> list[str]:
    if options.has("0", "d"):
        return split_lines(text, unescape(options.get("d"))[:1] or "\0")
    lines = [line.strip() for line in split_lines(text) if line.strip()]
    if whole_lines:
        return lines
    return [word for line in lines for word in _words(line)]


def _words(line: str) -> list[str]:
    if not any(char in line for char in "'\"\\"):
        return line.split()
    try:
        return shlex.split(line[:65536])
    except ValueError:
        return line.split()


def fill_placeholders(argv: list[str], path: str) -> list[str]:
    """As `parallel` and `fd` do: the path goes last when no placeholder takes it."""
    name = basename(path)
    stem = name.rpartition(".")[0] or name
    folder = path.rpartition("/")[0] or "."
    values = {"{}": path, "{/}": name, "{//}": folder, "{/.}": stem, "{.}": path.removesuffix(name) + stem}
    filled = argv
    for placeholder, value in values.items():
        filled = [arg.replace(placeholder, value) for arg in filled]
    if filled == argv:
        return [*argv, path]
    return filled


@program("parallel")
def parallel(call: Invocation) -> None:
    options = call.options("j|jobs|P= n|N= a|arg-file= 0|null joblog> dry-run halt= delay=", stop_at_operand=True)
    if options.has("dry-run"):
        return
    argv = options.operands
    cut = first_index(argv, lambda arg: arg == ":::")
    items = argv[cut + 1 :] or _items(call.input(options.all("a")).text(), options, whole_lines=True)
    for item in items or [UNKNOWN]:
        call.run_script(" ".join(fill_placeholders(argv[:cut], item)))
