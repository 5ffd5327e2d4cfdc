"""Keeping secrets, and lines of any length, out of findings."""

from __future__ import annotations

from covenant.core.marks import line_mark
from covenant.core.patterns import pattern
from covenant.core.text import shorten

MASK = "[masked]"
_SHOWN_CHARACTERS = 500
_REMEMBERED = 256
# A rule can quote part of a secret. Any run of this length that one shares with it is hidden too.
_FRAGMENT = 8
_KEY_BODIES = [
    r"(?<=PRIVATE KEY(?: BLOCK)?-----)(?!\s*$)[^]*?(?=-----END|$)",
    # A line of base64 with little around it, such as one of a key's body: a long one, or a padded last one.
    r"(?m:(?<=^(?:[ \t\"'+#*>-]|//|[br][\"']){0,80})(?=[A-Za-z0-9+/]{0,76}[a-z])(?=[A-Za-z0-9+/]{0,76}[A-Z])"
    r"(?:(?=[A-Za-z+/]{0,76}\d)(?:(?:[A-Za-z0-9+/]{4}){10,19}|[A-Za-z0-9+/]{70})|[A-Za-z0-9+/]{15,75}=|[A-Za-z0-9+/]{6,74}==)"
    r"(?=(?:\\n)?[\"',;) +\\\r]*$))",
    # The same within code or markup: as a string or a word of its own, or between the `\n`s of a string.
    r"(?<=[\s\"'`>]|\\n)(?=[A-Za-z0-9+/]{40})(?=[A-Z0-9+/]{0,76}[a-z])(?=[a-z0-9+/]{0,76}[A-Z])(?=[A-Za-z+/]{0,76}\d)"
    r"(?:(?:[A-Za-z0-9+/]{4}){10,14}|[A-Za-z0-9+/]{60,5000})(?=[\s\"'`<\\]|$)",
    r"(?<=[\s\"'`>]|\\n)(?:[A-Za-z0-9+/]{4}){10,1250}(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)(?=[\s\"'`<\\]|$)",
    r"(?<=[\"'`>]|\\n)(?:[A-Za-z0-9+/]{4}){1,9}(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)(?=[\"'`<\\])",
]


class Mask:
    def __init__(self, sources: list[str]) -> None:
        self._sources = [*sources, *_KEY_BODIES]
        self._recent: dict[str, tuple[set[str], str]] = {}

    def hide(self, texts: list[str]) -> list[str]:
        """Texts from one place, each without the secrets that any of them holds, and cut to a readable length."""
        fragments = [found for text in texts if (found := self._study(text)[0])]
        return [shorten(_without(text[: 2 * _SHOWN_CHARACTERS], fragments), _SHOWN_CHARACTERS) for text in texts]

    def mark(self, line: str) -> str:
        """What recognises a line later without holding it."""
        return self._study(line)[1]

    def _study(self, text: str) -> tuple[set[str], str]:
        """Remembered, since one minified line can be the place of thousands of findings."""
        study = self._recent.pop(text, None) or (self._fragments(text), line_mark(text))
        self._recent[text] = study
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]
        return study

    def _fragments(self, text: str) -> set[str]:
        patterns = map(pattern, self._sources if len(text) >= _FRAGMENT else ())
        secrets = {match for each in patterns if each.test(text) for _, match, _ in each.all(text)}
        secrets = {secret for secret in secrets if not secret.strip().startswith("-----BEGIN")}
        return {secret[at : at + _FRAGMENT] for secret in secrets for at in range(len(secret) - _FRAGMENT + 1)}


def _without(text: str, fragments: list[set[str]]) -> str:
    if not fragments:
        return text
    parts, hidden_to = [], -1
    for at, char in enumerate(text):
        if any(text[at : at + _FRAGMENT] in each for each in fragments):
            parts.append("" if at <= hidden_to else MASK)
            hidden_to = at + _FRAGMENT
        elif at >= hidden_to:
            parts.append(char)
    return "".join(parts)
