"""A verdict for other programs: JSON, SARIF 2.1.0 and GitHub annotations."""

import json
import os
from collections.abc import Callable
from urllib.parse import quote

import msgspec

from covenant.core.files import relative, within
from covenant.core.text import printable, well_formed
from covenant.core.verdict import INLINE_WAIVER, RUN_LABEL, Event, Finding, Level, Verdict, plain_name
from covenant.core.version import __version__
from covenant.policy.discovery import CONFIG_NAMES
from covenant.report.text import distinct, reasons

_JSON_VERSION = 1
_JSON_FIELDS = "rule code level event path line message why fix note opened_by details".split()
_SARIF_LEVELS = {Level.BLOCK: "error"}
_ANNOTATION_LEVELS = {Event.ADVISED: "warning", Event.WITNESSED: "notice"}


class Placement(msgspec.Struct, frozen=True):
    """Where a project lies in its repository, from whose top a forge names files."""

    top: str
    prefix: str

    def path(self, finding: Finding) -> str | None:
        """None for a finding about no file of the repository."""
        path = os.path.normpath(os.path.join(self.top, self.prefix, finding.path))
        if finding.path == "-" or not within(path, self.top):
            return None
        return relative(path, self.top)

    def location(self, finding: Finding) -> str:
        path = self.path(finding) or finding.path
        return f"{path}:{finding.line}" if finding.line else path

    def config(self) -> str:
        names = [name for name in CONFIG_NAMES if os.path.lexists(os.path.join(self.top, self.prefix, name))]
        return self.prefix + [*names, CONFIG_NAMES[0]][0]


def json_document(content: object) -> str:
    """A record or a mapping as the JSON that every command prints: versioned, indented and in ASCII."""
    return _indented({"version": _JSON_VERSION, **msgspec.to_builtins(content)})


def _indented(value: object) -> str:
    # A lone surrogate from a file's name would make a strict reader refuse the whole document.
    strict = json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    return json.dumps(strict, indent=2) + "\n"


def _message_lines(finding: Finding) -> list[str]:
    explanations = [f"{heading}: {text}" for heading, text in reasons([finding])]
    return [printable(line) for line in (finding.message, *finding.details, *explanations)]


def as_json(verdict: Verdict, placement: Placement) -> str:
    findings = [_json_finding(finding) for finding in distinct(verdict.findings())]
    skips = [ruling for ruling in verdict.rulings if not ruling.findings]
    skipped = [{"rule": skip.label, "subject": skip.subject, "reason": skip.reason} for skip in skips]
    return json_document(
        {"exit_code": verdict.exit_code, "passed": len(verdict.passed), "findings": findings, "skipped": skipped}
    )


def _json_finding(finding: Finding) -> dict[str, object]:
    return {name: getattr(finding, name) for name in _JSON_FIELDS}


def as_sarif(verdict: Verdict, placement: Placement) -> str:
    findings = distinct(verdict.findings())
    failures = [{"level": "error", "message": _sarif_text(each)} for each in findings if each.rule == RUN_LABEL]
    rules = {each.rule: {"id": each.rule, "shortDescription": {"text": each.why or each.rule}} for each in findings}
    run = {
        "tool": {"driver": {"name": "pdks", "version": __version__, "rules": list(rules.values())}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
        "results": [_sarif_result(finding, placement) for finding in findings],
    }
    return _indented({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _sarif_text(finding: Finding) -> dict[str, str]:
    # In a SARIF message, `[text](target)` is a link unless its brackets are escaped.
    text = "\n".join(_message_lines(finding))
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _sarif_result(finding: Finding, placement: Placement) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": _SARIF_LEVELS.get(finding.level, "warning"),
        "message": _sarif_text(finding),
        "properties": {"reasonCode": finding.code},
    }
    # Code scanning rejects the whole document for one result with no location, so the config stands in.
    path, line = placement.path(finding), finding.line
    if path is None:
        path, line = placement.config(), None
    location = {"artifactLocation": {"uri": quote(os.fsencode(path))}, "region": {"startLine": line or 1}}
    result["locations"] = [{"physicalLocation": location}]
    if finding.event == Event.WITNESSED:
        justification = f"{finding.opened_by} {finding.note}".strip()
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": justification}]
    return result


def as_annotations(verdict: Verdict, placement: Placement) -> str:
    return "".join(_annotation(finding, placement) for finding in gravest_first(verdict))


def gravest_first(verdict: Verdict) -> list[Finding]:
    """What blocks, then what would have blocked, then advice."""
    return sorted(distinct(verdict.findings()), key=lambda each: (not each.refuses, each.event != Event.WITNESSED))


def outcome_of(finding: Finding) -> str:
    if finding.opened_by:
        return f"allowed by {finding.opened_by}"
    if finding.code == INLINE_WAIVER and not finding.refuses:
        return "waived by a comment"
    return "blocks" if finding.refuses else finding.event


def _annotation(finding: Finding, placement: Placement) -> str:
    properties = {}
    path = placement.path(finding)
    if path:
        properties["file"] = path
    if path and finding.line:
        properties["line"] = str(finding.line)
    name = plain_name(finding.rule)
    properties["title"] = f"pdks {name} [{finding.code}]"
    listed = ",".join(f"{name}={_percent_escaped(printable(value), '%:,')}" for name, value in properties.items())

    # The log shows only the message, and past the tenth of a level there is nothing but the log.
    heading = f"{name}: " if finding.path == "-" else f"{placement.location(finding)}: {name}: "
    lines = _message_lines(finding)
    lines[0] = printable(heading) + lines[0]
    if finding.event == Event.WITNESSED:
        lines.append(printable(outcome_of(finding)))
    message = _percent_escaped("\n".join(lines), "%\n")
    return f"::{_ANNOTATION_LEVELS.get(finding.event, 'error')} {listed}::{message}\n"


def _percent_escaped(text: str, characters: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in characters})


FORMATS: dict[str, Callable[[Verdict, Placement], str]] = {"json": as_json, "sarif": as_sarif, "github": as_annotations}
