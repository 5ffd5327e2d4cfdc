"""Stacked bars over time, as inline SVG."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from covenant.audit.report import HEADINGS, RowsByHour
from covenant.core.verdict import Event

_WIDTH, _HEIGHT = 960, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 44, 12, 28  # Margins.
_MAX_BARS, _MIN_BARS = 96, 12
_LABELS = 6
_GRID_LINES = 4
_HOURS_PER_BAR = {"hour": 1, "6 hours": 6, "day": 24, "week": 24 * 7, "4 weeks": 24 * 28}


class Timeline(Struct, frozen=True):
    unit: str
    labels: list[str]
    bars: list[Counter[Event]]


def timeline(hours: RowsByHour) -> Timeline:
    """Even steps, quiet ones included."""
    numbers = [_hour_number(hour) for hour in hours]
    unit, step = _unit(min(numbers), max(numbers))
    slots = range(min(numbers) // step, max(numbers) // step + 1)
    bars: list[Counter[Event]] = [Counter() for _ in slots]
    for number, events in zip(numbers, hours.values(), strict=True):
        bars[number // step - slots.start].update(events)
    starts = [datetime.min + timedelta(hours=slot * step) for slot in slots]
    if step < 24:
        labels = [start.isoformat(" ", "minutes") for start in starts]
    else:
        labels = [start.date().isoformat() for start in starts]
    return Timeline(unit, labels, bars)


def _unit(first: int, last: int) -> tuple[str, int]:
    """The name and the hours of the shortest step that gives a readable number of bars."""
    for unit, step in _HOURS_PER_BAR.items():
        if last // step - first // step < _MAX_BARS:
            return unit, step
    years = (last - first) // (24 * 365 * _MAX_BARS) + 1
    return f"{365 * years:,} days", 24 * 365 * years


def _hour_number(hour: str) -> int:
    """Of `YYYY-MM-DDTHH`, counted from a Monday's midnight, so that days and weeks start where a calendar's do."""
    year, month, day, clock = map(int, hour.replace("T", "-").split("-"))
    days_before_month = datetime(max(year, 1), month, 1).toordinal() - 1  # A damaged row can name 31 February.
    return max((days_before_month + day - 1) * 24 + clock, 0)


def bar_chart(line: Timeline, events: Sequence[Event], title: str) -> str:
    highest = max(_height(bar, events) for bar in line.bars)
    tick = next(size for size in _round_numbers() if _GRID_LINES * size >= highest)
    top = max(math.ceil(highest / tick), 1) * tick
    scale = (_HEIGHT - _TOP - _BOTTOM) / top
    slot = (_WIDTH - _LEFT - _RIGHT) / max(len(line.bars), _MIN_BARS)
    parts = [*_grid(range(0, top + 1, tick), scale), *_bars(line, events, scale, slot), *_labels(line, slot)]
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}">{"".join(parts)}</svg>'


def _height(bar: Counter[Event], events: Sequence[Event]) -> int:
    return sum(bar[event] for event in events)


def _round_numbers() -> Iterator[int]:
    for power in itertools.count():
        for digit in (1, 2, 5):
            yield digit * 10**power


def _grid(values: range, scale: float) -> Iterator[str]:
    for value in values:
        y = _HEIGHT - _BOTTOM - value * scale
        yield f'<line x1="{_LEFT}" x2="{_WIDTH - _RIGHT}" y1="{y:.1f}" y2="{y:.1f}"/>'
        yield f'<text x="{_LEFT - 8}" y="{y + 4:.1f}" text-anchor="end">{value:,}</text>'


def _bars(line: Timeline, events: Sequence[Event], scale: float, slot: float) -> Iterator[str]:
    for index, (label, bar) in enumerate(zip(line.labels, line.bars, strict=True)):
        x = _LEFT + (index + 0.12) * slot
        y = float(_HEIGHT - _BOTTOM)
        for event in filter(bar.get, events):
            height = bar[event] * scale
            y -= height
            box = f'x="{x:.1f}" y="{y:.1f}" width="{0.76 * slot:.1f}" height="{height:.1f}"'
            yield f'<rect class="{event}" {box}><title>{label}: {bar[event]:,} {HEADINGS[event]}</title></rect>'


def _labels(line: Timeline, slot: float) -> Iterator[str]:
    bars_per_label = math.ceil(max(len(line.bars), _MIN_BARS) / _LABELS)
    for index in range(0, len(line.bars), bars_per_label):
        x = _LEFT + (index + 0.5) * slot
        yield f'<text x="{x:.1f}" y="{_HEIGHT - 8}" text-anchor="middle">{line.labels[index]}</text>'
