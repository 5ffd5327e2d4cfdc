"""Checking a `declare` block for what the schema cannot say, and compiling it."""

from __future__ import annotations

import graphlib
import itertools
import posixpath

from covenant.policy.body import Body, Step, source
from covenant.policy.faults import Node
from covenant.policy.matching import has_group, regex, regex_scope
from covenant.policy.mechanisms import axes_of, check_mechanism

_FIXED: dict[str, Step] = {
    "target.path": source("path"),
    "pre": source("side", side="pre"),
    "post": source("side", side="post"),
    "state": source("state", side="post"),
    "changes": source("changes"),
    "command": source("command"),
    "actor": source("actor"),
}
_TEXT_KINDS = ("path", "side", "command", "file")
_COMBINATORS = ("union", "intersect", "onlyIn")
_OPERAND_KEYS = ("of", "notIn", "in", "requires")
_MAX_CHAIN = 64


def compile_declaration(declare: Node) -> Body:
    compiler = _Compiler(declare)
    plan: Step = {"extract": compiler.pipelines, "relate": compiler.section(declare)}
    if "witness" in declare:
        plan["witness"] = compiler.section(declare["witness"])
    kinds = {steps[0]["kind"] for steps in compiler.pipelines.values() if steps[0]["op"] == "source"}
    axes = axes_of(kinds)
    check_mechanism(declare, axes)
    body = Body(plan, "any", _describe(declare, axes))
    if "scope" in declare:
        compiler.apply_scope(declare["scope"], body)
    elif kinds & {"path", "side", "state"} and "command" not in kinds:
        body.world = "file"
    return body


class _Compiler:
    def __init__(self, declare: Node) -> None:
        self.pipelines: dict[str, list[Step]] = {}
        self._names: list[str] = []
        self._ids: set[str] = set()
        self._sources = {name: {**step, "name": name} for name, step in _FIXED.items()}
        for binding in declare["sources"].children():
            self._bind(binding)
        for supply in declare["supply"].children():
            self._supply(supply)

    def _bind(self, binding: Node) -> None:
        if binding.name in _FIXED:
            binding.fault(f"'{binding.name}' is a fixed source, and cannot be bound")
            return
        kind = next(kind for kind in ("file", "transcript", "sidecar") if kind in binding)
        self._sources[binding.name] = step = source(kind, name=binding.name)
        if kind == "file":
            path = binding["file"].value
            if path.startswith("/") or ".." in path.split("/"):
                binding["file"].fault("must be a relative path without '..'")
            step["path"] = posixpath.normpath(path)

    def _supply(self, supply: Node) -> None:
        if supply.name not in self._sources:
            supply.unknown("source", supply.name, self._sources)
        elif (supply.name, supply.value) == ("state", "empty"):
            supply.fault("`state` is a pair and cannot be empty; use error or pass")
        else:
            self._sources[supply.name]["supply"] = supply.value

    def _source(self, name: Node) -> Step:
        if name.value not in self._sources:
            name.unknown("source", name.value, self._sources)
        return dict(self._sources.get(name.value) or source("unknown"))

    def apply_scope(self, scope: Node, body: Body) -> None:
        step = self._source(scope["source"])
        if step["kind"] not in (*_TEXT_KINDS, "unknown"):
            scope["source"].fault("a scope reads text: target.path, pre, post, command or a bound file")
        body.world = {"path": "file", "side": "file", "command": "call"}.get(step["kind"], "any")
        if step["kind"] == "path":
            body.paths = regex_scope(scope)
        else:
            body.plan["scope"] = {"source": step, "admits": regex_scope(scope)}

    def section(self, node: Node) -> list[Step]:
        """Compile the body or the witness, and return its comparisons."""
        pipelines = node["extract"].children()
        for pipeline in pipelines:
            if pipeline.name in self._names:
                pipeline.fault("the body already has an extraction of this name")
        self._names += [pipeline.name for pipeline in pipelines]
        for pipeline in pipelines:
            self._pipeline(pipeline)
        for pipeline in pipelines:
            for name in self.pipelines[pipeline.name][0].get("operands", ()):
                if self._is_pair(name):
                    pipeline.fault(f"a combinator cannot take '{name}', which comes from `state`")
        self._check_chains(node["extract"])
        return [self._comparison(comparison) for comparison in node["relate"].children()]

    def _pipeline(self, pipeline: Node) -> None:
        first, *rest = pipeline.children()
        head = self._head(first)
        steps: list[Step] = []
        for step in rest:
            steps.append(_step(step, after_lines=any(earlier["op"] == "lines" for earlier in steps)))
        self.pipelines[pipeline.name] = [head, *steps]
        if head.get("kind") == "state":
            self.pipelines[_old(pipeline.name)] = [{**head, "side": "pre"}, *steps]

    def _head(self, step: Node) -> Step:
        op = step["op"].value
        if op == "source":
            return self._source(step["of"])
        if op not in _COMBINATORS:
            step.fault(f"a pipeline opens with source, {', '.join(_COMBINATORS)}; not with {op}")
            return source("unknown")
        operands = self._operands(step)
        if operands[0] == operands[1]:
            step.fault(f"{op} takes two different extractions")
        return {"op": op, "operands": operands, "count": bool(step["count"].value)}

    def _operands(self, node: Node) -> list[str]:
        names = [name for key in _OPERAND_KEYS for name in node[key].one_or_many()]
        for name in names:
            if name.value not in self._names:
                name.unknown("extraction", name.value, self._names)
        return [name.value for name in names]

    def _is_pair(self, name: str) -> bool:
        return _old(name) in self.pipelines

    def _check_chains(self, extract: Node) -> None:
        graph = {name: steps[0].get("operands", []) for name, steps in self.pipelines.items()}
        depths: dict[str, int] = {}
        try:
            for name in graphlib.TopologicalSorter(graph).static_order():
                depths[name] = 1 + max((depths[operand] for operand in graph.get(name, ())), default=0)
        except graphlib.CycleError as error:
            extract.fault(f"extractions form a cycle: {' -> '.join(error.args[1])}")
        if max(depths.values(), default=0) > _MAX_CHAIN:
            extract.fault(f"extractions build on each other deeper than the limit of {_MAX_CHAIN} levels")

    def _comparison(self, node: Node) -> Step:
        name, relation = node["id"].value, node["relation"]
        op, operands = relation["op"].value, self._operands(relation)
        if name in self._ids:
            node["id"].fault(f"the comparison id '{name}' is used twice in this rule")
        self._ids.add(name)
        if "messageBySide" in node and op != "equal":
            node["messageBySide"].fault("only `equal` has two sides; use `message`")
        if any(self._is_pair(each) != (op == "unchanged") for each in operands if each in self.pipelines):
            relation.fault("`unchanged` is the one relation over the source `state`, and takes no other")
        return {
            "id": name,
            "op": op,
            "operands": [_old(operands[0]), *operands] if op == "unchanged" else operands,
            "strict": bool(relation["strict"].value),
            "messages": node["messageBySide"].value or {"left": node["message"].value},
        }


