"""What a call did in each work tree, from the moments before and after it, and what the judge makes of that."""

import functools
import os
from collections.abc import Iterable

from msgspec.structs import replace

from covenant.agent import jobs
from covenant.agent.authorship import Authorship, Remainder
from covenant.agent.history import CommitHistory, Refs, RefsReader
from covenant.agent.jobs import Moment, OpenCall
from covenant.agent.lineage import Lineage
from covenant.agent.observations import ResultObservation, disk_side
from covenant.agent.session import Session, policies_below
from covenant.agent.snapshots import Snapshot, is_binary, locked
from covenant.agent.turn import AgentsWork, TurnStep, text_digest
from covenant.agent.undo import old_fingerprint
from covenant.agent.watched import (
    Fingerprints,
    changed_git_settings,
    differences,
    fingerprint,
    moved,
)
from covenant.core import files
from covenant.core.files import folders_above
from covenant.core.verdict import Event, Finding, Level, Ruling, Stage, Verdict
from covenant.git import nested
from covenant.git.trees import ABSENT, DiffEntry, Tree, diff_trees
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.protection import WHY_PROTECTED, Protection
from covenant.policy.model import Policy

_LANDING_SECONDS = 60  # A file tool's write can land this long after it was judged.


def take_moment(session: Session, root: str, earlier: Snapshot | None = None) -> Moment:
    store = session.store(root)
    refs = RefsReader(store.project.repository, f"{store.folder}/moves")
    snapshot = store.take(session.watched, earlier)
    return Moment(snapshot, refs.finish(), session.watched.scan_with(store.project))


def end_call(session: Session, call: OpenCall) -> None:
    """Take the moments after it, also of the work trees that it has made."""
    old_root, root = next(iter(call.before), ""), session.project.root
    if old_root and root not in call.roots and not os.path.lexists(old_root):  # The folder was renamed meanwhile.
        moment = call.before[old_root]
        call.before = {root: replace(moment, fingerprints=moved(moment.fingerprints, old_root, root))}
        call.roots = session.work_trees.roots
    first = next(iter(call.before.values()), None)
    for root in session.work_trees.roots:
        repository = session.work_trees.project_at(root).repository if root not in call.roots else None
        if first and first.refs.head and repository and os.path.exists(repository.index_file):
            checkout = Snapshot(first.refs.head, call.time, None, {}, [], {})
            call.before[root] = Moment(checkout, Refs(first.refs.head, first.refs.tips, first.refs.stashes), {})
    for root, before in call.before.items():
        if session.work_trees.has(root) and root not in call.after:
            with session.checking(), locked(session.project):
                call.after[root] = take_moment(session, root, before.snapshot)


def outcomes(session: Session, call: OpenCall) -> list["Outcome"]:
    found = []
    for root in filter(session.work_trees.has, call.after):
        with session.checking():
            found.append(Outcome(session, call, root))
    return found


