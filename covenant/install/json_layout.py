"""JSON laid out as Prettier leaves it, so that a project's format check passes what `init` wrote."""

import json

_WIDTH = 80


def laid_out(value: object, step: str, indent: str = "", taken: int = 0) -> str:
    """`step` is one level of indentation, and `taken` the room that a key and a comma take on the value's line."""
    inner = indent + step
    if isinstance(value, dict) and value:
        keys = [f"{_compact(key)}: " for key in value]
        return "{\n" + _members(keys, list(value.values()), step, inner) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        is_flat = not any(isinstance(member, dict | list) and member for member in value)
        if not is_flat or len(indent.expandtabs(2)) + taken + len(_compact(value)) > _WIDTH:
            return "[\n" + _members([""] * len(value), value, step, inner) + f"\n{indent}]"
    return _compact(value)


def _members(keys: list[str], values: list[object], step: str, indent: str) -> str:
    lines = []
    for number, (key, value) in enumerate(zip(keys, values, strict=True), start=1):
        comma = "," if number < len(values) else ""
        lines.append(indent + key + laid_out(value, step, indent, len(key + comma)) + comma)
    return "\n".join(lines)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
