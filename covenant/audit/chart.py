"""Stacked bars over time, as inline SVG."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from covenant.audit.report import NAMES

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 960, 220, 64, 44, 12, 28
_MAX_BARS, _MIN_BARS, _LABELS = 96, 12, 6
_STEPS = {"hour": 1, "6 hours": 6, "day": 24, "week": 24 * 7, "4 weeks": 24 * 28}


class Timeline(NamedTuple):
    unit: str
    labels: list[str]
    bars: list[Counter[str]]


def timeline(hours: dict[str, dict[str, int]]) -> Timeline:
    """Even steps, quiet ones included, the shortest that give a readable number of bars."""
    numbered = [(_hour_number(hour), events) for hour, events in hours.items()]
    first, last = min(number for number, _ in numbered), max(number for number, _ in numbered)
    years = (last - first) // (24 * 365 * _MAX_BARS) + 1
    steps = _STEPS | {f"{365 * years:,} days": 24 * 365 * years}
    unit = next((unit for unit, step in steps.items() if last // step - first // step < _MAX_BARS), list(steps)[-1])
    step = steps[unit]
    bars: list[Counter[str]] = [Counter() for _ in range(last // step - first // step + 1)]
    for number, events in numbered:
        bars[number // step - first // step].update(events)
    starts = (datetime.min + timedelta(hours=(first // step + index) * step) for index in range(len(bars)))
    return Timeline(unit, [start.isoformat(" ")[: 16 if step < 24 else 10] for start in starts], bars)


def _hour_number(hour: str) -> int:
    """Counted from a Monday's midnight, so that days and weeks start where a calendar's do."""
    month = datetime(max(int(hour[:4]), 1), int(hour[5:7]), 1)
    return max((month.toordinal() + int(hour[8:10]) - 2) * 24 + int(hour[11:13]), 0)


def bar_chart(line: Timeline, events: Sequence[str], title: str) -> str:
    highest = max(sum(bar[event] for event in events) for bar in line.bars)
    tick = next(
        unit * 10**power for power in itertools.count() for unit in (1, 2, 5) if 4 * unit * 10**power >= highest
    )
    top = max(-(-highest // tick), 1) * tick
    scale, slot = (_HEIGHT - _TOP - _BOTTOM) / top, (_WIDTH - _LEFT - _RIGHT) / max(len(line.bars), _MIN_BARS)
    parts = [*_grid(range(0, top + 1, tick), scale), *_bars(line, events, scale, slot), *_labels(line, slot)]
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}">{"".join(parts)}</svg>'


def _grid(values: range, scale: float) -> Iterator[str]:
    for value in values:
        y = _HEIGHT - _BOTTOM - value * scale
        yield f'<line x1="{_LEFT}" x2="{_WIDTH - _RIGHT}" y1="{y:.1f}" y2="{y:.1f}"/>'
        yield f'<text x="{_LEFT - 8}" y="{y + 4:.1f}" text-anchor="end">{value:,}</text>'


def _bars(line: Timeline, events: Sequence[str], scale: float, slot: float) -> Iterator[str]:
    for index, (label, bar) in enumerate(zip(line.labels, line.bars, strict=True)):
        x, y = _LEFT + (index + 0.12) * slot, float(_HEIGHT - _BOTTOM)
        for event in filter(bar.get, events):
            y -= (height := bar[event] * scale)
            box = f'x="{x:.1f}" y="{y:.1f}" width="{0.76 * slot:.1f}" height="{height:.1f}"'
            yield f'<rect class="{event}" {box}><title>{label}: {bar[event]:,} {NAMES[event]}</title></rect>'


def _labels(line: Timeline, slot: float) -> Iterator[str]:
    for index in range(0, len(line.bars), -(-max(len(line.bars), _MIN_BARS) // _LABELS)):
        x = _LEFT + (index + 0.5) * slot
        yield f'<text x="{x:.1f}" y="{_HEIGHT - 8}" text-anchor="middle">{line.labels[index]}</text>'
