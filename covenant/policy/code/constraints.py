"""ast-grep tests `constraints` after it has chosen what each metavariable stands for, and then tries no other choice.

So a constraint is repeated wherever a rule picks one node for its metavariable.
"""

import json
import re
from typing import Any

from covenant.syntax.shapes import AstRule

_CAPTURING_KEYS = ("has", "inside", "precedes", "follows")  # Under `not` or `stopBy`, no constraint applies.
_DEPENDS_ON_OTHERS = re.compile(r'\$[A-Z]|"matches"')


def guided(rule: AstRule, constraints: dict[str, AstRule]) -> AstRule:
    """A constraint that may use another capture is left to the end, when that capture is known."""
    own = {f"${name}": each for name, each in constraints.items() if not _DEPENDS_ON_OTHERS.search(json.dumps(each))}
    return _guided(rule, own)


def _guided(rule: dict[str, Any], constraints: dict[str, AstRule]) -> AstRule:
    result = dict(rule)
    for key in rule.keys() & _CAPTURING_KEYS:
        result[key] = _guided(rule[key], constraints)
    if "all" in rule:
        result["all"] = [_guided(each, constraints) for each in rule["all"]]
    if "any" in rule:  # The first that matches is kept, so those that cannot choose come last.
        options = [_guided(each, constraints) for each in rule["any"]]
        result["any"] = sorted(options, key=rule["any"].__contains__)
    pattern = rule.get("pattern")
    if isinstance(pattern, str) and pattern in constraints:
        result["all"] = [constraints[pattern], *result.get("all", [])]
    return result
