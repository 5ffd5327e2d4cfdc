"""Recognising a call that would run `pdks approve`. No approval opens that refusal."""

import re

from covenant.core.verdict import Finding, Ruling, Verdict
from covenant.shell.effects import CommandRun, Effects

SELF_APPROVAL = "self-approval"
_APPROVE = re.compile(r"""\b(?:pdks|polydeukes|covenant)(?:@\S+)?[\s,"'\\]+(?:--\s+|Space\s+)?approve\b(?!\s+-+h)""")
# The command needs a terminal. Text that only mentions it, as a commit message may, makes none.
_MAKES_A_TERMINAL = re.compile(
    r"\b(?:script|expect|pexpect|unbuffer|tmux|screen|zellij|dtach|socat|ssh|osascript|pty|openpty|forkpty|spawn\w*"
    r"|subprocess|system|exec\w*|\w*term(?:inal)?)\b"
)
_ONLY_HANDLES_TEXT = {"echo", "printf", "cat", "tee", "grep", "rg", "sed", "gh", "git", "apply_patch"}


def self_approval(command: str, effects: Effects | None) -> Verdict:
    """With no `effects`, the command is in a language that is not analysed."""
    is_attempt = any(map(_runs_it, effects.commands)) if effects else _APPROVE.search(command)
    if not is_attempt:
        return Verdict()
    why = "An approval counts only when a human gives it."
    finding = Finding("shell-mod", SELF_APPROVAL, "this would run `pdks approve`", why=why)
    return Verdict((Ruling("shell-mod", "pdks approve", (finding,)),))


def _runs_it(run: CommandRun) -> bool:
    if "approve" not in " ".join([*run.argv, run.stdin or ""]) or run.name.partition(" ")[0] in _ONLY_HANDLES_TEXT:
        return False
    as_words = " ".join(word if len(word.split()) == 1 else "…" for word in run.argv)
    as_text = " ".join([*run.argv, run.stdin or ""])
    return bool(_APPROVE.search(as_words) or (_APPROVE.search(as_text) and _MAKES_A_TERMINAL.search(as_text)))
