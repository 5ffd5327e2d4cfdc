"""What every event of an agent's session needs: its project, the policy in force, the human's token, the log."""

from __future__ import annotations

import os
import time

from covenant.core import files
from covenant.core.verdict import Event, Stage
from covenant.hosts.replies import reply
from covenant.judge.approval import approve
from covenant.judge.protection import Protection
from covenant.policy.discovery import find_root
from covenant.report.telemetry import RunContext, record
from covenant.session.force import InForce, governing_project
from covenant.session.turn import Turn
from covenant.session.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.verdict import Verdict
    from covenant.git.project import Project
    from covenant.hosts.events import HookEvent
    from covenant.hosts.replies import Reply
    from covenant.session.transcript import Transcript

_ECHO_SECONDS = 10
# The host names a session, never its agent. A call in this one is judged like any other, and nothing of it is kept.
PROBE_SESSION = "pdks-doctor-probe"


def project_of(event: HookEvent) -> Project:
    project = governing_project(event.project_dir or os.getcwd())
    if not (event.project_dir or find_root(project.root, project.root)) and find_root(event.cwd, None):
        return governing_project(event.cwd)
    return project


def _note_file(project: Project, event: HookEvent, kind: str, key: str) -> str:
    return f"{project.state}/notes/{files.digest(f'{kind} {event.session_id} {key}')}"


def take_advice(project: Project, event: HookEvent) -> str:
    """Advice from before the call, for a host that passes it on only afterwards."""
    path = _note_file(project, event, "advice", event.call_id)
    advice = files.load_state(path)
    files.remove(path)
    return advice or ""


class Session:
    """`by_agent` says that whatever has changed since the last event is the agent's doing."""

    runaway: Exception | None = None  # The rule that ended this event's worker. No rule is judged after it.

    def __init__(self, event: HookEvent, project: Project, log: str | None, *, by_agent: bool = False) -> None:
        self.event, self.project = event, project
        self.is_probe = event.session_id == PROBE_SESSION
        self.force = InForce(project, by_agent=by_agent, remember=not self.is_probe)
        self.tree = project  # The work tree that the event is about.
        self.base: str | None = None  # The commit that the judged work started from, where that need not be HEAD.
        self.unchecked = ""  # Tells the human and the agent of a check that failed, where that refuses nothing.
        self.workspace = Workspace(project)
        self.turn = Turn(project, event.session_id)
        self._history: Transcript | None = None
        self._token_was_live = False
        if self.force.is_contested and self.token_is_live():
            self._token_was_live = True  # The accepted config may have another token.
            self.force.accept()
        self.rulebook = project.rulebook(self.force.policies, Stage.BEFORE)
        self.protection = Protection(self.rulebook, project.root)
        # An agent's config must not be able to send the records elsewhere.
        self.log = project.log_path(self.force.trusted[0] if self.force.trusted else None, log)

    @property
    def history(self) -> Transcript | None:
        if self._history is None and self.event.has_history and self.event.transcript_path:
            from covenant.session.transcript import Transcript

            self._history = Transcript(self.event.transcript_path, self.event.agent_id, f"{self.project.state}/history")
        return self._history

    @property
    def token_works(self) -> bool:
        return self.event.has_history and any(policy.token for policy in self.force.trusted)

    def token_is_live(self) -> bool:
        """Only the token of a policy that a human stands behind: an agent could choose one that they say anyway."""
        from covenant.session.witness import token_is_live

        return self._token_was_live or (self.token_works and token_is_live(self.history, self.force.trusted))

    def open_if_witnessed(self, verdict: Verdict) -> Verdict:
        if verdict.exit_code and self.token_is_live():
            from covenant.session.witness import OPENED_BY_TOKEN

            return approve(verdict, OPENED_BY_TOKEN)
        return verdict

    def could_not_check(self, cause: str) -> None:
        from covenant.core.text import printable

        self.unchecked += f"pdks could not check all that has changed: {printable(cause)}\n"

    def record(self, verdict: Verdict, shown: dict[str, int] | None = None, *, aside: bool = False) -> bool:
        """Whether this is news. `aside` is for what was noticed in passing, and is no answer to the event."""
        if self.is_probe or not (verdict.rulings or verdict.passed.groups):
            return True
        if not aside and self._is_echo():
            return False
        git, policies = self.tree.repository, self.force.policies
        context = RunContext(
            surface="baseline" if aside else f"{self.event.host} {self.event.kind}",
            root=self.tree.root,
            base=self.base or (git.commit("HEAD") if git and verdict.findings() else None),
            policy=policies[0].digest if policies else None,
            shown=shown or {},
        )
        record(self.log, verdict, context)
        return True

    def _is_echo(self) -> bool:
        """Whether another registration has just recorded this same event. Only Claude Code never runs two."""
        event = self.event
        if event.host == "claude-code":
            return False
        marker, slot = _note_file(self.project, event, event.kind, event.fingerprint), files.digest(event.route)
        try:
            if time.time() - files.modified_at(marker) > _ECHO_SECONDS:
                files.remove(marker)
            os.makedirs(os.path.dirname(marker), 0o700, exist_ok=True)
            os.symlink(slot, marker)  # Atomic, so of two that run at once exactly one is first.
        except FileExistsError:
            return os.readlink(marker) != slot
        except OSError:
            pass
        return False

    def answer(self, verdict: Verdict, *, advice: str = "", notice: str = "") -> Reply:
        """Record the verdict and word it for the model."""
        if not verdict.findings(Event.BLOCKED, Event.UNATTRIBUTED, Event.ADVISED):
            self.record(verdict)
            return reply(self.event, advice=advice, notice=notice)
        from covenant.report import agent

        if verdict.exit_code:
            message = agent.refusal(
                verdict, self.event.kind, token_works=self.token_works, contested=self.force.is_contested
            )
            self.record(verdict, message.shown)
            return reply(self.event, refusal=advice + message.text, notice=notice)
        message = agent.advice(verdict)
        if not self.record(verdict, message.shown):
            return reply(self.event, advice=advice, notice=notice)
        if self.event.kind == "before" and not (self.event.advises_before or self.is_probe):
            files.save_state(_note_file(self.project, self.event, "advice", self.event.call_id), message.text)
            return reply(self.event)
        return reply(self.event, advice=advice + message.text, notice=notice)
