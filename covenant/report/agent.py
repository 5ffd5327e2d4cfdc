"""What an agent is told, and what the human is told about it."""

from __future__ import annotations

from covenant.core.verdict import ADVISED, RUN_LABEL
from covenant.report.text import FINDINGS_PER_RULE, by_rule, distinct, refusal_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.verdict import Finding, Verdict

# Claude Code turns a longer reply into a file and a short preview.
_MAX_CHARACTERS = 9000
_OPENINGS = {
    "after": "These files changed during this call (a human may have saved meanwhile). Nothing was undone.\n",
    "stop": "Before you finish: this turn leaves these findings open.\n",
}
_CONTESTED = (
    "note: the config on disk has not been approved by a human, so the earlier policy judges too. "
    "It is retired when the human types the witness token, or edits or commits the config between calls while no "
    "background job of the agent is running.\n"
)


class Message:
    """`shown` counts the characters that each rule put in front of the agent."""

    def __init__(self, findings: list[Finding]) -> None:
        limit = FINDINGS_PER_RULE
        while sum(map(len, (parts := by_rule(findings, limit=limit)).values())) > _MAX_CHARACTERS and limit > 1:
            limit //= 2
        self.shown = {rule: len(text) for rule, text in parts.items()}
        self.text = "".join(reversed(parts.values()))  # Blocks first: one host passes on only the first line.


def refusal(verdict: Verdict, kind: str, *, token_works: bool, contested: bool) -> Message:
    message = Message(verdict.refusals() + verdict.findings(ADVISED))
    step = _next_step(verdict.refusals(), kind, token_works)
    closing = refusal_line(verdict, step) or f"Next: {step}\n"
    message.text = _OPENINGS.get(kind, "") + message.text + (_CONTESTED if contested else "") + closing
    return message


def advice(verdict: Verdict) -> Message:
    message = Message(verdict.findings(ADVISED))
    if message.text:
        message.text = f"pdks advice (this does not block; act on it if it applies):\n{message.text}"
    return message


def left_open(verdict: Verdict) -> str:
    """For the human, at the end of a turn."""
    findings = distinct(verdict.refusals() + verdict.findings(ADVISED))
    return f"pdks: this turn leaves open:\n{Message(findings).text}" if findings else ""


def _next_step(refusals: list[Finding], kind: str, token_works: bool) -> str:
    codes = {finding.code for finding in refusals}
    token = "to type the witness token as the first line of a message"
    if any(finding.rule == RUN_LABEL for finding in refusals):
        if not codes & {"config-missing", "config-invalid"}:
            return "correct the call and try again. If that does not help, ask the human to run `pdks doctor`."
        return f"ask the human to repair the config{f', or {token} so that you can' if token_works else ''}."
    if "hooks-disabled" in codes:
        return "the human undoes this edit, or starts a new session if they mean to switch the gate off."
    ask = f"ask the human {f'{token}, or ' if token_works else ''}to make the change from a terminal"
    if kind != "before" and "protected-path" in codes:
        own = "" if codes == {"protected-path"} else "fix the rule findings yourself. "
        return f"{own}Tell the human which protected file changed and why; they decide whether to keep or restore it."
    if codes == {"protected-path"}:
        return f"do not look for another way to write it. If the change is needed, {ask}."
    own = "change the call so that it keeps the rule" if kind == "before" else "fix what you introduced"
    return f"{own}. If the rule should not apply here, {ask}."
