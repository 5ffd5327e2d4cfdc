"""`pdks doctor`: is each gate alive, and is any of the policy dead?"""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from covenant.audit.doctor.agent_gates import check_agents, check_reach
from covenant.audit.doctor.commit_gate import check_commits
from covenant.audit.doctor.diagnosis import Diagnosis, Examination, Health
from covenant.audit.doctor.hook_wiring import NOT_GATED, check_installation
from covenant.audit.doctor.upkeep import check_upkeep
from covenant.audit.records import LogRecords
from covenant.audit.wording import columns, page
from covenant.core.credentials import hide_credentials
from covenant.core.errors import ConfigError, Failure
from covenant.core.files import READ_ONLY_CACHE, within
from covenant.core.supervisor import supervised
from covenant.core.text import count
from covenant.git.nested import config_folders, policies_on_disk
from covenant.git.project import Project
from covenant.hosts.settings import WORKFLOW
from covenant.policy.model import Policy
from covenant.resident import control


def examine(cwd: str) -> Examination:
    os.environ[READ_ONLY_CACHE] = "1"  # For this process and for every hook that it runs.
    resident = Diagnosis(Health.OK, "resident", control.describe(cwd))
    os.environ["PDKS_RESIDENT"] = "0"  # A probe must leave nothing running.
    records = LogRecords(cwd)
    if within(os.path.realpath(os.environ.get("TMPDIR") or "/tmp"), _top(records.project)):
        os.environ["TMPDIR"] = "/tmp"
    checks = [*map(_masked, _checks(records)), resident]
    return Examination(all(check.status is not Health.BROKEN for check in checks), checks)


def _masked(check: Diagnosis) -> Diagnosis:
    """It can quote a hook's command and what that printed."""
    details = tuple(map(hide_credentials, check.details))
    return replace(check, message=hide_credentials(check.message), details=details)


def _checks(records: LogRecords) -> Iterator[Diagnosis]:
    project = records.project
    try:
        policy = records.policy or project.policy()
    except ConfigError as error:
        yield _unusable_policy(error)
        yield from check_agents(project, probing=False)
        return
    yield _loaded(policy)
    yield from _nested_policies(project)
    gates = [*check_commits(project, policy), *check_agents(project, probing=True)]
    yield from gates
    yield from check_reach(project, policy)
    yield from check_installation(project)
    top = _top(project)
    if _has_no_hook(gates) and not os.path.exists(f"{top}/{WORKFLOW}"):
        yield Diagnosis(
            Health.BROKEN, "policy", "no hook is registered, so nothing applies the policy", "Run `pdks init git`."
        )
    try:
        yield from supervised(lambda: list(check_upkeep(records, policy)), progress=True)
    except Failure as failure:
        if failure.code == "interrupted":
            raise
        yield Diagnosis(
            Health.WARNING, "policy", f"the search for dead entries stopped: {failure.message}", "Mend that first."
        )


def _has_no_hook(gates: list[Diagnosis]) -> bool:
    return all(check.message.startswith((NOT_GATED, "no commit-msg hook")) for check in gates)


def _loaded(policy: Policy) -> Diagnosis:
    message = f"{policy.folder}{policy.config_path} loads, with {count(len(policy.rules), 'rule')}"
    if policy.folder:
        message += f" for the files below {policy.folder}"
    return Diagnosis(Health.OK, "policy", message)


def _nested_policies(project: Project) -> Iterator[Diagnosis]:
    for folder in config_folders(project):
        try:
            yield from map(_loaded, policies_on_disk(project, [folder]))
        except ConfigError as error:
            fix = f"Correct the config. Until then every change below {folder} is refused."
            yield Diagnosis(Health.BROKEN, "policy", error.message, fix, tuple(error.details))


def _top(project: Project) -> str:
    return project.repository.top if project.repository else project.root


def _unusable_policy(error: ConfigError) -> Diagnosis:
    fix = "Correct the config. Until then every gate refuses everything."
    if error.code == "config-missing":
        fix = "Run `pdks init`, or restore the config."
    elif "pdks sync" in str(error):
        fix = "Run `pdks sync`, and commit the lock file."
    return Diagnosis(Health.BROKEN, "policy", error.message, fix, tuple(error.details))


def as_text(examination: Examination) -> str:
    rows: list[tuple[str, str, str]] = []
    for check in examination.checks:
        rows.append((check.status, check.subject, check.message))
        rows += [("", "", f"  {detail}") for detail in check.details]
        if check.fix:
            rows.append(("", "", f"fix: {check.fix}"))
    warnings = sum(check.status is Health.WARNING for check in examination.checks)
    verdict = "No gate is broken" if examination.healthy else "A gate is not working"
    if examination.healthy and any(check.message.startswith(NOT_GATED) for check in examination.checks):
        verdict += f", but {NOT_GATED}"
    return page([*columns(rows), f"{verdict}; {count(warnings, 'warning')}."])
