"""The words of a piece of code, by which it is known after it was rewritten."""

import re

_COMMENT = re.compile(r"(?<!\S)(#(?!\[)|//).*")
_WORD = re.compile(r"[A-Z]?[^\WA-Z_]+|[A-Z]+")


def without_comments(code: str) -> str:
    return _COMMENT.sub("", code)


def words_of(code: str) -> set[str]:
    """A name counts as its parts, so that `assertTrue(a)` has the words of `assert a == true`."""
    return {word.lower() for word in _WORD.findall(without_comments(code))}
