"""At the end of a turn: judge its whole change. A finding that is certainly the agent's holds the turn, once."""

import functools
import os
import time

from msgspec.structs import replace

from covenant.agent import jobs
from covenant.agent.answers import answer, record
from covenant.agent.before import note_changes_between_calls
from covenant.agent.observations import ResultObservation, blob_change, disk_side, first_side, new_in_turn
from covenant.agent.outcomes import end_call, judge_result, outcomes, protected_verdict, readable_policies_below
from covenant.agent.own_lines import OwnLines
from covenant.agent.session import Session
from covenant.agent.snapshots import Store
from covenant.agent.turn import Blame, ToolEdit, TurnStep
from covenant.agent.turn_commands import require_caller_for_commands, run_at_end_of_turn
from covenant.agent.undo import old_fingerprint
from covenant.agent.watched import Fingerprints, fingerprint, is_older
from covenant.core import files
from covenant.core.observation import Change, Side, kind_of_change
from covenant.core.verdict import Finding, Passes, Stage, Verdict
from covenant.git.trees import ABSENT, DiffEntry, Tree, diff_trees
from covenant.hosts.replies import Reply, reply
from covenant.report import agent


def end_of_turn(session: Session) -> Reply:
    event, turn = session.event, session.turn
    unchecked_ids = [call.id for call in jobs.unchecked_calls(session.project, event).values()]
    require_caller_for_commands(session)
    untold = _check_open_calls(session)
    note_changes_between_calls(session)
    verdict = protected_verdict(session, _still_changed(session, untold), "during a call that was not checked")
    session.unchecked += [cause for step in turn.steps for cause in step.unchecked]
    doubtful: list[Finding] = []
    for root in filter(session.work_trees.has, dict.fromkeys(step.root for step in turn.steps)):
        with session.checking():
            own, others = _judge_work_tree(session, session.store(root))
            verdict += own
            doubtful += others
    verdict = session.approvals.afterwards(verdict, unchecked_ids)

    told = {path: was for path, was in turn.changed_protected().items() if path not in untold}
    reminders = session.approvals.unapproved(
        protected_verdict(session, _still_changed(session, told), "during this turn")
    )
    notice = agent.could_not_check(session.unchecked) + agent.left_open(verdict, reminders, doubtful)
    if event.background_running is False:
        jobs.forget_host_jobs(session.project, event.session_id)

    # A hold can outlive its turn if the human interrupts. Only a host that says when it repeats may hold again.
    held = {blame for step in turn.steps for blame in step.held}
    holding = {Blame.of(finding) for finding in verdict.refusals()}
    may_hold = event.stop_repeated is False or (event.stop_repeated is None and not held)
    if may_hold and holding - held:
        turn.add(TurnStep(time=time.time(), held=list(holding)))
        session.watched.save()
        return answer(session, verdict, notice=notice)
    record(session, verdict)
    session.watched.save(is_between_turns=True)
    turn.end()
    jobs.sweep(session.project)
    notice += agent.opened_by_token(session.approvals.opened_by_token())
    if session.policy.error:
        notice = f"pdks: {session.policy.error}\n{notice}"
    return reply(event, notice=notice)


def _check_open_calls(session: Session) -> Fingerprints:
    """Add to the turn what no check after a call has. Returns the protected files that the agent changed untold."""
    untold: Fingerprints = {}
    for path, call in jobs.unchecked_calls(session.project, session.event).items():
        end_call(session, call)
        for outcome in outcomes(session, call):
            step = outcome.step()
            protected = outcome.changed_protected()
            if call.has_run:
                untold = protected | untold
            if call.has_run or len(step.unsure) < len(step.changes):
                step = replace(step, protected=protected, is_unjudged=True)
            else:
                passing = step.changes + step.passing
                step = TurnStep(step.root, step.time, tree=step.tree, passing=passing, protected=protected)
            outcome.remember(step, hid_protected=call.has_run)
        files.remove(path)
    return untold


def _still_changed(session: Session, earlier: Fingerprints) -> Fingerprints:
    """A config that a human has accepted since is nobody's finding."""
    policy = session.policy
    accepted = policy.on_disk.files if policy.on_disk and not policy.is_contested else {}
    unaccepted = (path for path in earlier if session.project.relative(path) not in accepted)
    return {path: earlier[path] for path in unaccepted if fingerprint(path).meaning != earlier[path].meaning}


