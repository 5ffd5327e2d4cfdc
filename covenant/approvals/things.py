"""What one approval is of: a rule or the protection of a path, together with exactly one thing that breaks it."""

import os

from msgspec import Struct
from msgspec.structs import replace

from covenant.approvals.contents import UNKNOWN_CONTENT, Content
from covenant.core.files import digest
from covenant.core.verdict import PROTECTION_LABELS, Finding
from covenant.git.project import Project

PROTECTED = "protected path"  # No rule can have this id. Which entry or label finds a file differs from gate to gate.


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
    twins: int = 0  # The file's other lines that read the same, so that one yes does not cover each new copy.
    command: str = ""  # Such an approval is good for one use.

    @property
    def reach(self) -> Reach:
        if self.path:
            return Reach(self.rule, self.path)
        return Reach(self.rule, command=self.command or self.line or self.content)

    def with_lesser(self) -> list["Approvable"]:
        """A yes to several copies of an added line is one to fewer as well."""
        fewer = range(self.twins) if self.line.startswith("+") else ()
        return [self, *(replace(self, twins=twins) for twins in fewer)]


def approvable(finding: Finding, project: Project, content: Content = UNKNOWN_CONTENT, command: str = "") -> Approvable:
    """`content` is what the finding's file will hold. `command` is the call's."""
    rule = PROTECTED if finding.rule in PROTECTION_LABELS else finding.rule
    if finding.path == "-" and finding.text:  # A line of a commit message.
        return Approvable(rule, line=digest(finding.value) + finding.particulars)
    if finding.path == "-" and finding.particulars:  # A checker's failure on these very files.
        return Approvable(rule, content=finding.particulars)
    if finding.path == "-":
        return Approvable(rule, command=command or digest(f"{finding.key} {finding.value}"))
    path = os.path.join(project.prefix, finding.path)
    if finding.mark:
        line, copies = finding.mark + finding.particulars, content.lines_with(finding.mark, finding.text)
        if finding.removed:
            return Approvable(rule, path, line=f"-{line}", twins=copies)
        return Approvable(rule, path, line=f"+{line}", twins=max(copies - 1, 0))
    if content.digest:
        return Approvable(rule, path, content=content.digest)
    return Approvable(rule, path, command=command or digest(finding.message))
