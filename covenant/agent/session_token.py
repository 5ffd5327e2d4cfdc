"""What the token opens when a human types it in a session."""

import os
import time
from collections.abc import Iterable

from covenant.agent.transcript import Transcript, subagents_folder
from covenant.agent.trusted_policy import TrustedPolicy
from covenant.approvals.refusals import Things, listed
from covenant.approvals.store import Records, Refusal, TokenUse
from covenant.approvals.things import PROTECTED, Approvable, Reach
from covenant.approvals.typed_token import BY_TOKEN, TypedTokens, Typing
from covenant.core.files import within
from covenant.core.verdict import RUN_LABEL
from covenant.git.project import Project
from covenant.hosts.events import HookEvent
from covenant.report.agent import WaysToApprove


class SessionToken:
    def __init__(
        self,
        event: HookEvent,
        project: Project,
        transcript: Transcript | None,
        policy: TrustedPolicy,
        *,
        remember: bool,
    ) -> None:
        self.word = next((each.token for each in policy.trusted if each.token), "")
        self._session, self._project, self._policy = event.session_id, project, policy
        self._transcript_path = event.record_path
        self._was_withheld = False
        self._typed = TypedTokens(project, transcript, policy.trusted, remember=remember) if transcript else None
        self._live: list[TokenUse] = []

    def ways(self) -> WaysToApprove:
        if not (self._typed and self.word):
            return WaysToApprove(self.word)
        trouble = self._typed.trouble()
        spent_on = list(dict.fromkeys(reach.path or "one command" for use in self._live for reach in use.reaches))
        if spent_on and not trouble:
            trouble = f"the token that was typed covers only {', '.join(spent_on[:3])}"
        if self._was_withheld:
            trouble = "a token that is typed in advance does not open pdks's state or the session's transcript"
        return WaysToApprove(self.word, can_type=True, trouble=trouble)

    def listen(self, records: Records) -> None:
        """Take in each typing that is new, and let it open the refusals that it was meant for."""
        self._live = []
        for typing in self._typed.live() if self._typed else ():
            # Not by session: one that is resumed has a new id, and the same messages.
            use = next((each for each in records.token_uses if each.typed == typing.time), None)
            if use is None:
                use = TokenUse(self._session, typing.time, typing.until, [])
                records.token_uses.append(use)
            if not use.reaches:
                self._open_refusals(records, typing, use)
            if time.time() <= use.until:
                self._live.append(use)

    def cover(self, things: Things) -> list[Approvable]:
        """Those that a live token covers, as of the last `listen`. One that has opened nothing yet takes the rest."""
        covered: Things = {}
        for use in sorted(self._live, key=lambda use: not use.reaches):
            rest = {finding: thing for finding, thing in things.items() if finding not in covered}
            if not use.reaches and self._could_forge(rest.values()):
                self._was_withheld = True
                continue
            use.reaches = use.reaches or self._reaches_of(rest.values())
            reaches = set(use.reaches)
            own = {finding: thing for finding, thing in rest.items() if thing.reach in reaches}
            use.untold = list(dict.fromkeys(use.untold + listed(list(own))))
            covered |= own
        return list(covered.values())

    def is_awaited(self, records: Records) -> bool:
        """Whether a refusal stands that it could open."""
        return any(each.state == "standing" and self._is_ours(each) for each in records.refusals)

    def take_untold(self, records: Records) -> list[str]:
        """What it has opened since the last time that this was asked."""
        opened = []
        for use in records.token_uses:
            if use.session == self._session:
                opened += use.untold
                use.untold = []
        return list(dict.fromkeys(opened))

    def _open_refusals(self, records: Records, typing: Typing, use: TokenUse) -> None:
        """Those since the human's previous message or, if there were none, the next one."""
        ours = [each for each in records.refusals if self._is_ours(each) and each.state != "allowed"]
        meant = [each for each in ours if typing.previous_message < each.time <= typing.time]
        if not meant:
            withheld = {each.time for each in ours if self._could_forge(each.things)}
            first = min({each.time for each in ours if each.time > typing.time} - withheld, default=None)
            meant = [each for each in ours if each.time == first]
        for refusal in meant:
            refusal.state, refusal.question = "approved", None
            use.reaches += self._reaches_of(refusal.things)
            use.untold += refusal.findings
            # A command needs no approval beside the token, unless a git hook will be the one to judge it.
            records.approve((each for each in refusal.things if not (each.command and refusal.call_id)), BY_TOKEN)

    def _could_forge(self, things: Iterable[Approvable]) -> bool:
        """Whoever writes where approvals and typed tokens are kept can open anything, so a human must see it."""
        protected = [thing for thing in things if thing.rule == PROTECTED and thing.path]
        if not protected:
            return False
        project, fold = self._project, self._project.folding().fold
        tops, places = [project.root], [project.state_home]
        if project.repository:
            tops = [project.repository.top, *project.repository.work_trees()]
            places.append(f"{project.repository.common_dir}/pdks")
        if self._transcript_path:
            places += [self._transcript_path, subagents_folder(self._transcript_path)]
        places = [fold(os.path.realpath(place)) for place in places]
        paths = {os.path.join(top, thing.path) for top in tops for thing in protected}
        written = [fold(os.path.realpath(path)) for path in paths]
        return any(within(path, place) or within(place, path) for path in written for place in places)

    def _is_ours(self, refusal: Refusal) -> bool:
        """A git hook cannot tell which session is committing."""
        return refusal.session == self._session if refusal.call_id else refusal.by_agent

    def _reaches_of(self, things: Iterable[Approvable]) -> list[Reach]:
        """If only a config that does not load was in the way, its repair is covered too."""
        reaches = [thing.reach for thing in things]
        if self._policy.error and {reach.rule for reach in reaches} == {RUN_LABEL}:
            names = dict.fromkeys(name for each in self._policy.trusted for name in each.files)
            reaches += [Reach(rule, self._project.prefix + name) for name in names for rule in (RUN_LABEL, PROTECTED)]
        return reaches
