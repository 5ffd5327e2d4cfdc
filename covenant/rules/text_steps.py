"""Steps that split text and match patterns."""

from __future__ import annotations

from covenant.core import watchdog
from covenant.core.patterns import pattern
from covenant.core.text import trim
from covenant.core.values import string_form
from covenant.rules.items import Blank, Item, Place
from covenant.rules.value_steps import records_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from covenant.core.patterns import Pattern
    from covenant.rules.items import Step

_LINES_PER_TICK = 1024


def _pattern(step: Step) -> Pattern:
    return pattern(step["re"], "i" if step.get("i") else "")


def _numbered_lines(text: str, literal: list[str] | None) -> Iterator[tuple[int, str]]:
    """Lines with their offset from the first. Given a literal that later steps require, only the lines that hold it."""
    if literal is None:
        for number, line in enumerate(text.removesuffix("\n").split("\n") if text else ()):
            if not number % _LINES_PER_TICK:
                watchdog.tick()
            yield number, line
        return
    number, start, end = 0, 0, -1
    for hits, (offset, _, _) in enumerate(pattern(*literal).all(text)):
        if not hits % _LINES_PER_TICK:
            watchdog.tick()
        if offset > end:
            number += text.count("\n", start, offset)
            start, end = _line_around(text, offset)
            yield number, text[start:end]


def _line_around(text: str, offset: int) -> tuple[int, int]:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def lines(items: list[Item], step: Step) -> Iterator[Item]:
    for item in items:
        for number, line in _numbered_lines(string_form(item.value), step.get("literal")):
            if text := trim(line):
                yield Item(str(number + 1), text, item.place and item.place.below(number, line))


def occurrences(items: list[Item], step: Step) -> Iterator[Item]:
    """An item per match, valued by its trimmed line. The pattern sees the line as grep would, indentation included.

    With `keyBy`, one item per matching line: keyed by its text for "line", all alike for "nothing".
    """
    search = _matches_in_text if step.get("whole") else _matches_in_lines
    for item in items:
        for number, line, found in search(item.value, step):
            text, place = trim(line), item.place and item.place.below(number, line)
            if "keyBy" in step:
                yield Item(text if step["keyBy"] == "line" else "", text, place)
            else:
                yield from (
                    Item(key, text, place) if (key := trim(match)) else Blank(match, text, place) for match in found
                )


def _matches_in_lines(text: str, step: Step) -> Iterator[tuple[int, str, list[str]]]:
    regex = _pattern(step)
    for number, line in _numbered_lines(text, step.get("literal")):
        line = line.removesuffix("\r")
        if regex.test(line):
            yield number, line, [] if "keyBy" in step else [match for _, match, _ in regex.all(line)]


def _matches_in_text(text: str, step: Step) -> list[tuple[int, str, list[str]]]:
    """A match belongs to the line on which it starts."""
    found: list[tuple[int, str, list[str]]] = []
    number, start, end = 0, 0, -1
    for offset, match, _ in _pattern(step).all(text):
        if offset > end:
            number += text.count("\n", start, offset)
            start, end = _line_around(text, offset)
            found.append((number, text[start:end].removesuffix("\r"), []))
        found[-1][2].append(match.replace("\r\n", "\n"))
    return found


def _pointed_at(item: Item, text: str, offset: int) -> Place | None:
    """The item's place, showing the line of a match within its value."""
    place = item.place
    if place is None or place.line is not None:
        return place
    start, end = _line_around(text, offset)
    line = place.first + text.count("\n", 0, start)
    return Place(place.path, place.removed, place.first, line, text[start:end], content=place.content, name=place.name)


def matches(items: list[Item], step: Step) -> Iterator[Item]:
    regex = _pattern(step)
    for item in items:
        text = string_form(item.value)
        if match := regex.first(text):
            yield Item(item.key, item.value, _pointed_at(item, text, match[0]) if text is item.value else item.place)


def key_by_pattern(items: list[Item], step: Step) -> Iterator[Item]:
    regex = _pattern(step)
    for item in items:
        text = string_form(item.value)
        if (match := regex.first(text)) and match[2] is not None:
            yield Item(match[2], item.value, _pointed_at(item, text, match[0]))


def all_matches(items: list[Item], step: Step) -> Iterator[Item]:
    regex = _pattern(step)
    for item in items:
        text, place = string_form(item.value), item.place
        number, start, end = 0, 0, -1
        spans_lines = place and ("\n" in text or not place.line)
        for offset, match, group in regex.all(text):
            if item.place and spans_lines and offset > end:
                number += text.count("\n", start, offset)
                start, end = _line_around(text, offset)
                place = item.place.below(number, text[start:end])
            key = group if step["grouped"] else match
            if key is not None:
                yield Item(key, match, place)


def user_texts(items: list[Item], step: Step) -> Iterator[Item]:
    regex = _pattern(step)
    for session in (item.value for item in items):
        for position, turn in records_of(session, "userMessages"):
            if regex.test(string_form(turn.get("text"))):
                value = {"index": position, **turn, "observedAtMs": session.get("observedAtMs")}
                yield Item(str(value["index"]), value)


def commands_run(items: list[Item], step: Step) -> Iterator[Item]:
    from covenant.shell.runs import commands_run as each_command

    for item in items:
        watchdog.tick()
        yield from (Item(item.key, command) for command in each_command(string_form(item.value)))
