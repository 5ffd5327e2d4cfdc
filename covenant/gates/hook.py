"""The agent gate: one payload in, one reply out. Only the event before a tool call fails closed."""

from __future__ import annotations

import os

from covenant.core import files, watchdog
from covenant.core.errors import Failure, Interruption, RunawayRule
from covenant.core.supervisor import as_failure, supervised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.gates.session import Session
    from covenant.git.project import Project
    from covenant.git.status import Survey
    from covenant.hosts.events import HookEvent
    from covenant.hosts.replies import Reply
    from covenant.shell.effects import Effects

Answer = tuple[int, str, str]  # The exit code, standard output and standard error.


class Hook:
    """Modules are imported where an event needs them, since every tool call pays for each import."""

    def __init__(self, host: str, root: str | None = None, log: str | None = None) -> None:
        self._host, self._root, self._log = host, root, log
        self._runaway: Failure | None = None

    def answer(self, raw: bytes, seconds: float = watchdog.DEADLINE_SECONDS) -> Answer:
        try:
            return supervised(lambda: self.work(raw), deadline=seconds)
        except (Failure, Interruption) as error:
            return self.answer_failure(raw, as_failure(error))

    def work(self, raw: bytes) -> Answer:
        """What the worker does."""
        return _plain(self._handle(raw))

    def _project(self, event: HookEvent) -> Project:
        from covenant.gates.session import project_of

        event.project_dir = self._root or event.project_dir
        return project_of(event)

    def _session(self, event: HookEvent, project: Project | None = None, *, by_agent: bool = False) -> Session:
        from covenant.gates.session import Session

        session = Session(event, project or self._project(event), self._log, by_agent=by_agent)
        session.runaway = self._runaway
        return session

    def _handle(self, raw: bytes) -> Reply:
        from covenant.hosts.events import read_event
        from covenant.hosts.replies import reply

        event = read_event(raw, self._host, os.environ)
        handlers = {
            "before": self._before,
            "after": self._after,
            "stop": self._stop,
            "start": self._start,
            "settings": self._settings,
        }
        return handlers[event.kind](event) if event.kind in handlers else reply(event)

    def _before(self, event: HookEvent) -> Reply:
        effects = _effects(event)
        survey = _start_survey(event.cwd) if _may_write_unseen(event, effects) else None
        from covenant.gates.before import before_call  # Git is at work while this loads.

        return before_call(self._session(event), effects, survey)

    def _after(self, event: HookEvent) -> Reply:
        from covenant.gates.session import take_advice
        from covenant.hosts.replies import reply
        from covenant.session.activity import call_file

        project = self._project(event)
        path = call_file(project, event)
        call = files.load_state(path)
        if call is None and not _may_write_unseen(event, _effects(event)):
            return reply(event, advice=take_advice(project, event))
        from covenant.gates.after import after_call

        session = self._session(event, project, by_agent=True)
        try:
            return after_call(session, call, files.modified_at(path), take_advice(project, event))
        finally:
            files.remove(path)

    def _stop(self, event: HookEvent) -> Reply:
        from covenant.gates.stop import end_of_turn

        return end_of_turn(self._session(event))

    def _start(self, event: HookEvent) -> Reply:
        from covenant.hosts.replies import reply
        from covenant.report.brief import BRIEF_CHARACTERS, brief
        from covenant.session.activity import sweep

        session = self._session(event)
        sweep(session.project)
        if session.force.error:
            raise session.force.error
        return reply(event, advice=brief(session.force.policies, BRIEF_CHARACTERS))

    def _settings(self, event: HookEvent) -> Reply:
        from covenant.core.verdict import Finding, Ruling, Verdict
        from covenant.hosts.replies import reply
        from covenant.hosts.settings import disarms

        if not event.settings_path or not (cause := disarms(event.settings_path)):
            return reply(event)
        session = self._session(event)
        path, why = session.workspace.spell(event.settings_path), "A session keeps the gate that it began with."
        verdict = Verdict(
            (Ruling("self-mod", path, (Finding("self-mod", "hooks-disabled", cause, path=path, why=why),)),)
        )
        verdict = session.open_if_witnessed(verdict)
        return session.answer(verdict)

    def answer_failure(self, raw: bytes, failure: Failure) -> Answer:
        """What the supervisor does when the worker gave no answer."""
        from covenant.core.verdict import Verdict
        from covenant.gates.session import Session
        from covenant.hosts.events import guess_event
        from covenant.hosts.replies import reply
        from covenant.report import agent

        event, verdict = guess_event(raw, self._host, os.environ), Verdict.failed(failure)
        if event.kind in ("after", "stop") and isinstance(failure, RunawayRule) and not self._runaway:
            self._runaway = failure  # It must not hide a write to a protected path, so those are judged alone.
            return self.answer(raw, watchdog.STALL_SECONDS)
        if event.kind != "before":
            told = agent.Message(verdict.findings()).text
            advice = f"This call could not be checked afterwards.\n{told}" if event.kind == "after" else ""
            return _plain(reply(event, advice=advice, notice=told))
        try:
            Session(event, self._project(event), self._log).record(verdict)
        except (Exception, Interruption):  # No answer depends on a record.
            pass
        return _plain(reply(event, refusal=agent.refusal(verdict, "before", token_works=False, contested=False).text))


def _plain(reply: Reply) -> Answer:
    return reply.exit_code, reply.stdout, reply.stderr


def _effects(event: HookEvent) -> Effects | None:
    if event.action != "shell":
        return None
    from covenant.session.commands import effects_of

    return effects_of(event.command or "", event.cwd)


def _may_write_unseen(event: HookEvent, effects: Effects | None) -> bool:
    return not effects.read_only if effects else event.action in ("mcp", "foreign-shell")


def _start_survey(cwd: str) -> Survey | None:
    from covenant.git.repository import find_repository
    from covenant.git.status import Survey

    repository = find_repository(cwd)
    return Survey(repository) if repository else None
