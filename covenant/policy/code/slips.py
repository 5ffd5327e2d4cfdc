"""Patterns that may parse, but hold a misspelt wildcard and so would match next to nothing."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from covenant.policy.faults import Node
from covenant.syntax.languages import SCRIPTS
from covenant.syntax.patterns import METAVARIABLE, readings

_STRING = re.compile(r"""("|'|`)(?:(?!\1)[^\\]|\\.)*\1""", re.DOTALL)
_SEVERAL = "write $$$ for several parts, or $$$NAME in capitals"
_WHOLE_NAME = "$NAME stands for a whole name; to ask for a part, give it a `regex` under `constraints`"
_ANY_CODE = "write $$$ for any code; for a real `...`, put the pattern under the key `pattern`"
_WITH_DOLLAR_IN_NAMES = (*SCRIPTS, "bash", "dart", "java", "php", "scala", "solidity", "yaml")


class _Slip(Struct, frozen=True):
    regex: str
    advice: str
    is_code_in: tuple[str, ...] = ()  # In these languages, the author may mean it as it stands.


_SLIPS = (
    _Slip(r"[(,] ?\$\$\$[a-z]", _SEVERAL),
    _Slip(r"\$\$\$[a-z]", _SEVERAL, ("bash",)),
    _Slip(r"[(,] ?\$\$[,)]", _SEVERAL, (*SCRIPTS, "bash", "ruby")),
    _Slip(r"\w\$[A-Z_]+\b|\$[A-Z]{2,}[a-z]", _WHOLE_NAME, _WITH_DOLLAR_IN_NAMES),
)
# Whoever does mean one of these can put the pattern under the key `pattern`.
_SLIPS_OF_PLAIN_PATTERNS = (
    _Slip(r"(?s)^(?!catch).*[(,]\s*\.\.\.\s*[,)]", _ANY_CODE),
    _Slip(r"(?s)^(?!catch).*[(,{]\s*\.\.\.\s*[,)}]", _ANY_CODE, ("lua", "python")),
    _Slip(r"\w\$[A-Z]", _WHOLE_NAME),
    *_SLIPS,
)


def report_slips(rule: Node, parts: Sequence[Node], languages: Sequence[str]) -> bool:
    """Whether there is one. `parts` are the rule's `utils` and `constraints`."""
    is_plain = not isinstance(rule.value, dict)
    patterns = rule.one_or_many() if is_plain else _patterns_below([rule, *parts])
    slips = _SLIPS_OF_PLAIN_PATTERNS if is_plain else _SLIPS
    has_slip = False
    for pattern in patterns:
        slip = next((each for each in slips if _is_made(each, pattern.value, languages)), None)
        if slip:
            pattern.fault(slip.advice)
            has_slip = True
    return has_slip


def report_idle_constraints(rule: Node, parts: Sequence[Node]) -> None:
    """ast-grep would pass over one on several nodes in silence."""
    variables = METAVARIABLE.findall(json.dumps([each.value for each in (rule, *parts)]))
    for constraint in (each for part in parts if part.name == "constraints" for each in part.children()):
        if f"$$${constraint.name}" in variables and f"${constraint.name}" not in variables:
            constraint.fault(f"cannot constrain $$${constraint.name}; give the rule a `has` or a `regex` instead")


def _is_made(slip: _Slip, pattern: str, languages: Sequence[str]) -> bool:
    if not re.search(slip.regex, _STRING.sub("", pattern)):
        return False
    return not any(readings(pattern, language) for language in languages if language in slip.is_code_in)


def _patterns_below(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if isinstance(node.value, dict | list):
            yield from _patterns_below(node.children())
        elif node.name == "pattern":
            yield node
