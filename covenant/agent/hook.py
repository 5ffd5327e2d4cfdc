"""The agent gate: one payload in, one reply out. Only the event before a tool call fails closed."""

import contextlib
import os

from covenant.agent import jobs
from covenant.agent.after import after_call, after_interruption, end_unclosed_calls
from covenant.agent.answers import answer, record, take_advice
from covenant.agent.before import before_call
from covenant.agent.disk_tree import effects_of
from covenant.agent.session import Session, in_top_session, project_of
from covenant.agent.stop import end_of_turn
from covenant.core import watchdog
from covenant.core.errors import Failure, Interruption, RunawayRule
from covenant.core.supervisor import as_failure, supervised
from covenant.core.verdict import Finding, Ruling, Verdict
from covenant.git.project import Project
from covenant.hosts.calls import Action
from covenant.hosts.events import HookEvent, guess_event, read_event
from covenant.hosts.model import EventKind
from covenant.hosts.replies import Reply, reply
from covenant.hosts.settings import disarms
from covenant.report import agent
from covenant.report.brief import BRIEF_CHARACTERS, brief

_LARGE_PAYLOAD = 1 << 18


class AgentGate:
    def __init__(self, host: str, root: str | None = None, log: str | None = None) -> None:
        self._host, self._root, self._log = host, root, log
        self._runaway: Failure | None = None

    def seconds_for(self, payload: bytes) -> int:
        """How long the answer may take. A large payload is a call's, and is only read under supervision."""
        if len(payload) < _LARGE_PAYLOAD and guess_event(payload, self._host, os.environ).kind == EventKind.STOP:
            return watchdog.TURN_DEADLINE_SECONDS
        return watchdog.DEADLINE_SECONDS

    def answer(self, payload: bytes, seconds: float) -> Reply:
        try:
            return supervised(lambda: self._handle(read_event(payload, self._host, os.environ)), deadline=seconds)
        except (Failure, Interruption) as error:
            return self._answer_failure(payload, as_failure(error))

    def _session(self, event: HookEvent, project: Project | None = None) -> Session:
        return Session(event, project or project_of(event, self._root), self._log, self._runaway)

    def _handle(self, event: HookEvent) -> Reply:
        if event.parent_is_unsure:
            event = in_top_session(project_of(event, self._root), event)
        match event.kind:
            case EventKind.BEFORE:
                session = self._session(event)
                end_unclosed_calls(session)
                return before_call(session)
            case EventKind.AFTER:
                return self._after(event)
            case EventKind.INTERRUPT:
                return after_interruption(self._session(event))
            case EventKind.STOP:
                return end_of_turn(self._session(event))
            case EventKind.START:
                return _start(self._session(event))
            case EventKind.SETTINGS:
                return self._settings_changed(event)
        return reply(event)

    def _after(self, event: HookEvent) -> Reply:
        project = project_of(event, self._root)
        call = jobs.note_that_call_ran(jobs.call_file(project, event))
        if call is None and not _may_write_unseen(event):
            return reply(event, advice=take_advice(project, event))
        return after_call(self._session(event, project), call)

    def _settings_changed(self, event: HookEvent) -> Reply:
        cause = event.settings_path and disarms(event.settings_path)
        if not (event.settings_path and cause):
            return reply(event)
        session = self._session(event)
        path = session.work_trees.spell(event.settings_path)
        finding = Finding("self-mod", "hooks-disabled", cause, path, why="A session keeps the gate that it began with.")
        return answer(session, session.approvals.afterwards(Verdict((Ruling("self-mod", path, (finding,)),)), []))

    def _answer_failure(self, payload: bytes, failure: Failure) -> Reply:
        """What the supervisor says when the worker gave no answer."""
        event, verdict = guess_event(payload, self._host, os.environ), Verdict.failed(failure)
        if event.kind == EventKind.BEFORE:
            with contextlib.suppress(Exception, Interruption):  # No answer depends on a record.
                record(self._session(event), verdict)
            message = agent.refusal(verdict, event.kind, ways=agent.WaysToApprove(), contested=False)
            return reply(event, refusal=message.text)
        if event.kind in (EventKind.AFTER, EventKind.STOP) and isinstance(failure, RunawayRule) and not self._runaway:
            self._runaway = failure  # It must not hide a write to a protected path, so those are judged alone.
            return self.answer(payload, watchdog.STALL_SECONDS)
        told = agent.failed_check(verdict, event.kind)
        return reply(event, advice=told if event.kind == EventKind.AFTER else "", notice=told)


def _start(session: Session) -> Reply:
    jobs.sweep(session.project)
    if session.policy.error:
        raise session.policy.error
    return reply(session.event, advice=brief(session.policy.policies, BRIEF_CHARACTERS))


def _may_write_unseen(event: HookEvent) -> bool:
    if event.action == Action.SHELL:
        return not effects_of(event.command or "", event.cwd).read_only
    return event.action in (Action.MCP, Action.FOREIGN_SHELL)
