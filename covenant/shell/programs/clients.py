"""Programs that fetch or query, and may save the answer."""

import re

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename, join
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN

_CURL = """o|output= O|remote-name|remote-name-all output-dir= D|dump-header> c|cookie-jar> trace> trace-ascii> stderr>
    etag-save> libcurl> K|config= d|data|data-binary|data-raw|data-urlencode|json= F|form= H|header= X|request=
    u|user= A|user-agent= b|cookie= e|referer= m|max-time= T|upload-file= w|write-out= x|proxy= r|range= C= E|cert=
    retry= connect-timeout= url="""
_WGET = """O|output-document> o|output-file> a|append-output> P|directory-prefix= i|input-file= e|execute= t|tries=
    T|timeout= U|user-agent= header= post-data= post-file= save-cookies> spider r|recursive m|mirror"""
_SQLITE = "-cmd= -init= -separator= -newline= -nullvalue= -readonly"
_SQLITE_OUTPUTS = (".output", ".once", ".backup", ".save", ".clone", ".log", ".open")
_SENT_FILE = re.compile(r"(?:[\w.-]*=?@|[\w.-]+=<)([^;]+)")
_SSH = "B= b= c= D= E> e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w= M?"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@program("ssh autossh mosh")
def ssh(call: Invocation) -> None:
    """The command runs on another machine, where its paths mean other files."""
    options = call.options(_SSH, stop_at_operand=True)
    destination, *rest = options.operands or [""]
    later = Options(rest, _SSH, stop_at_operand=True)  # Options may also follow the destination.
    call.unknown([], "ssh reaches another machine")
    call.read(options.all("i", "F") + later.all("i", "F"))
    if destination.rpartition("@")[2] in _THIS_MACHINE:
        call.unreadable(" ".join(later.operands))


def _remote_name(url: str) -> str:
    return basename(url.partition("?")[0].partition("#")[0]) or "index.html"


@program("curl")
def curl(call: Invocation) -> None:
    options = call.options(_CURL)
    names = options.all("o")
    if options.has("O"):
        names += [_remote_name(url) for url in options.operands + options.all("url")]
    for name in names:
        if name != "-":
            call.write(join(options.get("output-dir", "."), name))
    call.read(options.all("T", "K"))
    for value in options.all("d", "F", "H"):
        if sent := _SENT_FILE.match(value):
            call.read([sent[1]])
    call.read(url.removeprefix("file://") for url in options.operands if url.startswith("file://"))
    if options.has("K"):
        call.unknown([])
    call.has_side_effects()  # A local server may write in answer.


@program("wget")
def wget(call: Invocation) -> None:
    options = call.options(_WGET)
    urls = list(options.operands)
    if options.has("i", "r", "m"):
        urls.append(UNKNOWN)
    if not options.has("O", "spider"):
        for url in urls:
            call.write(join(options.get("P", "."), _remote_name(url)))
    call.read(options.all("i", "post-file"))
    call.has_side_effects()


@program("sqlite3")
def sqlite(call: Invocation) -> None:
    options = call.options(_SQLITE)
    database, *statements = options.operands or [":memory:"]
    script = "\n".join(options.all("-cmd") + (statements or [call.stdin.text()]))
    call.unknown([], "SQL may write to other files")
    if database != ":memory:" and not options.has("-readonly"):
        call.write(database)
    for line in script.split("\n"):
        command, _, argument = line.strip().partition(" ")
        if command in (".shell", ".system"):
            call.run_script(argument)
        elif command in _SQLITE_OUTPUTS and argument.strip() not in ("", "stdout"):
            call.write(argument.split()[-1].strip("'\""))
        elif any(word in line.lower() for word in ("writefile", "vacuum into", "attach ")):
            call.unreadable(line)
