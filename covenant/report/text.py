"""Findings as lines that a person or a model reads."""

from __future__ import annotations

from covenant.core.text import count, printable, shorten
from covenant.core.verdict import ADVISED, BLOCKED, RUN_LABEL, UNATTRIBUTED, WITNESSED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.verdict import Finding, Verdict

FINDINGS_PER_RULE = 20
_WORDS = {BLOCKED: "block", UNATTRIBUTED: "block", ADVISED: "advise", WITNESSED: "approved"}
_COLOURS = {"block": "1;31", "advise": "1;33", "approved": "1;32", "plain": "1", "faint": "2"}


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour else text


def distinct(findings: list[Finding]) -> list[Finding]:
    """A finding that several changed files lead to is told once."""
    return list({(each.rule, each.event, each.path, each.line, each.message): each for each in findings}.values())


def by_rule(findings: list[Finding], colour: bool = False, limit: int = FINDINGS_PER_RULE) -> dict[str, str]:
    """For each rule, its findings and then its reasons. Rules that block come last, next to the prompt."""
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(distinct(findings), key=lambda each: _WORDS[each.event] == "block"):
        groups.setdefault(finding.rule, []).append(finding)
    return {rule: "".join(_group(group, colour, limit)) for rule, group in groups.items()}


def _group(findings: list[Finding], colour: bool, limit: int) -> list[str]:
    findings = sorted(findings, key=lambda each: _WORDS[each.event] != "block")
    shown = findings[:limit]
    lines = [line for finding in shown for line in _finding(finding, colour)]
    if len(findings) > limit:
        lines.append(f"  and {len(findings) - limit:,} more of {printable(findings[0].rule)}")
    for word in ("note", "why", "fix"):
        for text in dict.fromkeys(getattr(finding, word) for finding in shown):
            lines += [f"  {paint(word + ':', 'faint', colour)} {printable(text)}"] if text else []
    return [f"{line}\n" for line in lines]


def _finding(finding: Finding, colour: bool) -> list[str]:
    if finding.rule == RUN_LABEL:
        heading = f"pdks: {paint('error', 'block', colour)} [{finding.code}]: {printable(finding.message)}"
        return [heading, *(f"  {printable(shorten(detail, 600))}" for detail in finding.details)]
    level = _WORDS[finding.event]
    location = printable(finding.location)
    if location.lstrip().startswith("::"):  # A CI runner would take the line for a command.
        location = f"./{location}"
    place = "" if finding.path == "-" else f"{paint(location, 'plain', colour)}: "
    return [f"{place}{paint(level, level, colour)} {printable(finding.rule)}: {printable(finding.message)}"]


def refusal_line(verdict: Verdict, next_step: str, colour: bool = False) -> str:
    """The reason codes, and what to do. A run that could not judge has said that in its own line."""
    refusals = [finding for finding in distinct(verdict.refusals()) if finding.rule != RUN_LABEL]
    if not refusals:
        return ""
    codes = ", ".join(dict.fromkeys(finding.code for finding in refusals))
    heading = paint("refused", "block", colour)
    return f"pdks: {heading} [{codes}]: {count(len(refusals), 'blocking finding')}. Next: {next_step}\n"


def clean_line(verdict: Verdict, files: int) -> str:
    skipped = {ruling.label for ruling in verdict.rulings if not ruling.findings}
    parts = [f"{count(files, 'file')} judged, nothing blocks"]
    if opened := verdict.findings(WITNESSED):
        parts.append(f"{count(len(opened), 'finding')} waived or approved")
    if skipped:
        parts.append(f"{count(len(skipped), 'rule')} could not be judged (skipped)")
    return f"pdks: {'; '.join(parts)}\n"


def approval_line(opened: list[Finding]) -> str:
    return f"pdks: {count(len(distinct(opened)), 'blocking finding')} opened by {printable(opened[0].opened_by)}\n"