def _old(name: str) -> str:
    """The name under which a `state` pipeline runs on the old side. No config can spell it."""
    return f"{name}\ud800pre"


def _step(node: Node, *, after_lines: bool) -> Step:
    step = dict(node.value)
    if step["op"] in ("source", *_COMBINATORS):
        node.fault(f"{step['op']} can only open a pipeline")
    if "re" in step:
        # Polydeukes reads `\A` in a step as the letter, and its declarations keep their meaning.
        step["re"] = regex(node["re"], over="line" if after_lines else "text", plain_python=True)
        step["grouped"] = has_group(step["re"])
        if step["op"] == "keyByPattern" and not step["grouped"]:
            node["re"].fault("keyByPattern needs a capturing group")
    return step


def _describe(declare: Node, axes: list[str]) -> str:
    spec, scope = declare.value, declare["scope"]
    by_op = itertools.groupby(spec["relate"], lambda comparison: comparison["relation"]["op"])
    bindings = list(spec.get("sources", {}).values())
    counts = {kind: sum(kind in binding for binding in bindings) for kind in ("file", "sidecar", "transcript")}
    kinds = ", ".join(f"{kind} {number}" for kind, number in counts.items() if number)
    parts = [
        spec["mechanism"],
        ", ".join(axes),
        ", ".join(f"{op} {', '.join(each['id'] for each in group)}" for op, group in by_op),
        f"scope {scope['source'].value or 'every world'}",
        f"include {len(scope['include'].children())}",
        f"exclude {len(scope['exclude'].children())}",
        f"sources {len(bindings)}" + (f" ({kinds})" if kinds else ""),
        f"valve {'✓' if 'witness' in spec else '—'}",
    ]
    return " · ".join(parts)
