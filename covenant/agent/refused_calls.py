"""What an agent was refused, in the terms in which a human can approve it."""

import functools
import os
import time

import msgspec
from msgspec.structs import replace

from covenant.agent.calls import CallObservation
from covenant.agent.observations import disk_side
from covenant.agent.self_approval import SELF_APPROVAL
from covenant.agent.trusted_policy import TrustedPolicy
from covenant.agent.work_trees import WorkTrees
from covenant.approvals.contents import UNKNOWN_CONTENT, Content, content_on_disk, content_once_written
from covenant.approvals.diffs import masked_diff
from covenant.approvals.refusals import Things, by_file, by_path, refusal_of
from covenant.approvals.store import Refusal
from covenant.approvals.things import PROTECTED, Approvable, approvable
from covenant.core import jsontext
from covenant.core.files import digest
from covenant.core.observation import NoText, side_of
from covenant.core.verdict import RUN_LABEL, Finding, Verdict
from covenant.git.project import Project
from covenant.hosts.events import HookEvent
from covenant.judge.masking import Mask

CONFIG_FAULTS = ("config-missing", "config-invalid")
_SHOWN_LINES = 200


def can_be_approved(finding: Finding) -> bool:
    """A call that could not be judged cannot, unless that is for want of a config, which it may be about to repair."""
    return finding.code != SELF_APPROVAL and (finding.rule != RUN_LABEL or finding.code in CONFIG_FAULTS)


def _approvable_refusals(verdict: Verdict) -> list[Finding]:
    """File by file."""
    groups = by_path(filter(can_be_approved, verdict.refusals()))
    return [finding for findings in groups.values() for finding in findings]


class RefusedCalls:
    def __init__(self, event: HookEvent, work_trees: WorkTrees) -> None:
        self._event, self._work_trees, self._mask = event, work_trees, Mask()
        self._project = work_trees.project
        self._origin = Refusal(
            things=[],
            findings=[],
            source=event.sender.title,
            time=time.time(),
            root=self._project.root,
            session=event.session_id,
            call_id=event.call_id,
            fingerprint=event.fingerprint,
            by_agent=True,
        )

    def things_before(self, verdict: Verdict, call: CallObservation | None) -> Things:
        """A file whose new content is known is approved for that. Anything else is approved as this very call.

        A call that copies a file is another one once that file has changed.
        """
        results = call.results if call else {}
        writes = call.effects.writes if call else []
        sources = {write.real: write.copy_of for write in writes if os.path.isabs(write.copy_of)}

        @functools.lru_cache(1)  # A file's findings come together.
        def content_of(real: str) -> Content:
            return content_once_written(self._project, real, results[real]) if real in results else UNKNOWN_CONTENT

        things = {}
        for finding in _approvable_refusals(verdict):
            real = self._real(finding, call)
            placed = replace(finding, path=self._work_trees.spell(real)) if real else finding
            identity = self._identity
            if real in sources:
                identity = digest(identity + content_on_disk(self._project, sources[real]).digest)
            things[finding] = approvable(placed, self._project, content_of(real), identity)
        return things

    def things_on_disk(self, verdict: Verdict) -> Things:
        content_of = functools.lru_cache(1)(functools.partial(content_on_disk, self._project))
        things = {}
        for finding in _approvable_refusals(verdict):
            content = UNKNOWN_CONTENT if finding.path == "-" else content_of(self._absolute(finding))
            things[finding] = approvable(finding, self._project, content)
        return things

    def refusals_before(self, things: Things, call: CallObservation | None) -> list[Refusal]:
        refusals = []
        of_the_call: Things = {}
        for group in by_file(things).values():
            real = self._real(next(iter(group)), call)
            if call is None or real not in call.results or isinstance(call.results[real], NoText):
                of_the_call |= group
                continue
            refusal, after = refusal_of(group, self._origin), call.results[real]
            diff = "" if refusal.holds_a_secret else masked_diff(real, disk_side(real), after, self._mask)
            contents = content_on_disk(self._project, real), content_once_written(self._project, real, after)
            states = [content.digest for content in contents]
            refusals.append(replace(refusal, path=real, diff=diff, is_proposed=True, stands_while=states))
        if of_the_call:
            refusals.append(replace(refusal_of(of_the_call, self._origin), command=self._shown_call()))
        return refusals

    def refusals_on_disk(self, things: Things) -> list[Refusal]:
        refusals = []
        for path, group in by_file(things).items():
            refusal = refusal_of(group, self._origin)
            if path != "-":
                absolute = self._absolute(next(iter(group)))
                content = content_on_disk(self._project, absolute)
                refusal = replace(refusal, path=absolute, stands_while=[content.digest])
            refusals.append(refusal)
        return refusals

    def refusals_of_config(self, policy: TrustedPolicy) -> list[Refusal]:
        """Approving these is how a human accepts a config that an agent has changed."""
        refusals = []
        for name, thing in unaccepted_files(self._project, policy).items():
            path = os.path.join(self._project.root, name)
            told = [f"{name}: no human has accepted this change to the policy"]
            refusals.append(
                replace(self._origin, things=[thing], findings=told, path=path, stands_while=[thing.content])
            )
        return refusals

    def _absolute(self, finding: Finding) -> str:
        return os.path.normpath(os.path.join(finding.root or self._project.root, finding.path))

    def _real(self, finding: Finding, call: CallObservation | None) -> str:
        """The file that the call writes for this finding. A config's fault is about the one file that it writes."""
        if finding.code in CONFIG_FAULTS and call and len(call.results) == 1:
            return next(iter(call.results))
        if finding.path == "-":
            return ""
        path = self._absolute(finding)
        real = os.path.realpath(path)
        return real if call and real in call.results and path not in call.results else path

    def _arguments(self) -> str:
        event = self._event
        return event.command or f"{event.tool} {jsontext.dumps(msgspec.to_builtins(event.call.arguments))}"

    @functools.cached_property
    def _identity(self) -> str:
        """The same for a retry in another session."""
        return digest(f"{os.path.realpath(self._event.cwd)}\0{self._arguments()}")

    def _shown_call(self) -> str:
        lines = self._arguments().split("\n")
        shown = [self._mask.hide([line])[0] for line in lines[:_SHOWN_LINES]]
        if len(lines) > _SHOWN_LINES:
            shown.append(f"({len(lines) - _SHOWN_LINES:,} more lines cannot be shown here)")
        folder = self._work_trees.spell(os.path.realpath(self._event.cwd))
        if folder != ".":
            shown.append(f"(in {folder})")
        return "\n".join(shown)


def unaccepted_files(project: Project, policy: TrustedPolicy) -> dict[str, Approvable]:
    """The files in which the config on disk differs from a policy that still judges beside it."""
    things = {}
    for name, data in policy.on_disk.files.items() if policy.on_disk else ():
        if any(earlier.files.get(name) != data for earlier in policy.trusted):
            content = content_once_written(project, os.path.join(project.root, name), side_of(data))
            things[name] = Approvable(PROTECTED, project.prefix + name, content=content.digest)
    return things
