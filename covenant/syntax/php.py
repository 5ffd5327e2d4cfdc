"""The HTML around PHP's tags, which the grammar in ast-grep would read as more PHP."""

import re

_OPENING = re.compile(r"<\?(?:php\b|=|(?=\s))", re.IGNORECASE)
# The closing tag, and all in which it is only text. A line comment ends at it.
_TOKEN = re.compile(
    r"""\?>
    | '(?:[^'\\]|\\.)*+'? | `[^`]*+`?
    | "(?: \{\$ (?:[^"'{}]|"[^"]*+"|'[^']*+')*+ \} | [^"\\] | \\. )*+"?  # Code in braces can have strings of its own.
    | /\*.*?(?:\*/|\Z)
    | (?://|\#(?!\[)) (?:[^?\n]|\?(?!>))*+
    | <<<[ \t]*+['"]?(\w++)['"]?\n .*? (?:^[ \t]*+\1\b|\Z)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def with_html_as_strings(text: str) -> str:
    """Of the same length, so that offsets stay true. Text without any tag, as in a rule's example, is code."""
    opening = _OPENING.search(text)
    if opening is None:
        return _as_string(text, "") if text.lstrip().startswith("<") else text
    position = opening.end()
    pieces = [_as_string(text[:position], "") if opening.start() else text[:position]]
    while closing := _closing_tag(text, position):
        opening = _OPENING.search(text, closing.end())
        end = opening.end() if opening else len(text)
        pieces += [text[position : closing.start()], _as_string(text[closing.start() : end], "\n;")]
        position = end
    return "".join(pieces) + text[position:]


def _closing_tag(text: str, start: int) -> re.Match[str] | None:
    if text.find("?>", start) < 0:
        return None
    return next((token for token in _TOKEN.finditer(text, start) if token[0] == "?>"), None)


def _as_string(html: str, ending: str) -> str:
    """With the tags around it. `ending` does what a closing tag does: it ends a comment, and a statement."""
    room = len(html) - len(ending) - len("'';")
    if room < 0 or not _OPENING.sub("", html).removeprefix("?>").strip():
        return ending.ljust(len(html))
    return f"{ending}'{' ' * room}';"
