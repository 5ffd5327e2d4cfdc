"""What a tool call is about to do, as an observation."""

import functools
import os
import re
from collections.abc import Callable, Sequence

from covenant.agent import reads
from covenant.agent.disk_tree import DiskKinds, effects_of
from covenant.agent.folders import files_below
from covenant.agent.git_line import GitLine
from covenant.agent.lost_work import lost_work
from covenant.agent.observations import disk_side
from covenant.agent.undo import Undo
from covenant.agent.work_trees import WorkTrees
from covenant.core.errors import Failure
from covenant.core.files import relative, within
from covenant.core.observation import (
    UNKNOWN,
    AlwaysProtected,
    Change,
    ChangeKind,
    CommitMessage,
    FileRead,
    NoText,
    Side,
    Target,
    kind_of_change,
)
from covenant.core.scopes import Clause
from covenant.core.verdict import Ruling, Stage
from covenant.git.observations import ACTIONS, DiskObservation
from covenant.hosts.settings import editor_paths, editor_switches
from covenant.judge.protection import Protection
from covenant.shell.disk import FOLDER, LINK
from covenant.shell.effects import Effects, Read, Write

_SKIPS_LOGGED = 100  # Of one command's files whose text cannot be foreseen.


def unseen_effect() -> Ruling:
    return Ruling("shell-unjudgeable", "-", (), "no-observation")


