"""What a project's own checker says about the lines that a change touched, for `run`."""

from collections import Counter

from covenant.core import scopes
from covenant.core.command_runs import CommandRequest, Complaint
from covenant.core.diff import differing_runs
from covenant.core.errors import Failure
from covenant.core.files import digest
from covenant.core.observation import Change, Observation
from covenant.core.text import with_lf
from covenant.rules.items import Item, Particular, Place, Skip
from covenant.rules.renames import earlier_self
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject


class ComplaintsSource(Source, frozen=True):
    """It only asks for the command to be run, and is skipped unless someone has done that."""

    needs = Need.FILE | Need.CHANGE_SET | Need.PROGRAM

    command: str
    takes_files: bool
    seconds: float
    scope: scopes.Scope
    excepted: scopes.Scope
    when: str | None = None  # Not read here, but rules that differ in it ask for different files.

    def look(self, subject: Subject) -> list[Item]:
        observation, change = subject.observation, subject.change
        if change is None or (self.takes_files and (change.kind == "delete" or change.is_link)):
            return []
        asked = CommandRequest(observation.root, self.command, self.takes_files, self.seconds)
        request = observation.command_requests.setdefault((observation.root, self), asked)
        if not request.is_answered:
            request.files[change.path] = None
            raise Skip
        if change.path not in request.files:
            raise Skip
        items = self._on_touched_lines(observation, change, request.complaints.get(change.path, []))
        if change.path == next(iter(request.files)):
            items += self._about_no_file_in_scope(observation, request)
        return items

    def _about_no_file_in_scope(self, observation: Observation, request: CommandRequest) -> list[Item]:
        """Told once, with the first file."""
        items = []
        others = set(observation.admitted(self.excepted, list(request.complaints.keys() - request.files.keys())))
        for change in observation.changes:
            if change.path in others:
                items += self._on_touched_lines(observation, change, request.complaints[change.path])
        if request.failure:
            given = [change for change in observation.changes if change.path in request.files]
            about = " ".join(sorted(map(_path_and_content, given)))  # Its output may differ from run to run.
            items.append(Particular("failed", request.failure, Place("-", removed=False), about=about))
        return items

    def _on_touched_lines(self, observation: Observation, change: Change, complaints: list[Complaint]) -> list[Item]:
        if not complaints:
            return []
        whole_file = Place(change.path, removed=False)
        earlier = earlier_self(observation, change, self.scope)
        pre, post = earlier and earlier.sides()[0], change.sides()[1]
        if not isinstance(post, str):
            is_only_moved = earlier and earlier.old_blob and earlier.old_blob == change.new_blob
            return [] if is_only_moved else [Item("", each.text, whole_file) for each in complaints]
        lines = post.removesuffix("\n").split("\n")
        touched = _touched_lines(pre if isinstance(pre, str) else "", post)
        items = []
        for complaint in complaints:
            number = min(complaint.line, len(lines))  # The end of a file is often given as the line after its last.
            if number in touched:
                items.append(Item("", complaint.text, whole_file.below(number - 1, lines[number - 1])))
            elif pre != post and (not number or not post):
                items.append(Item("", complaint.text, whole_file))
        return items


def _path_and_content(change: Change) -> str:
    try:
        post = change.sides()[1]
    except Failure:  # It is too large to read.
        post = None
    change.release()
    content = with_lf(post) if isinstance(post, str) else change.new_blob
    return digest(f"{change.path}\0{content}")


def _touched_lines(pre: str, post: str) -> set[int]:
    """The numbers of the new and the edited lines. One that only moved is neither."""
    removed, added = differing_runs(with_lf(pre), with_lf(post))
    spare = Counter(line for _, text in removed for line in text[:-1].split("\n"))
    new = [(first + offset, line) for first, text in added for offset, line in enumerate(text[:-1].split("\n"))]
    counts = Counter(line for _, line in new)
    return {number for number, line in new if counts[line] > spare[line]}
