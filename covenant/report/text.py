"""Findings as lines that a person or a model reads."""

from collections import Counter

from msgspec.structs import replace

from covenant.core.text import count, printable, shorten
from covenant.core.verdict import INLINE_WAIVER, PROTECTION_LABELS, RUN_LABEL, Event, Finding, Verdict, plain_name

FINDINGS_PER_RULE = 20
_DETAIL_CHARACTERS = 600
_WORDS = {
    Event.BLOCKED: "block",
    Event.UNATTRIBUTED: "block",
    Event.ASKED: "ask",
    Event.ADVISED: "advise",
    Event.WITNESSED: "approved",
}
_COLOURS = {"block": "1;31", "ask": "1;33", "advise": "1;33", "approved": "1;32", "plain": "1", "faint": "2"}


def paint(text: str, style: str, colour: bool) -> str:
    if not colour:
        return text
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m"


def distinct(findings: list[Finding]) -> list[Finding]:
    """A finding that several changed files lead to is told once."""
    by_identity = {(each.rule, each.event, each.path, each.line, each.message): each for each in findings}
    return list(by_identity.values())


def without_fix_for_paths(findings: list[Finding]) -> list[Finding]:
    """To leave a protected path alone goes without saying, and a refusal ends with the next step."""
    return [replace(each, fix="") if each.code == "protected-path" else each for each in findings]


def reasons(findings: list[Finding], *, for_human: bool = True) -> list[tuple[str, str]]:
    """The notes, reasons and fixes of some findings, each once and with its heading."""
    every = [("note", finding.note) for finding in findings]
    every += [("why", finding.why) for finding in findings]
    every += [("fix", finding.fix) for finding in findings]
    if for_human:
        every += [("waive", _how_to_waive(finding)) for finding in findings if finding.waivable and finding.refuses]
    return [(heading, text) for heading, text in dict.fromkeys(every) if text]


def _how_to_waive(finding: Finding) -> str:
    return f"put the comment `pdks: allow {finding.rule} -- REASON` on the line, or alone above it"


def by_rule(
    findings: list[Finding],
    colour: bool = False,
    limit: int = FINDINGS_PER_RULE,
    *,
    for_human: bool = False,
    path_limit: int = FINDINGS_PER_RULE,
) -> dict[str, str]:
    """For each rule, its findings and then its reasons. Rules that block come last, next to the prompt."""
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(distinct(findings), key=lambda each: each.refuses):
        groups.setdefault(finding.rule, []).append(finding)
    texts = {}
    for rule, group in groups.items():
        most = min(limit, path_limit) if rule in PROTECTION_LABELS else limit
        texts[rule] = _of_one_rule(group, colour, most, for_human)
    return texts


def _of_one_rule(findings: list[Finding], colour: bool, limit: int, for_human: bool) -> str:
    blocks_first = sorted(findings, key=lambda each: not each.refuses)
    shown = blocks_first[:limit]
    lines = []
    for finding in shown:
        lines += _finding_lines(finding, colour)
    rule, rest = findings[0].rule, len(findings) - limit
    if rest > 0 and rule in PROTECTION_LABELS:
        lines.append(f"  and {count(rest, 'more protected path')}")
    elif rest > 0:
        lines.append(f"  and {rest:,} more of {printable(plain_name(rule))}")
    for heading, text in reasons(shown, for_human=for_human):
        lines.append(f"  {paint(heading + ':', 'faint', colour)} {printable(text)}")
    return "".join(f"{line}\n" for line in lines)


def _finding_lines(finding: Finding, colour: bool) -> list[str]:
    message = printable(finding.message)
    if finding.rule == RUN_LABEL:
        heading = f"pdks: {paint('error', 'block', colour)} [{finding.code}]: {message}"
        details = [f"  {printable(shorten(detail, _DETAIL_CHARACTERS))}" for detail in finding.details]
        return [heading, *details]
    level = _WORDS[finding.event]
    if finding.code == INLINE_WAIVER:
        message += (
            ", which a comment waives" if finding.opened_by else ", with a comment to waive it that needs a human's yes"
        )
    name = f" {printable(plain_name(finding.rule))}"
    if finding.code in ("self-approval", "hooks-disabled"):  # The log files these under protected paths.
        name = ""
    statement = f"{paint(level, level, colour)}{name}: {message}"
    if finding.path == "-":
        return [statement]
    location = printable(finding.location)
    if location.lstrip().startswith("::"):  # A CI runner would take the line for a command.
        location = f"./{location}"
    return [f"{paint(location, 'plain', colour)}: {statement}"]


def refusal_line(verdict: Verdict, next_step: str, colour: bool = False) -> str:
    """The reason codes, and what to do. A run that could not judge has said that in its own line."""
    refusals = [finding for finding in distinct(verdict.refusals()) if finding.rule != RUN_LABEL]
    if not refusals:
        return ""
    codes = ", ".join(dict.fromkeys(finding.code for finding in refusals))
    heading = paint("refused", "block", colour)
    return f"pdks: {heading} [{codes}]: {count(len(refusals), 'blocking finding')}.\nNext: {next_step}\n"


def debt_line(verdict: Verdict, limit: int) -> str:
    by_name = Counter(finding.rule for finding in distinct(verdict.findings()))
    rest = "`pdks check --all --rule ID` lists all of one rule's.\n" if max(by_name.values()) > limit else ""
    blocks = count(len(distinct(verdict.refusals())), "blocking finding")
    advice = len(distinct(verdict.findings(Event.ADVISED)))
    return (
        f"pdks: the project has {blocks}, and {advice:,} that only advise. "
        f"They stop no commit, since only new ones count.\n{rest}"
    )


def clean_line(verdict: Verdict, files: int) -> str:
    opened = verdict.findings(Event.WITNESSED)
    skipped = {ruling.label for ruling in verdict.rulings if not ruling.findings}
    parts = [f"{count(files, 'file')} judged, nothing blocks"]
    if opened:
        parts.append(f"{count(len(opened), 'finding')} waived or approved")
    if skipped:
        parts.append(f"{count(len(skipped), 'rule')} could not be judged (skipped)")
    return f"pdks: {'; '.join(parts)}\n"


def approval_line(opened: list[Finding]) -> str:
    return f"pdks: {count(len(distinct(opened)), 'blocking finding')} allowed by {printable(opened[0].opened_by)}\n"
