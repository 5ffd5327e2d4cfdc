"""Adding lines to a hook manager's config, with every line of the user's left as it is."""

import re
import textwrap
import tomllib
from collections.abc import Callable

import yaml

from covenant.core.text import with_lf

# What has to stay first in a script: the `#!` line, and the one with which husky 8 and earlier set up.
_SCRIPT_START = re.compile(r"(#!.*\n)?(\s*\. .*husky\.sh.*\n)?")


def with_script_lines(script: str, lines: str) -> str:
    start = _SCRIPT_START.match(script)
    assert start
    return start[0] + lines + script[start.end() :]


def with_entry(name: str, text: str, keys: list[str], entry: str) -> str | None:
    """The config with the entry below these keys. None if it is laid out in a way that only a person should edit."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = with_lf(text)
    if text and not text.endswith("\n"):
        text += "\n"
    try:
        if name.endswith(".toml") and not keys:
            result = _checked(tomllib.loads, text, entry, f"{text}\n{entry}")
        elif name.endswith((".yml", ".yaml")):
            result = _checked(yaml.safe_load, text, nested(keys, entry), _inserted(text, keys, entry))
        else:
            return None
    except (yaml.YAMLError, ValueError):
        return None
    return result and result.replace("\n", newline)


def nested(keys: list[str], entry: str) -> str:
    """As YAML."""
    for key in reversed(keys):
        entry = f"{key}:\n{textwrap.indent(entry, '  ')}"
    return entry


def _inserted(text: str, keys: list[str], entry: str) -> str:
    """It goes first below the deepest of the keys that is there, and last in the file if none is."""
    lines = text.splitlines(keepends=True)
    place, column = len(lines), 0
    node = yaml.compose(text, yaml.SafeLoader)
    while keys and isinstance(node, yaml.MappingNode):
        found = [(key, value) for key, value in node.value if key.value == keys[0]]
        if not found:
            break
        key, node = found[0]
        keys = keys[1:]
        place, column = key.end_mark.line + 1, key.start_mark.column + 2
        if isinstance(node, yaml.CollectionNode):
            column = node.start_mark.column
    lines.insert(place, textwrap.indent(nested(keys, entry), " " * column))
    return "".join(lines)


def _checked(parse: Callable[[str], object], old: str, added: str, new: str) -> str | None:
    """The new text, if it says what the old one said, what was added, and nothing else."""
    was, addition = parse(old), parse(added)
    return new if parse(new) in (_merged(was, addition), _merged(addition, was)) else None


def _merged(first: object, second: object) -> object:
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: _merged(first.get(key), second.get(key)) for key in first | second}
    if isinstance(first, list) and isinstance(second, list):
        return first + second
    if first is None:
        return second
    if second is None:
        return first
    return NotImplemented  # They clash, and no text parses to this.