class Outcome:
    """Of one call in one work tree."""

    def __init__(self, session: Session, call: OpenCall, root: str) -> None:
        self._session, self._call = session, call
        self.root, self.store = root, session.store(root)
        self.before, self.after = call.before[root], call.after[root]
        self._history = CommitHistory(self.store.git, self.before.refs, self.after.refs)
        authorship = Authorship(self.store, self._history, self.before.snapshot, self.after.snapshot, call.text)
        self.result = authorship.in_work_tree(self._is_protected, self._explain_by_other_calls)
        self.restored = {
            path
            for path, earlier in call.may_restore.items()
            if fingerprint(path).meaning in {state.meaning for state in earlier}
        }
        too_large = self._too_large_to_check()
        self.unchecked = [f"{path} is too large" for path in sorted(too_large)]
        self.own = [entry for entry in self.result.own if entry.path not in too_large]
        self.out_of_sight = [each for each in authorship.out_of_sight() if each.own]

    def absolute(self, path: str) -> str:
        return f"{self.store.git.top}/{path}"

    def _is_protected(self, path: str) -> bool:
        return self._session.protection.covering(self.store.project.from_git(path)) is not None

    def _explain_by_other_calls(self, remainder: Remainder) -> None:
        for step in self._session.turn.steps_of_all_sessions():
            if step.root != self.root:
                continue
            if step.ended >= self._call.time:
                remainder.assume(remainder.nearer((each.path, (each.new_mode, each.new)) for each in step.changes))
            for path in step.edits.keys() & remainder.entries.keys():
                text = disk_side(self.absolute(path)) if step.time + _LANDING_SECONDS >= self._call.time else None
                if isinstance(text, str) and text_digest(text) == step.edits[path].result:
                    del remainder.entries[path]

    def _too_large_to_check(self) -> set[str]:
        before, after = self.before.snapshot.left_out, self.after.snapshot.left_out
        changed = [path for path in after if before.get(path) != after[path]]
        changed += [entry.path for entry in self.result.own if entry.path in before and entry.new_mode != ABSENT]
        return {path for path in changed if not is_binary(self.absolute(path))}

    @functools.cached_property
    def policies(self) -> list[Policy]:
        """Those in force, and those in folders below, as they are and as they were."""
        project = self.store.project
        entries = [entry for result in (self.result, *self.out_of_sight) for entry in result.own]
        paths = [project.from_git(entry.path) for entry in entries]
        policies = self._session.policy.policies + readable_policies_below(self._session, self.root, paths)
        folders = folders_above(paths)
        if folders and project.repository:
            policies += nested.committed_policies(project, self.store.blobs, self.before.snapshot.tree, folders)
        return policies

    @functools.cached_property
    def protection(self) -> Protection:
        if not any(policy.folder for policy in self.policies):
            return self._session.protection
        return Protection(self.store.project.rulebook(self.policies, Stage.AFTER), self._session.project.root)

    def protected_among(self, entries: Iterable[DiffEntry]) -> dict[str, DiffEntry]:
        """By absolute path."""
        by_name = {self.store.project.from_git(entry.path): entry for entry in entries}
        return {self.absolute(by_name[name].path): by_name[name] for name in self.protection.covered(list(by_name))}

    def changed_protected(self) -> Fingerprints:
        """The protected files that the call answers for, as they were."""
        before, after = self.before.fingerprints, self.after.fingerprints
        own = {self.absolute(entry.path): entry for entry in self.result.own}
        changed = differences(before, after, self._call.time) if before else {}
        for entry in (*self.result.by_git, *self.result.by_others):
            if self.absolute(entry.path) not in own:
                changed.pop(self.absolute(entry.path), None)
        for path in self._only_checked_out_or_not(changed.keys() - own.keys()):
            del changed[path]
        for step in self._session.turn.steps_of_all_sessions() if changed else ():
            for path in step.protected.keys() - own.keys() if step.ended >= self._call.time else ():
                if self._session.undo.standing_change(path):
                    changed.pop(path, None)
        for path, entry in (self.protected_among(self.result.own) | self._unseen_commits_brought_in()).items():
            if path not in before and path not in changed:
                changed[path] = old_fingerprint(self.store, entry)
            elif path not in own:
                changed[path] = before[path]
        return {path: was for path, was in changed.items() if path not in self.restored}

    def _only_checked_out_or_not(self, paths: set[str]) -> list[str]:
        """A sparse checkout makes files come and go on disk, and leaves them in the tree."""
        top = self.store.git.top
        flickering = [path for path in paths if path not in self.before.fingerprints or not os.path.lexists(path)]
        inside = {files.relative(path, top) for path in flickering if files.within(path, top)}
        listing = Tree(self.store.git, self.after.snapshot.tree).listing() if inside else {}
        return [self.absolute(path) for path in inside if path in listing]

    @functools.cached_property
    def _agents_work(self) -> AgentsWork:
        return AgentsWork.load(self._session.project) if self.result.by_git or self.result.parents else AgentsWork()

    def _unseen_commits_brought_in(self) -> dict[str, DiffEntry]:
        unseen = set(self._agents_work.unseen)
        return self.protected_among(entry for entry in self.result.by_git if _identity(entry) in unseen)

    def step(self) -> TurnStep:
        """For the turn, with nothing blamed yet."""
        work = self._agents_work
        changed_by_git = {self.store.project.from_git(entry.path): entry for entry in self.result.by_git}
        has_travelled = work.blamed and self._history.brought_in_any(work.commits, self.result.parents)
        travelled = work.blamed if has_travelled else []
        followed = {blame.path for blame in work.blamed if travelled or blame.path in changed_by_git}
        if not all(os.path.lexists(f"{self.root}/{path}") for path in followed):
            followed = set(changed_by_git)  # Git may have carried a blamed line into a renamed file.
        passing = [entry for path, entry in changed_by_git.items() if path in followed]
        return TurnStep(
            root=self.root,
            time=self._call.time,
            ended=self.after.snapshot.time,
            call_id=self._call.id,
            head=self.before.refs.head,
            tree=self.before.snapshot.tree,
            changes=self.own,
            aside=[entry for result in self.out_of_sight for entry in result.own],
            passing=[*passing, *self.result.by_others],
            by_git=[entry.path for entry in self.result.by_git],
            moved_head=self.before.refs.head != self.after.refs.head,
            unsure=self._unsure(),
            committed=self._committed_first(),
            travelled=travelled,
            unchecked=self.unchecked,
        )

    def _unsure(self) -> list[str]:
        """Beside a job, or with no event to say when the call ended, only the files that it names are certain."""
        call, paths = self._call, {self.absolute(entry.path): entry.path for entry in self.own}
        if not paths or (call.has_run and not jobs.has_job(self._session.project, self._session.event.session_id)):
            return []
        if not (call.has_run or call.transcript):  # Nothing would show that the user has refused it.
            return list(paths.values())
        return [paths[path] for path in call.text.unnamed(list(paths))]

    def _committed_first(self) -> list[str]:
        head = self.after.refs.head
        if head is None or head == self.before.refs.head or not self._history.made_below(head):
            return []
        known = [self.before.refs.head, *self._history.foundations(head)]
        added = []
        for commit in dict.fromkeys(filter(None, known)) or [self.store.git.empty_tree()]:
            added.append({entry.path for entry in diff_trees(self.store.git, commit, head) if entry.old_mode == ABSENT})
        return sorted(set.intersection(*added) - {entry.path for entry in self.result.by_git})

    def remember(self, step: TurnStep, *, hid_protected: bool) -> None:
        """Add it to the turn, and keep what must outlive that."""
        self._session.turn.add(step)
        if self._call.has_run:
            self._note_lineage()
        commits = []
        if self.before.refs != self.after.refs:
            commits = [*self._history.made, *self._history.new_stashes]
        unseen = [_identity(entry) for entry in self.protected_among(step.aside).values()] if hid_protected else []
        seen = [_identity(entry) for entry in self._unseen_commits_brought_in().values()]
        if commits or step.blamed or seen:
            AgentsWork(commits, step.blamed, unseen).add_to_record(self._session.project, seen=seen)

    def _note_lineage(self) -> None:
        """What git did for the call is the agent's too, unless it may have come out of someone's stash."""
        lineage = Lineage(self._session.project)
        stashes, stood_still = self.before.refs.stashes, self.before.refs.head == self.after.refs.head
        may_be_from_stash = stashes and (stood_still or not set(stashes).isdisjoint(self.result.parents))
        by_git = [] if may_be_from_stash else self.result.by_git
        lineage.note_changes([*self.result.own, *by_git])
        bulky = self.after.snapshot.left_out.keys() - self.before.snapshot.left_out.keys()
        lineage.note_bulky([self.absolute(path) for path in bulky])


