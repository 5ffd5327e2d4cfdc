"""What every short rule has, and reading one from its declared fields."""

import re
import typing
from typing import ClassVar, NewType, TypeVar

from msgspec import Struct
from msgspec.structs import fields

from covenant.core.scopes import Clause, Scope
from covenant.policy.faults import Node
from covenant.policy.matching import any_regex, glob_clause, regex
from covenant.rules.placeholders import PLACEHOLDERS
from covenant.rules.plan import DebtWording, Extraction
from covenant.rules.relations import AnyRelation
from covenant.rules.subject import SubjectKind

Regex = NewType("Regex", str)
AnyRegex = NewType("AnyRegex", str)  # The config may give a list.


class Globs(Struct, frozen=True):
    """One gitignore pattern, or a list."""

    clause: Clause
    listed: str  # As the config has them, for a message.


class PathTemplate(Globs, frozen=True):
    """Patterns that may name parts of the judged file's path. `rules.placeholders` fills them in."""


class Surroundings(Struct, frozen=True):
    """What a short rule may know beyond its own keys."""

    paths: Scope  # From `in` and `except`.
    excepted: Scope  # From `except` alone.
    test_commands: dict[str, str]  # By language.


class Demand(Struct, frozen=True, kw_only=True):
    """What a short rule asks: one relation, and the words for it."""

    relation: AnyRelation
    operands: list[Extraction]
    message: str  # For a finding. `{key}` and `{value}` are those of the violating item.
    summary: str  # For `pdks explain` and an agent's brief.
    fix: str
    as_debt: DebtWording | None = None
    paths: Scope = ()  # Narrows the files that the rule applies to.


class Keys(Struct, frozen=True, rename="camel"):
    """A mapping of the config, whose shape the schema has checked. Each field is a key, and its type says how to read.

    `Regex` and `Globs` are checked and compiled, other `Keys` are read in turn, and a `Node` is handed over so that the
    rule can report a fault of its own. Any other type takes the value as it stands.
    """


class ShortRule(Keys, frozen=True):
    """The first field of a subclass is the key that names the rule."""

    subject_kind: ClassVar[SubjectKind] = SubjectKind.FILE

    @classmethod
    def key(cls) -> str:
        return fields(cls)[0].encode_name

    def demand(self, surroundings: Surroundings) -> Demand:
        raise NotImplementedError


K = TypeVar("K", bound=Keys)


def read_keys(kind: type[K], mapping: Node) -> K:
    values = {}
    for field in fields(kind):
        if field.encode_name in mapping:
            values[field.name] = _read(field.type, mapping[field.encode_name])
    return kind(**values)


def _read(declared: object, node: Node) -> object:
    kind, *_ = typing.get_args(declared) or [declared]  # An optional key is declared as `X | None`.
    if kind is Regex:
        return regex(node)
    if kind is AnyRegex:
        return any_regex(node)
    if kind is Globs:
        return Globs(glob_clause(node), listed(node))
    if kind is PathTemplate:
        _check_placeholders(node)
        return PathTemplate(glob_clause(node), listed(node))
    if kind is Node:
        return node
    if isinstance(kind, type) and issubclass(kind, Keys):
        return read_keys(kind, node)
    return node.value


def _check_placeholders(node: Node) -> None:
    for glob in node.one_or_many():
        if ".." in glob.value.strip().split("/"):
            glob.fault("no path holds `..`; name the folders from the top, as in {1}/{2}/")
        for name in re.findall(r"(?<![{\\])\{(\w+)\}", glob.value):
            if name not in PLACEHOLDERS:
                glob.unknown("placeholder", name, PLACEHOLDERS)


def listed(node: Node) -> str:
    return ", ".join(each.value.strip() for each in node.one_or_many())
