"""What an agent is told, and what the human is told about it."""

from msgspec.structs import replace

from covenant.core.errors import Failure
from covenant.core.text import count, printable
from covenant.core.verdict import RUN_LABEL, Event, Finding, Verdict
from covenant.hosts.model import EventKind
from covenant.report.text import FINDINGS_PER_RULE, by_rule, distinct, refusal_line

# Claude Code turns a longer reply into a file and a short preview.
_MAX_CHARACTERS = 9000
_OPENINGS = {
    EventKind.AFTER: "This call has run, and nothing was undone. These files changed during it:\n",
    EventKind.STOP: "Before you finish: this turn leaves these findings open.\n",
}


class Message:
    """`shown` counts the characters that each rule put in front of the agent."""

    def __init__(self, findings: list[Finding]) -> None:
        limit = FINDINGS_PER_RULE
        parts = by_rule(findings, limit=limit)
        while sum(map(len, parts.values())) > _MAX_CHARACTERS and limit > 1:
            limit //= 2
            parts = by_rule(findings, limit=limit)
        self.shown = {rule: len(text) for rule, text in parts.items()}
        self.text = "".join(reversed(parts.values()))  # Blocks first: one host passes on only the first line.


def refusal(verdict: Verdict, kind: EventKind, *, token_works: bool, contested: bool) -> Message:
    refusals = verdict.refusals()
    message = Message(refusals + verdict.findings(Event.ADVISED))
    step = _next_step(refusals, kind, token_works)
    if kind in _OPENINGS:
        codes = ", ".join(dict.fromkeys(finding.code for finding in refusals))
        closing = f"pdks: [{codes}]: {count(len(distinct(refusals)), 'blocking finding')}. Next: {step}\n"
    else:
        closing = refusal_line(verdict, step) or f"Next: {step}\n"
    note = two_policies(token_works) if contested else ""
    message.text = _OPENINGS.get(kind, "") + message.text + note + closing
    return message


def two_policies(token_works: bool) -> str:
    token = "types the witness token, or " if token_works else ""
    return (
        "note: no human has accepted the config on disk, so the earlier policy judges too. To accept it, the human "
        f"{token}edits or commits the config while no call or background job of the agent is running.\n"
    )


def advice(verdict: Verdict) -> Message:
    message = Message(verdict.findings(Event.ADVISED))
    message.text = f"pdks advice (this does not block; act on it if it applies):\n{message.text}"
    return message


def config_fault(error: Failure) -> str:
    fault = Message(Verdict.failed(error).findings()).text
    return f"{fault}Until the human repairs the config, only reading is allowed, under the last valid policy.\n"


def too_large(path: str) -> str:
    return f"{path} is too large"


def could_not_check(causes: list[str]) -> str:
    shown = list(dict.fromkeys(causes))[:FINDINGS_PER_RULE]
    return "".join(f"pdks could not check all that has changed: {printable(cause)}\n" for cause in shown)


def failed_check(verdict: Verdict, kind: EventKind) -> str:
    openings = {
        EventKind.AFTER: "This call could not be checked afterwards. The end of the turn will try again.\n",
        EventKind.STOP: "This turn could not be checked.\n",
    }
    return openings.get(kind, "") + Message(verdict.findings()).text


def left_open(verdict: Verdict, changed_protected: Verdict) -> str:
    """For the human, at the end of a turn."""
    findings = distinct(verdict.refusals() + verdict.findings(Event.ADVISED))
    findings += [replace(finding, event=Event.ADVISED) for finding in changed_protected.findings()]
    return f"pdks: this turn leaves open:\n{Message(findings).text}" if findings else ""


def _next_step(refusals: list[Finding], kind: EventKind, token_works: bool) -> str:
    codes = {finding.code for finding in refusals}
    token = "to type the witness token as the first line of a message"
    if any(finding.rule == RUN_LABEL for finding in refusals):
        if not codes & {"config-missing", "config-invalid"}:
            return "correct the call and try again. If that does not help, ask the human to run `pdks doctor`."
        return f"ask the human to repair the config{f', or {token} so that you can' if token_works else ''}."
    if "hooks-disabled" in codes:
        return "the human undoes this edit, or starts a new session if they mean to switch the gate off."
    if kind != EventKind.BEFORE and "protected-path" in codes:
        own = "" if codes == {"protected-path"} else "fix the rule findings. "
        return f"{own}If you did not mean to change the protected file, take that back. Otherwise tell the human why."
    ask = f"ask the human {f'{token}, or ' if token_works else ''}to make the change from a terminal"
    if codes == {"protected-path"}:
        return f"do not look for another way to write it. If the change is needed, {ask}."
    own = "change the call so that it keeps the rule" if kind == EventKind.BEFORE else "fix what you introduced"
    return f"{own}. If the rule should not apply here, {ask}."
