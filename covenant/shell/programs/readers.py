"""Programs that write no file, except where an option marked `>` names one."""

from __future__ import annotations

from covenant.shell.state import MAYBE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.call import Call

_PLAIN = """wc nl od hexdump hd strings stat du df more most bat batcat column fold fmt pr rev paste join comm expand
    unexpand tsort look numfmt cksum sum md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum base32
    basenc envsubst zgrep zegrep zless zmore zdiff zipinfo lsattr getfacl getfattr namei
    pathchk dir vdir eza exa lsd whoami id groups uname arch hostname nproc uptime free ps pstree lsof who w users tty
    logname locale getconf getent printenv date cal sleep yes expr bc factor dirs jobs times umask ulimit hash help
    unalias compgen caller clear tput sync whereis whatis apropos man info ss netstat dig nslookup host lscpu lsblk
    readelf objdump nm size cloc tokei scc colordiff difft delta diffstat diff3 jq gojq jaq gron ag ack glow hexyl
    mdcat xsv csvlook csvcut shellcheck hadolint yamllint actionlint"""
_TESTS = "diff cmp type pgrep"
_WITH_OUTPUTS = {
    "base64": "o|output>",
    "file": "",
    "iconv": "o|output> f|from-code= t|to-code=",
    "less": "o|O|log-file|LOG-FILE> p= P= x=",
    "sdiff": "o|output> w= I=",
    "shuf": "o|output> n= i=",
    "tree": "o> L= P= I= H= T=",
    "xmllint": "o|output|-output> xpath= schema=",
}


def reader(call: Call) -> None:
    if call.name in _TESTS.split():
        call.state.status = MAYBE
        if call.name == "diff":
            call.print(lambda: _diff_headers(call))
    elif call.name in _WITH_OUTPUTS:
        _with_outputs(call)
    elif call.name not in _PLAIN.split():
        from covenant.shell.programs.tools import tool

        tool(call)


def _with_outputs(call: Call) -> None:
    options = call.options(_WITH_OUTPUTS[call.name])
    if call.name == "shuf":
        from covenant.shell.programs.filters import filter_lines

        filter_lines(call, call.input(options.operands), list, exact=False)
    elif call.name == "base64" and options.has("d", "D", "decode"):
        source = call.input(options.operands)
        call.print(lambda: _decoded(source.text()))


def _decoded(text: str) -> str:
    import binascii

    from covenant.shell.values import UNKNOWN

    try:
        return binascii.a2b_base64(text).decode(errors="replace")
    except ValueError:
        return UNKNOWN


def _diff_headers(call: Call) -> str:
    from covenant.shell.values import UNKNOWN

    names = call.options("U= C= x= I= label=").operands
    return f"--- {names[0]}\n+++ {names[1]}\n{UNKNOWN}\n" if len(names) == 2 else UNKNOWN
