"""Answering the `run` rules of a judgment, side by side, each in a checkout of its own."""

import os
import re
import signal
import time
from collections.abc import Callable, Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from covenant.core import caller, watchdog
from covenant.core.command_runs import CommandRequest
from covenant.core.files import relative, within
from covenant.core.scratch import scratch_folder
from covenant.core.verdict import Stage
from covenant.git.observations import DiskObservation
from covenant.git.project import Project
from covenant.git.trees import SCRATCH_OPTIONS, Tree, in_scratch
from covenant.judge.judge import judge
from covenant.policy.model import Policy
from covenant.rules.sources.complaints import ComplaintsSource
from covenant.runner.copies import Checkout, is_copy
from covenant.runner.output import Output
from covenant.runner.processes import Ending, batches, run_script
from covenant.runner.sealing import seal

_AT_ONCE = 8
_SECONDS_TO_ANSWER = 4  # What a hook needs after the commands have ended.
_PLAIN_NAME = re.compile(r"[\w.][^=:]*")  # Others can pass for an option, a response file, an assignment or a URL.
_CANNOT_START = (126, 127)


def commands_of(policies: Sequence[Policy]) -> set[str]:
    plans = [rule.plan for policy in policies for rule in policy.rules if rule.runs_command]
    heads = [extraction.head for plan in plans for extraction in plan.extract.values()]
    return {head.command for head in heads if isinstance(head, ComplaintsSource)}


def run_commands(
    observation: DiskObservation,
    policies: Sequence[Policy],
    content: Callable[[], Tree],
    allowed: Callable[[Project], Collection[str]],
) -> None:
    """Leave the answers in the observation, for the judge. A rule that gets none records `skipped`.

    `allowed` gives the commands that a human stands behind, for the project in a policy's folder.
    """
    project = observation.project
    if not any(rule.runs_command for policy in policies for rule in policy.rules):
        return
    if project.repository and is_copy(project.repository):
        return
    requests = _requests(observation, policies)
    if not requests:
        return
    caller.require()
    commands = {root: allowed(project.at(root)) for root in {request.root for request in requests}}
    requests = [request for request in requests if request.command in commands[request.root]]
    if not requests:
        return
    from concurrent.futures import ThreadPoolExecutor  # It loads logging, which nothing else needs.

    watchdog.progress("running the project's commands")
    with scratch_folder() as scratch:
        bench = _Bench.of(project, content(), observation.base, scratch)
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            list(pool.map(bench.answer, requests))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _requests(observation: DiskObservation, policies: Sequence[Policy]) -> list[CommandRequest]:
    """The judge knows which files a rule applies to, so it is asked, with these rules alone."""
    asking = []
    for policy in policies:
        rules = [rule for rule in policy.rules if rule.runs_command]
        asking.append(replace(policy, rules=rules, protected=[], lookalikes=[]))
    judge(observation.project.rulebook(asking, Stage.GIT), observation)
    for parent in observation.other_parents:
        parent.command_requests = observation.command_requests
    return list(observation.command_requests.values())


class _Bench(Struct, frozen=True):
    """What the commands of one judgment share."""

    content: Tree  # Its `commit` may be a tree.
    base: str | None
    scratch: str
    sealed: list[str]
    until: float  # When a hook must have its answers, on the monotonic clock.

    @classmethod
    def of(cls, project: Project, content: Tree, base: str | None, scratch: str) -> "_Bench":
        left = signal.getitimer(signal.ITIMER_REAL)[0] or float("inf")
        until = time.monotonic() + left - _SECONDS_TO_ANSWER
        if content.commit is None:
            staged = in_scratch(content.repository, scratch)
            content = Tree(staged, staged.run(*SCRATCH_OPTIONS, "write-tree").decode().strip())
        top = content.repository.top
        must_stay_writable = (os.path.realpath(scratch), os.path.realpath(os.path.expanduser("~")))
        can_seal = not any(within(folder, top) for folder in must_stay_writable)
        return cls(content, base, scratch, seal(project) if can_seal else [], until)

    def answer(self, request: CommandRequest) -> None:
        source = self.content.repository
        assert self.content.commit
        copy = Checkout(source, self.content.commit, self.base, f"{self.scratch}/{id(request)}")
        prefix = relative(request.root, source.top)
        names: list[str] = []
        if request.takes_files:
            from_top = {os.path.normpath(f"{prefix}/{path}"): path for path in request.files}
            held = copy.files_among(from_top)
            names = [path for name, path in from_top.items() if name in held]
            request.files = dict.fromkeys(names)
        if request.files:
            self._run(request, copy, prefix, [name if _PLAIN_NAME.fullmatch(name) else f"./{name}" for name in names])
        request.is_answered = not request.was_cut_short

    def _run(self, request: CommandRequest, copy: Checkout, prefix: str, names: list[str]) -> None:
        cwd = os.path.normpath(f"{copy.top}/{prefix}")
        os.makedirs(cwd, exist_ok=True)
        env = copy.environment(prefix)
        until = min(time.monotonic() + request.seconds, self.until)
        for batch in batches(names):
            ending = run_script(self.sealed, request.command, batch, cwd, env, until)
            if ending.status is None:
                request.was_cut_short = until == self.until
                request.failure = f"`{request.shown}` timed out: it did not finish within {request.seconds:g} s"
                return
            fault = _read(ending, Output(ending.output, cwd, request.root), request)
            if fault and not request.failure:
                request.failure = f"`{request.shown}` {fault}"


def _read(ending: Ending, output: Output, request: CommandRequest) -> str:
    """Add the complaints to the request, and return what else went wrong."""
    missing = output.missing_program()
    if missing:
        return f"could not run: {missing}"
    if not ending.status:
        return ""
    complaints = list(output.complaints())
    for path, complaint in complaints:
        request.complaints.setdefault(path, []).append(complaint)
    if ending.is_cut:
        return "failed, and printed more than the limit of 16 MiB"
    was_stopped = ending.status < 0 or ending.status in _CANNOT_START or ending.status in range(129, 160)
    if was_stopped or not complaints:
        return f"failed (exit {ending.status}): {output.excerpt() or 'it printed nothing'}"
    others = output.other_failures(request.files)
    return others and f"failed (exit {ending.status}): {others}"
