"""Checking a document against the JSON Schema, in words that name the fix."""

import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, validators

from covenant.core.resources import data_path
from covenant.policy.faults import Node, likely_meant

_FEW_KEYS = 4
_KINDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "boolean": "true or false",
    "null": "null",
    "integer": "a whole number",
    "number": "a number",
}


def _by_op(validator: Any, branches: Any, instance: object, schema: object) -> Iterator[object]:
    """The schema's every `allOf` switches on `op`. Going straight to the branch is many times quicker."""
    if not isinstance(instance, dict):
        return
    for branch in branches:
        if branch["if"]["properties"]["op"]["const"] == instance.get("op"):
            yield from validator.descend(instance, branch["then"])


@functools.cache
def _validator() -> Any:
    schema = json.loads(Path(data_path("schema", "polydeukes.schema.json")).read_bytes())
    return validators.extend(Draft202012Validator, {"allOf": _by_op})(schema)  # type: ignore[no-untyped-call]


def check_shape(root: Node) -> set[tuple[str | int, ...]]:
    """Report each fault, and return the sections and list items that cannot be read any further.

    An unknown key spoils nothing: it is dropped, so that the faults around it can be found too.
    """
    spoiled = set()
    unknown = []
    for error in _validator().iter_errors(root.value):
        node = root.at(*error.absolute_path)
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            unknown += [(node, key, known) for key in node.value if key not in known]
        elif error.validator != "oneOf" or isinstance(node.value, dict):
            keys = error.schema.get("properties", {})
            if error.validator_value == "object" and 0 < len(keys) <= _FEW_KEYS:
                node.fault(f"must be a mapping; its keys are {', '.join(keys)}")
            elif not _is_misspelling(node, error.validator, error.schema):
                _report(node, error.validator, error.validator_value, error.message)
            spoiled.add(node.path[:2])
    for node, key, known in unknown:
        if node[key].value is None and not re.fullmatch(r"[\w-]+", key):  # The rest of `{post: f(a, b)}`.
            node[key].fault(f"unknown key '{key}'; between braces, quote text that holds a comma")
        else:
            node[key].unknown("key", key, known)
        node.value.pop(key, None)
    return spoiled


def _is_misspelling(node: Node, keyword: str, schema: Any) -> bool:
    """Whether the one key that a mapping needs is there, misspelt. That is reported, and says it all."""
    if keyword != "oneOf" or schema.get("additionalProperties") is not False:
        return False
    choices = [branch["required"][0] for branch in schema["oneOf"]]
    known = schema["properties"]
    meant = [likely_meant(str(key), known, 0.7) for key in node.value if key not in known]
    return not any(key in node for key in choices) and any(key in choices for key in meant)


def _report(node: Node, keyword: str, wanted: Any, stock_message: str) -> None:
    """`wanted` is what the schema has under that keyword."""
    match keyword:
        case "type":
            _wrong_type(node, [wanted] if isinstance(wanted, str) else wanted)
        case "oneOf":
            _exactly_one(node, [branch["required"][0] for branch in wanted])
        case "required":
            for key in wanted:
                if key not in node:
                    node.fault(f"needs the key '{key}'")
        case "dependentRequired":
            for key, partners in wanted.items():
                if key in node and partners[0] not in node:
                    node[key].fault(f"goes only with the key '{partners[0]}'")
        case "enum":
            node.unknown("value", node.value, wanted)
        case "const":
            node.fault(f"can only be {json.dumps(wanted)}")
        case "pattern":
            node.fault("must not be blank")
        case "minLength":
            node.fault("must not be empty")
        case "minItems":
            node.fault(f"needs at least {wanted} item(s)")
        case "minProperties":
            node.fault("must not be empty")
        case "maxItems":
            node.fault(f"takes at most {wanted} items")
        case "exclusiveMinimum":
            node.fault(f"must be above {wanted}")
        case _:
            node.fault(stock_message)


def _wrong_type(node: Node, kinds: list[str]) -> None:
    wanted = " or ".join(_KINDS[kind] for kind in kinds)
    if node.value is None and "string" in kinds:
        node.fault(f"is empty, and must be {wanted}; quote text that starts with #")
    elif node.value is None:
        node.fault(f"is empty, and must be {wanted}")
    elif kinds == ["object"] and node.path[-3:-2] == ("examples",):
        node.fault("must be a mapping, such as {path: a.py, post: TEXT} or {command: TEXT}")
    elif "string" in kinds and ("object" not in kinds or not isinstance(node.value, list)):
        node.fault(f"must be {wanted}; put it in quotes")
    else:
        node.fault(f"must be {wanted}")


def _exactly_one(node: Node, keys: list[str]) -> None:
    present = [key for key in keys if key in node]
    if present:
        node.fault(f"has {' and '.join(present)}; keep one")
    else:
        node.fault(f"needs one of: {', '.join(keys)}")
