"""Recording a verdict: a row for each ruling in the log, and its findings in a record beside it."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import msgspec

from covenant.core import caller, files, jsontext
from covenant.core.text import printable
from covenant.core.verdict import Finding, Ruling, Verdict
from covenant.git.project import RECORDS_FOLDER, decisions_path
from covenant.report import logfile
from covenant.report.stored import RECORD_VERSION, Decision, RecordedFinding, RowComparison, RowWitness

_WITNESSES = 8
_VALUE_CHARACTERS = 200
_RECORDED_FINDINGS = 2000
_BATCH_CHARACTERS = 1 << 20
_BREAKS_TO_SPACES = dict.fromkeys(map(ord, "\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


class RunContext(msgspec.Struct, frozen=True):
    """What a decision record says of its run."""

    surface: str
    root: str
    base: str | None
    policy: str | None  # Its digest.
    shown: dict[str, int] | None = None  # For an agent, the characters of the reply by rule.


def record(log: str, verdict: Verdict, context: RunContext) -> None:
    for path in (*logfile.generations(log), *logfile.generations(decisions_path(log))):
        logfile.make_private(path)
    if not verdict.rulings and not verdict.passed.groups:
        return
    if not _make_folder(os.path.dirname(log)) or not caller.current.may_record():
        return
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    _append_rows(log, _rows(verdict, now))
    if verdict.findings() and os.path.isfile(log):  # The log can be a device, such as /dev/null.
        decision = msgspec.to_builtins(_decision(verdict, context, now))
        logfile.append(decisions_path(log), jsontext.dumps(decision) + "\n")


def _make_folder(folder: str) -> bool:
    """The default one ignores itself, so that a log never becomes part of a change."""
    if os.path.isdir(folder):
        return True
    try:
        os.makedirs(folder, exist_ok=True)
        if os.path.basename(folder) == RECORDS_FOLDER:
            files.write_atomically(f"{folder}/.gitignore", b"*\n")
    except OSError:
        return False
    return True


def _append_rows(log: str, rows: Iterator[str]) -> None:
    """In few writes, none of them so large that it overshoots the size at which the log rotates."""
    batch: list[str] = []
    size = 0
    for text in rows:
        batch.append(text)
        size += len(text)
        if size > _BATCH_CHARACTERS:
            logfile.append(log, "".join(batch))
            batch, size = [], 0
    if batch:
        logfile.append(log, "".join(batch))


def _rows(verdict: Verdict, now: str) -> Iterator[str]:
    for ruling in verdict.rulings:
        yield f"{now}\t{_row(ruling)}\n"
    # Every rule passes nearly every file, and files share their tuple of labels, so each row's start is built once.
    starts: dict[int, list[str]] = {}
    for labels, subject in verdict.passed.groups:
        if id(labels) not in starts:
            starts[id(labels)] = [f"{now}\tpassed\t{_field(label)}" for label in labels]
        ending = f"\t{_field(subject)}\n"
        yield ending.join([*starts[id(labels)], ""])


def _field(text: str) -> str:
    if text.isprintable():
        return text
    return printable(text.translate(_BREAKS_TO_SPACES))


def _row(ruling: Ruling) -> str:
    """A row that stands lists only what stands; the decision record has the waived findings beside it."""
    detail = ruling.reason
    if ruling.findings:
        standing = [finding for finding in ruling.findings if not finding.opened_by]
        detail = _detail(standing or ruling.findings)
    fields = (ruling.event, ruling.label, ruling.subject, detail)
    return "\t".join(_field(field) for field in fields if field)


def _detail(findings: Sequence[Finding]) -> str:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.comparison or finding.code, []).append(finding)
    comparisons = msgspec.to_builtins([_comparison(name, group) for name, group in groups.items()])
    detail = jsontext.dumps(comparisons, ascii_only=False)
    if detail.isprintable():
        return detail
    return jsontext.dumps(comparisons)


def _comparison(name: str, findings: list[Finding]) -> RowComparison:
    witnesses = [_witness(finding) for finding in findings[:_WITNESSES]]
    comparison = RowComparison(id=name, witnesses=witnesses, total=len(findings))
    for finding in findings:
        if finding.opened_by:
            return msgspec.structs.replace(comparison, opened_by=finding.opened_by, reason=finding.note)
    return comparison


def _witness(finding: Finding) -> RowWitness:
    if not finding.comparison:
        return RowWitness(finding.path[:_VALUE_CHARACTERS], finding.message[:_VALUE_CHARACTERS])
    value: object = finding.value[:_VALUE_CHARACTERS]
    if finding.value_is_json and len(finding.value) <= _VALUE_CHARACTERS:
        with contextlib.suppress(ValueError):  # A mask can stand where JSON allows none.
            value = jsontext.loads(finding.value)
    return RowWitness(finding.key[:_VALUE_CHARACTERS], value, finding.side or msgspec.UNSET)


def _decision(verdict: Verdict, context: RunContext, now: str) -> Decision:
    found = [(finding, ruling.subject) for ruling in verdict.rulings for finding in ruling.findings]
    found.sort(key=lambda pair: not pair[0].refuses)
    return Decision(
        version=RECORD_VERSION,
        time=now,
        exit_code=verdict.exit_code,
        surface=context.surface,
        root=context.root,
        base=context.base,
        policy=context.policy,
        shown=msgspec.UNSET if context.shown is None else context.shown,
        total=len(found),
        findings=[_recorded(finding, subject) for finding, subject in found[:_RECORDED_FINDINGS]],
    )


def _recorded(finding: Finding, subject: str) -> RecordedFinding:
    return RecordedFinding(
        rule=finding.rule,
        code=finding.code,
        event=finding.event,
        level=finding.level,
        path=finding.path,
        line=finding.line,
        message=finding.message_for_record or finding.message,
        why=finding.why,
        fix=finding.fix,
        text=finding.text,
        key=finding.key,
        mark=finding.mark,
        removed=finding.removed,
        defined_at=finding.defined_at,
        opened_by=finding.opened_by,
        note=finding.note,
        details=finding.details,
        subject=subject,
    )
