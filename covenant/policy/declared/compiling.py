"""Checking a `declare` block for what the schema cannot say, and compiling it."""

import itertools

from covenant.core.scopes import Scope
from covenant.policy.body import RuleBody
from covenant.policy.declared.sections import SectionCompiler
from covenant.policy.declared.sources import BINDING_KEYS, SourceTable
from covenant.policy.faults import Node
from covenant.policy.matching import regex_scope
from covenant.polydeukes.mechanisms import MECHANISMS
from covenant.rules.combinators import Combinator
from covenant.rules.plan import RulePlan, SourceScope
from covenant.rules.sources import AnySource
from covenant.rules.sources.base import Need
from covenant.rules.sources.declared import BoundFileSource, CommandSource, PathSource, SideSource
from covenant.rules.subject import SubjectKind

_TEXT_SOURCES = (PathSource, SideSource, CommandSource, BoundFileSource)


def compile_declaration(declare: Node) -> RuleBody:
    table = SourceTable(declare)
    sections = SectionCompiler(table)
    relate = sections.compile(declare)
    witness = sections.compile(declare["witness"]) if "witness" in declare else ()
    sources = [each.head for each in sections.extract.values() if not isinstance(each.head, Combinator)]
    axes = table.axes_of(sources)
    _check_mechanism(declare, axes)

    paths: Scope = ()
    scope = None
    subject_kind = _unscoped_kind(sources)
    if "scope" in declare:
        source = table.named(declare["scope"]["source"])
        if type(source) not in _TEXT_SOURCES:
            declare["scope"]["source"].fault("a scope reads text: target.path, pre, post, command or a bound file")
        subject_kind = _scoped_kind(source)
        if isinstance(source, PathSource):
            paths = regex_scope(declare["scope"])
        else:
            scope = SourceScope(source, regex_scope(declare["scope"]))
    plan = RulePlan(
        sections.extract,
        relate,
        witness,
        scope,
        reads_human=_reads_human(declare),
        witness_reads_human=_reads_human(declare["witness"]),
    )
    return RuleBody(plan, subject_kind, paths, _describe(declare, axes))


def _reads_human(section: Node) -> bool:
    steps = (step for pipeline in section["extract"].children() for step in pipeline.children())
    return any(step["op"].value == "userTexts" for step in steps)


def _unscoped_kind(sources: list[AnySource]) -> SubjectKind:
    """A rule that reads a file and no command leaves commands alone."""
    reads_file = any(Need.FILE in source.needs for source in sources)
    reads_command = any(Need.COMMAND in source.needs for source in sources)
    if reads_file and not reads_command:
        return SubjectKind.FILE
    return SubjectKind.ANY


def _scoped_kind(source: AnySource) -> SubjectKind:
    if Need.FILE in source.needs:
        return SubjectKind.FILE
    if Need.COMMAND in source.needs:
        return SubjectKind.CALL
    return SubjectKind.ANY


def _check_mechanism(declare: Node, axes: list[str]) -> None:
    node = declare["mechanism"]
    name = node.value
    mechanism = MECHANISMS.get(name)
    if mechanism is None:
        node.fault(f"'{name}' is reserved and cannot be used")
        return
    for axis in axes:
        if axis not in mechanism.axes:
            node.fault(
                f"{name} may read the axes [{' '.join(mechanism.axes)}], but a source here is on the {axis} axis"
            )
    for comparison in declare["relate"].children():
        op = comparison["relation"]["op"]
        if op.value not in mechanism.relations:
            op.fault(f"{name} allows the relations [{' '.join(mechanism.relations)}], not {op.value}")
    if mechanism.scope and declare["scope"]["source"].value != mechanism.scope:
        declare["scope"].fault(f"{name} needs a scope on {mechanism.scope}")
    if mechanism.needs_witness and "witness" not in declare:
        node.fault(f"{name} needs a `witness` block")


def _describe(declare: Node, axes: list[str]) -> str:
    """The line of `pdks explain`, in Polydeukes's form."""
    comparisons = []
    for op, group in itertools.groupby(declare["relate"].children(), lambda each: each["relation"]["op"].value):
        ids = ", ".join(comparison["id"].value for comparison in group)
        comparisons.append(f"{op} {ids}")

    bindings = declare["sources"].children()
    sources = f"sources {len(bindings)}"
    if bindings:
        counts = {key: sum(key in binding for binding in bindings) for key in BINDING_KEYS}
        sources += " (" + ", ".join(f"{key} {number}" for key, number in counts.items() if number) + ")"

    scope = declare["scope"]
    parts = [
        declare["mechanism"].value,
        ", ".join(axes),
        ", ".join(comparisons),
        f"scope {scope['source'].value or 'every world'}",
        f"include {len(scope['include'].children())}",
        f"exclude {len(scope['exclude'].children())}",
        sources,
        "witness ✓" if "witness" in declare else "witness —",
    ]
    return " · ".join(parts)
