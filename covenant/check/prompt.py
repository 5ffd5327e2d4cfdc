"""The commit prompt: a human at /dev/tty opens a refused commit by typing the policy's token."""

import os
from collections.abc import Callable, Sequence

from covenant.core import caller
from covenant.core.files import write_all
from covenant.core.text import count, printable, shorten, trim
from covenant.core.verdict import Finding

Prompt = Callable[[str], str | None]

_LISTED = 20
_AUTOMATION = """
    CI CONTINUOUS_INTEGRATION GITHUB_ACTIONS GITLAB_CI BUILDKITE CIRCLECI JENKINS_URL TEAMCITY_VERSION TF_BUILD
    AI_AGENT CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_PROJECT_DIR CODEX_CI CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED
    CODEX_THREAD_ID GEMINI_CLI COPILOT_CLI COPILOT_AGENT CURSOR_AGENT GROK_AGENT GROK_SESSION_ID GROK_WORKSPACE_ROOT
    OPENCODE CLINE_ACTIVE GOOSE_TERMINAL
"""


def automation() -> str | None:
    """The variable that shows CI or a coding agent, if one does."""
    return next(
        (name for name in _AUTOMATION.split() if os.environ.get(name, "").lower() not in ("", "0", "false")), None
    )


def approves(prompt: Prompt, refusals: list[Finding], tokens: Sequence[str]) -> bool:
    if not tokens or automation():
        return False
    items = list(dict.fromkeys(shorten(f"{each.location} {each.rule}: {each.message}", 160) for each in refusals))
    lines = [f"\npdks: you are asked to approve this commit despite {count(len(items), 'blocking finding')}:"]
    lines += [f"  {printable(item)}" for item in items[:_LISTED]]
    lines += [f"  and {len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
    answer = prompt("\n".join([*lines, "Type the witness token to approve, or press Enter to refuse: "]))
    return answer is not None and trim(answer) in map(trim, tokens)


def ask_terminal(question: str) -> str | None:
    """None with no terminal, or from a background job, which reading would suspend."""
    caller.require()
    try:
        with open("/dev/tty", "r+b", buffering=0) as terminal:
            if os.tcgetpgrp(terminal.fileno()) != os.getpgrp():
                return None
            write_all(terminal.fileno(), question.encode())
            return terminal.readline(4096).decode(errors="replace")
    except OSError:
        return None
