"""The audit commands: doctor, why, log, replay and report."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import click
import msgspec

from covenant.cli.console import say, tell
from covenant.core.scratch import remove_leftovers
from covenant.core.supervisor import supervised
from covenant.core.text import printable, well_formed
from covenant.core.verdict import SEVERITY, WITNESSED
from covenant.git.project import open_project

_VERSION = 1
_ROWS, _COMMITS = 100, 100
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _time(context: click.Context, option: click.Parameter, text: str | None) -> str:
    """As a row spells it. A day alone counts whole, at either end."""
    if text is None:
        return ""
    try:
        if age := re.fullmatch(rf"(\d+)([{''.join(_UNITS)}])", text):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
        else:
            moment = datetime.fromisoformat(text)
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
            moment += timedelta(days=option.name == "until" and len(text) <= len("2000-01-01"))
    except (ValueError, OverflowError):
        raise click.BadParameter("give an age such as 90m, 12h or 7d, or a date such as 2026-03-01T09:30.") from None
    return f"{moment.replace(tzinfo=None).isoformat(timespec='milliseconds')}Z"


_format = click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
_log = click.option("--telemetry-path", "log", type=click.Path(resolve_path=True), help="Read this log.")
_rule = click.option("--rule", "rules", multiple=True, metavar="ID", help="Only this rule or pack. Repeatable.")
_since = click.option("--since", metavar="TIME", callback=_time, help="An age (90m, 12h, 7d) or a UTC date and time.")
_until = click.option("--until", metavar="TIME", callback=_time, help="As for --since.")


def _answer(answer: dict[str, Any], form: str, as_text: Callable[[dict[str, Any]], str]) -> None:
    if form == "text":
        say(as_text(answer))
    else:  # A lone surrogate from a file's name would make a strict reader refuse the whole document.
        strict = json.loads(well_formed(json.dumps({"version": _VERSION, **answer}, ensure_ascii=False)))
        say(json.dumps(strict, indent=2) + "\n")


def _gather(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Supervised work whose scratch files go even if it has to be killed."""
    try:
        return supervised(work, progress=True)
    finally:
        remove_leftovers()


@click.command()
@_format
def doctor(form: str) -> int:
    """Prove that each gate works, and find what is dead in the policy.

    Exits 2 only when a gate is not working.
    """
    from covenant.audit.doctor import as_text, examine

    answer = examine(os.getcwd())
    _answer(msgspec.to_builtins(answer), form, lambda _: as_text(answer))
    return 0 if answer.healthy else 2


@click.command()
@click.argument("back", metavar="[N]", type=click.IntRange(0, 10**9), default=0)
@_log
@_format
def why(back: int, log: str | None, form: str) -> None:
    """Explain the latest refusal or advice, or the Nth before it."""
    from covenant.audit.records import Records
    from covenant.audit.why import as_text, explain

    _answer(explain(Records(os.getcwd(), log), back), form, as_text)


@click.command("log")
@click.option("--open", "standing", is_flag=True, help="List the findings that still stand.")
@_rule
@click.option(
    "--event", "events", multiple=True, type=click.Choice([*map(str, SEVERITY), "waived"]), help="Repeatable."
)
@_since
@_until
@click.option("-n", "limit", type=click.IntRange(0, 10**9), metavar="N", help=f"The latest N rows ({_ROWS}); 0: all.")
@_log
@_format
def log_command(standing: bool, limit: int | None, log: str | None, form: str, **chosen: Any) -> None:
    """Show the telemetry rows, or the findings that are still open."""
    from covenant.audit import log as view
    from covenant.audit.records import Records, Selection

    if standing and limit is not None:
        raise click.UsageError("--open lists every open finding, so it takes no -n.")
    chosen["events"] = tuple(WITNESSED if event == "waived" else event for event in chosen["events"])
    records, selection = Records(os.getcwd(), log), Selection(**chosen)
    if standing:
        _answer(_gather(lambda: view.open_findings(records, selection)), form, view.open_as_text)
    else:
        _answer(
            view.latest_rows(records, selection, _ROWS if limit is None else limit or None), form, view.rows_as_text
        )


@click.command()
@click.argument("span", metavar="[RANGE]", required=False)
@click.option("-n", "limit", type=click.IntRange(1, 10**9), metavar="N", help=f"The latest N commits ({_COMMITS}).")
@click.option("--config-layer", "layer", type=click.Path(resolve_path=True), help="Add the rules of another file.")
@_format
def replay(span: str | None, limit: int | None, layer: str | None, form: str) -> None:
    """Judge past commits under today's policy, recording nothing.

    RANGE is A..B, or one revision for its whole history.
    """
    from covenant.audit import replay as past

    if span is not None and limit is not None:
        raise click.UsageError("-n and RANGE cannot be used together.")
    project, limit = open_project(os.getcwd()), None if span else limit or _COMMITS
    _answer(supervised(lambda: past.replay(project, span, limit, layer), progress=True), form, past.as_text)


@click.command()
@click.option("--html", "file", type=click.Path(dir_okay=False), help="Also write a self-contained page with charts.")
@_rule
@_since
@_until
@_log
@_format
def report(file: str | None, log: str | None, form: str, **chosen: Any) -> None:
    """Count what each rule has done, and whether its advice was acted on."""
    from pathlib import Path

    from covenant.audit.records import Records, Selection
    from covenant.audit.report import as_text, summarise
    from covenant.audit.webpage import as_html

    records = Records(os.getcwd(), log)
    answer = _gather(lambda: summarise(records, Selection(**chosen)))
    if file:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text(as_html(answer, os.path.basename(records.project.root)), "utf-8")
        tell(f"pdks: wrote {printable(file)}\n")
    _answer(answer, form, as_text)


COMMANDS: list[click.Command] = [doctor, why, log_command, replay, report]
