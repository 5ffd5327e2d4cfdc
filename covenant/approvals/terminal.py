"""Asking a human at /dev/tty for the policy's token. Agents and CI are never asked."""

import os
from collections.abc import Callable, Sequence

from covenant.core import caller
from covenant.core.text import printable, trim

Prompt = Callable[[str], str | None]

BY_TERMINAL = "the witness token, typed at a terminal"
_CI = "CI CONTINUOUS_INTEGRATION GITHUB_ACTIONS GITLAB_CI BUILDKITE CIRCLECI JENKINS_URL TEAMCITY_VERSION TF_BUILD"
_AGENTS = """
    AI_AGENT CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_PROJECT_DIR CODEX_CI CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED
    CODEX_THREAD_ID GEMINI_CLI COPILOT_CLI COPILOT_AGENT CURSOR_AGENT GROK_AGENT GROK_SESSION_ID GROK_WORKSPACE_ROOT
    OPENCODE CLINE_ACTIVE GOOSE_TERMINAL
"""


def agent_variable() -> str | None:
    """The variable that shows a coding agent, if one does."""
    return _first_set(_AGENTS)


def automation() -> str | None:
    """The variable that shows CI or a coding agent, if one does."""
    return _first_set(_CI) or agent_variable()


def _first_set(names: str) -> str | None:
    return next((name for name in names.split() if os.environ.get(name, "").lower() not in ("", "0", "false")), None)


def human_says_yes(prompt: Prompt, what: str, tokens: Sequence[str]) -> bool | None:
    """None if no human can be asked. `what` is shown first, and ends in a line break."""
    if not tokens or automation():
        return None
    answer = prompt(f"{what}Type the witness token '{printable(tokens[0])}' to approve, or press Enter to refuse: ")
    if answer is None:
        return None
    is_token = trim(answer) in map(trim, tokens)
    if trim(answer) and not is_token:
        caller.current.write(2, b"pdks: that is not the token, so it counts as no.\n")
    return is_token


def ask_terminal(question: str) -> str | None:
    """None with no terminal, or from a background job, which reading would suspend."""
    caller.require()
    try:
        with open("/dev/tty", "r+b", buffering=0) as terminal:
            if os.tcgetpgrp(terminal.fileno()) != os.getpgrp():
                return None
            caller.current.write(terminal.fileno(), question.encode(errors="backslashreplace"))
            return terminal.readline(4096).decode(errors="replace")
    except OSError:
        return None
