"""`schema`: a JSON, YAML or TOML file parses, and fits a JSON Schema."""

import functools
import os

from jsonschema_specifications import REGISTRY as DRAFTS  # type: ignore[import-untyped]
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from covenant.core.scopes import Scope, ScopeRow
from covenant.policy.faults import Node
from covenant.policy.matching import regex
from covenant.policy.short.base import Demand, ShortRule, Surroundings
from covenant.rules.json_schemas import schema_errors
from covenant.rules.plan import DebtWording, Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.misfits import MisfitsSource

_DATA_FILES: Scope = ((ScopeRow(r"\.(?:jsonc?|ya?ml|toml)$", "i", admits=True),),)
_NOT_FETCHED = "nothing is fetched; keep a copy in the project, and give its path from the project's root"
# The keywords that hold one schema or a list of them, and those that hold a mapping of them.
_WITH_SCHEMAS = """
    additionalItems additionalProperties allOf anyOf contains else if items not oneOf prefixItems propertyNames then
    unevaluatedItems unevaluatedProperties
""".split()
_WITH_NAMED_SCHEMAS = ("$defs", "definitions", "dependentSchemas", "patternProperties", "properties")
_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")


class Schema(ShortRule, frozen=True):
    schema: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        schema = self.schema.value
        summary = "data files parse"
        if isinstance(schema, str):
            schema = os.path.normpath(schema.strip())
            summary = f"data files fit the schema {schema}"
            if ":/" in schema or schema.startswith(("/", "../")):
                self.schema.fault(_NOT_FETCHED)
        elif schema:
            summary = f"data files fit the schema at {self.schema.location}"
            _check(self.schema)
        has_own_scope = surroundings.paths != surroundings.excepted
        return Demand(
            relation=Empty(),
            operands=[Extraction(MisfitsSource(schema, surroundings.paths))],
            message="{value}",
            summary=summary,
            fix="Correct the data; faults that it already had are forgiven.",
            as_debt=DebtWording("{value}", "Correct the data."),
            paths=() if has_own_scope else _DATA_FILES,
        )


def _check(schema: Node) -> None:
    errors = list(schema_errors(schema.value))
    for error in errors:
        node = schema.at(*error.absolute_path)
        if "type" in node.path[-2:] and isinstance(node.value, str):
            node.unknown("type", node.value, _TYPES)
        else:
            node.fault(f"is not a JSON Schema: {error.message}")
    if not errors:
        _check_keywords(schema, schema)


@functools.cache
def _keywords() -> list[str]:
    return sorted({name for draft in DRAFTS for name in DRAFTS.contents(draft).get("properties", ())})


def _check_keywords(schema: Node, root: Node) -> None:
    """JSON Schema ignores a keyword that it does not know, so a misspelt one would check nothing."""
    for node in schema.children():
        if isinstance(schema.value, list) or node.name in _WITH_SCHEMAS:
            _check_keywords(node, root)
        elif node.name in _WITH_NAMED_SCHEMAS:
            for member in node.children():
                _check_keywords(member, root)
        elif node.name == "pattern":
            regex(node, over="text")
        elif node.name == "$ref":
            _check_reference(node, root)
        elif node.name not in _keywords() and not node.name.startswith("x-"):
            node.unknown("keyword", node.name, _keywords())


def _check_reference(reference: Node, root: Node) -> None:
    """One to a file of the project can only be checked against the content that is judged."""
    place, _, pointer = reference.value.partition("#")
    if ":/" in place and place not in DRAFTS:
        reference.fault(_NOT_FETCHED)
    elif not place and pointer.startswith("/"):
        try:
            Resource.opaque(root.value).pointer(pointer, Registry().resolver())
        except (Unresolvable, TypeError, ValueError):
            reference.fault("leads to nothing in this schema")
