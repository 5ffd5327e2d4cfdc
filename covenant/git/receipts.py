"""Test receipts: which command ran on which content, and how it ended."""

import os
from enum import StrEnum

import msgspec

from covenant.core import files, scopes
from covenant.core.scratch import scratch_folder
from covenant.core.text import count
from covenant.git.process import fields
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.git.trees import SCRATCH_OPTIONS, Listing, Tree, stage_everything

_KEPT = 8


class RunResult(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCOMPLETE = "incomplete"


class Receipt(msgspec.Struct, frozen=True, kw_only=True):
    version: int = 1
    language: str
    command: str
    scope: str | None
    result: RunResult
    content: dict[str, str]  # Each path in the project, to its mode and id.


def work_tree_listing(project: Project) -> Listing:
    """Every tracked or unignored file, as git would store it."""
    with scratch_folder() as scratch:
        staged = stage_everything(project.git, scratch)
        _reread_trusted_entries(staged)
        return Tree(staged).listing()


def _reread_trusted_entries(staged: Repository) -> None:
    """Git takes some entries on trust, but tests run on what is on disk."""
    trusted = {}
    for row in fields(staged.run("ls-files", "-v", "-s", "-z")):
        flag, entry, path = row[0], row[2:], row.partition("\t")[2]
        if flag in "hsS" and os.path.lexists(f"{staged.top}/{path}"):
            trusted[path] = entry
    if not trusted:
        return
    # Entered afresh, they lose both their flags and the file status by which git would skip reading them.
    for option, lines in (("--index-info", trusted.values()), ("--stdin", trusted.keys())):
        staged.run(*SCRATCH_OPTIONS, "update-index", "-z", option, stdin=os.fsencode("\0".join(lines)))


def content_of(project: Project, listing: Listing) -> dict[str, str]:
    named = ((project.from_git(path), " ".join(entry)) for path, entry in listing.items())
    return {path: entry for path, entry in named if not path.startswith("/")}


def differing_paths(one: dict[str, str], other: dict[str, str]) -> list[str]:
    return sorted({path for path, _ in one.items() ^ other.items()})


def save_receipt(project: Project, receipt: Receipt) -> bool:
    covering = receipt.result is RunResult.PASSED and receipt.scope is None
    folder = _folder(project, receipt.language, covering)
    earlier = _newest_first(folder)
    last = max(map(_sequence_number, earlier), default=0)
    # Two runs that end together take the same number, and both are kept.
    saved = files.save_state(f"{folder}/{last + 1}-{os.urandom(4).hex()}", receipt)
    for name in _newest_first(folder)[_KEPT:]:
        files.remove(f"{folder}/{name}")
    return saved


def why_untested(project: Project, listing: Listing, language: str, command: str, scope: scopes.Scope) -> list[str]:
    """Nothing if a passing run of this command saw exactly this content in the scope, else the one reason why not."""
    content = content_of(project, listing)
    folder = _folder(project, language, covering=True)
    reasons = []
    for name in _newest_first(folder):
        receipt = files.load_state(f"{folder}/{name}", Receipt)
        if receipt is None or receipt.command != command:
            continue
        changed = scopes.admitted(scope, differing_paths(content, receipt.content), project.folding())
        if not changed:
            return []
        subject = changed[0]
        if len(changed) > 1:
            subject += f" and {count(len(changed) - 1, 'more file')}"
        reasons.append(f"{subject} changed since it last passed")
    return reasons[:1] or ["no whole run of this test command has passed"]


def _folder(project: Project, language: str, covering: bool) -> str:
    """Receipts that cover are kept apart, so that failed and scoped runs do not push them out."""
    return f"{project.state}/receipts/{files.short_name(language)}/{'whole' if covering else 'other'}"


def _newest_first(folder: str) -> list[str]:
    names = [name for name in files.names_in(folder) if _sequence_number(name)]
    return sorted(names, key=_sequence_number, reverse=True)


def _sequence_number(name: str) -> int:
    """Zero for a file that is no receipt."""
    number = name.partition("-")[0]
    return int(number) if number.isdecimal() else 0
