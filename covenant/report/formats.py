"""A verdict for other programs: JSON, SARIF 2.1.0 and GitHub annotations."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from covenant.core.text import printable, well_formed
from covenant.core.verdict import ADVISED, BLOCK, RUN_LABEL, WITNESSED, Finding, Verdict
from covenant.core.version import __version__
from covenant.report.text import distinct


def _document(value: Any) -> str:
    return json.dumps(value, indent=2) + "\n"


def _full_message(finding: Finding) -> list[str]:
    reasons = [f"{word}: {text}" for word in ("note", "why", "fix") if (text := getattr(finding, word))]
    return [printable(line) for line in (finding.message, *finding.details, *reasons)]


def as_json(verdict: Verdict, prefix: str) -> str:
    names = ("rule", "code", "level", "event", "path", "line", "message", "why", "fix", "note", "opened_by", "details")
    findings = [{name: _plain(getattr(each, name)) for name in names} for each in distinct(verdict.findings())]
    skipped = [
        {"rule": ruling.label, "subject": well_formed(ruling.subject), "reason": ruling.reason}
        for ruling in verdict.rulings
        if not ruling.findings
    ]
    summary = {"version": 1, "exit_code": verdict.exit_code, "passed": len(verdict.passed)}
    return _document(summary | {"findings": findings, "skipped": skipped})


def _plain(value: Any) -> Any:
    return well_formed(value) if isinstance(value, str) else value


def as_sarif(verdict: Verdict, prefix: str) -> str:
    findings = distinct(verdict.findings())
    failures = [{"level": "error", "message": _sarif_text(each)} for each in findings if each.rule == RUN_LABEL]
    rules = {each.rule: {"id": each.rule, "shortDescription": {"text": each.why or each.rule}} for each in findings}
    run = {
        "tool": {"driver": {"name": "pdks", "version": __version__, "rules": list(rules.values())}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
        "results": [_sarif_result(finding, prefix) for finding in findings],
    }
    return _document({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _sarif_text(finding: Finding) -> dict[str, str]:
    # In a SARIF message, `[text](target)` is a link unless its brackets are escaped.
    text = "\n".join(_full_message(finding))
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _sarif_result(finding: Finding, prefix: str) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": "error" if finding.level == BLOCK else "warning",
        "message": _sarif_text(finding),
        "properties": {"reasonCode": finding.code},
    }
    if finding.path != "-":
        artifact = {"uri": quote(os.fsencode(os.path.join(prefix, finding.path)))}
        location = {"artifactLocation": artifact, "region": {"startLine": finding.line or 1}}
        result["locations"] = [{"physicalLocation": location}]
    if finding.event == WITNESSED:
        justification = f"{finding.opened_by} {finding.note}".strip()
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": justification}]
    return result


def as_annotations(verdict: Verdict, prefix: str) -> str:
    return "".join(_annotation(finding, prefix) for finding in distinct(verdict.findings()))


def _annotation(finding: Finding, prefix: str) -> str:
    level = {ADVISED: "warning", WITNESSED: "notice"}.get(finding.event, "error")
    file = None if finding.path == "-" else os.path.join(prefix, finding.path)
    properties = {"file": file, "line": finding.line, "title": f"pdks {finding.rule} [{finding.code}]"}
    listed = ",".join(f"{name}={_escaped(printable(str(value)), ':,')}" for name, value in properties.items() if value)
    opened = [printable(f"opened by {finding.opened_by}")] if finding.opened_by else []
    message = "%0A".join(map(_escaped, [*_full_message(finding), *opened]))
    return f"::{level} {listed}::{message}\n"


def _escaped(text: str, also: str = "") -> str:
    for char in f"%{also}":
        text = text.replace(char, f"%{ord(char):02X}")
    return text


FORMATS: dict[str, Callable[[Verdict, str], str]] = {"json": as_json, "sarif": as_sarif, "github": as_annotations}
