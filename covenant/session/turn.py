"""What an agent has touched in its turn, and which results have been judged already.

Both are files of JSON lines that parallel hooks append to.
"""

from __future__ import annotations

import os
import time

from covenant.core import files, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from covenant.core.verdict import Finding
    from covenant.git.project import Project
    from covenant.session.images import Image

_MAX_TURN_BYTES = 64 << 20
_MAX_JUDGED_BYTES = 1 << 20
# A file tool's write can land this long after it was judged, during a call that started in between.
_LANDING_SECONDS = 60


def _append(path: str, row: object) -> None:
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            files.write_all(descriptor, f"\n{jsontext.dumps(row)}".encode())  # Starts afresh after a torn line.
        finally:
            os.close(descriptor)
    except OSError:
        pass


def _rows(path: str) -> list[Any]:
    rows = []
    try:
        with open(path, "rb") as file:
            for line in filter(bytes.strip, file):
                try:
                    rows.append(jsontext.loads(line.decode()))
                except ValueError:
                    continue
    except OSError:
        pass
    return [row for row in rows if isinstance(row, dict)]


def _size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0


def _without_text(image: Image) -> Image:
    return image and {key: value for key, value in image.items() if key != "text"}


def finding_key(finding: Finding) -> str:
    return f"{finding.rule} {finding.path} {finding.mark}"


class Ledger:
    """The turn so far. Paths are absolute, and of each the first entry counts."""

    def __init__(self, rows: list[Any]) -> None:
        def gathered(name: str) -> set[str]:
            return {each for row in rows for each in row.get(name, ())}

        self.images: dict[str, dict[str, Image]] = {}  # By the root of their work tree.
        self.words: dict[str, set[str] | None] = {}  # Marks from the lines that the agent changed, if all are known.
        self.merged: dict[str, list[str]] = {}  # For a file, the earlier commits whose lines were merged into it.
        self.protected: dict[str, str] = {}  # With their fingerprints before.
        # Keys of the findings that a call was blamed for, that a witness opened, and that have held the turn.
        self.blamed, self.opened, self.held = gathered("blamed"), gathered("opened"), gathered("held")
        self.base: str | None = next((row["base"] for row in rows if "base" in row), None)  # If HEAD has moved since.
        self._stashed = gathered("stashed")
        for row in rows:
            self.protected = row.get("protected", {}) | self.protected
            for path, image in row.get("images", {}).items():
                self._touch(path, image, row)

    def _touch(self, path: str, image: Image, row: dict[str, Any]) -> None:
        stash = [] if path in self.words else [each for each in row.get("stash", []) if each not in self._stashed]
        self.merged.setdefault(path, []).extend(row.get("merged", []) + stash)
        self.images.setdefault(row["root"], {}).setdefault(path, image)
        known, words = self.words.get(path, set()), row.get("words", {}).get(path)
        self.words[path] = None if known is None or not words else known.union(words)


class Turn:
    def __init__(self, project: Project, session: str) -> None:
        self._file = f"{project.state}/turns/{files.short_name(session)}"
        self._judged = f"{project.state}/judged"  # Shared, since two sessions can work in one tree.

    def add(self, root: str = "", **row: Any) -> None:
        if row.get("images") and _size(self._file) > _MAX_TURN_BYTES:
            row["images"] = {path: _without_text(image) for path, image in row["images"].items()}
        if any(row.values()):
            _append(self._file, {"root": root} | {name: value for name, value in row.items() if value})

    def read(self) -> Ledger:
        return Ledger(_rows(self._file))

    def creations(self, project: Project, head: str | None) -> Callable[[str], bool]:
        """A test for the files that this turn has created and `head` lacks. The record is read on first use."""
        ledger: Ledger | None = None

        def test(path: str) -> bool:
            nonlocal ledger
            ledger = ledger or self.read()
            if ledger.images.get(project.root, {}).get(f"{project.root}/{path}", {}) is not None:
                return False
            git = project.repository
            return not (git and head) or git.ask("cat-file", "-e", f"{head}:{project.prefix}{path}") is None

        return test

    def end(self) -> None:
        files.remove(self._file)

    def note_judged(self, digests: dict[str, str], *, in_advance: bool) -> None:
        if digests:
            if _size(self._judged) > _MAX_JUDGED_BYTES:
                files.remove(self._judged)
            _append(self._judged, {"until": time.time() + in_advance * _LANDING_SECONDS, "digests": digests})

    def judged_since(self, moment: float) -> set[tuple[str, str]]:
        """Each path with the digest of a result that another call has answered for."""
        return {pair for row in _rows(self._judged) if row.get("until", 0) >= moment for pair in row["digests"].items()}
