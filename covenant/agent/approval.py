"""Approvals in a session: those that the clone holds, the token that a human types, and the host's own prompt."""

import functools
import time
from collections.abc import Collection, Container

from msgspec.structs import replace

from covenant.agent.calls import CallObservation
from covenant.agent.refused_calls import RefusedCalls, can_be_approved, unaccepted_files
from covenant.agent.session_token import SessionToken
from covenant.agent.transcript import Transcript
from covenant.agent.trusted_policy import TrustedPolicy
from covenant.agent.work_trees import WorkTrees
from covenant.approvals.questions import BY_PROMPT, collect_answers
from covenant.approvals.refusals import Things
from covenant.approvals.store import Approval, Records, Refusal, editing, has_records, read_records
from covenant.approvals.things import Approvable, Reach, approvable
from covenant.approvals.typed_token import BY_TOKEN
from covenant.core.errors import ConfigError
from covenant.core.files import ancestors, folders_above
from covenant.core.verdict import Event, Finding, Level, Verdict
from covenant.git import nested
from covenant.git.project import Project
from covenant.hosts.events import HookEvent
from covenant.hosts.prompts import Question, question_about
from covenant.judge.approval import approve_each, settle_asks
from covenant.report.agent import WaysToApprove

_ECHO_SECONDS = 10
_CALL_SECONDS = 12 * 3600
_COMMIT_SECONDS = 15 * 60


