"""The list of names that a pattern captures as `(?<names>…)`, such as the codes of lint rules."""

import re
import string
from collections.abc import Collection

GROUP = "names"
_PYLINT_GROUPS = ("PLC", "PLE", "PLR", "PLW")
_COMMENT = re.compile(r"(#|//).*")
_NAME = re.compile(r"[\w@][\w@/.:-]*")


def names_in(text: str) -> list[str]:
    return _NAME.findall(_COMMENT.sub("", text))


def is_covered(name: str, listed: Collection[str]) -> bool:
    """As linters read their codes: E5 and E stand for E501 too, PL for PLR and Pylint's other groups, ALL for any."""
    letters = len(name.rstrip(string.digits))
    wider = [name[:length] for length in range(letters, len(name) + 1)]
    if name.startswith(_PYLINT_GROUPS):
        wider.append("PL")
    return any(each in listed for each in (*wider, "ALL"))
