"""Checking data against a JSON Schema. Nothing is fetched, and no violation quotes the data."""

import json
import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any
from urllib.parse import quote, unquote

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import UnknownType, best_match
from msgspec import Struct
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from covenant.core import watchdog
from covenant.core.observation import Side
from covenant.core.patterns import pattern
from covenant.core.text import shorten
from covenant.rules.data_files import DataFile
from covenant.rules.items import Unjudgeable

_PROJECT = "file:///"  # Stands for the project's root, so that a relative `$ref` names one of its files.
_DEMANDS = {
    "const": "must be {}",
    "enum": "must be one of {}",
    "type": "must be of type {}",
    "pattern": "must match {}",
    "not": "must not fit {}",
    "contains": "must have an item that fits {}",
    "anyOf": "must fit one of {}",
    "oneOf": "must fit exactly one of {}",
}


class Misfit(Struct, frozen=True):
    path: tuple[str | int, ...]
    problem: str
    value: object


def dialect_of(schema: object) -> Any:
    """The validator class for the draft that a schema names."""
    if isinstance(schema, dict) and isinstance(schema.get("$schema"), str):
        return validators.validator_for(schema, Draft202012Validator)
    return Draft202012Validator


def schema_errors(schema: object) -> Iterator[ValidationError]:
    """What keeps it from being a JSON Schema."""
    dialect = dialect_of(schema)
    for error in dialect(dialect.META_SCHEMA, registry=Registry()).iter_errors(schema):
        yield best_match([error])


class JsonSchema:
    """`schema` is the schema itself or its path. `read` gives the project's files. Raises Unjudgeable."""

    def __init__(self, schema: object, read: Callable[[str], Side]) -> None:
        self._read = read
        self._files: dict[str, object] = {}
        name = schema if isinstance(schema, str) else ""
        if not name:
            self._files[""] = schema
        dialect = dialect_of(self._file(name))
        self._specification = specification_with(dialect.META_SCHEMA["$schema"])
        registry: Registry[Any] = Registry(retrieve=self._retrieve)  # type: ignore[call-arg]
        keywords = {"pattern": _pattern, "properties": _properties, "uniqueItems": _unique_items}
        validator = validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
        self._validator = validator({"$ref": _PROJECT + quote(name)}, registry=registry)

    def misfits(self, data: object) -> list[Misfit]:
        try:
            return [misfit for error in self._validator.iter_errors(data) for misfit in _misfits(best_match([error]))]
        except Unresolvable as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, Unjudgeable):
                cause = cause.__cause__
            raise cause or _unusable(f"the schema's $ref to {error.ref} leads nowhere") from None
        except (re.error, ValueError, UnknownType) as error:
            raise _unusable(f"the schema has a pattern or type that cannot be used: {error}") from None
        except RecursionError:
            raise _unusable("the schema refers to itself without end, or the data is nested too deeply") from None

    def _retrieve(self, uri: str) -> Resource[Any]:
        if not uri.startswith(_PROJECT):
            raise _unusable(f"the schema refers to {uri}, and nothing is fetched; keep a copy in the project")
        schema = self._file(unquote(uri.removeprefix(_PROJECT)))
        if isinstance(schema, dict):  # With this key, jsonschema would go back to its own `pattern`.
            schema = {key: value for key, value in schema.items() if key != "$schema"}
        return self._specification.create_resource(schema)

    def _file(self, path: str) -> object:
        if path not in self._files:
            text = None if ".." in path.split("/") else self._read(path)
            if not isinstance(text, str):
                raise Unjudgeable("source-missing", f"cannot be judged: the schema {path} is absent here")
            parsed = DataFile(path, text)
            if parsed.error:
                raise _unusable(f"the schema {path} does not parse: {parsed.error}")
            for error in schema_errors(parsed.documents[0]):
                raise _unusable(f"{path} is not a JSON Schema, at {error.json_path}")
            self._files[path] = parsed.documents[0]
        return self._files[path]


def _unusable(cause: str) -> Unjudgeable:
    return Unjudgeable("unreadable-data", f"cannot be judged: {cause}")


def _pattern(validator: object, source: str, instance: object, schema: object) -> Iterator[ValidationError]:
    """JSON Schema's patterns are ECMAScript, and jsonschema would read them as Python's."""
    if isinstance(instance, str) and not pattern(source).test(instance):
        yield ValidationError("does not match")


def _properties(validator: Any, properties: dict[str, object], instance: object, schema: object) -> Iterator[object]:
    """For a property whose schema is `false`, jsonschema would not say which it is."""
    if not isinstance(instance, dict):
        return
    for key, wanted in properties.items():
        if key in instance and wanted is False:
            yield ValidationError("is not allowed", validator=None, path=[key])  # type: ignore[arg-type]
        elif key in instance:
            yield from validator.descend(instance[key], wanted, path=key, schema_path=key)


def _unique_items(validator: object, is_wanted: bool, instance: object, schema: object) -> Iterator[ValidationError]:
    """jsonschema would compare each object with every other."""
    if is_wanted and isinstance(instance, list) and len(set(map(_hashable, instance))) < len(instance):
        yield ValidationError("has an item twice")


def _hashable(value: object) -> Hashable:
    """As JSON Schema compares: 1 is 1.0, but not true."""
    if isinstance(value, dict):
        return frozenset((key, _hashable(each)) for key, each in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    if isinstance(value, bool):
        return bool, value
    return value


def _misfits(error: Any) -> Iterator[Misfit]:
    watchdog.tick()
    path, keyword = tuple(error.absolute_path), error.validator
    if keyword in ("required", "dependentRequired", "dependencies"):
        yield Misfit(path, error.message, None)  # It quotes the schema alone.
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        for key in error.instance:
            if repr(key) in error.message:
                yield Misfit((*path, key), "is not allowed", None)
    elif keyword is None:
        yield Misfit(path, "is not allowed", error.instance)
    else:
        wanted = shorten(json.dumps(error.validator_value, ensure_ascii=False), 160)
        problem = _DEMANDS.get(keyword, f"must keep to {keyword}: {{}}").format(wanted)
        if "propertyNames" in error.absolute_schema_path:
            yield Misfit((*path, error.instance), f"its name {problem}", None)
        else:
            yield Misfit(path, problem, error.instance)
