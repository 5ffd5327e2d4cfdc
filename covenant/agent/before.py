"""Before a tool call: judge what it would do, and remember the state that it starts from."""

import contextlib
import itertools
import shlex
import time

from msgspec.structs import replace

from covenant.agent import jobs, reads
from covenant.agent.answers import answer, record_aside
from covenant.agent.call_text import CallText
from covenant.agent.calls import CallObservation
from covenant.agent.disk_tree import effects_of
from covenant.agent.lineage import Lineage
from covenant.agent.observations import disk_side, new_in_turn, turn_so_far
from covenant.agent.outcomes import protected_verdict, take_moment
from covenant.agent.self_approval import self_approval
from covenant.agent.session import Session, policies_below
from covenant.agent.snapshots import locked
from covenant.agent.turn import Blame, ToolEdit, TurnStep, net_lines, text_digest
from covenant.agent.watched import package_changes
from covenant.core import files
from covenant.core.errors import ConfigError, Failure
from covenant.core.observation import UNKNOWN
from covenant.core.verdict import Stage, Verdict
from covenant.hosts.calls import Action
from covenant.hosts.edits import predict
from covenant.hosts.replies import Reply, reply
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.report.agent import config_fault
from covenant.rules.subject import SubjectKind
from covenant.shell.effects import Effects

_HUMAN_ONLY = ("protected-path", "config-missing", "config-invalid")
_HELPS_TO_REPAIR = set(itertools.product(("pdks", "polydeukes"), ("doctor", "explain", "docs", "help")))


def before_call(session: Session) -> Reply:
    event = session.event
    if _concerns_no_rule(session):
        return reply(event)
    effects = effects_of(event.command or "", event.cwd) if event.action == Action.SHELL else None
    call = _observe(session, effects)
    error, advice = session.policy.error, ""
    only_takes_back = call.restored and not (call.targets or call.unjudged)  # That may be what broke the config.
    if error and session.policy.trusted and (only_takes_back or _only_looks(session, effects)):
        advice = "" if only_takes_back else config_fault(error)
        error = None
    verdict = _judge_unless_faulty(session, call, error)
    if session.is_probe:
        return answer(session, verdict)
    if session.transcript and verdict.lacks_evidence:
        session.transcript.catch_up(event.call_id)  # It lags the hook, so what is missing is looked for once more.
        verdict = _judge_unless_faulty(session, call, error)
    if event.command:
        verdict += self_approval(event.command, effects)
    if verdict.exit_code:
        verdict = session.approvals.before(verdict, call)
    elif call.may_write_more:
        session.approvals.before_unrefused()

    if not verdict.exit_code:
        _add_to_turn(session, call, verdict)
        _open_call(session, call)
    note_changes_between_calls(session)
    if not verdict.exit_code:
        is_approved = any(finding.code in _HUMAN_ONLY for finding in verdict.findings())
        session.watched.excuse(call.written if is_approved else call.restored)
    session.watched.save()
    return answer(session, verdict, advice=advice)


def _concerns_no_rule(session: Session) -> bool:
    """Most calls of a session only read or plan, and most policies have nothing to say about those."""
    if session.event.action not in (Action.NONE, Action.READ) or session.policy.error:
        return False
    kinds = {rule.subject_kind for policy in session.policy.policies for rule in policy.rules}
    return SubjectKind.TOOL not in kinds and (SubjectKind.READ not in kinds or session.event.action == Action.NONE)


def _judge_unless_faulty(session: Session, call: CallObservation, fault: ConfigError | None) -> Verdict:
    """A human can let a call through to repair the config. The last valid policy judges what else it does."""
    if fault is None:
        return _judge(session, call)
    if any(policy.token for policy in session.policy.trusted):
        return Verdict.failed(fault) + _judge(session, call)
    return Verdict.failed(fault)


def note_changes_between_calls(session: Session) -> None:
    """They block nothing. The human hears of those within a turn at its end."""
    changed = session.watched.changed_since_last_event()
    record_aside(session, protected_verdict(session, changed, "between calls"))
    if changed and not session.watched.is_between_turns:
        session.turn.add(TurnStep(time=time.time(), protected=changed))


def _observe(session: Session, effects: Effects | None) -> CallObservation:
    event = session.event
    edits = predict(event) if event.action == Action.EDIT else []
    call = CallObservation(session.work_trees, session.protection, edits[0].path if edits else event.cwd, session.undo)
    for edit in edits:
        sides = (edit.pre, edit.post) if edit.known else (UNKNOWN, UNKNOWN)
        call.add_edit(edit.path, *sides, whole=edit.whole)
    if effects and session.undo.restores_settings(event.command or ""):
        call.may_write_more = True
    elif effects:
        call.add_command(event.command or "", effects)
    elif event.action in (Action.FOREIGN_SHELL, Action.MCP):
        call.command = event.command
        call.add_mentions("self-mod" if event.action == Action.MCP else "shell-mod", event.mentions, event.tool)
    call.actor, call.tool, call.cwd = event.actor, event.tool, event.cwd
    call.tool_reads = lambda: reads.of_tool(event.tool, event.call, event.cwd) + reads.of_moves(event.tool, edits)
    call.made_this_turn = new_in_turn(call.project, session.turn)
    if session.transcript and any(each.rule.reads_history for each in session.rulebook.rules):
        call.history, call.read_sidecar = session.transcript, session.transcript.sidecar
    if call.targets:
        call.always_protected = session.work_trees.always_protected(session.log, event.record_path)
        call.always_protected += call.disarmed_settings()
    return call


