"""What the audits' text forms share."""

from collections.abc import Callable, Iterable, Sequence

from covenant.core.text import printable

WIDTH = 80


def page(lines: Iterable[str]) -> str:
    """All text reaches the terminal through here, so none of it is obeyed."""
    return "".join(f"{printable(line.rstrip(' '))}\n" for line in lines)


def columns(rows: Sequence[Sequence[str]], align: Callable[[str, int], str] = str.ljust) -> list[str]:
    table = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(align, row, widths)) for row in table]


def figure_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """A name and its figures. A name that would push them past the width gets a line of its own."""
    names = [printable(row[0]) for row in rows]
    figures = columns([row[1:] for row in rows], str.rjust)
    room = WIDTH - len(figures[0]) - 2
    indent = max((len(name) for name in names if len(name) <= room), default=0)
    lines = []
    for name, cells in zip(names, figures, strict=True):
        if len(name) > indent:
            lines += [name, f"{'':{indent}}  {cells}"]
        else:
            lines.append(f"{name:{indent}}  {cells}")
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