def _identity(entry: DiffEntry) -> str:
    return f"{entry.new} {entry.path}"


def readable_policies_below(session: Session, root: str, paths: list[str]) -> list[Policy]:
    with session.checking():
        return policies_below(session.store(root).project, paths)
    return []


def judge_result(session: Session, policies: list[Policy], observation: ResultObservation) -> Verdict | None:
    """None if it cannot be judged."""
    if not observation.changes:
        return Verdict()
    with session.checking():
        if session.runaway:
            raise session.runaway
        return decide(judge(observation.project.rulebook(policies, observation.stage), observation))
    return None


def protected_verdict(
    session: Session,
    changed: Fingerprints,
    when: str,
    *,
    protection: Protection | None = None,
    base: str | None = None,
) -> Verdict:
    """For protected files that have changed with no approval."""
    findings: dict[str, list[Finding]] = {}
    for path, was in changed.items():
        name = session.work_trees.spell(path)
        entry = (protection or session.protection).covering(name)
        settings = changed_git_settings(path, was)
        subject = f"git's setting {', '.join(settings)}" if settings else "this protected file"
        level, why = (entry.level, entry.why) if entry else (Level.BLOCK, WHY_PROTECTED)
        if settings:
            why = "It can keep git from running the commit gate."
        finding = Finding(
            "baseline",
            "protected-path",
            f"{subject} changed {when}",
            name,
            level=level,
            event=Event.ADVISED if level == Level.ADVISE else Event.UNATTRIBUTED,
            why=why,
            defined_at=entry.defined_at if entry else "",
            root=session.work_trees.root_of(path),
            base=base,
        )
        findings.setdefault(entry.name if entry else name, []).append(finding)
    return Verdict(tuple(Ruling("baseline", subject, tuple(each)) for subject, each in findings.items()))
