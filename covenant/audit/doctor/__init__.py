"""`pdks doctor`: is each gate alive, and is any of the policy dead?"""

from __future__ import annotations

import os
from collections.abc import Iterator

from covenant.audit.doctor.agent_gates import check_agents
from covenant.audit.doctor.checks import BROKEN, OK, WARNING, Check
from covenant.audit.doctor.commit_gate import NOT_GATED, check_commits
from covenant.audit.doctor.upkeep import check_upkeep
from covenant.audit.records import Records
from covenant.audit.wording import Data, columns, page
from covenant.core.errors import ConfigError, Failure
from covenant.core.files import within
from covenant.core.supervisor import supervised
from covenant.core.text import count
from covenant.git.project import Project
from covenant.hosts.settings import WORKFLOW
from covenant.policy.loader import READ_ONLY_CACHE


def examine(cwd: str) -> Data:
    os.environ[READ_ONLY_CACHE] = "1"  # For this process and for every hook that it runs.
    records = Records(cwd)
    if within(os.path.realpath(os.environ.get("TMPDIR") or "/tmp"), _top(records.project)):
        os.environ["TMPDIR"] = "/tmp"
    checks = list(_checks(records))
    return {"healthy": all(check.status != BROKEN for check in checks), "checks": [each._asdict() for each in checks]}


def _checks(records: Records) -> Iterator[Check]:
    project = records.project
    try:
        policy = records.policy or project.policy()
    except ConfigError as error:
        yield _unusable_policy(error)
        yield from check_agents(project, probing=False)
        return
    yield Check(OK, "policy", f"{policy.config_path} loads, with {count(len(policy.rules), 'rule')}")
    gates = [*check_commits(project, policy), *check_agents(project, probing=True)]
    yield from gates
    top = _top(project)
    if all(check.message.startswith(NOT_GATED) for check in gates) and not os.path.exists(f"{top}/{WORKFLOW}"):
        yield Check(BROKEN, "policy", "no hook is registered, so nothing applies the policy", "Run `pdks init git`.")
    try:
        yield from map(Check._make, supervised(lambda: list(map(tuple, check_upkeep(records, policy))), progress=True))
    except Failure as failure:
        if failure.code == "interrupted":
            raise
        yield Check(WARNING, "policy", f"the search for dead entries stopped: {failure.message}", "Mend that first.")


def _top(project: Project) -> str:
    return project.repository.top if project.repository else project.root


def _unusable_policy(error: ConfigError) -> Check:
    fix = "Correct the config. Until then every gate refuses everything."
    if error.code == "config-missing":
        fix = "Run `pdks init git`, or restore the config."
    elif "pdks sync" in str(error):
        fix = "Run `pdks sync`, and commit the lock file."
    return Check(BROKEN, "policy", error.message, fix, tuple(error.details))


def as_text(answer: Data) -> str:
    rows = []
    for check in answer["checks"]:
        rows.append((check["status"], check["subject"], check["message"]))
        rows += [("", "", f"  {detail}") for detail in check["details"]]
        rows += [("", "", f"fix: {check['fix']}")] if check["fix"] else []
    warnings = sum(check["status"] == WARNING for check in answer["checks"])
    verdict = "No gate is broken" if answer["healthy"] else "A gate is not working"
    return page([*columns(rows), f"{verdict}; {count(warnings, 'warning')}."])
