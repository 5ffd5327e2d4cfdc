"""Checking a document against the JSON Schema, in words that name the fix."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, validators

from covenant.core.resources import data_path
from covenant.policy.faults import Node

_KINDS = {"object": "a mapping", "array": "a list", "string": "text", "boolean": "true or false", "null": "null"}


def _by_op(validator: Any, branches: list[Any], instance: Any, schema: Any) -> Iterator[Any]:
    """The schema's every `allOf` switches on `op`. Going straight to the branch is many times quicker."""
    op = instance.get("op") if isinstance(instance, dict) else None
    for branch in branches:
        if branch["if"]["properties"]["op"]["const"] == op:
            yield from validator.descend(instance, branch["then"])


@functools.cache
def _validator() -> Any:
    schema = json.loads(Path(data_path("schema", "polydeukes.schema.json")).read_bytes())
    return validators.extend(Draft202012Validator, {"allOf": _by_op})(schema)  # type: ignore[no-untyped-call]


def check_shape(root: Node) -> set[tuple[str | int, ...]]:
    """Report each fault, and return the sections and list items that cannot be read any further.

    An unknown key spoils nothing: it is dropped, so that the faults around it can be found too.
    """
    spoiled, unknown = set(), []
    for error in _validator().iter_errors(root.value):
        node = root.at(*error.absolute_path)
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            unknown += [(node, key, known) for key in node.value if key not in known]
        elif error.validator != "oneOf" or isinstance(node.value, dict):
            _REPORTS.get(error.validator, _as_worded)(node, error)
            spoiled.add(node.path[:2])
    for node, key, known in unknown:
        node[key].unknown("key", key, known)
        node.value.pop(key, None)
    return spoiled


def _as_worded(node: Node, error: Any) -> None:
    node.fault(error.message)


def _wrong_type(node: Node, error: Any) -> None:
    kinds = [error.validator_value] if isinstance(error.validator_value, str) else error.validator_value
    wanted = " or ".join(_KINDS.get(kind, "a whole number" if kind == "integer" else "a number") for kind in kinds)
    if node.value is None:
        node.fault(f"is empty, and must be {wanted}")
    else:
        node.fault(f"must be {wanted}" + ("; put it in quotes" if "string" in kinds and "object" not in kinds else ""))


def _exactly_one(node: Node, error: Any) -> None:
    keys = [branch["required"][0] for branch in error.validator_value]
    present = [key for key in keys if key in node]
    node.fault(f"has {' and '.join(present)}; keep one" if present else f"needs one of: {', '.join(keys)}")


def _missing_keys(node: Node, error: Any) -> None:
    for key in error.validator_value:
        if key not in node:
            node.fault(f"needs the key '{key}'")


_REPORTS: dict[str, Callable[[Node, Any], None]] = {
    "type": _wrong_type,
    "oneOf": _exactly_one,
    "required": _missing_keys,
    "enum": lambda node, error: node.unknown("value", node.value, error.validator_value),
    "const": lambda node, error: node.fault(f"can only be {json.dumps(error.validator_value)}"),
    "pattern": lambda node, error: node.fault("must not be blank"),
    "minLength": lambda node, error: node.fault("must not be empty"),
    "minItems": lambda node, error: node.fault(f"needs at least {error.validator_value} item(s)"),
    "maxItems": lambda node, error: node.fault(f"takes at most {error.validator_value} items"),
    "exclusiveMinimum": lambda node, error: node.fault(f"must be above {error.validator_value}"),
}
