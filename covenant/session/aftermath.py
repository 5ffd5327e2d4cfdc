"""What has really changed on disk, as an observation."""

from __future__ import annotations

from covenant.core.marks import differing_lines, differing_words, line_mark, word_marks
from covenant.core.observation import side_of
from covenant.core.verdict import Stage
from covenant.git.observations import DiskObservation
from covenant.session.darkroom import Darkroom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from covenant.core.scopes import Scope
    from covenant.core.verdict import Finding
    from covenant.git.project import Project
    from covenant.git.trees import Listing
    from covenant.session.images import Image


class Aftermath(DiskObservation):
    """The files of one work tree, by absolute path, against their images."""

    def __init__(self, project: Project, stage: Stage, images: dict[str, Image]) -> None:
        super().__init__(project, stage)
        self.digests: dict[str, str] = {}  # Of each changed file's result.
        self._darkroom = Darkroom(project.repository, images)
        self._listing: Listing | None = None
        for path, image in sorted(images.items()):
            if found := self._darkroom.change(path, project.relative(path), image):
                self.changes.append(found[0])
                self.digests[path] = found[1]
        if stage == Stage.TURN:
            self.changed_paths = [change.path for change in self.changes]

    def __enter__(self) -> Aftermath:
        return self

    def __exit__(self, *error: object) -> None:
        self._darkroom.close()

    def differing_words(self) -> dict[str, list[str]]:
        found = {}
        for change in self.changes:
            found[f"{self.root}/{change.path}"] = differing_words(change)
            change.release()
        return found

    def leave_out_others_work(self, own_words: dict[str, set[str] | None]) -> set[tuple[str, str]]:
        """Drop the files in which no line of the agent's is left. Returns the path and mark of each other line.

        A human can edit a file between calls, and a checkout can replace it. A line that holds only words which the
        agent wrote is still the agent's, since a formatter can run between calls too.
        """
        foreign: set[tuple[str, str]] = set()
        untouched = set()
        for change in self.changes:
            path = f"{self.root}/{change.path}"
            if (words := own_words.get(path)) and (lines := differing_lines(change)):
                others = [line for line in lines if not word_marks(line) <= words]
                foreign.update((change.path, line_mark(line)) for line in others)
                if len(others) == len(lines):
                    untouched.add(path)
            change.release()
        self.leave_out(untouched)
        return foreign

    def leave_out(self, paths: set[str]) -> None:
        self.changes = [change for change in self.changes if f"{self.root}/{change.path}" not in paths]

    def untested(self, language: str, command: str, scope: Scope) -> list[str] | None:
        from covenant.git.receipts import why_untested, work_tree_listing

        if self.project.repository is None:
            return None
        self._listing = self._listing or work_tree_listing(self.project)
        return why_untested(self.project, self._listing, language, command, scope)

    def merged_in(self, merged: dict[str, list[str]]) -> Callable[[Finding], bool]:
        """A test for a line that came in with another commit, or went out with it, and so is not the agent's work."""
        marks: dict[str, list[set[str]]] = {}

        def test(finding: Finding) -> bool:
            if finding.mark and finding.path not in marks:
                commits = dict.fromkeys(merged.get(f"{self.root}/{finding.path}", ()))
                marks[finding.path] = [each for commit in commits if (each := self._marks(commit, finding.path))]
            return bool(finding.mark) and any((finding.mark in each) != finding.removed for each in marks[finding.path])

        return test

    def _marks(self, commit: str, path: str) -> set[str]:
        text = side_of(self.project.git.start("cat-file", "blob", f"{commit}:{self.project.prefix}{path}").finish())
        return set(map(line_mark, text.split("\n"))) if isinstance(text, str) else set()
