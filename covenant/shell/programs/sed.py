"""`sed`: files edited in place, `w` and `e` commands, and the output of simple scripts."""

import re
from functools import partial
from itertools import pairwise

from msgspec import Struct

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.programs.filters import scrambled
from covenant.shell.programs.regexes import Regex
from covenant.shell.registry import program
from covenant.shell.streams import Stream
from covenant.shell.syntax.cursor import DIGITS, Cursor
from covenant.shell.values import UNKNOWN, join_lines, known, split_lines

SPEC = """e|expression= f|file= i|I|in-place? n|quiet|silent E|r|regexp-extended l|line-length= follow-symlinks
    s|separate z|null-data"""
_IN_PLACE = re.compile("-[nErsuz]*[iI]")
_SUFFIX = re.compile(r"[._~][\w.~-]*|bak|backup|orig|old")


class _Command(Struct):
    address: str
    letter: str
    pattern: str = ""
    replacement: str = ""
    flags: str = ""
    argument: str = ""


class _Script(Cursor):
    def commands(self) -> list[_Command]:
        found = []
        self.take_run(" \t\n;")
        while self.peek():
            found.append(self._command())
            self.take_run(" \t\n;")
        return found

    def _delimited(self, delimiter: str, brackets: bool = True) -> str:
        """The text up to the delimiter, which does not count after a backslash or inside `[...]`."""
        start = self.position
        while self.peek() not in ("", delimiter):
            char = self.take_character()
            if char == "\\":
                self.position += 1
            elif char == "[" and brackets:
                close = self.text.find("]", self.position + 1, self.position + 79)
                self.position = max(self.position, close + 1)
        self.position += 1
        return self.text[start : self.position - 1]

    def _address(self) -> str:
        start = self.position
        self.take_run(DIGITS + ",$~+! \t")
        while self.at(("/", "\\")):
            self.take("\\")
            self._delimited(self.take_character())
            self.take_run(DIGITS + ",$~+! \tIM")
        return self.text[start : self.position].strip()

    def _command(self) -> _Command:
        command = _Command(self._address(), self.take_character())
        if command.letter in ("s", "y"):
            delimiter = self.take_character()
            command.pattern, command.replacement = self._delimited(delimiter), self._delimited(delimiter, False)
            command.flags = self.take_run("gpiImMe" + DIGITS) + self.take("w")
        if command.letter in tuple("aicrRwWe#") or "w" in command.flags:
            command.argument = self.take_until("\n").strip()
            while self.text[self.position - 1 : self.position] == "\\" and self.take("\n"):
                self.take_until("\n")
        elif command.letter in tuple(":btTqQl"):
            self.take_until(";\n}")
        return command


def script_and_operands(call: Invocation, options: Options) -> tuple[str, list[str]]:
    """For `sed` and `awk`, whose script is the first operand unless `-e` or `-f` gives it."""
    given = options.all("e") + [call.open(name).text() for name in options.all("f")]
    if given:
        return "\n".join(given), options.operands
    return options.operand(0), options.operands[1:]


@program("sed gsed")
def sed(call: Invocation) -> None:
    call.args = _without_detached_suffix(call)
    options = call.options(SPEC)
    script, files = script_and_operands(call, options)
    commands = _Script(script).commands()
    source = call.input(files)
    for command in commands:
        _side_effects(call, command, files)

    def output(source: Stream) -> str:
        lines = split_lines(source.text())
        edited = None
        if options.only("e n E i"):
            edited = _run(call, commands, lines, extended=options.has("E"), quiet=options.has("n"))
        if edited is None:
            return join_lines(scrambled(lines), exact=False)
        text = join_lines(edited, exact=known(source.text()))
        if options.has("i") and len(edited) == len(lines) and not source.text().endswith("\n"):
            return text.removesuffix("\n")
        return text

    if not options.has("i"):
        call.print(partial(output, source))
        return
    for name in files:
        outcome = Stream(partial(output, call.open(name)))
        _edit(call, name, options.get("i"), options.has("follow-symlinks"), outcome)


def _without_detached_suffix(call: Invocation) -> list[str]:
    """The arguments, with BSD's `-i ''` and `-i .bak` spelled as GNU's `-i` and `-i.bak`."""
    args = list(call.args)
    for index, (flag, suffix) in enumerate(pairwise(args)):
        if not _IN_PLACE.fullmatch(flag):
            continue
        joined = [*args[:index], flag + suffix, *args[index + 2 :]]
        if not suffix:
            return joined
        # To GNU, the `.env` of `sed -e s/a/b/ -i .env` is a file.
        options = Options(joined, SPEC)
        files_remain = len(options.operands) > (0 if options.has("e", "f") else 1)
        if _SUFFIX.fullmatch(suffix) and files_remain and not call.kind(suffix):
            return joined
    return args


def _edit(call: Invocation, name: str, suffix: str, follows: bool, outcome: Stream) -> None:
    if call.is_folder(name):
        return
    if follows:
        call.write(name)
    else:
        call.replace(name, outcome=outcome)
    if suffix:
        folder, slash, base = name.rpartition("/")
        backup = suffix.replace("*", base) if "*" in suffix else base + suffix
        call.replace(folder + slash + backup)


def _side_effects(call: Invocation, command: _Command, files: list[str]) -> None:
    if command.letter in ("w", "W") or "w" in command.flags:
        call.write(command.argument)
    if command.letter in ("r", "R"):
        call.read([command.argument])
    if command.letter == "e" and command.argument:
        call.run_script(command.argument)
    elif command.letter in ("e", UNKNOWN) or "e" in command.flags:
        call.unreadable(command.replacement, "sed may run its input")
        if command.letter != UNKNOWN:
            call.unreadable(call.input(files).text(), "sed may run its input")


def substituted(call: Invocation, script: str, text: str) -> str | None:
    lines = _run(call, _Script(script).commands(), [text], extended=True, quiet=False)
    return next(iter(lines or ()), None)


def _run(call: Invocation, commands: list[_Command], lines: list[str], extended: bool, quiet: bool) -> list[str] | None:
    """The output of a script of `s`, `d` and `p` commands, or None for any other."""
    if any(each.letter not in ("s", "d", "p") or each.flags.strip("gpI") for each in commands):
        return None
    output = []
    for number, line in enumerate(lines, 1):
        for command in commands:
            call.overlay.budget.spend(10)
            selected = _selects(call, command.address, line, number, len(lines), extended)
            if selected and command.letter == "s":
                regex = Regex(call, command.pattern, extended, fold="I" in command.flags)
                selected = regex.test(line)
                changed = regex.replace(line, command.replacement, everywhere="g" in command.flags)
                if changed is None:
                    return None
                line = changed
            if selected is None:
                return None
            if selected and "p" in command.letter + command.flags:
                output.append(line)
            if selected and command.letter == "d":
                break
        else:
            if not quiet:
                output.append(line)
    return output


def _selects(call: Invocation, address: str, line: str, number: int, last: int, extended: bool) -> bool | None:
    if not address:
        return True
    if address.startswith("/") and address.endswith("/") and "/,/" not in address:
        return Regex(call, address[1:-1], extended).test(line)
    bounds = address.replace("$", str(last)).split(",")
    if all(bound.isascii() and bound.isdigit() and len(bound) < 10 for bound in bounds):
        return int(bounds[0]) <= number <= int(bounds[-1])
    return None
