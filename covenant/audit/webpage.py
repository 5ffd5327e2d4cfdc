"""The report as one page that needs no script and loads nothing."""

import html
from collections.abc import Sequence

from covenant.audit.chart import Timeline, bar_chart, timeline
from covenant.audit.report import HEADINGS, NO_ADVICE, NOT_RECORDED, Report, notes, period, table
from covenant.core.text import printable
from covenant.core.verdict import Event

# Passes outnumber findings by far, and on one scale would flatten them.
_CHARTS = {
    "Findings": (Event.BLOCKED, Event.UNATTRIBUTED, Event.ASKED, Event.ADVISED, Event.WITNESSED),
    "Passes and skips": (Event.PASSED, Event.SKIPPED),
}
_FAINT = ("0", NOT_RECORDED, NO_ADVICE)
_KEY = (
    "A row is one rule on one file or command. Advice counts as acted on when the finding is gone from the file as "
    "it now stands. Characters shown are those put in front of an agent. Times are UTC."
)
_STYLE = """
:root { color-scheme: light dark; --ink: #1c2128; --faint: #666f7a; --rule: #dde1e6; --paper: #fff }
@media (prefers-color-scheme: dark) { :root { --ink: #e6e9ed; --faint: #98a1ab; --rule: #363c44; --paper: #14171b } }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif }
body { color: var(--ink); background: var(--paper); overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 } h2 { font-size: 1.1rem; margin: 2rem 0 .25rem }
p { margin: .5rem 0 } p, .faint { color: var(--faint) }
.scroll { overflow-x: auto } svg { display: block; min-width: 40rem }
svg text { fill: var(--faint); font-size: 12px } svg line { stroke: var(--rule) } rect { fill: var(--hue) }
.key { margin-right: 1.25rem; white-space: nowrap } .key::before { content: "■ "; color: var(--hue) }
.blocked { --hue: #c9400f } .unattributed { --hue: #b06aa8 } .advised { --hue: #e9a820 }
.asked { --hue: #2f9e8f }
.witnessed { --hue: #2f7fc1 } .passed { --hue: #3f9c7b } .skipped { --hue: #9aa3ad }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
th:first-child { padding-left: 0; text-align: left; white-space: normal; min-width: 11rem }
thead th { white-space: normal; overflow-wrap: normal; vertical-align: bottom }
tbody th { font-weight: normal } tfoot { font-weight: bold }
"""
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def as_html(report: Report, project: str) -> str:
    parts = [f"<p>{_text(period(report))}</p>"]
    if report.total:
        line = timeline(report.hours)
        parts += [_chart(line, title, events) for title, events in _CHARTS.items()]
        parts.append(_table(table(report.rules, report.total)))
    parts += [f"<p>{_text(note)}</p>" for note in (*notes(report), _KEY)]
    return _PAGE.format(title=_text(f"pdks report: {project}"), style=_STYLE, body="\n".join(parts))


def _text(text: str) -> str:
    return html.escape(printable(text))


def _chart(line: Timeline, title: str, events: Sequence[Event]) -> str:
    title = f"{title}, in rows per {line.unit}"
    key = " ".join(f'<span class="key {event}">{HEADINGS[event]}</span>' for event in events)
    return f'<h2>{title}</h2>\n<p>{key}</p>\n<div class="scroll">{bar_chart(line, events, title)}</div>'


def _table(rows: list[list[str]]) -> str:
    heading, *rules, total = rows
    head = "".join(f'<th scope="col">{_text(cell)}</th>' for cell in heading)
    sections = f"<thead><tr>{head}</tr></thead>\n<tbody>{''.join(map(_row, rules))}</tbody><tfoot>{_row(total)}</tfoot>"
    return f'<h2>By rule</h2>\n<div class="scroll"><table>{sections}</table></div>'


def _row(cells: list[str]) -> str:
    name, *figures = cells
    return f'<tr><th scope="row">{_text(name)}</th>{"".join(map(_figure, figures))}</tr>\n'


def _figure(cell: str) -> str:
    if cell in _FAINT:
        return f'<td class="faint">{cell}</td>'
    return f"<td>{cell}</td>"
