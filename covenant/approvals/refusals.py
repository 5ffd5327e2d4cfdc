"""Keeping what was refused, so that a human can look at it and approve it later."""

from collections.abc import Iterable

from msgspec.structs import replace

from covenant.approvals.store import Refusal
from covenant.approvals.things import Approvable
from covenant.core.text import shorten
from covenant.core.verdict import PROTECTION_LABELS, Finding

Things = dict[Finding, Approvable]

_LISTED = 20


def by_path(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """Each once. Those that are about no file are under "-"."""
    groups: dict[str, list[Finding]] = {}
    for finding in dict.fromkeys(findings):
        groups.setdefault(finding.path, []).append(finding)
    return groups


def by_file(things: Things) -> dict[str, Things]:
    return {path: {finding: things[finding] for finding in findings} for path, findings in by_path(things).items()}


def refusal_of(things: Things, origin: Refusal) -> Refusal:
    """`origin` says who was refused, and when."""
    return replace(
        origin,
        things=list(dict.fromkeys(things.values())),
        findings=listed(list(things)),
        holds_a_secret=any(finding.comparison == "forbidSecret" for finding in things),
    )


def listed(findings: list[Finding]) -> list[str]:
    lines = list(dict.fromkeys(shorten(_one_line(finding), 240) for finding in findings))
    if len(lines) > _LISTED:
        return [*lines[:_LISTED], f"and {len(lines) - _LISTED:,} more"]
    return lines


def _one_line(finding: Finding) -> str:
    message = finding.message_for_record or finding.message
    statement = message if finding.rule in PROTECTION_LABELS else f"{finding.rule}: {message}"
    return statement if finding.path == "-" else f"{finding.location}: {statement}"