class CallObservation(DiskObservation):
    def __init__(self, work_trees: WorkTrees, protection: Protection, at: str, undo: Undo | None = None) -> None:
        """`at` is a path in the work tree that the call is about. A write that `undo` allows is not judged."""
        super().__init__(work_trees.project_at(at), Stage.BEFORE)
        self.root = work_trees.project.root
        self._work_trees, self._protection = work_trees, protection
        self._undo = undo if undo and undo.is_in_use else None
        self.read_sidecar: Callable[[], str | None] = lambda: None
        self.results: dict[str, Side] = {}  # What each file, by its real path, will hold.
        self.written: list[str] = []
        self.restored: list[str] = []
        self.may_write_more = False  # Whether only a look afterwards can tell what it did.
        self.leaves_job = False
        self.effects = Effects()  # Of its command.
        self._line = ""
        self._on_disk = DiskKinds()
        self._edited: list[str] = []  # By a file tool.
        self.cwd = at
        self.tool_reads: Callable[[], list[Read]] = list

    def sidecar(self) -> str | None:
        return self.read_sidecar()

    @functools.cached_property
    def git_line(self) -> GitLine:
        return GitLine(self.effects, self.project.repository)

    def messages(self) -> list[CommitMessage]:
        return self.git_line.messages

    def branches(self) -> list[str] | None:
        return self.git_line.branches()

    def harmed_default_branches(self) -> dict[str, str]:
        harmful = [push for push in self.git_line.pushes if push.is_default and (push.deletes or push.forces)]
        return {push.branch: "delete" if push.deletes else "rewrite" for push in harmful}

    def lost_work(self) -> list[str]:
        return lost_work(self.effects, self._work_trees)

    def reads(self) -> list[FileRead]:
        return self._project_reads

    def reads_at_home(self, places: Sequence[str]) -> list[FileRead]:
        return [read for place in places for read in reads.at_home(self._reads, place)]

    def may_read(self) -> bool:
        return bool(self._reads)

    @functools.cached_property
    def _reads(self) -> list[Read]:
        return self.tool_reads() + reads.of_command(self.effects)

    @functools.cached_property
    def _project_reads(self) -> list[FileRead]:
        return reads.in_project(self._reads, self._work_trees)

    def read_earlier(self) -> list[str] | None:
        if self.history is None:
            return None
        paths = map(self._in_own_work_tree, reads.in_history(self.history, self._work_trees.project.root))
        return [relative(path, self.root) for path in paths if within(path, self.root)]

    def edits_by_hand(self, path: str, generator: str, generated: Clause) -> bool:
        absolute = f"{self.root}/{path}"
        if absolute in map(self._in_own_work_tree, self._edited):
            return True
        writes = self.effects.writes
        if generator and generator in self._line:  # It may well be one that spells out its result, as `sed` does.
            as_command = rf"(?<![^\s;&|(]){re.escape(generator)}(?=\s*(?:[;&|)\n]|2>|$))"
            writes = effects_of(re.sub(as_command, "generator", self._line), self.cwd).writes
        for write in writes:
            place = self._in_own_work_tree(write.real)
            is_there = place == absolute or (write.recursive and within(absolute, place))
            is_edit = write.by_hand and not write.removes and write.program != "touch"
            if is_there and is_edit and not self._copies_output(write, generated):
                return True
        return False

    def _copies_output(self, write: Write, generated: Clause) -> bool:
        """Whether what it copies is a generated file already, or may be the work of a program earlier on the line."""
        origin = write.origin
        if not origin:
            return False
        if origin == write.real:  # By way of a backup.
            return True
        follows_program = not write.sure_of_origin
        if follows_program and not os.path.lexists(origin):
            return True
        if os.path.basename(origin) != os.path.basename(write.real):
            return False
        path = relative(self._in_own_work_tree(origin), self.root)
        is_inside = not os.path.isabs(path)
        if is_inside and self.admitted((generated,), [path]) and not os.path.lexists(os.path.dirname(write.real)):
            return True  # It goes along with its folder.
        if not follows_program:
            return False
        was_handed_over = any(within(origin, place) for place, _ in self.effects.handed)
        return was_handed_over or (is_inside and bool(self.ignored({path})))

    def disarmed_settings(self) -> list[AlwaysProtected]:
        """An editor's settings are protected from just the call that would switch its hooks off."""
        protected = []
        endings = tuple(f"/{name}" for name in editor_paths())
        for real, post in self.results.items():
            if isinstance(post, str) and real.endswith(endings):
                pre = disk_side(real)
                earlier = editor_switches(real, pre if isinstance(pre, str) else "") or []
                if any(key not in earlier for key in editor_switches(real, post) or []):
                    protected.append(AlwaysProtected(real, self._work_trees.spell(real), "", False))
        return protected

    def _in_own_work_tree(self, path: str) -> str:
        """Where a file of any work tree lies in the one that the policy is read from."""
        return os.path.join(self._work_trees.project.root, self._work_trees.spell(path))

    def add_edit(self, path: str, pre: Side, post: Side, *, whole: bool = True, kind: ChangeKind | None = None) -> None:
        """A file tool's change. Removing a link does not follow it."""
        unfollowed = _with_real_parent(path)
        real = unfollowed if post is None else os.path.realpath(path)
        _refuse_dangling_link(path, real)
        if whole and not isinstance(post, NoText) and self._restores(real, post):
            return
        kind = kind or kind_of_change(os.path.lexists(real) if pre is UNKNOWN else pre is not None, post is not None)
        self._target("self-mod", [path, unfollowed, real], ACTIONS[kind])
        self._change(real, kind, pre, post, whole)
        self._edited.append(real)
        self.may_write_more |= post is UNKNOWN

    def add_mentions(self, label: str, paths: list[str], by: str) -> None:
        """Paths given to something whose effect is not known."""
        for path in dict.fromkeys(paths):
            if "\0" not in path:
                self._target(label, [path, os.path.realpath(path)], f"is handed to {by}, which may write it", False)
        self.may_write_more = True

    def add_command(self, command: str, effects: Effects) -> None:
        self.command = f"{self.command}\n{command}" if self.command else command
        self._line, self.effects = command, effects
        planned: dict[str, Side] = {}
        for write in effects.writes:
            self._add_write(write, planned)
        for real, post in planned.items():
            self._add_planned(real, post)
        for partial in effects.partial_texts:
            self._add_partial(partial.real, partial.text, partial.append)
        for path, program in effects.handed:
            self.add_mentions("shell-mod", [path], program)
        if effects.unknown or not all(write.exact for write in effects.writes):
            self.unjudged.append(unseen_effect())
        self.may_write_more, self.leaves_job = not effects.read_only, effects.background

    def _add_write(self, write: Write, planned: dict[str, Side]) -> None:
        if self._takes_back(write):
            return
        action = "is removed" if write.removes else "is written"
        spellings = [write.path]
        if not write.path == write.unfollowed == write.real:
            spellings = list(dict.fromkeys([write.path, write.unfollowed, write.real]))
        kind = self._on_disk.kind(write.real)
        is_folder = kind == FOLDER or (kind == LINK and os.path.isdir(write.real))
        self._target("shell-mod", spellings, action, write.recursive or write.removes or not is_folder)
        if not write.exact:
            return
        if write.real not in planned and write.path != write.real:
            _refuse_dangling_link(write.path, write.real)
        if kind == FOLDER:
            for path in files_below(self._work_trees, write.real, self._protection) if write.recursive else ():
                self._target("shell-mod", [path], action, False)
                planned[path] = None if write.removes else UNKNOWN
        elif write.makes_folder:  # Rules judge files, and each that goes in there is a write of its own.
            return
        elif write.removes:
            planned[write.real] = None
        elif write.text is None:
            planned[write.real] = UNKNOWN
        else:
            earlier = planned[write.real] if write.real in planned else disk_side(write.real)
            start = (earlier or "") if write.append else ""
            planned[write.real] = UNKNOWN if isinstance(start, NoText) else start + write.text

    def _takes_back(self, write: Write) -> bool:
        if self._undo is None or not write.exact:
            return False
        if write.removes:
            return self._restores(write.real, None) or self._removes_own_folder(write.real)
        if write.copy_of:
            return self._restores(write.real, None, write.copy_of)
        if not self._undo.earlier_states(write.real):  # Only for such a file is the outcome worked out.
            return False
        text = write.foreseen
        return text is not None and self._restores(write.real, text)

    def _restores(self, real: str, text: str | None, copy_of: str = "") -> bool:
        if self._undo is None or not self._undo.is_restored_by(real, text, copy_of):
            return False
        self.restored.append(real)
        return True

    def _removes_own_folder(self, folder: str) -> bool:
        """Whether it holds nothing but files that the agent has made, and may take back."""
        has_files = False
        for parent, folders, names in os.walk(folder):
            if any(os.path.islink(f"{parent}/{name}") for name in folders):
                return False
            if not all(self._restores(f"{parent}/{name}", None) for name in names):
                return False
            has_files |= bool(names)
        return has_files and not os.path.islink(folder)

    def _add_planned(self, real: str, post: Side) -> None:
        """Only literal text is judged by content. A removal may be half of a move, which shows only afterwards."""
        existed = self._on_disk.kind(real) is not None
        kind = kind_of_change(existed, post is not None)
        if isinstance(post, str):
            self._change(real, kind, disk_side(real), post, True)
        elif existed or post is not None:
            self._change(real, kind, UNKNOWN, UNKNOWN, True, by_name_only=len(self.changes) >= _SKIPS_LOGGED)

    def _add_partial(self, real: str, typed: str, append: bool) -> None:
        """Text with unknown parts is judged for what it adds. Those parts may hold any old line, so none is lost."""
        before = disk_side(real)
        if isinstance(before, NoText):
            return
        old_lines = (before or "").splitlines(keepends=True)
        if append:
            after = "".join(old_lines) + typed
        else:
            retyped = set(typed.splitlines())
            after = typed + "".join(line for line in old_lines if line.rstrip("\r\n") not in retyped)
        self._change(real, kind_of_change(before is not None, True), before, after, False)

    def _target(self, label: str, paths: list[str], action: str, as_parent: bool = True) -> None:
        spellings = [self._work_trees.spell(os.path.normpath(path)) for path in paths]
        if len(spellings) > 1:
            spellings = list(dict.fromkeys(spellings))
        self.targets.append(Target(label, spellings, action, as_parent=as_parent))
        self.written += paths

    def _change(
        self, real: str, kind: ChangeKind, pre: Side, post: Side, whole: bool, by_name_only: bool = False
    ) -> None:
        path = self._work_trees.spell(real)
        if path[0] != "/":
            change = Change(path, kind, lambda: (pre, post))
            change.whole, change.by_name_only = whole, by_name_only
            self.changes.append(change)
            self.results[real] = post if whole else UNKNOWN


def _with_real_parent(path: str) -> str:
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.join(os.path.realpath(folder), name)


def _refuse_dangling_link(path: str, real: str) -> None:
    if os.path.islink(path) and not os.path.lexists(real):
        raise Failure("dangling-link", f"{path} is a link to {real}, which does not exist; write to that path instead")
