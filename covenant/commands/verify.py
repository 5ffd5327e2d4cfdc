"""`pdks verify`: run a language's tests and keep a receipt for the content that they ran on."""

import contextlib
import os
import shlex
import signal
import subprocess
from collections.abc import Callable

from covenant.commands.disturbance import DisturbanceWatch
from covenant.core.errors import Failure, Interruption
from covenant.core.text import printable
from covenant.git.project import Project, is_record
from covenant.git.receipts import Receipt, RunResult, content_of, differing_paths, save_receipt, work_tree_listing

_GRACE_SECONDS = 5
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)


def verify_languages(project: Project, language: str | None, scope: str | None, tell: Callable[[str], None]) -> int:
    policy = project.policy()
    if not policy.languages:
        raise Failure("unknown-language", f"{policy.config_path} has no `languages`; give one a testCmd")
    if language is not None and language not in policy.languages:
        raise Failure("unknown-language", f"no language '{language}'; the config has {', '.join(policy.languages)}")
    results = []
    for name in [language] if language else policy.languages:
        result, reason = _verify(project, name, policy.languages[name].test_cmd, scope, project.log_path(policy))
        tell(printable(f"pdks verify {name}: {result}{reason}") + "\n")
        results.append(result)
    return 0 if set(results) == {RunResult.PASSED} else 2


def _verify(project: Project, language: str, command: str, scope: str | None, log: str) -> tuple[RunResult, str]:
    """The result, and what to say after it."""
    before = _covered_content(project, log)
    watch = DisturbanceWatch(project, before)

    def save(result: RunResult) -> bool:
        receipt = Receipt(language=language, command=command, scope=scope, result=result, content=before)
        return save_receipt(project, receipt)

    quoted_scope = "" if scope is None else shlex.quote(scope)
    try:
        status = _run(command.replace("{scope}", quoted_scope), project.root)
        changed = differing_paths(before, _covered_content(project, log))
        result, reason = _result(status, changed, watch.disturbed())
    except Interruption as interruption:
        failure = interruption.failure
        save(RunResult.INCOMPLETE)
        raise Failure(failure.code, f"verify {language}: incomplete, {failure.message}") from None
    if not save(result):
        raise Failure("io-failed", f"verify {language}: {result}, but no receipt could be saved in {project.state}")
    if result is RunResult.PASSED and scope is not None:
        reason = " (a scoped run is no receipt for the whole)"
    return result, reason


def _covered_content(project: Project, log: str) -> dict[str, str]:
    content = content_of(project, work_tree_listing(project))
    return {path: entry for path, entry in content.items() if not is_record(f"{project.root}/{path}", log)}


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


def _result(status: int, changed: list[str], put_back: list[str]) -> tuple[RunResult, str]:
    if status < 0 or status - 128 in _ENDING_SIGNALS:
        return RunResult.INCOMPLETE, " (the tests were interrupted)"
    if changed:
        names = ", ".join(changed[:5])
        return RunResult.INCOMPLETE, f" ({names} changed during the run; have git ignore what the tests write)"
    if put_back:
        names = ", ".join(put_back[:5])
        return RunResult.INCOMPLETE, f" ({names} changed during the run and changed back; run again, undisturbed)"
    if status:
        return RunResult.FAILED, f" (exit {status})"
    return RunResult.PASSED, ""