class SessionApprovals:
    def __init__(
        self,
        event: HookEvent,
        project: Project,
        transcript: Transcript | None,
        policy: TrustedPolicy,
        *,
        remember: bool,
    ) -> None:
        self._event, self._project, self._transcript, self._policy = event, project, transcript, policy
        self._token = SessionToken(event, project, transcript, policy, remember=remember)
        if policy.is_contested and remember:
            self.catch_up()

    @functools.cached_property
    def _refused(self) -> RefusedCalls:
        return RefusedCalls(self._event, WorkTrees(self._project))

    def ways(self, verdict: Verdict) -> WaysToApprove:
        if self._token.word:
            return self._token.ways()
        return WaysToApprove(self._word_for(verdict))

    def _word_for(self, verdict: Verdict) -> str:
        """The token for `pdks approve`. As at a commit, that of a config above a refused file will do."""
        if self._token.word:
            return self._token.word
        paths = [path for finding in verdict.refusals() for path in (finding.path, finding.defined_at)]
        try:
            below = nested.policies_on_disk(self._project, folders_above(paths))
        except ConfigError:  # The verdict has that fault.
            return ""
        return next((policy.token for policy in below if policy.token), "")

    def catch_up(self) -> None:
        """Take in what the human has said meanwhile. The commit hook has no transcript to look at."""
        if has_records(self._project):
            with editing(self._project) as records:
                self._listen(records)

    def before_unrefused(self) -> None:
        """For a call that passes, and may commit or push what a token has just opened."""
        command = self._event.command or ""
        if not (self._transcript and self._token.word and has_records(self._project)):
            return
        with editing(self._project) as records:
            self._listen(records)
            is_waiting = self._token.is_awaited(records)
        if is_waiting and ("commit" in command or "push" in command):
            self._transcript.catch_up(self._event.call_id)
            self.catch_up()

    def before(self, verdict: Verdict, call: CallObservation | None) -> Verdict:
        """For a refused call: open what is approved, and ask the host about the rest or keep it for a human."""
        things = self._refused.things_before(verdict, call)
        can_pass = all(map(can_be_approved, verdict.refusals()))
        if self._transcript and self._token.word and can_pass and things:
            with editing(self._project) as records:
                openers = self._openers(records, things)
            if len(openers) < len(set(things.values())):
                self._transcript.catch_up(self._event.call_id)  # It lags the hook, so look once more.
        with editing(self._project) as records:
            openers = self._openers(records, things) if can_pass else {}
            verdict = approve_each(verdict, {finding: openers.get(thing) for finding, thing in things.items()})
            opened, standing = _split(things, openers)
            question = self._question(verdict)
            if question:
                verdict = settle_asks(verdict, Event.ASKED)
                records.leave(thing for thing in standing.values() if not thing.command)
            if not verdict.exit_code:
                self._use(records, opened, openers)
            if standing and (question or self._word_for(verdict)):
                refusals = self._refused.refusals_before(standing, call)
                self._keep(records, [replace(each, question=question, was_asked=bool(question)) for each in refusals])
        return verdict

    def afterwards(self, verdict: Verdict, call_ids: Collection[str], *, is_on_disk: bool = True) -> Verdict:
        """For what has been written. An approved command's result is approved too, in the files that it was about."""
        if not verdict.exit_code:
            return verdict
        things = self._refused.things_on_disk(verdict) if is_on_disk else self._refused.things_before(verdict, None)
        with editing(self._project) as records:
            self._listen(records)
            self._follow_calls(records, things, call_ids)
            asked = {thing for each in records.refusals if each.was_asked for thing in each.things}
            approvers = records.approvers()
            asked -= approvers.keys()
            verdict = settle_asks(verdict, Event.ASKED, lambda finding: things.get(finding) in asked)
            _, things = _split(things, asked)
            openers = self._openers(records, things)
            opened, standing = _split(things, openers)
            self._use(records, opened, openers)
            records.leave(thing for finding, thing in standing.items() if finding.level == Level.ASK)
            if standing and self._word_for(verdict):
                self._keep(records, self._refused.refusals_on_disk(standing))
            self._accept_config(records)
        return approve_each(verdict, {finding: openers[thing] for finding, thing in opened.items()})

    def unapproved(self, verdict: Verdict) -> list[Finding]:
        """Those of its findings whose files hold something that nobody has approved."""
        if not verdict.exit_code:
            return []
        self.catch_up()
        approved = read_records(self._project).approvers()
        return [finding for finding, thing in self._refused.things_on_disk(verdict).items() if thing not in approved]

    def opened_by_token(self) -> list[str]:
        """Since the last time that this was asked."""
        if not has_records(self._project):
            return []
        with editing(self._project) as records:
            self._listen(records)
            return self._token.take_untold(records)

    def _question(self, verdict: Verdict) -> Question | None:
        """The host is asked only if its user's yes is all that the call lacks."""
        refusals, event = verdict.refusals(), self._event
        if not (refusals and event.can_ask and all(finding.level == Level.ASK for finding in refusals)):
            return None
        return question_about(event, self._transcript.calls_file() if self._transcript else None)

    def _keep(self, records: Records, refusals: list[Refusal]) -> None:
        if self._policy.is_contested:
            refusals = self._refused.refusals_of_config(self._policy) + refusals
        records.add_refusals(refusals)

    def _listen(self, records: Records) -> None:
        """Take in the answers at the host's prompt, and each new token."""
        collect_answers(records)
        self._token.listen(records)
        self._accept_config(records)

    def _openers(self, records: Records, things: Things) -> dict[Approvable, str]:
        """Who approves each thing that is approved."""
        self._listen(records)
        wanted = set(things.values())
        collect_answers(records, is_awaited=lambda refusal: not wanted.isdisjoint(refusal.things))
        approvers = records.approvers() | {each.of: each.by for each in records.approvals if self._is_echo(each)}
        approvers |= dict.fromkeys(self._allowed_in_this_call(records), BY_PROMPT)
        openers = {thing: approvers[thing] for thing in things.values() if thing in approvers}
        _, rest = _split(things, openers)
        return openers | dict.fromkeys(self._token.cover(rest), BY_TOKEN)

    def _allowed_in_this_call(self, records: Records) -> list[Approvable]:
        """Copilot prompts for one registration before it runs the next, which must not ask again."""
        this_call = self._event.call_id, self._event.fingerprint
        allowed = [each for each in records.refusals if each.state == "allowed"]
        return [thing for each in allowed if (each.call_id, each.fingerprint) == this_call for thing in each.things]

    def _is_echo(self, approval: Approval) -> bool:
        """One call can arrive under two registrations, and that is one use."""
        event = self._event
        is_same_call = (approval.used_by, approval.fingerprint) == (event.call_id, event.fingerprint)
        return (
            is_same_call
            and approval.route != event.route
            and time.time() - (approval.until - _CALL_SECONDS) < _ECHO_SECONDS
        )

    def _use(self, records: Records, opened: Things, openers: dict[Approvable, str]) -> None:
        """Use up the approvals of commands, and keep those of content for the commit."""
        known, event = records.approvers(), self._event
        records.approve((thing for thing in opened.values() if not thing.command and thing not in known), BY_TOKEN)
        commands = {thing for thing in opened.values() if thing.command}
        records.approvals = [each for each in records.approvals if each.of not in commands]
        until = time.time() + _CALL_SECONDS
        records.approvals += [
            Approval(each, openers[each], until, event.call_id, event.route, event.fingerprint) for each in commands
        ]
        for finding, thing in opened.items():
            if finding.comparison == "branch":  # The commit hook is about to find the same.
                records.approve([approvable(finding, self._project)], openers[thing], _COMMIT_SECONDS)

    def _follow_calls(self, records: Records, things: Things, call_ids: Collection[str]) -> None:
        """A yes to a command, or the open question about one, passes on to what it made of its files."""
        for approval in [each for each in records.approvals if each.used_by in call_ids]:
            records.approve(_within(things, {approval.of.reach}), approval.by)
        for refusal in records.refusals:
            if refusal.was_asked and refusal.call_id in call_ids:
                results = _within(things, {thing.reach for thing in refusal.things if thing.command})
                refusal.things += results
                if refusal.state == "allowed":
                    records.approve(results, BY_PROMPT)
                else:
                    records.leave(results)

    def _accept_config(self, records: Records) -> None:
        """Once each changed file of the config is approved, the earlier policy is retired."""
        if self._policy.is_contested:
            approved = records.approvers()
            if all(thing in approved for thing in unaccepted_files(self._project, self._policy).values()):
                self._policy.accept()


def _split(things: Things, chosen: Container[Approvable]) -> tuple[Things, Things]:
    """Those among the chosen, and the others."""
    among = {finding: thing for finding, thing in things.items() if thing in chosen}
    return among, {finding: thing for finding, thing in things.items() if finding not in among}


def _within(things: Things, reaches: set[Reach]) -> list[Approvable]:
    """Those in a file, or below a folder, that one of the reaches has for their rule."""
    on_files = (thing for thing in things.values() if thing.path and not thing.command)
    return [
        each for each in on_files if any(Reach(each.rule, path) in reaches for path in ancestors(each.path) if path)
    ]
