"""`pdks log`: the rows, or the findings that still stand."""

from itertools import islice

from msgspec import Struct

from covenant.audit.cases import Case, gather_cases
from covenant.audit.evidence import Evidence, Standing
from covenant.audit.records import LogRecords, Row, RowFilter, findings_in
from covenant.audit.wording import columns, location, moment, page
from covenant.core.text import count, shorten
from covenant.core.verdict import Event, plain_name

_DETAIL_CHARACTERS = 100


class LatestRows(Struct, frozen=True):
    rows: list[Row]
    more: bool  # Whether older ones match too.


class OpenFinding(Struct, frozen=True, kw_only=True):
    """Whatever was not recorded is None."""

    time: str
    event: Event
    rule: str
    code: str | None
    path: str
    message: str | None
    line: int | None
    because: str


class OpenFindings(Struct, frozen=True):
    open: list[OpenFinding]


def latest_rows(records: LogRecords, wanted: RowFilter, limit: int | None) -> LatestRows:
    matching = (row for row in records.rows(newest_first=True) if wanted.admits(row.time, row.event, row.rule))
    rows = list(islice(matching, limit))
    rows.reverse()
    return LatestRows(rows, more=next(matching, None) is not None)


def rows_as_text(answer: LatestRows) -> str:
    if not answer.rows:
        return page(["No rows are recorded that match."])
    lines = columns([(moment(row.time), row.event, row.rule, f"{row.subject}  {_detail(row)}") for row in answer.rows])
    if answer.more:
        lines.insert(0, f"The latest {count(len(answer.rows), 'row')}; `-n 0` shows all.")
    return page(lines)


def _detail(row: Row) -> str:
    if not row.detail.startswith("["):
        return row.detail
    findings = findings_in(row)
    texts = dict.fromkeys(finding.text for finding in findings)
    detail = shorten(" | ".join(texts), _DETAIL_CHARACTERS)
    if findings[0].opened_by:
        detail += f" (allowed by {findings[0].opened_by})"
    return detail


def open_findings(records: LogRecords, wanted: RowFilter) -> OpenFindings:
    cases = gather_cases(records.history(), records.project.root)
    chosen = [case for case in cases.values() if wanted.admits(case.time, case.event, case.rule)]
    with Evidence(records, cases) as evidence:
        weighed = evidence.weigh(chosen)
        return OpenFindings([_open_finding(case, standing) for case, standing in weighed if standing.is_open])


def _open_finding(case: Case, standing: Standing) -> OpenFinding:
    return OpenFinding(
        time=case.time,
        event=case.event,
        rule=case.rule,
        code=case.code or None,
        path=standing.path or case.path,
        message=case.message or None,
        line=standing.line,
        because=standing.because,
    )


def open_as_text(answer: OpenFindings) -> str:
    if not answer.open:
        return page(["No finding is open."])
    lines = []
    for finding in answer.open:
        statement = f"{finding.event} {plain_name(finding.rule)}: {finding.message or 'unexplained'}"
        if finding.path != "-":
            statement = f"{location(finding.path, finding.line)}: {statement}"
        lines += [statement, f"  last reported {moment(finding.time)}; {finding.because}"]
    return page([*lines, f"{count(len(answer.open), 'open finding')}."])
