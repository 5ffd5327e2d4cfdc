"""Test receipts: which command ran on which content, and how it ended."""

from __future__ import annotations

import os
import time

from covenant.core import files, scopes
from covenant.core.scratch import scratch_folder
from covenant.core.text import count
from covenant.git.process import fields
from covenant.git.trees import SCRATCH_OPTIONS, Tree, stage_everything

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.git.project import Project
    from covenant.git.trees import Listing

_VERSION = 1
_KEPT = 8


def work_tree_listing(project: Project) -> Listing:
    """Every tracked or unignored file, as git would store it."""
    with scratch_folder() as scratch:
        staged = stage_everything(project.git, scratch)
        # Git takes some entries on trust, but tests run on what is on disk.
        rows = fields(staged.run("ls-files", "-v", "-s", "-z"))
        flagged = {row.partition("\t")[2]: row[2:] for row in rows if row[0] in "hsS"}
        trusted = {path: entry for path, entry in flagged.items() if os.path.lexists(f"{staged.top}/{path}")}
        # Entered afresh, they lose both their flags and the file status by which git would skip reading them.
        for option, lines in (("--index-info", trusted.values()), ("--stdin", trusted)) if trusted else ():
            staged.run(*SCRATCH_OPTIONS, "update-index", "-z", option, stdin=os.fsencode("\0".join(lines)))
        return Tree(staged).listing()


def content_of(project: Project, listing: Listing) -> dict[str, str]:
    named = ((project.from_git(path), " ".join(entry)) for path, entry in listing.items())
    return {path: entry for path, entry in named if path[0] != "/"}


def _folder(project: Project, language: str, covering: bool) -> str:
    """Receipts that cover are kept apart, so that failed and scoped runs do not push them out."""
    return f"{project.state}/receipts/{files.short_name(language)}/{'whole' if covering else 'other'}"


def save_receipt(
    project: Project, language: str, command: str, scope: str | None, result: str, content: dict[str, str]
) -> bool:
    folder = _folder(project, language, result == "passed" and scope is None)
    receipt = {"version": _VERSION, "language": language, "command": command, "scope": scope, "result": result}
    saved = files.save_state(f"{folder}/{time.time_ns()}", receipt | {"content": content})
    files.prune(folder, _KEPT)
    return saved


def why_untested(project: Project, listing: Listing, language: str, command: str, scope: scopes.Scope) -> list[str]:
    """Nothing if a passing run of this command saw exactly this content in the scope, else the one reason why not."""
    content, reasons = content_of(project, listing), []
    folder = _folder(project, language, covering=True)
    for name in reversed(files.names_in(folder)):
        receipt: Any = files.load_state(f"{folder}/{name}")
        if not receipt or receipt["command"] != command:
            continue
        differing = {path for path, _ in content.items() ^ receipt["content"].items()}
        first, *others = scopes.admitted(scope, sorted(differing)) or [""]
        if not first:
            return []
        more = f" and {count(len(others), 'more file')}" if others else ""
        reasons.append(f"{first}{more} changed since it last passed")
    return reasons[:1] or ["no whole run of this test command has passed"]
