"""Programs that write no file, except where an option marked `>` names one."""

from __future__ import annotations

from covenant.shell.state import MAYBE
from covenant.shell.values import UNKNOWN, join_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.invocation import Invocation

_PLAIN = """od hexdump hd strings stat df more most pr expand unexpand tsort look numfmt cksum sum md5 base32 basenc
    envsubst zgrep zegrep zless zmore zdiff zipinfo lsattr getfacl getfattr namei pathchk vdir eza exa lsd whoami id
    groups uname arch hostname nproc uptime free ps pstree lsof fuser pv who w users tty logname locale getconf getent
    printenv date cal sleep yes expr bc factor dirs jobs times umask ulimit help unalias compgen caller clear tput sync
    whereis whatis apropos ss netstat dig nslookup host lscpu lsblk readelf objdump nm size tokei colordiff difft delta
    diffstat gron glow hexyl mdcat csvlook csvcut shellcheck hadolint yamllint actionlint"""
_MEASURES = "wc du md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum"  # A figure, then the name.
_TESTS = "diff cmp type pgrep"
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


def reader(call: Invocation) -> None:
    if call.name in _TESTS.split():
        call.state.status = MAYBE
        if call.name == "diff":
            call.print(lambda: _diff_headers(call))
    elif call.name in _MEASURES.split():
        call.print(lambda: _measured(call))
    elif call.name in _WITH_OUTPUTS:
        _with_outputs(call)
    elif call.name not in _PLAIN.split():
        from covenant.shell.programs.tools import tool

        tool(call)


def _with_outputs(call: Invocation) -> None:
    options = call.options(_WITH_OUTPUTS[call.name])
    if options.has("MORE"):
        call.unknown(options.all("MORE"))
    elif call.name == "shuf":
        from covenant.shell.programs.filters import filter_lines

        filter_lines(call, call.input(options.operands), list, exact=False)
    elif call.name == "base64" and options.has("d", "D", "decode"):
        source = call.input(options.operands)
        call.print(lambda: _decoded(source.text()))


def _decoded(text: str) -> str:
    import binascii

    try:
        return binascii.a2b_base64(text).decode(errors="replace")
    except ValueError:
        return UNKNOWN


def _measured(call: Invocation) -> str:
    gap = "\t" if call.name == "du" else "  "
    names = call.options("a=" if call.name == "shasum" else "d|max-depth= exclude=").operands
    return join_lines((UNKNOWN + gap + name for name in names), exact=False) if names else UNKNOWN


def _diff_headers(call: Invocation) -> str:
    names = call.options("U= C= x= I= label=").operands
    return f"--- {names[0]}\n+++ {names[1]}\n{UNKNOWN}\n" if len(names) == 2 else UNKNOWN
