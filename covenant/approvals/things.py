"""What one approval is of: a rule or the protection of a path, together with exactly one thing that breaks it."""

import os

from msgspec import Struct

from covenant.core.errors import Failure
from covenant.core.files import digest
from covenant.core.observation import Change, NoText, Side, side_on_disk
from covenant.core.verdict import PROTECTION_LABELS, Finding
from covenant.git.project import Project

PROTECTED = "protected path"  # No rule can have this id. Which entry or label finds a file differs from gate to gate.
DELETED = "deleted"
UNREADABLE = "unreadable"


class Reach(Struct, frozen=True):
    """A rule on a file, or on a command."""

    rule: str
    path: str = ""
    command: str = ""


class Approvable(Struct, frozen=True, omit_defaults=True):
    """Exactly one of `content`, `line` and `command` is set, and each is a digest."""

    rule: str
    path: str = ""  # From the top of the work tree, or absolute.
    content: str = ""
    line: str = ""
    command: str = ""  # Such an approval is good for one use.

    @property
    def reach(self) -> Reach:
        if self.path:
            return Reach(self.rule, self.path)
        return Reach(self.rule, command=self.command or self.line)


def approvable(finding: Finding, project: Project, content: str | None, command: str = "") -> Approvable:
    """`content` is the digest of what the finding's file will hold, if that is known. `command` is the call's."""
    rule = PROTECTED if finding.rule in PROTECTION_LABELS else finding.rule
    if finding.path == "-" and finding.text:  # A line of a commit message.
        return Approvable(rule, line=digest(finding.value))
    if finding.path == "-":
        return Approvable(rule, command=command or digest(f"{finding.key} {finding.value}"))
    path = os.path.join(project.prefix, finding.path)
    if finding.mark:
        return Approvable(rule, path, line=f"{'-' if finding.removed else '+'}{finding.mark}")
    if content:
        return Approvable(rule, path, content=content)
    return Approvable(rule, path, command=command or digest(finding.message))


def content_digest(side: Side) -> str | None:
    """The same for either line ending, which git and the hosts convert freely. None for what is not text."""
    if side is None:
        return DELETED
    if isinstance(side, NoText):
        return None
    return digest(side.replace("\r\n", "\n"))


def content_of_change(change: Change) -> str | None:
    """What is not text goes by git's id for it."""
    if change.kind == "delete":
        return DELETED
    try:
        text = change.sides()[1] if change.whole else NoText()
    except Failure:
        return change.new_blob
    change.release()
    return content_digest(text) or change.new_blob


def content_on_disk(project: Project, path: str) -> str:
    """As `content_of_change` will have it once the file is staged."""
    try:
        known = content_digest(os.readlink(path) if os.path.islink(path) else side_on_disk(path))
    except (OSError, Failure):
        known = None
    if known is None and project.repository:
        known = project.git.ask("hash-object", "--", path)
    return known or UNREADABLE
