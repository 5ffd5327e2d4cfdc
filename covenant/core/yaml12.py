"""YAML 1.2 with line numbers and limits, built from PyYAML's events because its loaders are YAML 1.1."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import yaml
from msgspec import Struct

from covenant.core import watchdog

MAX_DEPTH = 64
_TAG = "tag:yaml.org,2002:"
_SCALARS: list[tuple[str, re.Pattern[str], Callable[[str], object]]] = [
    ("null", re.compile(r"~|null|Null|NULL|"), lambda text: None),
    ("bool", re.compile(r"true|True|TRUE|false|False|FALSE"), lambda text: text[0] in "tT"),
    ("int", re.compile(r"[-+]?[0-9]{1,300}"), int),
    ("int", re.compile(r"0o[0-7]+|0x[0-9a-fA-F]+"), lambda text: int(text, 0)),
    ("float", re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"), float),
    ("float", re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"), lambda text: float(text.replace(".", ""))),
]
# What people type or paste, with the cure, for a syntax error on that line or the next.
_HABITS = [
    (r"^ *\t", "indent with spaces, not tabs"),
    (r"^```", "remove the Markdown fence"),
    ("\xa0", "replace the no-break space with a plain one"),
    (r"(^|[\s,])(//|/\*\s)|^\s*/\*", "a comment starts with #"),
    (r'"\s+"', "is a comma missing?"),
]
_OPEN_QUOTE = re.compile(r"""[ -]*+[\w-]++: ++(?:'(?:[^']|'')*+|"(?:[^"\\]|\\.)*+)""")
_SURROGATE_PAIR = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)

Path = Sequence[str | int]


class YamlError(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line = line
        self.problem = problem


class Layout(Struct, frozen=True):
    is_block: bool  # Written after `|` or `>`.
    lines: list[str]  # As they stand in the file, trimmed.


class _Parsed(Struct, frozen=True):
    value: object
    levels: int  # How deeply it nests.
    size: int  # With aliases expanded.
    layout: Layout | None = None


class Document:
    """One parsed document. Raises YamlError if it cannot be read; lesser faults are listed in `faults`."""

    def __init__(self, text: str, max_size: int, *, is_json: bool = False, as_list: bool = False) -> None:
        """With `as_list` the text may hold several documents, and the value lists those that are not empty."""
        if is_json:  # JSON escapes a character beyond U+FFFF as two halves, which libyaml refuses.
            text = _SURROGATE_PAIR.sub(_joined, text)
        self.faults: list[YamlError] = []
        self._text = text.removeprefix("\ufeff")
        self._is_json = is_json
        self._max_size = max_size
        self._size = 0
        self._anchors: dict[str | None, _Parsed] = {}
        self._comments: list[YamlError] = []
        # For each list and mapping, by its id.
        self._lines: dict[int, dict[str | int, int]] = {}
        self._layouts: dict[int, dict[str | int, Layout]] = {}
        self._events: Iterator[yaml.Event] = yaml.parse(self._text, yaml.CSafeLoader)
        try:
            self.value: Any = self._documents() if as_list else self._stream()
        except yaml.MarkedYAMLError as error:
            if self._comments:  # It took along what follows, so the error can show many lines later.
                raise self._comments[0] from None
            raise _syntax_error(error, text) from None
        except yaml.reader.ReaderError as error:
            line = text.encode()[: error.position].count(b"\n") + 1
            raise YamlError(line, f"{error.reason}; save the file as UTF-8 text") from None

    def line_of(self, path: Path) -> int:
        """The line of a key or list item, or of its nearest parent that exists."""
        line = 1
        node = self.value
        for part in path:
            if part not in self._lines.get(id(node), ()):
                break
            line = self._lines[id(node)][part]
            if isinstance(node, dict) and part not in node:  # An unknown key, which has been dropped.
                break
            node = node[part]
        return line

    def layout_of(self, path: Path) -> Layout | None:
        parent = self.value
        for part in path[:-1]:
            parent = parent[part]
        return self._layouts.get(id(parent), {}).get(path[-1])

    def _stream(self) -> object:
        first = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                document = self._node(event, 1)
                if first is None:
                    first = document
                elif document.value is not None:
                    raise YamlError(_line(event), "a second document starts here; the file holds one")
        return first and first.value

    def _documents(self) -> list[object]:
        self._events = watchdog.ticking(self._events)  # A data file can be far larger than a config.
        documents: list[object] = []
        lines = self._lines.setdefault(id(documents), {})
        for event in self._events:
            value = self._node(event, 1).value if isinstance(event, yaml.NodeEvent) else None
            if value is not None:
                lines[len(documents)] = _line(event)
                documents.append(value)
        return documents

    def _node(self, event: yaml.Event, depth: int) -> _Parsed:
        """The value that starts at this event."""
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                # Neither this nor a tag is quoted, since it may be a password that lacks its quotes.
                raise YamlError(_line(event), "this alias has no anchor; quote text that starts with *")
            parsed = self._anchors[event.anchor]
            self._grow(event, parsed.size, depth + parsed.levels - 1)
            return parsed
        if isinstance(event, yaml.ScalarEvent):
            size = len(event.value) + 1
            self._grow(event, size, 0)
            parsed = _Parsed(self._scalar(event), 0, size, self._layout(event))
        else:
            assert isinstance(event, yaml.CollectionStartEvent)
            parsed = self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = parsed
        return parsed

    def _grow(self, event: yaml.Event, size: int, depth: int) -> None:
        self._size += size
        if depth > MAX_DEPTH:
            raise YamlError(_line(event), f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._size > self._max_size:
            raise YamlError(_line(event), f"above the limit of {self._max_size >> 20} MiB once aliases are expanded")

    def _scalar(self, event: yaml.ScalarEvent) -> object:
        text, tag = event.value, event.tag
        if "\ufffd" in text:
            self.faults.append(YamlError(_line(event), "holds bytes that are not UTF-8; save the file as UTF-8"))
        # YAML reads a JavaScript comment as text, and joins to it whatever follows.
        if not event.style and text.startswith(("//", "/*")) and (self._is_json or _spans_lines(event)):
            self._comments.append(YamlError(_line(event), "// and /* start no comment here; remove it, or use #"))
            self.faults.append(self._comments[-1])
        if tag in ("!", f"{_TAG}str") or (tag is None and event.style):
            return text
        for name, form, convert in _SCALARS:
            if tag in (None, _TAG + name) and form.fullmatch(text):
                return convert(text)
        self._refuse_tag(event)
        return text

    def _layout(self, event: yaml.ScalarEvent) -> Layout | None:
        if not (event.start_mark and event.end_mark and _spans_lines(event)):
            return None
        is_block = event.style in ("|", ">")
        written = self._text[event.start_mark.index : event.end_mark.index]
        if is_block:
            written = written.partition("\n")[2]
        elif event.style == '"':
            written = re.sub(r"\\\r?\n\s*", "", written)  # An escaped line break leaves nothing behind.
        return Layout(is_block, [line.strip() for line in written.splitlines() if line.strip()])

    def _refuse_fused_items(self, event: yaml.ScalarEvent, layout: Layout) -> None:
        for offset, line in enumerate(layout.lines):
            if offset and not event.style and line.startswith("- "):
                problem = f"'{line}' is indented too far, and would join the entry above; line up the dashes"
                self.faults.append(YamlError(_line(event) + offset, problem))

    def _refuse_tag(self, event: yaml.ScalarEvent | yaml.CollectionStartEvent, *allowed: str) -> None:
        if event.tag not in (None, *allowed):
            problem = "this tag is not supported; quote text that starts with !"
            self.faults.append(YamlError(_line(event), problem))

    def _collection(self, opening: yaml.CollectionStartEvent, depth: int) -> _Parsed:
        size_before = self._size
        self._grow(opening, 1, depth)
        is_mapping = isinstance(opening, yaml.MappingStartEvent)
        self._refuse_tag(opening, _TAG + ("map" if is_mapping else "seq"))
        members: dict[str | int, object] = {}
        lines: dict[str | int, int] = {}
        layouts: dict[str | int, Layout] = {}
        levels = 0
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            key: str | int
            if is_mapping:
                key = self._key(event, depth, lines)
                member = self._node(next(self._events), depth + 1)
            else:
                key = len(members)
                member = self._node(event, depth + 1)
                if member.layout and isinstance(event, yaml.ScalarEvent):
                    self._refuse_fused_items(event, member.layout)
            members[key] = member.value
            lines[key] = _line(event)
            if member.layout:
                layouts[key] = member.layout
            levels = max(levels, member.levels)
        value = members if is_mapping else list(members.values())
        self._lines[id(value)] = lines
        self._layouts[id(value)] = layouts
        return _Parsed(value, levels + 1, self._size - size_before)

    def _key(self, event: yaml.Event, depth: int, earlier: dict[str | int, int]) -> str:
        value = self._node(event, depth + 1).value
        if isinstance(value, (dict, list)):
            raise YamlError(_line(event), "a key must be text; quote a value that starts with { or [")
        key = str(getattr(event, "value", value))  # As it is written, also if it reads as a number.
        if key in earlier:
            self.faults.append(YamlError(_line(event), f"duplicate key '{key}', first on line {earlier[key]}"))
        return key


def _joined(escape: re.Match[str]) -> str:
    if escape[0] == "\\\\":
        return escape[0]
    return str(json.loads(f'"{escape[0]}"'))


def _line(event: yaml.Event) -> int:
    assert event.start_mark
    return int(event.start_mark.line) + 1


def _spans_lines(event: yaml.Event) -> bool:
    assert event.end_mark
    return int(event.end_mark.line) + 1 != _line(event)


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> YamlError:
    mark = error.problem_mark or error.context_mark
    line = mark.line if mark else 0
    problem = f"{error.problem} {error.context or ''}".strip()
    lines = text.split("\n")[: line + 1]
    nearby = "\n".join(lines[max(line - 1, 0) :])
    start = error.context_mark.line if error.context_mark else max(line - 1, 0)
    left_open = [number for number, each in enumerate(lines[start:], start + 1) if _OPEN_QUOTE.fullmatch(each)]
    hints = [hint for habit, hint in _HABITS if re.search(habit, nearby, re.MULTILINE)]
    if hints:
        problem += f"; {hints[0]}"
    elif "escape" in problem:
        problem += "; put a pattern in single quotes"
    elif "alias" in problem:
        problem += "; quote text that starts with *"
    elif "cannot start any token" in problem:
        problem += "; quote text that starts with @, % or `"
    else:
        if error.context_mark and start != line:
            problem += f" that starts on line {start + 1}"
        if left_open:
            problem += f"; is the quote on line {left_open[-1]} closed?"
        elif "mapping values" in problem:
            problem += "; quote text that holds a colon, or line this key up with the others"
        elif "block mapping" in problem and lines[-1].lstrip().startswith("- "):
            problem += "; is the key of this list missing above it, or commented out?"
    return YamlError(line + 1, problem)
