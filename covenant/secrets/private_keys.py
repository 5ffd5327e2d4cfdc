"""Private keys, known by their body, however code or markup has wrapped its lines."""

import re
from collections.abc import Iterator

from covenant.core.credentials import Span
from covenant.core.patterns import holds
from covenant.secrets.harmless import reads_as_words

_LABEL = r"(?:[A-Z0-9]{2,12} ){0,3}PRIVATE KEY(?: BLOCK)?|OpenVPN [\w -]{0,30}key[\w ]{0,4}"
# Each header, under a part of it that is quick to find.
_HEADERS = {
    "BEGIN": rf"BEGIN (?<=--[- ]BEGIN )(?:{_LABEL}) ?----+",  # PEM has five dashes. SSH2 has four and a space.
    "Private-L": r"Private-Lines: \d+",  # PuTTY.
}
_END = r"---- ?-?(?:END|BEGIN) |Private-MAC"
_FIELD = r"(?:Version|Comment|Subject|Proc-Type|DEK-Info): (?:(?!\\n)[^\n]){0,120}?(?=\\n|\n| [A-Za-z0-9+/]{40})"
_STRETCH = r"(?<!\\)[A-Za-z0-9+/]{16,}"
_ESCAPED_BREAK = r"\\+[nr]|&#x?\w{1,3};|%0[AD]"
_LONGEST_KEY = 16_384
_LONGEST_GAP = 200  # Between the header and the body, and between two lines of the body.
_SHORTEST_BODY = 32
_SHORTEST_EXCERPT = 256  # A guide shows a key's first line or two, and then dots.


def private_keys(text: str) -> Iterator[tuple[Span, str]]:
    """Each key from its header to the end of its body, and that body without its wrapping."""
    for clue, source in _HEADERS.items():
        if not holds(text, clue):
            continue
        for header in re.finditer(source, text):
            ending = re.compile(_END).search(text, header.end(), header.end() + _LONGEST_KEY)
            inside = text[header.end() : ending.start() if ending else header.end() + _LONGEST_KEY]
            body, length = _body_of(inside, is_closed=ending is not None and "BEGIN" not in ending[0])
            if _is_real(body, inside[: length + 16], is_hex="OpenVPN" in header[0]):
                dashes = text[max(header.start() - 5, 0) : header.start()].count("-")
                yield (header.start() - dashes, header.end() + length), body


def _body_of(inside: str, *, is_closed: bool) -> tuple[str, int]:
    """The base64 that follows a header, and where it ends. With no footer, only full lines are sure to be part."""
    plain = re.sub(f"{_FIELD}|{_ESCAPED_BREAK}", lambda match: " " * len(match[0]), inside)
    plain = plain.replace("\\/", "//")  # PHP escapes each slash in JSON.
    lines: list[str] = []
    end = 0
    for stretch in re.finditer(_STRETCH, plain):
        if len(plain[end : stretch.start()].replace(" ", "")) > _LONGEST_GAP:
            break
        if lines and not is_closed and len(stretch[0]) != len(lines[0]):
            break
        if not reads_as_words(stretch[0]):
            lines.append(stretch[0])
            end = stretch.end()
    if max(map(len, lines), default=0) < _SHORTEST_BODY:
        return "", 0
    return "".join(lines), end


def _is_real(body: str, wrapped: str, *, is_hex: bool) -> bool:
    if len(set(body)) < 10 or re.search("EXAMPLE|[xX]{8}", body[:128]):
        return False
    if len(body) < _SHORTEST_EXCERPT and re.search(r"\.\.\.|…", wrapped):
        return False
    return is_hex or not (body.islower() or body.isupper())
