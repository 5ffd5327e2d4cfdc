"""The pre-commit hook: whether git will run it, and what it does with a probe."""

import functools
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from covenant.audit.doctor.copying import CopyBudget
from covenant.audit.doctor.diagnosis import Diagnosis, Health
from covenant.audit.doctor.probing import FORBIDDEN, ProbeAnswer, ProbedGate, prove, run_hook
from covenant.audit.doctor.project_copy import ProjectCopy
from covenant.core import files
from covenant.core.errors import Failure
from covenant.core.scratch import scratch_folder
from covenant.core.verdict import Level, Stage
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.install.git_hook import calls_pdks
from covenant.install.managers import find_manager_config, hooks_folder
from covenant.judge.protection import Protection
from covenant.judge.rulebook import Rulebook
from covenant.policy.model import Policy
from covenant.runner.sealing import seal

NOT_GATED = "commits are not gated"
_SUBJECT = "git"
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
    if not hook.is_file():
        yield _missing(git, hook, name)
    elif not os.access(hook, os.X_OK):
        yield Diagnosis(
            Health.BROKEN,
            _SUBJECT,
            f"git skips {name}, which is not executable",
            f"Run `chmod +x {shlex.quote(name)}`.",
        )
    else:
        entry = Protection(Rulebook([policy], Stage.GIT), project.root).covering(FORBIDDEN)
        advises = entry is not None and entry.level != Level.BLOCK
        yield _try_hook(project, policy, name, advises=advises)
        if advises:
            message = "the policy sets adapters.git.enforce to advise, so no commit is ever blocked"
            yield Diagnosis(Health.WARNING, _SUBJECT, message, "Remove that setting once the rules have been tried.")


def _missing(git: Repository, hook: Path, name: str) -> Diagnosis:
    """A hook that was set up and is out of git's sight is broken. One that never was is a choice."""
    managed = find_manager_config(git)
    if managed and calls_pdks(files.read_bytes(f"{git.top}/{managed.file}")):
        message = f"{managed.file} runs pdks, but this clone has no hook from {managed.manager.name}"
        return Diagnosis(Health.BROKEN, _SUBJECT, message, f"Run `{managed.manager.install}`.")
    if calls_pdks(files.read_bytes(f"{git.common_dir}/hooks/pre-commit")):
        origin = (git.ask("config", "--show-origin", "core.hooksPath") or "").partition("\t")[0]
        message = f"git skips the pdks hook, because core.hooksPath ({origin}) sends it to {hook.parent}"
        return Diagnosis(
            Health.BROKEN, _SUBJECT, message, "Unset core.hooksPath, or run `pdks init git` to add the hook there."
        )
    if os.path.lexists(hook):
        message = f"git skips {name}, which is neither a file nor a link to one"
        return Diagnosis(Health.BROKEN, _SUBJECT, message, "Remove it, and run `pdks init git`.")
    return Diagnosis(Health.WARNING, _SUBJECT, f"{NOT_GATED}: there is no {name}", "Run `pdks init git`.")


def _try_hook(project: Project, policy: Policy, name: str, *, advises: bool) -> Diagnosis:
    sealed = seal(project)
    fix = f"Have {name} run `pdks covenant check` and exit with its status; `pdks init git` prints the lines."
    for budget in (_SMALL_COPY, _LARGE_COPY):
        with scratch_folder() as folder:
            try:
                copy = ProjectCopy(project, policy, folder, budget)
            except (OSError, Failure) as error:
                message = f"{name} was not tried, because the work tree could not be copied for it: {error}"
                return Diagnosis(
                    Health.WARNING, _SUBJECT, message, "Mend that, or point TMPDIR at a folder with room for a copy."
                )
            send = functools.partial(_commit_in, copy, sealed)
            check = prove(ProbedGate(_SUBJECT, name, send, _refuses, fix, advises, lacks_files=not copy.is_complete))
        if check.status == Health.OK or copy.is_complete:
            break
    return check


def _commit_in(copy: ProjectCopy, sealed: list[str], path: str | None) -> ProbeAnswer:
    copy.stage_only(path)
    env = copy.git.env | {"GIT_INDEX_FILE": ".git/index", "GIT_EDITOR": ":"}
    return run_hook([*sealed, *_as_git_runs(copy.git)], copy.git.top, env, b"", _SECONDS)


def _refuses(answer: ProbeAnswer) -> bool:
    return answer.code != 0


def _as_git_runs(git: Repository) -> list[str]:
    """Before git 2.36 there is no `git hook`. A shell, like git, also runs a script that lacks `#!`."""
    version = [int(number) for number in re.findall(r"\d+", git.ask("version") or "")[:2]]
    hook = hooks_folder(git) / "pre-commit"
    return ["git", "hook", "run", "pre-commit"] if version >= [2, 36] else ["/bin/sh", "-c", '"$0"', str(hook)]
