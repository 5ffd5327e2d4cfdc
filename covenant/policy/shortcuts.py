"""Rewrites that make a plan quicker and never change its verdict."""

import itertools
from collections.abc import Sequence

from msgspec.structs import replace

from covenant.core.patterns import Screen, escape
from covenant.core.scopes import Clause, Scope
from covenant.policy.literals import all_required, required_literals, required_text
from covenant.rules.combinators import Combinator, OnlyIn
from covenant.rules.plan import Comparison, Extraction, RulePlan
from covenant.rules.relations import Covered, Empty, NonEmpty
from covenant.rules.sources.base import Need
from covenant.rules.sources.code import CodeSource
from covenant.rules.sources.declared import CommandSource, SideSource
from covenant.rules.sources.differing import DifferingSource
from covenant.rules.sources.secrets import SecretsSource
from covenant.rules.sources.transcript import TranscriptSource
from covenant.rules.sources.within import WithinSource
from covenant.rules.steps import AnyStep
from covenant.rules.steps.occurrences import OccurrencesStep
from covenant.rules.steps.session import ToolUsesStep, UserTextsStep
from covenant.rules.steps.text import AllMatchesStep, KeyByPatternStep, LinesStep, MatchesStep, PatternStep
from covenant.rules.steps.values import AfterLastStep, FirstStep

_KEYING_STEPS = (KeyByPatternStep, AllMatchesStep)
_MATCHING_STEPS = (MatchesStep, *_KEYING_STEPS)


def with_shortcuts(plan: RulePlan) -> tuple[RulePlan, Screen | None]:
    """The quicker plan, and text without which the differing lines or the commands cannot break it."""
    extract = {name: _quicker(plan, name) for name in plan.extract}
    quick = replace(plan, extract=extract)
    if Need.SYNTAX in plan.needs():
        return quick, _screen_before_parsing(plan)
    if plan.scope or plan.when:
        return quick, None

    comparison = plan.relate[0]
    first = plan.extract[comparison.operands[0]]
    if isinstance(first.head, DifferingSource) and isinstance(comparison.relation, Covered):
        screen = _screen_of(first.steps)
        return quick, screen and replace(screen, whole_file=first.head.whole)
    if first.head == CommandSource(verbatim=True) and isinstance(comparison.relation, Empty):
        return quick, _screen_of(first.steps)

    leading_steps = []
    for comparison in plan.relate:
        step = _step_on_added_lines(plan.extract, comparison)
        if step is None:
            return quick, None
        leading_steps.append(step)
    trial = {name: _on_differing_lines(extraction) for name, extraction in extract.items()}
    return replace(quick, trial=trial), _screen_of(leading_steps)


def needs_a_secret(plan: RulePlan) -> bool:
    return all(isinstance(extraction.head, SecretsSource) for extraction in plan.extract.values())


def path_literal(scope: Scope) -> str:
    """Text that every path in the scope holds, so that a rule about other folders is never even compiled."""
    texts = []
    for clause in scope:
        admitting = [row for row in clause if row.admits]
        if len(admitting) == 1:
            texts.append(required_text(admitting[0].source))
    return max((text for text in texts if "?" not in text), key=len, default="")  # `?` stands in for a bad byte.


def required_in_paths(clause: Clause) -> list[list[str]]:
    """Every path that the clause admits holds one text of each list."""
    admitting = "|".join(f"(?:{row.source})" for row in clause if row.admits)
    return all_required(admitting)


def _screen_before_parsing(plan: RulePlan) -> Screen | None:
    """A line can come to match through a change around it, so the whole file counts unless the rule says otherwise."""
    if plan.when:
        return _screen_of(plan.extract["post"].steps)
    source = plan.extract[plan.relate[0].operands[0]].head
    if isinstance(source, WithinSource):
        return source.screen and replace(source.screen, whole_file=True)
    assert isinstance(source, CodeSource)
    if all(query.added or query.removed for query in source.queries):
        lines = dict.fromkeys(each for query in source.queries for each in (query.added, query.removed) if each)
        screen: Screen | None = Screen(f"(?m:{'|'.join(lines)})")
        if len(source.queries) > 1:  # Those of many languages are slow to compile.
            screen = required_literals([(each, False) for each in lines])
        word = _common_word(source)
        if screen is None and word:
            return Screen(escape(word), whole_file=True)
        return screen and replace(screen, word=word)
    if not all(query.literals for query in source.queries):
        return None
    literals = dict.fromkeys(literal for query in source.queries for literal in query.literals[0])
    return Screen("|".join(map(escape, literals)), whole_file=True)


