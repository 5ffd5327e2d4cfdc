"""The pre-commit hook: whether git will run it, and what it does with a probe."""

import functools
import os
from collections.abc import Iterator

from covenant.audit.doctor.copying import CopyBudget
from covenant.audit.doctor.diagnosis import Diagnosis, Health
from covenant.audit.doctor.hook_wiring import SUBJECT, missing_hooks, skipped_hook
from covenant.audit.doctor.probing import FORBIDDEN, ProbeAnswer, ProbedGate, prove, run_hook
from covenant.audit.doctor.project_copy import ProjectCopy
from covenant.core.errors import Failure
from covenant.core.scratch import scratch_folder
from covenant.core.verdict import Level, Stage
from covenant.git.project import Project
from covenant.install.hook_setup import configured_commands, configured_hooks, hooks_folder
from covenant.judge.protection import Protection
from covenant.judge.rulebook import Rulebook
from covenant.policy.model import Policy
from covenant.runner.sealing import seal

_SECONDS = 120  # The hook may run the project's other checks too.
# The gate itself needs little of a project. Only a hook that fails in the small copy gets the large one.
_SMALL_COPY = CopyBudget(files=1000, size=16 << 20)
_LARGE_COPY = CopyBudget(files=300_000, size=2 << 30)


def check_commits(project: Project, policy: Policy) -> Iterator[Diagnosis]:
    git = project.repository
    if git is None:
        return
    hook = hooks_folder(git) / "pre-commit"
    name = project.relative(str(hook))
    names = [f"git's hook.{each.name}" for each in configured_hooks(git, hook.name) if each.is_enabled]
    if not configured_commands(git, hook.name):
        names = []
    if hook.is_file() and os.access(hook, os.X_OK):
        names.append(name)
    if not names:
        yield skipped_hook(git, hook, name)
    else:
        entry = Protection(Rulebook([policy], Stage.GIT), project.root).covering(FORBIDDEN)
        advises = entry is not None and entry.level != Level.BLOCK
        yield _try_hook(project, policy, " with ".join(names), advises=advises)
        if advises:
            message = "the policy sets adapters.git.enforce to advise, so no commit is ever blocked"
            yield Diagnosis(Health.WARNING, SUBJECT, message, "Remove that setting once the rules have been tried.")
    yield from missing_hooks(git, policy, gates_commits=bool(names))


def _try_hook(project: Project, policy: Policy, name: str, *, advises: bool) -> Diagnosis:
    sealed = seal(project)
    fix = "Run `pdks init git`, which prints the lines that the hook needs. It must exit with their status."
    for budget in (_SMALL_COPY, _LARGE_COPY):
        with scratch_folder() as folder:
            try:
                copy = ProjectCopy(project, policy, folder, budget)
            except (OSError, Failure) as error:
                message = f"{name} was not tried, because the work tree could not be copied for it: {error}"
                return Diagnosis(
                    Health.WARNING, SUBJECT, message, "Mend that, or point TMPDIR at a folder with room for a copy."
                )
            send = functools.partial(_commit_in, copy, sealed)
            check = prove(ProbedGate(SUBJECT, name, send, _refuses, fix, advises, lacks_files=not copy.is_complete))
        if check.status == Health.OK or copy.is_complete:
            break
    return check


def _commit_in(copy: ProjectCopy, sealed: list[str], path: str | None) -> ProbeAnswer:
    copy.stage_only(path)
    env = copy.git.env | {"GIT_INDEX_FILE": ".git/index", "GIT_EDITOR": ":"}
    return run_hook([*sealed, "git", "hook", "run", "pre-commit"], copy.git.top, env, b"", _SECONDS)


def _refuses(answer: ProbeAnswer) -> bool:
    return answer.code != 0
