"""What the audits' text forms share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from covenant.core.text import printable

Data = dict[str, Any]


def page(lines: Iterable[str]) -> str:
    """All text reaches the terminal through here, so none of it is obeyed."""
    return "".join(f"{printable(line.rstrip(' '))}\n" for line in lines)


def columns(rows: Sequence[Sequence[str]], *, figures: bool = False) -> list[str]:
    """With `figures`, every column but the first is aligned to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = ["<", *(">" if figures else "<") * len(widths)]
    return ["  ".join(f"{cell:{sides[at]}{widths[at]}}" for at, cell in enumerate(row)) for row in cells]


def place(finding: Data) -> str:
    return f"{finding['path']}:{finding['line']}" if finding.get("line") else str(finding["path"])


def moment(time: str) -> str:
    """A record's time, to the second."""
    return f"{time[:10]} {time[11:19]}Z"
