"""The files that one `init` will write, gathered first so that it writes all of them or none."""

import contextlib
import json
import os
import re
import shutil
import textwrap
from pathlib import Path

from covenant.core.errors import Failure
from covenant.core.files import write_atomically
from covenant.core.resources import data_path
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.install.released import is_earlier_form

EXECUTABLE = 0o777


def refuse(message: str) -> Failure:
    return Failure("init-failed", f"{message}; nothing was written")


def template(*parts: str, **values: str) -> str:
    """A bundled file, with each `@NAME@` filled in."""
    text = Path(data_path(*parts)).read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name.upper()}@", value)
    return text


def yaml_text(text: str) -> str:
    """Unquoted where YAML allows it, since formatters differ on the kind of quotes."""
    is_a_word = re.fullmatch(r"(?i)[\w.+-]*\d[\w.+-]*|\.?(inf|nan|null|true|false|yes|no|on|off)", text)
    if re.fullmatch(r"[\w.][ -~]*", text) and not re.search(r": | #|[: ]$", text) and not is_a_word:
        return text
    return json.dumps(text, ensure_ascii=False)


class InstallPlan:
    """Paths are absolute, or relative to `root`, the config's folder."""

    def __init__(self, project: Project) -> None:
        self.root = Path(project.root)
        self.repository = project.repository
        self.next_steps: list[str] = []  # Without these, something in this clone is not gated.
        self.reminders: list[str] = []  # For whoever asks about one target. The manual has them too.
        self.last_step = ""
        self._writes: dict[Path, tuple[bytes, int]] = {}
        self._outcomes: dict[Path, str] = {}

    def need_repository(self) -> Repository:
        if self.repository is None or self.repository.is_bare:
            raise refuse("this is not the work tree of a git repository")
        return self.repository

    def folder(self) -> str:
        """The config's folder, seen from the repository's top."""
        return os.path.relpath(self.root, self.need_repository().top)

    def read(self, name: str | Path) -> bytes | None:
        """A file as it will be once the plan is carried out."""
        path = self.root / name
        if path in self._writes:
            return self._writes[path][0]
        if os.path.lexists(path) and not path.is_file():
            raise refuse(f"{path} is in the way, and is not a file")
        return path.read_bytes() if path.exists() else None

    @property
    def is_empty(self) -> bool:
        return not self._writes

    def keep(self, name: str | Path) -> None:
        self._outcomes.setdefault(self.root / name, "skipped")

    def create(self, name: str | Path, text: str, mode: int = 0o666) -> None:
        if self.read(name) is None:
            self.write(name, text.encode(errors="surrogateescape"), mode)
        else:
            self.keep(name)

    def renew(self, name: str | Path, script: str) -> None:
        """Replace a hook script, if it is still as an earlier release wrote it."""
        data = script.encode(errors="surrogateescape")
        if is_earlier_form(self.read(name), data):
            self.write(name, data, EXECUTABLE)

    def write(self, name: str | Path, data: bytes, mode: int = 0o666) -> None:
        path = self.root / name
        self._writes[path] = data, mode
        self._outcomes[path] = "updated" if path.exists() else "created"

    def ignore(self, pattern: str, file: str = ".gitignore") -> None:
        data = self.read(file) or b""
        if pattern.strip("/").encode() in (line.strip().strip(b"/") for line in data.splitlines()):
            self.keep(file)
            return
        newline = b"\r\n" if b"\r\n" in data else b"\n"
        separator = newline if data and not data.endswith(b"\n") else b""
        self.write(file, data + separator + pattern.encode() + newline)

    def carry_out(self) -> None:
        with contextlib.ExitStack() as undo:
            for path, (data, mode) in self._writes.items():
                _put(path.resolve(), data, mode, undo)  # A linked file stays a link.
            undo.pop_all()

    def list_files(self, cwd: str) -> str:
        lines = []
        for path, outcome in self._outcomes.items():
            remark = " (already there)" if outcome == "skipped" else ""
            lines.append(f"{outcome}  {os.path.relpath(path, os.path.realpath(cwd))}{remark}\n")
        return "".join(lines)

    def list_steps(self) -> str:
        steps = [
            textwrap.indent(step, "  ").strip() for step in dict.fromkeys([*self.next_steps, self.last_step]) if step
        ]
        if not steps:
            return ""
        if len(steps) == 1:
            return f"\nNext: {steps[0]}\n"
        return "\nStill to do:\n" + "".join(f"- {step}\n" for step in steps)


def _put(path: Path, data: bytes, mode: int, undo: contextlib.ExitStack) -> None:
    if path.exists():
        old = path.read_bytes()
        _rewrite(path, data)
        undo.callback(_rewrite, path, old)
        return
    if missing := [folder for folder in path.parents if not os.path.lexists(folder)]:
        undo.callback(shutil.rmtree, missing[-1], ignore_errors=True)
    write_atomically(str(path), data, mode)
    undo.callback(path.unlink)


def _rewrite(path: Path, data: bytes) -> None:
    mode = path.stat().st_mode & 0o777
    write_atomically(str(path), data, mode)
    path.chmod(mode)  # The umask may have narrowed it.