def _judge_work_tree(session: Session, store: Store) -> tuple[Verdict, list[Finding]]:
    """The verdict on the agent's work, and the findings that may be somebody else's."""
    root, steps = store.project.root, session.turn.steps
    seen = ResultObservation(store, Stage.TURN, _since_first_touch(session, store))
    seen.base = next((step.head for step in steps if step.root == root and step.head), None)
    seen.made_this_turn = new_in_turn(store.project, session.turn, seen.base or "HEAD")
    policies = session.policy.policies + readable_policies_below(session, root, seen.changed_paths or [])
    run_at_end_of_turn(session, store, policies, seen)
    verdict = judge_result(session, policies, seen) or Verdict()

    rules = store.project.rulebook(policies, Stage.AFTER).rules
    judged_after_calls = {each.rule.label for each in rules}
    own, doubtful = OwnLines(store, steps, seen, judged_after_calls).sort(verdict)
    # The other rules were logged call by call.
    passed = ((tuple(set(labels) - judged_after_calls), subject) for labels, subject in verdict.passed.groups)
    return Verdict(own, Passes.of(passed)), doubtful


def _since_first_touch(session: Session, store: Store) -> list[Change]:
    touches = session.turn.first_touches(store.project.root)
    listing = {}
    steps = [step for step in session.turn.steps if step.root == store.project.root]
    calls = [step for step in steps if step.tree or (step.lacks_snapshot and store.project.repository)]
    if calls:
        now = session.tree_now(store)
        between = [entry for entry in _between_calls(now, calls) if entry.path not in touches]
        _note_unwatched(session, store, between)
        touches |= {entry.path: entry for entry in between}
        if any(isinstance(touch, DiffEntry) for touch in touches.values()):
            listing = now.listing()

    def edited(path: str, touch: ToolEdit) -> tuple[Side, Side]:
        return first_side(store, session.turn, path, touch), disk_side(f"{store.git.top}/{path}")

    changes = []
    for path, touch in sorted(touches.items()):
        exists = os.path.lexists(f"{store.git.top}/{path}")
        if isinstance(touch, ToolEdit):
            first, last = edited(path, touch)
            if first != last:
                kind = kind_of_change(touch.existed, exists)
                changes.append(Change(store.project.from_git(path), kind, functools.partial(edited, path, touch)))
        elif path in listing or not exists:  # Otherwise git ignores it by now.
            mode, blob = listing.get(path, (ABSENT, ""))
            if mode != touch.old_mode or (mode != ABSENT and blob != touch.old):
                changes.append(blob_change(store, replace(touch, new_mode=mode, new=blob)))
    return changes


def _between_calls(now: Tree, calls: list[TurnStep]) -> list[DiffEntry]:
    """Uncommitted work since the turn's first call, less what git did for its calls."""
    git, first = now.repository, calls[0]
    if now.commit is None or now.commit == first.tree:
        return []
    head = git.commit("HEAD") or git.empty_tree()
    uncommitted = {entry.path for entry in diff_trees(git, head, now.commit)}
    uncommitted.difference_update(*(call.by_git for call in calls))
    changed = [entry for entry in diff_trees(git, first.tree or head, now.commit) if entry.path in uncommitted]
    # A file that is gone has no time of its own, so its folder's stands in.
    return [entry for entry in changed if not is_older(files.nearest_existing(f"{git.top}/{entry.path}"), first.time)]


def _note_unwatched(session: Session, store: Store, entries: list[DiffEntry]) -> None:
    """Only a snapshot shows a protected file that is untracked and lies below the root."""
    changed = {}
    for entry in entries:
        path = f"{store.git.top}/{entry.path}"
        is_unwatched = entry.new_mode != ABSENT and path not in session.watched.scan()
        if is_unwatched and session.protection.covering(store.project.from_git(entry.path)):
            changed[path] = old_fingerprint(store, entry)
    if changed:
        session.turn.add(TurnStep(time=time.time(), protected=changed))
