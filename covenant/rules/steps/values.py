"""Steps over structured values."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from covenant.core import jsontext
from covenant.polydeukes.values import UNDEFINED, entries, identity, is_number, order_keys, string_form
from covenant.rules.items import Item, Place, Unjudgeable
from covenant.rules.steps.base import Step

JsonObject = Mapping[str, object]


class Predicate(Struct, frozen=True):
    field: str
    test: Literal["eq", "ne", "notIn", "size", "lte", "gte"]
    operand: object

    def holds(self, item: Item) -> bool:
        if not isinstance(item.value, dict):
            return False
        value = item.value.get(self.field, UNDEFINED)
        operand = self.operand
        match self.test:
            case "eq":
                return identity(value) == identity(operand)
            case "ne":
                return identity(value) != identity(operand)
            case "notIn":
                return isinstance(operand, list) and identity(value) not in map(identity, operand)
            case "size":
                return isinstance(value, list) and len(value) == operand
            case "lte":
                return is_number(value) and is_number(operand) and value <= operand
            case "gte":
                return is_number(value) and is_number(operand) and value >= operand


def objects(items: list[Item]) -> Iterator[tuple[Item, JsonObject]]:
    """The items whose value is an object, each with that value."""
    for item in items:
        if isinstance(item.value, dict):
            yield item, item.value


def spread(array: Sequence[object], place: Place | None) -> list[Item]:
    return [Item(str(index), element, place) for index, element in enumerate(array)]


def leaf_paths(mapping: JsonObject, prefix: str = "") -> Iterator[str]:
    for key, value in entries(mapping):
        if isinstance(value, dict):
            yield from leaf_paths(value, f"{prefix}{key}.")
        else:
            yield prefix + key


class JsonStep(Step, frozen=True, tag="json"):
    def run(self, items: list[Item]) -> Iterator[Item]:
        for item in items:
            try:
                value = jsontext.loads(string_form(item.value))
            except ValueError as error:
                raise Unjudgeable("unreadable-data", f"not valid JSON: {error}", item.place) from None
            place = item.place
            if place and item.value is place.content:
                place = Place(place.path, place.removed, content=value)
            yield Item(item.key, value, place)


class SelectStep(Step, frozen=True, tag="select"):
    per_item = True

    path: str

    def run(self, items: list[Item]) -> Iterator[Item]:
        names = self.path.split(".")
        for item in items:
            value = item.value
            for name in names:
                value = value.get(name, UNDEFINED) if isinstance(value, dict) else UNDEFINED
            place = item.place and item.place.member(names[-1])
            if isinstance(value, list):
                yield from spread(value, place)
            elif value is not UNDEFINED:
                yield Item(item.key, value, place)


class FieldStep(Step, frozen=True, tag="field"):
    per_item = True

    name: str

    def run(self, items: list[Item]) -> Iterator[Item]:
        for item, members in objects(items):
            yield Item(item.key, members.get(self.name, UNDEFINED), item.place and item.place.member(self.name))


class ItemsStep(Step, frozen=True, tag="items"):
    per_item = True

    def run(self, items: list[Item]) -> Iterator[Item]:
        for item in items:
            if isinstance(item.value, list):
                yield from spread(item.value, item.place)


class KeyByStep(Step, frozen=True, tag="keyBy"):
    per_item = True

    field: str

    def run(self, items: list[Item]) -> Iterator[Item]:
        for item, members in objects(items):
            key = members.get(self.field)
            if key is not None and not isinstance(key, (list, dict)):
                yield Item(string_form(key), members, item.place)


class PredicateStep(Step, frozen=True):
    when: tuple[Predicate, ...]

    def meets(self, item: Item) -> bool:
        return all(predicate.holds(item) for predicate in self.when)


class FilterStep(PredicateStep, frozen=True, tag="filter"):
    per_item = True

    def run(self, items: list[Item]) -> Iterator[Item]:
        return filter(self.meets, items)


class AfterLastStep(PredicateStep, frozen=True, tag="afterLast"):
    def run(self, items: list[Item]) -> list[Item]:
        for index in reversed(range(len(items))):
            if self.meets(items[index]):
                return items[index + 1 :]
        return items


class FlattenKeysStep(Step, frozen=True, tag="flattenKeys"):
    def run(self, items: list[Item]) -> Iterator[Item]:
        for item, members in objects(items):
            for path in leaf_paths(members):
                yield Item(path, path, item.place)


class SortStep(Step, frozen=True, tag="sort"):
    def run(self, items: list[Item]) -> list[Item]:
        keys = order_keys([item.value for item in items])
        order = sorted(range(len(items)), key=keys.__getitem__)
        return [items[index] for index in order]


class FirstStep(Step, frozen=True, tag="first"):
    def run(self, items: list[Item]) -> list[Item]:
        return items[:1]


class DropStep(Step, frozen=True, tag="drop"):
    n: int

    def run(self, items: list[Item]) -> list[Item]:
        return items[self.n :]
