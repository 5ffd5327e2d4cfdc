"""Programs that run another one."""

import shlex

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.programs.names import which
from covenant.shell.programs.on_demand import only_reads, print_on_demand
from covenant.shell.programs.tools import tool
from covenant.shell.registry import program
from covenant.shell.simple_commands import store
from covenant.shell.state import MAYBE
from covenant.shell.streams import Stream
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import OR, UNKNOWN, integer, split_lines

# The options of each, and how many operands come before the command. FOLDER is where it runs; CODE is shell text.
_WRAPPERS = {
    "chrt": ("", 1),
    "doas": ("u= C=", 0),
    "dotenv": ("e= f|file= c? v=", 0),
    "env-cmd": ("f|file= e|environments= r=", 0),
    "exec": ("a=", 0),
    "gtimeout": ("k|kill-after= s|signal=", 1),
    "ionice": ("c|class= n|classdata=", 0),
    "ltrace": ("o|output> e= s=", 0),
    "nice": ("n|adjustment=", 0),
    "npx": ("p|package= CODE|c|call= w|workspace=", 0),
    "stdbuf": ("i|input= o|output= e|error=", 0),
    "strace": ("o|output> e= s= p= P=", 0),
    "sudo": ("u|user= g|group= h|host= p|prompt= C= r= t= T= U= FOLDER|D|chdir= EDIT|e|edit", 0),
    "taskset": ("", 1),
    "time": ("o|output> f|format=", 0),
    "timeout": ("k|kill-after= s|signal=", 1),
    "uvx": ("from= with= p|python=", 0),
    "watch": ("n|interval=", 0),
    "xvfb-run": ("n= s|server-args= f= e>", 0),
}
_PLAIN_WRAPPERS = """nohup setsid busybox unbuffer chronic caffeinate fakeroot bunx cross-env prlimit unshare nocache
    eatmydata"""
_DETACHING = ("nohup", "setsid")
_FETCHING = ("npx", "bunx", "uvx")
_RUNNER_OPTIONS = """FOLDER|directory|C|cwd|dir= project= with= p|python|package= env-file= extra= group= n|name=
    w|workspace= filter= spec= CODE|call="""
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
    return argv[argv[:1] == [word] :]


def _run_with_assignments(call: Invocation, argv: list[str], cwd: str) -> None:
    count = next((index for index, arg in enumerate(argv) if not arg.partition("=")[1]), len(argv))
    call.state.status = MAYBE
    call.state = call.state.copy()
    for name, _, value in (arg.partition("=") for arg in argv[:count]):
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


@program("uv poetry pipenv pdm hatch pipx rye conda bundle npm pnpm yarn direnv mise")
def run_subcommand(call: Invocation) -> None:
    """Package managers. `npm run` and its like name a script of the project, and not a program."""
    outer = Options(call.args, _RUNNER_OPTIONS, stop_at_operand=True)
    verb, *rest = outer.operands or [""]
    if verb not in ("exec", "dlx") and (verb != "run" or call.name in ("npm", "pnpm", "yarn", "mise")):
        tool(call)
        return
    inner = Options(rest, _RUNNER_OPTIONS, stop_at_operand=True)
    call.shell.note(f"what {call.name} {verb} installs is not known")
    argv = inner.operands[call.name == "direnv" :]
    if inner.has("CODE"):
        call.run_script(inner.get("CODE"))
    elif argv and (argv[0] == "-" or argv[0].endswith(".py")):
        argv = ["python", *argv]
    call.run(argv, inner.get("FOLDER") or outer.get("FOLDER"))


@program("xargs")
def xargs(call: Invocation) -> None:
    options = call.options(XARGS, stop_at_operand=True)
    argv, source = options.operands or ["echo"], call.input(options.all("a"))
    marker = options.get("I") or options.get("J") or (options.get("i") or "{}" if options.has("i") else "")

    def act() -> None:
        text = source.text()
        items, size = _items(text, options, bool(marker)), integer(options.get("n") or options.get("L"))
        size = 1 if marker or (size and OR in text) else max(size or len(items), 1)
        call.print(OR * (OR in text))
        for start in range(0, len(items) if options.has("r") or marker else max(len(items), 1), size):
            batch = items[start : start + size]
            call.run([arg.replace(marker, batch[0]) for arg in argv] if marker else argv + batch, stdin=Stream())

    if source.literal() is None and only_reads(call, argv if marker else [*argv, UNKNOWN, UNKNOWN], marker or UNKNOWN):
        print_on_demand(call, act)
    else:
        act()


def _items(text: str, options: Options, whole_lines: bool) -> list[str]:
    if options.has("0", "d"):
        return split_lines(text, unescape(options.get("d"))[:1] or "\0")
    lines = [line.strip() for line in split_lines(text) if line.strip()]
    return lines if whole_lines else [word for line in lines for word in _words(line)]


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
    values = {"{}": path, "{/}": name, "{//}": path.rpartition("/")[0] or ".", "{/.}": stem}
    filled = argv
    for placeholder, value in {**values, "{.}": path.removesuffix(name) + stem}.items():
        filled = [arg.replace(placeholder, value) for arg in filled]
    return filled if filled != argv else [*argv, path]


@program("parallel")
def parallel(call: Invocation) -> None:
    options = call.options("j|jobs|P= n|N= a|arg-file= 0|null joblog> dry-run halt= delay=", stop_at_operand=True)
    argv = options.operands
    cut = argv.index(":::") if ":::" in argv else len(argv)
    items = argv[cut + 1 :] or _items(call.input(options.all("a")).text(), options, whole_lines=True)
    for item in () if options.has("dry-run") else items or [UNKNOWN]:
        call.run_script(" ".join(fill_placeholders(argv[:cut], item)))
