"""Every finding as a table for a GitHub job's summary, since the runner keeps only ten annotations of a level."""

import html
import os

from covenant.core.text import count, printable, shorten, well_formed
from covenant.core.verdict import Event, Finding, Verdict, plain_name
from covenant.report.formats import Placement, gravest_first, outcome_of

_MAX_BYTES = 900_000  # GitHub drops a summary of more than 1 MiB whole.
_MAX_MESSAGE = 300


def add_job_summary(verdict: Verdict, placement: Placement) -> None:
    """Raises OSError."""
    file = os.environ.get("GITHUB_STEP_SUMMARY")
    if file and verdict.findings():
        with open(file, "ab") as summary:
            summary.write(_page(gravest_first(verdict), placement, _MAX_BYTES - summary.tell()))


def _page(findings: list[Finding], placement: Placement, room: int) -> bytes:
    """HTML with no blank line in it, where GitHub reads no Markdown."""
    blocking = sum(finding.refuses for finding in findings)
    opened = sum(finding.event == Event.WITNESSED for finding in findings)
    heading = f"pdks: {count(len(findings), 'finding')}, {blocking:,} blocking, {opened:,} waived or approved"
    page = bytearray(f"\n<h3>{heading}</h3>\n<table>\n".encode())
    page += b"<tr><th>Outcome</th><th>Place</th><th>Rule</th><th>Finding</th></tr>\n"
    listed = 0
    for finding in findings:
        row = _row(finding, placement)
        if len(page) + len(row) > room:
            break
        page += row
        listed += 1
    page += b"</table>\n"
    if listed < len(findings):
        page += f"<p>The other {len(findings) - listed:,} do not fit here. The log lists them all.</p>\n".encode()
    return bytes(page + b"\n")


def _row(finding: Finding, placement: Placement) -> bytes:
    outcome = outcome_of(finding)
    if finding.note:
        outcome += f": {shorten(finding.note, _MAX_MESSAGE)}"
    cells = [outcome, placement.location(finding), plain_name(finding.rule), shorten(finding.message, _MAX_MESSAGE)]
    # In `code`, GitHub makes no link of a URL and no mention of a name.
    row = "".join(f"<td><code>{html.escape(printable(cell))}</code></td>" for cell in cells)
    return well_formed(f"<tr>{row}</tr>\n").encode()
