"""Programs that write no file, except where an option marked `>` names one."""

import binascii

from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.overlay import basename
from covenant.shell.programs.filters import filter_lines
from covenant.shell.registry import program
from covenant.shell.state import MAYBE
from covenant.shell.values import UNKNOWN, join_lines

_MEASURES = "wc du md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum"  # A figure, then the name.
# An option that is first named MORE makes the program run another, or write files that it does not name.
_WITH_OUTPUTS = {
    "ack": "MORE|pager=",
    "ag": "MORE|pager=",
    "base64": "o|output>",
    "bat": "MORE|pager=",
    "batcat": "MORE|pager=",
    "cloc": "out|report-file|ignored|found|counted|sql> MORE|strip-comments|extract-with=",
    "diff3": "MORE|diff-program=",
    "file": "MORE|C|compile",
    "hash": "MORE|p=",
    "info": "o|output>",
    "iconv": "o|output> f|from-code= t|to-code=",
    "less": "o|O|log-file|LOG-FILE> p= P= x=",
    "man": "MORE|P|pager|H|html",
    "scc": "o|output> MORE|format-multi=",
    "sdiff": "o|output> w= I= MORE|diff-program=",
    "shuf": "o|output> n= i=",
    "tree": "o> L= P= I= H= T= MORE|R",
    "xmllint": "o|output|-output> xpath= schema=",
    "xsv": "o|output>",
}
# These show the content of their operands.
_VIEWERS = """od hexdump hd strings more most pr expand unexpand tsort look cksum sum md5 base32 basenc zgrep zegrep
    zless zmore zdiff zipinfo pv readelf objdump nm size tokei colordiff difft delta diffstat gron glow hexyl mdcat
    csvlook csvcut shellcheck hadolint yamllint actionlint"""
# These open no file that they are given.
_INFORMERS = """stat df numfmt envsubst lsattr getfacl getfattr namei pathchk vdir eza exa lsd whoami id groups uname
    hostname nproc uptime free ps pstree lsof fuser who w users tty logname locale getconf getent printenv date cal
    sleep yes expr bc factor dirs jobs times umask ulimit help unalias compgen caller clear tput sync whereis whatis
    apropos ss netstat dig nslookup host lscpu lsblk"""


@program(_INFORMERS)
def inform(call: Invocation) -> None:
    """Nothing is written, and what is printed is not known."""


@program(_VIEWERS)
def view(call: Invocation) -> None:
    call.read(call.options().operands)


@program("type whence pgrep")
def look_up(call: Invocation) -> None:
    call.state.status = MAYBE


@program("diff cmp")
def compare(call: Invocation) -> None:
    options = call.options("U= C= x|exclude= I= label= q|brief")
    names = options.operands

    def is_excluded(path: str, kind: str) -> bool:
        return any(matches(pattern, basename(path)) for pattern in options.all("x"))

    def files_below() -> list[str]:
        """An operand itself is never excluded, and may be a link."""
        found = []
        for folder in filter(call.is_folder, names):
            found += [f"{folder}/{path}" for path, _ in call.overlay.walk(call.real(folder), is_excluded)]
        return found

    call.read(names)
    if not options.has("q"):
        call.read_later(files_below, names)
    call.state.status = MAYBE
    if call.name == "diff" and len(names) == 2:
        call.print(lambda: f"--- {names[0]}\n+++ {names[1]}\n{UNKNOWN}\n")


@program(_MEASURES)
def measure(call: Invocation) -> None:
    names = call.options("a=" if call.name == "shasum" else "d|max-depth= exclude=").operands
    gap = "\t"
    if call.name != "du":
        gap = "  "
        call.read(names)
    if names:
        call.print(lambda: join_lines((UNKNOWN + gap + name for name in names), exact=False))


@program(" ".join(_WITH_OUTPUTS))
def with_outputs(call: Invocation) -> None:
    options = call.options(_WITH_OUTPUTS[call.name])
    if call.name not in ("file", "hash", "tree"):
        call.read(options.operands, recursive=call.name in ("ack", "ag"))
    if options.has("MORE"):
        call.unknown(options.all("MORE"))
    elif call.name == "shuf":
        filter_lines(call, call.input(options.operands), list, exact=False)
    elif call.name == "base64" and options.has("d", "D", "decode"):
        source = call.input(options.operands)
        call.print(lambda: _decoded(source.text()))


def _decoded(text: str) -> str:
    try:
        return binascii.a2b_base64(text).decode(errors="replace")
    except ValueError:
        return UNKNOWN