def _only_looks(session: Session, effects: Effects | None) -> bool:
    """Whether the call reads, or runs one of the commands that explain a config's fault."""
    if effects is None:
        return session.event.action in (Action.NONE, Action.READ)
    if effects.read_only:
        return True
    others = [run for run in effects.commands if not _runs_a_helper(run.argv, effects)]
    if effects.writes or len(others) == len(effects.commands):
        return False
    return all(effects_of(shlex.join(run.argv), run.cwd).read_only for run in others)


def _runs_a_helper(argv: tuple[str, ...], effects: Effects) -> bool:
    """Itself, or as a wrapper such as `uv run`."""
    helpers = [run.argv for run in effects.commands if (run.name, *run.args[:1]) in _HELPS_TO_REPAIR]
    return any(argv[-len(helper) :] == helper for helper in helpers)


def _judge(session: Session, call: CallObservation) -> Verdict:
    rulebook, protection = session.rulebook, session.protection
    verdict_on_configs = Verdict()
    try:
        below = policies_below(call.project, (path for target in call.targets for path in target.paths))
    except ConfigError as fault:  # A human can let the call through, since it may be the repair.
        below, verdict_on_configs = [], Verdict.failed(fault)
    if below:
        rulebook = session.project.rulebook([*session.policy.policies, *below], Stage.BEFORE)
    verdict = decide(judge(rulebook, call, None if below else protection))
    if call.changes and any(finding.code == "rule-broken" for finding in verdict.findings()) and session.turn.steps:
        with contextlib.suppress(Failure):  # If the turn's earlier files are lost, nothing is forgiven for them.
            call.inherited = turn_so_far(session.store(call.project.root), session.turn, call.changes)
            verdict = decide(judge(rulebook, call, None if below else protection))
    return verdict_on_configs + _in_their_work_trees(session, call, verdict)


def _in_their_work_trees(session: Session, call: CallObservation, verdict: Verdict) -> Verdict:
    if len(session.work_trees.roots) == 1 or not verdict.findings():
        return verdict
    roots = {session.work_trees.spell(path): session.work_trees.root_of(path) for path in call.written}
    return verdict.with_findings(lambda finding: replace(finding, root=roots.get(finding.path, call.project.root)))


def _add_to_turn(session: Session, call: CallObservation, verdict: Verdict) -> None:
    """What a snapshot covers joins the turn afterwards, as it really came out."""
    root, edits = call.project.root, {}
    lineage = Lineage(session.project)
    for change in [] if call.may_write_more else call.changes:
        real, path = f"{root}/{change.path}", call.project.prefix + change.path
        if real in call.results:
            result = call.results[real]
            first = change.sides()[0] if change.whole else disk_side(real)
            if isinstance(first, str):
                session.turn.keep_first_text(root, path, first)
            if isinstance(result, str):
                lineage.note_edit(real, result)
            digest = text_digest(result) if isinstance(result, str) else ""
            edits[path] = ToolEdit(change.kind != "create", digest, dict(net_lines(change)))
    if edits:
        blamed = [Blame.of(finding) for finding in verdict.findings()]
        session.turn.add(TurnStep(root, time.time(), edits=edits, blamed=blamed))


def _open_call(session: Session, call: CallObservation) -> None:
    """With a snapshot of the work tree that the call runs in, and of any other that it writes to or names."""
    event, work_trees = session.event, session.work_trees
    if event.background:
        jobs.note_job(session.project, event.session_id, "host")
    if call.leaves_job:
        jobs.note_job(session.project, event.session_id, "shell")
    if not call.may_write_more:
        if call.leaves_job or (event.background and event.command):
            _note_start_of_job(session, call.project.root)
        return
    transcript = event.transcript_path if event.has_history else None
    text = CallText(event.command or "", event.cwd, list(event.mentions))
    kept = jobs.OpenCall(event.call_id, text, transcript, time.time(), work_trees.roots)
    kept.has_run = event.is_unclosed  # Nothing will say so later.
    kept.leaves_job = call.leaves_job
    kept.may_restore = session.undo.all_earlier_states()
    package_changes(session.project, None)
    roots = [call.project.root, *map(work_trees.root_of, call.results), *work_trees.named_in(call.command or "")]
    with contextlib.suppress(OSError), locked(session.project):  # The check afterwards says if this fails.
        try:
            kept.before = {root: take_moment(session, root) for root in dict.fromkeys(roots)}
        except Failure as failure:
            kept.fault = failure.message
        files.save_state(jobs.call_file(session.project, event), kept)


def _note_start_of_job(session: Session, root: str) -> None:
    """Nothing is compared after a job that seems only to read, but the end of the turn looks at what came since."""
    started, tree = time.time(), ""
    with contextlib.suppress(OSError, Failure), locked(session.project):
        tree = session.store(root).take(session.watched).tree
    session.turn.add(TurnStep(root, started, tree=tree, lacks_snapshot=not tree))
