"""Reading a checker's output: what it says about which line of which file."""

import functools
import os
import re
from collections.abc import Iterator

from covenant.core.command_runs import Complaint
from covenant.core.files import relative
from covenant.runner.processes import SHELL_NAME

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
# What follows a path: `:12:`, `:12:5:`, `:12:5 - `, `:12 `, or tsc's `(12,5):`.
_POSITION = re.compile(r"(?::(\d{1,9})(?::\d+(?=[:\s]|$))?|\((\d{1,9}),\d+\))(?::|\s+-\s|\s|$)")
_BELOW_A_PATH = re.compile(r"\s+(\d{1,9}):\d+\s+(\S.*)")
_CAUSES = "(?:command )?not found|No such file or directory|Permission denied"
_NOT_FOUND = re.compile(rf"(?m)^{SHELL_NAME}: (?:line )?(?:\d+: )?(.*: (?:{_CAUSES}))$")
_LONGEST_PATH = 4096
_SHOWN_LINES = 3  # From each end.


class Output:
    def __init__(self, data: bytes, cwd: str, real_folder: str) -> None:
        """`cwd` is where the command ran, and `real_folder` the same place in the project."""
        self._text = _ESCAPES.sub("", os.fsdecode(data)).replace("\r\n", "\n").replace(f"{cwd}/", "")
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
            before_arrow, arrow, rest = line.partition("--> ")
            is_arrow = arrow and not before_arrow.strip()
            located = self._located(rest if is_arrow else line)
            below = _BELOW_A_PATH.fullmatch(line)
            if located:
                path, number, said = located
                yield path, Complaint(number, previous.strip() if is_arrow else said)
            elif heading and below:
                yield heading, Complaint(int(below[1]), " ".join(below[2].split()))
            elif not line.startswith(" "):
                heading = self._file(line)
            previous = line

    def excerpt(self) -> str:
        lines = [line.strip() for line in self._text.split("\n") if line.strip()]
        if len(lines) > 2 * _SHOWN_LINES + 1:
            lines[_SHOWN_LINES:-_SHOWN_LINES] = ["…"]
        return " | ".join(lines)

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
