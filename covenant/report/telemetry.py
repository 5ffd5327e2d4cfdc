"""Recording a verdict: a row for each ruling in the log, and its findings in a record beside it."""

from __future__ import annotations

import os
import time

from covenant.core import files, jsontext
from covenant.core.text import printable
from covenant.core.verdict import Event
from covenant.report import logfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from covenant.core.verdict import Finding, Ruling, Verdict

RECORD_VERSION = 1
_WITNESSES, _VALUE_CHARACTERS = 8, 200
_RECORDED_FINDINGS = 2000
_BATCH_CHARACTERS = 1 << 20
_RECORDED = "rule code event level path line message why fix text key mark removed defined_at opened_by note details"
_BREAKS = dict.fromkeys(map(ord, "\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def decisions_path(log: str) -> str:
    return f"{log}.decisions"


def record(log: str, verdict: Verdict, context: dict[str, Any]) -> None:
    """`context` goes into the decision record: `surface`, `root`, `base`, `policy`, and for an agent `shown`."""
    for path in (*logfile.generations(log), *logfile.generations(decisions_path(log))):
        logfile.make_private(path)
    if not (verdict.rulings or verdict.passed.groups) or not _prepare(os.path.dirname(log)):
        return
    now = _timestamp()
    batch, size = [], 0
    for rows in _rows(verdict, now):
        batch.append(rows)
        if (size := size + len(rows)) > _BATCH_CHARACTERS:
            logfile.append(log, "".join(batch))
            batch, size = [], 0
    if batch:
        logfile.append(log, "".join(batch))
    if (findings := verdict.findings()) and os.path.isfile(log):  # The log can be a device, such as /dev/null.
        decision = {"version": RECORD_VERSION, "time": now, "exit_code": verdict.exit_code, **context}
        kept = verdict.refusals() + verdict.findings(Event.ADVISED, Event.WITNESSED)
        subjects = {finding: ruling.subject for ruling in verdict.rulings for finding in ruling.findings}
        recorded = [_recorded(finding) | {"subject": subjects[finding]} for finding in kept[:_RECORDED_FINDINGS]]
        decision |= {"total": len(findings), "findings": recorded}
        logfile.append(decisions_path(log), jsontext.dumps(decision) + "\n")


def _rows(verdict: Verdict, now: str) -> Iterator[str]:
    yield from (f"{now}\t{_row(ruling)}\n" for ruling in verdict.rulings)
    starts: dict[int, list[str]] = {}
    for labels, subject in verdict.passed.groups:
        if id(labels) not in starts:
            starts[id(labels)] = [*(f"{now}\tpassed\t{_field(label)}" for label in labels), ""]
        yield f"\t{_field(subject)}\n".join(starts[id(labels)])


def _prepare(folder: str) -> bool:
    """Make the folder. The default one ignores itself, so that a log never becomes part of a change."""
    is_default = os.path.basename(folder) == ".polydeukes"
    try:
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
            if is_default:
                files.write_atomically(f"{folder}/.gitignore", b"*\n")
    except OSError:
        return False
    return True


def _timestamp() -> str:
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"


def _field(text: str) -> str:
    return text if text.isprintable() else printable(text.translate(_BREAKS))


def _row(ruling: Ruling) -> str:
    """A row that stands lists only what stands; the decision record has the waived findings beside it."""
    findings = [finding for finding in ruling.findings if not finding.opened_by] or list(ruling.findings)
    detail = _detail(findings) if findings else ruling.reason
    return "\t".join(map(_field, filter(None, (ruling.event, ruling.label, ruling.subject, detail))))


def _detail(findings: list[Finding]) -> str:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.comparison or finding.code, []).append(finding)
    detail = jsontext.dumps([_comparison(*group) for group in groups.items()], ascii_only=False)
    return detail if detail.isprintable() else jsontext.dumps(jsontext.loads(detail))


def _comparison(name: str, findings: list[Finding]) -> dict[str, Any]:
    pairs = [(each.key, each.value) if each.comparison else (each.path, each.message) for each in findings[:_WITNESSES]]
    witnesses = [{"key": key[:_VALUE_CHARACTERS], "value": value[:_VALUE_CHARACTERS]} for key, value in pairs]
    detail = {"id": name, "witnesses": witnesses, "total": len(findings)}
    if opened := next((finding for finding in findings if finding.opened_by), None):
        detail |= {"openedBy": opened.opened_by} | ({"reason": opened.note} if opened.note else {})
    return detail


def _recorded(finding: Finding) -> dict[str, Any]:
    return {name: value for name in _RECORDED.split() if (value := getattr(finding, name))}
