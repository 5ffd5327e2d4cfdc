"""`pdks log`: the rows, or the findings that still stand."""

from __future__ import annotations

from itertools import islice

from covenant.audit.cases import gather_cases
from covenant.audit.evidence import Evidence
from covenant.audit.records import Records, Row, Selection, findings_in
from covenant.audit.wording import Data, columns, moment, page, place
from covenant.core.text import count, shorten

_DETAIL_CHARACTERS = 100


def latest_rows(records: Records, selection: Selection, limit: int | None) -> Data:
    chosen = (row for row in records.rows(newest_first=True) if selection.admits(*row[:3]))
    rows = [row._asdict() for row in islice(chosen, limit)]
    return {"rows": rows[::-1], "more": next(chosen, None) is not None}


def rows_as_text(answer: Data) -> str:
    rows = [Row(**row) for row in answer["rows"]]
    lines = columns([(moment(row.time), row.event, row.rule, f"{row.subject}  {_detail(row)}") for row in rows])
    opening = [f"The latest {count(len(rows), 'row')}; `-n 0` shows all."] if answer["more"] else []
    return page([*opening, *lines] or ["No rows are recorded that match."])


def _detail(row: Row) -> str:
    if not row.detail.startswith("["):
        return row.detail
    findings = findings_in(row)
    texts = shorten(" | ".join(dict.fromkeys(each.get("text", "") for each in findings)), _DETAIL_CHARACTERS)
    return texts + (f" (opened by {findings[0]['opened_by']})" if "opened_by" in findings[0] else "")


def open_findings(records: Records, selection: Selection) -> Data:
    cases = gather_cases(records.history(), records.project.root)
    chosen = [case for case in cases.values() if selection.admits(case.time, case.event, case.rule)]
    names = ("time", "event", "rule", "code", "path", "message")
    with Evidence(records, cases) as evidence:
        standing = [
            {name: getattr(case, name) or None for name in names}
            | {"path": state.path or case.path, "line": state.line, "because": state.because}
            for case, state in evidence.weigh(chosen)
            if state.stands
        ]
    return {"open": standing}


def open_as_text(answer: Data) -> str:
    lines = []
    for each in answer["open"]:
        where = "" if each["path"] == "-" else f"{place(each)}: "
        lines.append(f"{where}{each['event']} {each['rule']}: {each['message'] or 'unexplained'}")
        lines.append(f"  last reported {moment(each['time'])}; {each['because']}")
    return page([*lines, f"{count(len(answer['open']), 'open finding')}." if lines else "No finding is open."])
