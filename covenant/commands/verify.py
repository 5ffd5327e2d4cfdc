"""`pdks verify`: run a language's tests and keep a receipt for the content that they ran on."""

from __future__ import annotations

import contextlib
import os
import shlex
import signal
import subprocess
from collections.abc import Callable

from covenant.core.errors import Failure, Interruption
from covenant.core.text import printable
from covenant.git.project import Project, is_record
from covenant.git.receipts import content_of, save_receipt, work_tree_listing

_GRACE_SECONDS = 5


def verify_languages(project: Project, language: str | None, scope: str | None, tell: Callable[[str], None]) -> int:
    policy = project.policy()
    if not policy.languages:
        raise Failure("unknown-language", f"{policy.config_path} has no `languages`; give one a testCmd")
    if language is not None and language not in policy.languages:
        raise Failure("unknown-language", f"no language '{language}'; the config has {', '.join(policy.languages)}")
    results = []
    for name in [language] if language else policy.languages:
        result, reason = _verify(project, name, policy.languages[name]["testCmd"], scope, project.log_path(policy))
        tell(printable(f"pdks verify {name}: {result}{reason}") + "\n")
        results.append(result)
    return 0 if set(results) == {"passed"} else 2


def _verify(project: Project, language: str, command: str, scope: str | None, log: str) -> tuple[str, str]:
    def content() -> dict[str, str]:
        found = content_of(project, work_tree_listing(project))
        return {path: entry for path, entry in found.items() if not is_record(f"{project.root}/{path}", log)}

    before = content()
    try:
        status = _run(command.replace("{scope}", "" if scope is None else shlex.quote(scope)), project.root)
        result, reason = _result(status, before, content())
    except Interruption as interruption:
        failure = interruption.failure
        save_receipt(project, language, command, scope, "incomplete", before)
        raise Failure(failure.code, f"verify {language}: incomplete, {failure.message}") from None
    if not save_receipt(project, language, command, scope, result, before):
        raise Failure("io-failed", f"verify {language}: {result}, but no receipt could be saved in {project.state}")
    return result, reason or (" (a scoped run is no receipt for the whole)" if scope is not None else "")


def _run(command: str, root: str) -> int:
    """The tests get a process group of their own, so that an interruption stops all of them."""
    tests = subprocess.Popen(command, shell=True, cwd=root, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        return tests.wait()
    except BaseException:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(tests.pid, signal.SIGTERM)
            tests.wait(_GRACE_SECONDS)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(tests.pid, signal.SIGKILL)
        raise


def _result(status: int, before: dict[str, str], after: dict[str, str]) -> tuple[str, str]:
    if status < 0 or status - 128 in (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM):
        return "incomplete", " (the tests were interrupted)"
    if changed := sorted({path for path, _ in before.items() ^ after.items()}):
        return "incomplete", f" ({', '.join(changed[:5])} changed during the run; have git ignore what the tests write)"
    return ("failed", f" (exit {status})") if status else ("passed", "")
