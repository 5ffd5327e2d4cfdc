"""The audit commands: doctor, why, log, replay and report."""

import os
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

import click

from covenant.audit import replay, report, why
from covenant.audit.log import latest_rows, open_as_text, open_findings, rows_as_text
from covenant.audit.records import LogRecords, RowFilter
from covenant.audit.webpage import as_html
from covenant.cli.console import say, tell
from covenant.core.scratch import remove_leftovers
from covenant.core.supervisor import supervised
from covenant.core.text import printable
from covenant.core.verdict import Event
from covenant.git.project import open_project
from covenant.report.formats import json_document

T = TypeVar("T")

_ROWS = 100
_COMMITS = 100
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_EVENTS = {event.value: event for event in Event} | {"waived": Event.WITNESSED}


def _time(context: click.Context, option: click.Parameter, text: str | None) -> str:
    """As a row spells it."""
    if text is None:
        return ""
    try:
        moment = _moment(text, is_end=option.name == "until")
    except (ValueError, OverflowError):
        raise click.BadParameter("give an age such as 90m, 12h or 7d, or a date such as 2026-03-01T09:30.") from None
    return f"{moment.replace(tzinfo=None).isoformat(timespec='milliseconds')}Z"


def _moment(text: str, is_end: bool) -> datetime:
    age = re.fullmatch(r"(\d+)([smhdw])", text)
    if age:
        return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
    moment = datetime.fromisoformat(text)
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    if is_end and len(text) <= len("2000-01-01"):  # A day alone counts whole, at either end.
        moment += timedelta(days=1)
    return moment


_format = click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
_log = click.option("--telemetry-path", "log", type=click.Path(resolve_path=True), help="Read this log.")
_rule = click.option("--rule", "rules", multiple=True, metavar="ID", help="Only this rule or pack. Repeatable.")
_since = click.option("--since", metavar="TIME", callback=_time, help="An age (90m, 12h, 7d) or a UTC date and time.")
_until = click.option("--until", metavar="TIME", callback=_time, help="As for --since.")


def _answer(answer: T, form: str, as_text: Callable[[T], str]) -> None:
    if form == "text":
        say(as_text(answer))
    else:
        say(json_document(answer))


def _gather(work: Callable[[], T]) -> T:
    """Supervised work whose scratch files go even if it has to be killed."""
    try:
        return supervised(work, progress=True)
    finally:
        remove_leftovers()


@click.command()
@_format
def doctor(form: str) -> int:
    """Prove that each gate works, and find rules that match nothing.

    Exits 2 only when a gate is not working.
    """
    from covenant.audit.doctor import as_text, examine  # Large, and rarely run.

    answer = examine(os.getcwd())
    _answer(answer, form, as_text)
    return 0 if answer.healthy else 2


@click.command("why")
@click.argument("back", metavar="[N]", type=click.IntRange(0, 10**9), default=0)
@_log
@_format
def why_command(back: int, log: str | None, form: str) -> None:
    """Explain the latest refusal or advice, or the Nth before it."""
    _answer(why.explain(LogRecords(os.getcwd(), log), back), form, why.as_text)


@click.command("log")
@click.option("--open", "standing", is_flag=True, help="List the findings that still stand.")
@_rule
@click.option("--event", "events", multiple=True, type=click.Choice(list(_EVENTS)), help="Repeatable.")
@_since
@_until
@click.option("-n", "limit", type=click.IntRange(0, 10**9), metavar="N", help=f"The latest N rows ({_ROWS}); 0: all.")
@_log
@_format
def log_command(
    standing: bool,
    rules: tuple[str, ...],
    events: tuple[str, ...],
    since: str,
    until: str,
    limit: int | None,
    log: str | None,
    form: str,
) -> None:
    """Show the log, or the findings that are still open."""
    if standing and limit is not None:
        raise click.UsageError("--open lists every open finding, so it takes no -n.")
    records = LogRecords(os.getcwd(), log)
    wanted = RowFilter(rules, tuple(_EVENTS[word] for word in events), since, until)
    if standing:
        _answer(_gather(lambda: open_findings(records, wanted)), form, open_as_text)
        return
    if limit is None:
        limit = _ROWS
    _answer(latest_rows(records, wanted, limit or None), form, rows_as_text)


@click.command("replay")
@click.argument("span", metavar="[RANGE]", required=False)
@click.option("-n", "limit", type=click.IntRange(1, 10**9), metavar="N", help=f"The latest N commits ({_COMMITS}).")
@click.option("--config-layer", "layer", type=click.Path(resolve_path=True), help="Add the rules of another file.")
@_rule
@_format
def replay_command(span: str | None, limit: int | None, layer: str | None, rules: tuple[str, ...], form: str) -> None:
    """Judge past commits under today's policy, recording nothing.

    RANGE is A..B, or one revision for its whole history.
    """
    if span is not None and limit is not None:
        raise click.UsageError("-n and RANGE cannot be used together.")
    if not span and limit is None:
        limit = _COMMITS
    project = open_project(os.getcwd())
    answer = supervised(lambda: replay.replay(project, span, limit, layer, rules), progress=True)
    _answer(answer, form, replay.as_text)


@click.command("report")
@click.option("--html", "file", type=click.Path(dir_okay=False), help="Also write a self-contained page with charts.")
@_rule
@_since
@_until
@_log
@_format
def report_command(
    file: str | None, rules: tuple[str, ...], since: str, until: str, log: str | None, form: str
) -> None:
    """Count what each rule found, and whether advice was taken."""
    records = LogRecords(os.getcwd(), log)
    answer = _gather(lambda: report.summarise(records, RowFilter(rules, since=since, until=until)))
    if file:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text(as_html(answer, os.path.basename(records.project.root)), "utf-8")
        tell(f"pdks: wrote {printable(file)}\n")
    _answer(answer, form, report.as_text)


COMMANDS: list[click.Command] = [doctor, why_command, log_command, replay_command, report_command]
