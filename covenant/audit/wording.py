"""What the audits' text forms share."""

from collections.abc import Iterable, Sequence

from covenant.core.text import printable


def page(lines: Iterable[str]) -> str:
    """All text reaches the terminal through here, so none of it is obeyed."""
    return "".join(f"{printable(line.rstrip(' '))}\n" for line in lines)


def columns(rows: Sequence[Sequence[str]], *, figures: bool = False) -> list[str]:
    """With `figures`, every column but the first is aligned to the right."""
    table = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    align = str.rjust if figures else str.ljust
    lines = []
    for first, *others in table:
        cells = [first.ljust(widths[0]), *map(align, others, widths[1:])]
        lines.append("  ".join(cells))
    return lines


def location(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def moment(time: str) -> str:
    """A record's time, to the second."""
    return f"{time[:10]} {time[11:19]}Z"


def listed_rules(labels: Iterable[str]) -> list[str]:
    """For a list in passing, in which a pack's many rules would hide the project's own."""
    by_pack: dict[str, list[str]] = {}
    for label in labels:
        by_pack.setdefault(label.partition("/")[0], []).append(label)
    names = []
    for pack, rules in by_pack.items():
        names += rules if len(rules) <= 2 else [f"{len(rules)} rules of {pack}"]
    return names