def _common_word(source: CodeSource) -> str:
    """A string that a file with a match holds in any language, if one is known."""
    rarest = {query.literals[:1] for query in source.queries}
    match list(rarest):
        case [((word,),)]:
            return str(word)
    return ""


def _screen_of(steps: Sequence[AnyStep]) -> Screen | None:
    return required_literals([(step.re, step.i) for step in steps if isinstance(step, PatternStep)])


def _quicker(plan: RulePlan, name: str) -> Extraction:
    head = plan.extract[name].head
    steps = _screen_lines(plan.extract[name].steps)
    if isinstance(head, TranscriptSource):
        head, steps = _fold_history(head, steps, any_will_do=_only_counted(plan, name))
    reads_subject = plan.needs_of([name]) & (Need.FILE | Need.COMMAND)
    return Extraction(head, tuple(steps), shared=not reads_subject)


def _screen_lines(steps: Sequence[AnyStep]) -> list[AnyStep]:
    """Spare making an item of each line that the pattern cannot match."""
    screened = list(steps)
    for index, (step, following) in enumerate(itertools.pairwise([*steps, None])):
        if isinstance(step, OccurrencesStep):
            screened[index] = replace(step, screen=_screen_of([step]))
        elif isinstance(step, LinesStep) and isinstance(following, _MATCHING_STEPS):
            screened[index] = LinesStep(_screen_of([following]))
    return screened


def _step_on_added_lines(extract: dict[str, Extraction], comparison: Comparison) -> AnyStep | None:
    """The first step on the lines of `post`, if they must yield no key that the same pipeline over `pre` does not.

    Lines that both sides have then cancel out, provided that the keys come from their text and not their numbers.
    """
    fresh = extract[comparison.operands[0]]
    if not isinstance(comparison.relation, Empty) or not isinstance(fresh.head, OnlyIn) or fresh.steps:
        return None
    new, old = (extract[name] for name in fresh.head.operands)
    if new.head != SideSource("post", name="post", supply="empty"):
        return None
    if old != Extraction(SideSource("pre", name="pre", supply="empty"), new.steps):
        return None
    splitting, matching = new.steps[:1], new.steps[1:]
    if splitting != (LinesStep(),) or not all(isinstance(step, _MATCHING_STEPS) for step in matching):
        return None
    if not any(isinstance(step, _KEYING_STEPS) for step in matching):
        return None
    return matching[0]


def _on_differing_lines(extraction: Extraction) -> Extraction:
    if type(extraction.head) is SideSource:
        return replace(extraction, head=DifferingSource(extraction.head.side))
    return extraction


def _only_counted(plan: RulePlan, name: str) -> bool:
    """Whether all that matters about an extraction is that it has an item."""
    for extraction in plan.extract.values():
        if isinstance(extraction.head, Combinator) and name in extraction.head.operands:
            return False
    return all(isinstance(each.relation, NonEmpty) for each in plan.relate + plan.witness if name in each.operands)


def _fold_history(
    source: TranscriptSource, steps: list[AnyStep], *, any_will_do: bool
) -> tuple[TranscriptSource, list[AnyStep]]:
    """Move into the source the steps that it can run on a batch of records at a time, and return the rest."""
    if not steps or not isinstance(steps[0], (ToolUsesStep, UserTextsStep)):
        return source, steps
    each, rest = steps[:1], steps[1:]
    fold: list[AnyStep] = []
    if isinstance(steps[0], UserTextsStep):
        # A human's turn carries the time of observation, which must be set anew before any further step.
        source = replace(source, records="userMessages")
    else:
        source = replace(source, records="toolCalls")
        while rest and rest[0].per_item:
            each.append(rest.pop(0))
        if rest and isinstance(rest[0], (FirstStep, AfterLastStep)):
            fold.append(rest.pop(0))
    if any_will_do and not rest and not fold:
        fold.append(FirstStep())
    return replace(source, each=tuple(each), fold=tuple(fold)), rest
