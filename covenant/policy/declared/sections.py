"""Compiling the `extract` and `relate` of a declaration and of its witness."""

import graphlib

import msgspec
from msgspec.structs import replace

from covenant.policy.declared.sources import PLACEHOLDER, SourceTable
from covenant.policy.faults import Node
from covenant.policy.matching import has_group, regex
from covenant.rules.combinators import AnyCombinator, Combinator
from covenant.rules.plan import Comparison, Extraction
from covenant.rules.relations import DeclaredRelation, Equal, Unchanged
from covenant.rules.sources import AnySource
from covenant.rules.sources.declared import StateSource
from covenant.rules.steps import DeclaredStep
from covenant.rules.steps.text import LinesStep

_COMBINATORS = ("union", "intersect", "onlyIn")
_OPERAND_KEYS = ("of", "notIn", "in", "requires")
_MAX_CHAIN = 64


class SectionCompiler:
    """The witness may use the body's extractions, so both sections go through one compiler, the body first."""

    def __init__(self, sources: SourceTable) -> None:
        self.extract: dict[str, Extraction] = {}
        self._sources = sources
        self._names: list[str] = []
        self._ids: set[str] = set()

    def compile(self, section: Node) -> tuple[Comparison, ...]:
        pipelines = section["extract"].children()
        for pipeline in pipelines:
            if pipeline.name in self._names:
                pipeline.fault("the body already has an extraction of this name")
        self._names += [pipeline.name for pipeline in pipelines]
        for pipeline in pipelines:
            self._add_extraction(pipeline)
        for pipeline in pipelines:
            for name in filter(self._is_pair, _operands_of(self.extract[pipeline.name])):
                pipeline.fault(f"a combinator cannot take '{name}', which comes from `state`")
        self._check_chains(section["extract"])
        return tuple(self._comparison(comparison) for comparison in section["relate"].children())

    def _add_extraction(self, pipeline: Node) -> None:
        first, *rest = pipeline.children()
        head = self._head(first)
        steps: list[DeclaredStep] = []
        for node in rest:
            op = node["op"].value
            if op in ("source", *_COMBINATORS):
                node.fault(f"{op} can only open a pipeline")
            else:
                steps.append(_step(node, after_lines=LinesStep() in steps))
        self.extract[pipeline.name] = Extraction(head, tuple(steps))
        if isinstance(head, StateSource):
            self.extract[_old(pipeline.name)] = Extraction(replace(head, side="pre"), tuple(steps))

    def _head(self, step: Node) -> AnySource | AnyCombinator:
        op = step["op"].value
        if op == "source":
            return self._sources.named(step["of"])
        if op not in _COMBINATORS:
            step.fault(f"a pipeline opens with source, {', '.join(_COMBINATORS)}; not with {op}")
            return PLACEHOLDER
        left, right = self._operands(step)
        if left == right:
            step.fault(f"{op} takes two different extractions")
        combinator: AnyCombinator = msgspec.convert({**step.value, "operands": [left, right]}, AnyCombinator)
        return combinator

    def _operands(self, node: Node) -> list[str]:
        names = []
        for key in _OPERAND_KEYS:
            for name in node[key].one_or_many():
                if name.value not in self._names:
                    name.unknown("extraction", name.value, self._names)
                names.append(name.value)
        return names

    def _is_pair(self, name: str) -> bool:
        return _old(name) in self.extract

    def _check_chains(self, extract: Node) -> None:
        graph = {name: _operands_of(extraction) for name, extraction in self.extract.items()}
        depths: dict[str, int] = {}
        try:
            for name in graphlib.TopologicalSorter(graph).static_order():
                depths[name] = 1 + max((depths[operand] for operand in graph.get(name, ())), default=0)
        except graphlib.CycleError as error:
            extract.fault(f"extractions form a cycle: {' -> '.join(error.args[1])}")
        if max(depths.values(), default=0) > _MAX_CHAIN:
            extract.fault(f"extractions build on each other deeper than the limit of {_MAX_CHAIN} levels")

    def _comparison(self, node: Node) -> Comparison:
        name = node["id"].value
        if name in self._ids:
            node["id"].fault(f"the comparison id '{name}' is used twice in this rule")
        self._ids.add(name)

        relation = msgspec.convert(node["relation"].value, DeclaredRelation)
        operands = self._operands(node["relation"])
        over_pair = isinstance(relation, Unchanged)
        if any(self._is_pair(operand) != over_pair for operand in operands if operand in self.extract):
            node["relation"].fault("`unchanged` is the one relation over the source `state`, and takes no other")
        if over_pair:
            operands.insert(0, _old(operands[0]))

        if "message" in node:
            return Comparison(name, relation, tuple(operands), node["message"].value)
        by_side = node["messageBySide"]
        if not isinstance(relation, Equal):
            by_side.fault("only `equal` has two sides; use `message`")
        return Comparison(name, relation, tuple(operands), by_side["left"].value, by_side["right"].value)


def _operands_of(extraction: Extraction) -> tuple[str, ...]:
    if isinstance(extraction.head, Combinator):
        return extraction.head.operands
    return ()


def _old(name: str) -> str:
    """The name under which a `state` pipeline runs on the old side. No config can spell it."""
    return f"{name}\ud800pre"


def _step(node: Node, *, after_lines: bool) -> DeclaredStep:
    arguments = dict(node.value)
    if "re" in node:
        # Polydeukes reads `\A` in a step as the letter, and its declarations keep their meaning.
        arguments["re"] = regex(node["re"], over="line" if after_lines else "text", plain_python=True)
        arguments["grouped"] = has_group(arguments["re"])
        if arguments["op"] == "keyByPattern" and not arguments["grouped"]:
            node["re"].fault("keyByPattern needs a capturing group")
    if "when" in node:
        arguments["when"] = [_predicate(each) for each in node["when"].children()]
    if "n" in node:
        arguments["n"] = int(arguments["n"])  # To the schema, 2.0 is a whole number.
    step: DeclaredStep = msgspec.convert(arguments, DeclaredStep)
    return step


def _predicate(node: Node) -> dict[str, object]:
    (test,) = (child for child in node.children() if child.name != "field")
    return {"field": node["field"].value, "test": test.name, "operand": test.value}
