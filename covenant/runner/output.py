"""Reading a checker's output: what it says about which line of which file."""

import functools
import os
import re
from collections.abc import Collection, Iterator

from covenant.core.command_runs import Complaint
from covenant.core.files import relative
from covenant.core.text import with_lf
from covenant.runner.processes import SHELL_NAME

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
# What follows a path: `:12:`, `:12:5:`, `:12:5 - `, `:12 `, or tsc's `(12,5):`.
_POSITION = re.compile(r"(?::(\d{1,9})(?::\d+(?=[:\s]|$))?|\((\d{1,9}),\d+\))(?::|\s+-\s|\s|$)")
_BELOW_A_PATH = re.compile(r"\s+(\d{1,9}):\d+\s+(\S.*)")
_CAUSES = "(?:command )?not found|No such file or directory|Permission denied"
_NOT_FOUND = re.compile(rf"(?m)^{SHELL_NAME}: (?:line )?(?:\d+: )?(.*: (?:{_CAUSES}))$")
_BREAKDOWN = re.compile(
    r"""(?:[\w./-]+:\ )?\[?(?i:fatal|panic|(?:internal\ )?error|cannot|could\ not|failed\ to|unable\ to)\b
      | [\w.]*(?:Error|Exception)\b | (?:---\ )?FAIL(?:ED)?\b | level=(?:error|fatal)
      | .*\b(?:crashed|panicked|Segmentation\ fault|Something\ went\ wrong|No\ such\ file|Permission\ denied)\b""",
    re.VERBOSE,
)
_RAISED = re.compile(r"(?m)^Traceback \(.*\n(?: .*\n)*+(.+)")  # Python names the cause last.
# A total, or a launcher such as yarn that passes on the checker's status.
_SUMMARY = re.compile(
    r"(?i)\b\d+ (?:\w+ )?(?:error|warning|problem|issue|offense|violation)s?\b|\bexit(?:ed with)? (?:code|status)\b"
    r"|previous error"
)
_REMARK = re.compile(r"(?i)(?:note|warning|info|ok|pass(?:ed)?|success)\b|.*:$")
_LONGEST_PATH = 4096
_SHOWN_LINES = 3  # From each end.


class Output:
    def __init__(self, data: bytes, cwd: str, real_folder: str) -> None:
        """`cwd` is where the command ran, and `real_folder` the same place in the project."""
        self._text = with_lf(_ESCAPES.sub("", os.fsdecode(data))).replace(f"{cwd}/", "")
        self._cwd, self._real_folder = cwd, real_folder
        self._file = functools.cache(self._file_named)

    def missing_program(self) -> str | None:
        """The shell's words. Behind `!` or in a pipeline, the exit status does not show it."""
        found = _NOT_FOUND.search(self._text)
        return found and found[1]

    def complaints(self) -> Iterator[tuple[str, Complaint]]:
        """Besides `path:line:`, these are the forms that ruff and rustc, and ESLint and yamllint, print by default."""
        previous = heading = ""
        for line in self._text.split("\n"):
            pointed_at = _after_arrow(line)
            located = self._located(pointed_at or line)
            below = _BELOW_A_PATH.fullmatch(line)
            if located:
                path, number, said = located
                yield path, Complaint(number, previous.strip() if pointed_at else said)
            elif heading and below:
                yield heading, Complaint(int(below[1]), " ".join(below[2].split()))
            elif not line.startswith(" "):
                heading = self._file(line)
            previous = line

    def other_failures(self, given: Collection[str]) -> str:
        """What went wrong besides the complaints. Most other lines are their context, or totals."""
        lines = self._text.split("\n")
        failures = _RAISED.findall(self._text)
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            start = line[:_LONGEST_PATH]
            name, _, said = start.partition(": ")
            is_about_a_file = said and self._file(name) in given and not _REMARK.match(said)
            if not (is_about_a_file or _BREAKDOWN.match(start)) or _SUMMARY.search(start):
                continue
            if not self._located(line) and not self._located(_after_arrow(following)):
                failures.append(line)
        return _shortened(list(dict.fromkeys(failures)))

    def excerpt(self) -> str:
        return _shortened(self._text.split("\n"))

    def _located(self, line: str) -> tuple[str, int, str] | None:
        """A name can hold colons and spaces, so it counts only if there is such a file."""
        for position in _POSITION.finditer(line, 0, _LONGEST_PATH):
            name = line[: position.start()]
            path = self._file(name) or self._file(name.lstrip())
            if path:
                return path, int(position[1] or position[2]), line[position.end() :].strip() or "is reported"
        return None

    def _file_named(self, name: str) -> str:
        path = relative(os.path.normpath(name), self._real_folder)
        is_file = not os.path.isabs(path) and os.path.isfile(f"{self._cwd}/{path}")
        return path if is_file else ""


def _after_arrow(line: str) -> str:
    """Ruff and rustc give a complaint's place on the line below it."""
    before, _, place = line.partition("--> ")
    return "" if before.strip() else place


def _shortened(lines: list[str]) -> str:
    lines = [line.strip() for line in lines if line.strip()]
    if len(lines) > 2 * _SHOWN_LINES + 1:
        lines[_SHOWN_LINES:-_SHOWN_LINES] = ["…"]
    return " | ".join(lines)
