"""The Python API behind `covenant.load_config` and `covenant.run_covenant_check`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from covenant.check.gate import check, failed, settle
from covenant.check.request import CheckRequest, Domain
from covenant.core.errors import ConfigError as ConfigError  # Part of the API.
from covenant.core.supervisor import as_failure, supervised
from covenant.core.verdict import Finding, Verdict
from covenant.git.project import open_project
from covenant.policy.model import Policy

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class LoadedConfig:
    config: Policy
    config_path: str  # Relative to `root_dir`.
    root_dir: str


@dataclass(frozen=True)
class CheckOutcome:
    exit_code: Literal[0, 2]
    findings: tuple[Finding, ...]


def load_config(root_dir: Path = ".") -> LoadedConfig:
    """The policy of the project around a folder. Raises ConfigError if there is none, several, or an invalid one."""
    project = open_project(os.fspath(root_dir))
    policy = project.policy()
    return LoadedConfig(policy, policy.config_path, project.root)


def run_covenant_check(
    repo_root: Path = ".",
    *,
    domain: str = "staged",
    telemetry_path: Path | None = None,
    tty_prompt: Callable[[str], str | None] | None = None,
) -> CheckOutcome:
    """Judge "staged", "worktree", or a range such as "main...HEAD". Prints nothing and never raises.

    `tty_prompt` shows a question to a human and returns the answer. Without it nothing can open a block.
    """
    try:
        log_path = os.path.abspath(telemetry_path) if telemetry_path else None
        request = CheckRequest(os.path.realpath(repo_root, strict=True), Domain.RANGE, domain, log_path=log_path)
        if domain in (Domain.STAGED, Domain.WORKTREE):
            request = replace(request, domain=Domain(domain))
        try:
            checked = supervised(lambda: check(request))
        except Exception as error:
            checked = failed(request, error)
        verdict = settle(request, checked, tty_prompt and _refusing_on_error(tty_prompt))
    except Exception as error:
        verdict = Verdict.failed(as_failure(error))
    return CheckOutcome(2 if verdict.exit_code else 0, tuple(verdict.findings()))


def _refusing_on_error(prompt: Callable[[str], str | None]) -> Callable[[str], str | None]:
    def ask(question: str) -> str | None:
        try:
            return prompt(question)
        except Exception:
            return None

    return ask
