"""What a client asks: the output of its shell's `export -p`, its folder, whether it has a terminal, and a command."""

import os
import re

import msgspec

# Dash and BusyBox use single quotes. Bash uses double quotes, or $'…' for a value with control characters.
_QUOTED = r"""'([^']*)'|"((?:[^"\\]++|\\.)*+)"|\$'((?:[^'\\]++|\\.)*+)'|\\(.)"""
_PART = re.compile(_QUOTED, re.DOTALL)
_EXPORT = re.compile(rf"(?:export|declare -\w+) (\w+)(?:='([^']*)'|=((?:{_QUOTED}|[^\s'\"])*+))?\n", re.DOTALL)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|.)", re.DOTALL)
_CONTROLS = dict(zip(b"abEefnrtv", b"\a\b\x1b\x1b\f\n\r\t\v", strict=True))


class CallRequest(msgspec.Struct, frozen=True):
    variables: dict[str, str]
    cwd: str
    has_terminal: bool
    argv: list[str]


def read_request(data: bytes) -> CallRequest:
    """Raises ValueError."""
    exports, cwd, terminal, *argv = os.fsdecode(data).split("\0")
    return CallRequest(_variables(exports), cwd, bool(terminal), argv)


def _variables(exports: str) -> dict[str, str]:
    variables, position = {}, 0
    while position < len(exports):
        export = _EXPORT.match(exports, position)
        if export is None:
            raise ValueError("this shell lists its variables in an unknown way")
        name, plain, quoted = export.group(1, 2, 3)
        if plain is not None:
            variables[name] = plain
        elif quoted is not None:
            variables[name] = _PART.sub(_unquoted, quoted)
        position = export.end()
    return variables


def _unquoted(part: re.Match[str]) -> str:
    single, double, with_escapes, escaped = part.groups("")
    if with_escapes:
        return os.fsdecode(_ESCAPE.sub(_unescaped, os.fsencode(with_escapes)))
    if "\\" in double:
        return re.sub(r'\\([$`"\\])', r"\1", double)
    return single or double or escaped


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    if code.isdigit():
        return bytes([int(code, 8)])
    return bytes([_CONTROLS.get(code[0], code[0])])
