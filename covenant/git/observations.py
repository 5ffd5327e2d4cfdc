"""Observations of a project: with its files on disk, or as git holds them."""

from __future__ import annotations

import os

from covenant.core.errors import Failure
from covenant.core.observation import BINARY, Change, Observation, Target, kind_of_change, side_on_disk
from covenant.git.process import fields
from covenant.git.trees import ABSENT, GITLINK, Tree, blobs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from covenant.core.observation import Side
    from covenant.core.scopes import Scope
    from covenant.core.verdict import Verdict
    from covenant.git.blobs import Blobs
    from covenant.git.domains import Comparison
    from covenant.git.project import Project
    from covenant.git.trees import Entry, Listing
    from covenant.judge.assembly import Assembly

ACTIONS = {"create": "is created", "modify": "is changed", "delete": "is deleted"}


class DiskObservation(Observation):
    """Files that the change does not hold are read from disk."""

    def __init__(self, project: Project, surface: str, changes: Sequence[Change] = ()) -> None:
        super().__init__(project.root, surface, changes)
        self.project = project
        self._branches: dict[str, Listing] = {}

    def read(self, path: str) -> Side:
        changed = [change for change in self.changes if change.path == path and change.whole]
        return changed[-1].sides()[1] if changed else side_on_disk(f"{self.project.root}/{path}")

    def paths(self) -> list[str]:
        git = self.project.repository
        listed = git.run("ls-files", "-z", "-c", "-o", "--exclude-standard") if git else b""
        on_disk = {
            path for path in self.project.inside(fields(listed)) if os.path.isfile(f"{self.project.root}/{path}")
        }
        deleted = {change.path for change in self.changes if change.kind == "delete"}
        return sorted(on_disk.union(super().paths()) - deleted)

    def in_branch(self, branch: str, path: str) -> bool:
        if branch not in self._branches:
            self._branches[branch] = Tree(self.project.git, self._tip(branch)).listing()
        return self.project.prefix + path in self._branches[branch]

    def spare_ignored_files(self, verdict: Verdict, assembly: Assembly) -> None:
        """Packs are about what gets committed. An ignored file is where a secret belongs."""
        packs = {each.rule.label for each in assembly.registrations if each.rule.defined_by_pack}
        paths = {each.path for each in verdict.findings() if each.rule in packs and each.path != "-"}
        if paths and self.project.repository:
            asked = os.fsencode("\0".join(f"./{self.project.prefix}{path}" for path in paths))
            ignored = fields(self.project.git.start("check-ignore", "-z", "--stdin").finish(asked) or b"")
            names = set(self.project.inside([path[2:] for path in ignored]))
            verdict.withdraw(lambda finding: finding.rule in packs and finding.path in names)

    def _tip(self, branch: str) -> str:
        git = self.project.git
        for refs in (f"heads/{branch}", f"remotes/{branch}", f"remotes/origin/{branch}", f"remotes/*/{branch}"):
            rows = (git.ask("for-each-ref", "--format=%(objectname) %(refname)", f"refs/{refs}") or "").split("\n")
            if tip := next((row.split()[0] for row in rows if row.endswith(f"/{branch}")), None):
                return tip
        raise Failure("branch-missing", f"the branch {branch} is neither here nor on a remote; fetch it")


class GitObservation(DiskObservation):
    def __init__(self, project: Project, comparison: Comparison, blobs: Blobs) -> None:
        super().__init__(project, "git")
        self._comparison, self._blobs = comparison, blobs
        self._entries: dict[str, Entry] = {}
        self._listing: Listing | None = None
        own = [self._change(entry) for entry in comparison.entries]
        self.targets = [Target("self-mod", [change.path], ACTIONS[change.kind]) for change in own]
        self.changes = [change for change in own if change.path[0] != "/"]
        self.inherited = [change for change in map(self._change, comparison.inherited) if change.path[0] != "/"]
        self.changed_paths = [change.path for change in self.changes + self.inherited]

    def _change(self, entry: Entry) -> Change:
        path = self.project.from_git(entry.path)
        self._entries[path] = entry
        kind = kind_of_change(entry.old_mode != ABSENT, entry.new_mode != ABSENT)
        return Change(path, kind, lambda: self._sides(entry, path))

    def _sides(self, entry: Entry, path: str) -> tuple[Side, Side]:
        return self._side(entry.old_mode, entry.old, path), self._side(entry.new_mode, entry.new, path)

    def _side(self, mode: str, blob: str, path: str) -> Side:
        return None if mode == ABSENT else BINARY if mode == GITLINK else self._blobs.text(blob, path)

    def expect(self, changes: Sequence[Change]) -> None:
        if not changes:
            return
        old, new = blobs_of([self._entries[change.path] for change in changes])
        if head := self._comparison.post.commit:
            from covenant.git.blobs import fetch_missing

            fetch_missing(self.project.git, [self._comparison.base, head], {*old, *new})
        self._blobs.expect(old, new)

    def read(self, path: str) -> Side:
        name = self.project.prefix + path
        listed = self._listing and self._listing.get(name)
        found = listed if listed and listed[0].startswith("100") else self._comparison.post.resolve(name)
        if found is None and self._comparison.kind == "worktree":
            return side_on_disk(f"{self.root}/{path}")  # It may be an ignored file.
        return found and self._side(*found, path)

    def paths(self) -> list[str]:
        return self.project.inside(list(self._whole_listing()))

    def _whole_listing(self) -> Listing:
        if self._listing is None:
            self._listing = self._comparison.post.listing()
        return self._listing

    def _tip(self, branch: str) -> str:
        """A range that is already merged is judged by what the branch held before it."""
        tip, head = super()._tip(branch), self._comparison.post.commit
        merged = head and self.project.git.ask("merge-base", "--is-ancestor", head, tip) is not None
        return self._comparison.base if merged else tip

    def untested(self, language: str, command: str, scope: Scope) -> list[str] | None:
        from covenant.git.receipts import why_untested

        is_range = self._comparison.kind == "range"
        return None if is_range else why_untested(self.project, self._whole_listing(), language, command, scope)
