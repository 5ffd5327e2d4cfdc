"""What an agent is told, and what the human is told about it."""

from msgspec import Struct
from msgspec.structs import replace

from covenant.core.errors import Failure
from covenant.core.text import count, printable
from covenant.core.verdict import RUN_LABEL, Event, Finding, Verdict
from covenant.hosts.model import EventKind
from covenant.report.text import FINDINGS_PER_RULE, by_rule, distinct, refusal_line, without_fix_for_paths

# Claude Code turns a longer reply into a file and a short preview.
_MAX_CHARACTERS = 9000
_PATHS_OF_A_CALL = 3  # One command can reach a whole folder of them, and the next step is the same for all.
_OPENINGS = {
    EventKind.AFTER: "This call has run, and nothing was undone. These files changed during it:\n",
    EventKind.STOP: "Before you finish: this turn leaves these findings open.\n",
}


class WaysToApprove(Struct, frozen=True):
    token: str = ""  # Empty with no `witness` block, and then there is no way.
    can_type: bool = False  # Whether the token counts in this session.
    trouble: str = ""  # Why a token that was typed has not opened this.

    def __str__(self) -> str:
        token = printable(self.token)
        if self.can_type:
            return f"send '{token}' as the first line of a message, or run `pdks approve` in their own terminal"
        return f"run `pdks approve` in their own terminal and type '{token}'"


class Message:
    """`shown` counts the characters that each rule put in front of the agent."""

    def __init__(self, findings: list[Finding], path_limit: int = FINDINGS_PER_RULE) -> None:
        limit = FINDINGS_PER_RULE
        parts = by_rule(findings, limit=limit, path_limit=path_limit)
        while sum(map(len, parts.values())) > _MAX_CHARACTERS and limit > 1:
            limit //= 2
            parts = by_rule(findings, limit=limit, path_limit=path_limit)
        self.shown = {rule: len(text) for rule, text in parts.items()}
        self.text = "".join(reversed(parts.values()))  # Blocks first: one host passes on only the first line.


def refusal(verdict: Verdict, kind: EventKind, *, ways: WaysToApprove, contested: bool) -> Message:
    refusals = verdict.refusals()
    findings = refusals + verdict.findings(Event.ADVISED)
    if kind == EventKind.BEFORE:
        message = Message(without_fix_for_paths(findings), _PATHS_OF_A_CALL)
    else:  # Each path then has the command that takes its change back.
        message = Message(findings)
    step = _next_step(refusals, kind, ways)
    if kind in _OPENINGS:
        codes = ", ".join(dict.fromkeys(finding.code for finding in refusals))
        closing = f"pdks: reported [{codes}]: {count(len(distinct(refusals)), 'blocking finding')}.\nNext: {step}\n"
    else:
        closing = refusal_line(verdict, step) or f"Next: {step}\n"
    note = two_policies(ways) if contested else ""
    if ways.trouble:
        note += f"note: {printable(ways.trouble)}.\n"
    message.text = _OPENINGS.get(kind, "") + message.text + note + closing
    return message


def two_policies(ways: WaysToApprove) -> str:
    approves = "runs `pdks approve`, or " if ways.token else ""
    return (
        "note: the earlier policy judges too, until a human accepts the changed config. To accept it, the human "
        f"{approves}edits or commits the config while you run no call or background job.\n"
    )


def question(verdict: Verdict) -> Message:
    """For the host's prompt, which a human reads. The advice on how to avoid a finding is left out."""
    asked = [replace(finding, fix="") for finding in verdict.findings(Event.ASKED)]
    message = Message(asked)
    message.text = f"pdks: this needs a human's yes.\n{message.text}"
    return message


def opened_by_token(findings: list[str]) -> str:
    lines = [f"  {printable(finding)}\n" for finding in findings[: 2 * FINDINGS_PER_RULE]]
    return "".join(["pdks: your token approved:\n", *lines]) if lines else ""


def advice(verdict: Verdict) -> Message:
    message = Message(verdict.findings(Event.ADVISED))
    message.text = f"pdks advice (this does not block; act on it if it applies):\n{message.text}"
    return message


def config_fault(error: Failure) -> str:
    fault = Message(Verdict.failed(error).findings()).text
    return f"{fault}Until the human repairs the config, only reading is allowed, under the last valid policy.\n"


def could_not_check(causes: list[str]) -> str:
    shown = list(dict.fromkeys(causes))[:FINDINGS_PER_RULE]
    return "".join(f"pdks could not check all that has changed: {printable(cause)}\n" for cause in shown)


def failed_check(verdict: Verdict, kind: EventKind) -> str:
    openings = {
        EventKind.AFTER: "This call could not be checked afterwards. The end of the turn will try again.\n",
        EventKind.STOP: "This turn could not be checked.\n",
    }
    return openings.get(kind, "") + Message(verdict.findings()).text


def left_open(verdict: Verdict, changed_protected: list[Finding], doubtful: list[Finding]) -> str:
    """For the human, at the end of a turn."""
    findings = distinct(verdict.refusals() + verdict.findings(Event.ADVISED))
    text = f"pdks: this turn leaves open:\n{Message(findings).text}" if findings else ""
    if changed_protected:
        lines = [f"  {printable(each.path)}: {printable(each.message)}\n" for each in changed_protected]
        if len(lines) > FINDINGS_PER_RULE:
            lines[FINDINGS_PER_RULE:] = [f"  and {len(lines) - FINDINGS_PER_RULE:,} more\n"]
        text += "".join(["pdks: have a look at these:\n", *lines])
    if doubtful:
        text += f"pdks: these came up during the turn, but may not be the agent's:\n{Message(doubtful).text}"
    return text


def _next_step(refusals: list[Finding], kind: EventKind, ways: WaysToApprove) -> str:
    codes = {finding.code for finding in refusals}
    ask = f"ask the human to {ways}" if ways.token else "ask the human to make the change themselves"
    if "self-approval" in codes:
        return "ask the human to run it in their own terminal."
    if codes & {"config-missing", "config-invalid"}:
        offer = f" To let you repair it, they can {ways}." if ways.token else ""
        return f"ask the human to repair the config.{offer}"
    if any(finding.rule == RUN_LABEL for finding in refusals):
        return "correct the call and try again. If that does not help, ask the human to run `pdks doctor`."
    if "hooks-disabled" in codes:
        return "the human undoes this edit, or starts a new session if they mean to switch the gate off."
    if kind != EventKind.BEFORE and "protected-path" in codes:
        own = "" if codes == {"protected-path"} else "fix the rule findings. "
        keep = f"tell the human why, and ask them to {ways}" if ways.token else "tell the human why"
        return f"{own}If you did not mean to change the protected file, take that back. Otherwise {keep}."
    if codes == {"protected-path"}:
        return f"do not look for another way to write it. If the change is needed, {ask}."
    own = "change the call to follow the rule" if kind == EventKind.BEFORE else "fix what you introduced"
    return f"{own}. If the rule should not apply here, {ask}."
