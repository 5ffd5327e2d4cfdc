"""Judging an observation: every rule on every world in its scope, one file at a time."""

from __future__ import annotations

from covenant.core import watchdog
from covenant.core.errors import Failure
from covenant.core.verdict import BLOCK, Passes, Ruling, Verdict
from covenant.judge.protection import Protection
from covenant.judge.selection import RuleSet, for_rule, rules_by_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Change, Observation
    from covenant.judge.assembly import Assembly, Registration
    from covenant.rules.evaluation import Outcome

    Pending = tuple[Registration, Change | None, Outcome]

_FILES_PER_REPORT = 32


def judge(assembly: Assembly, observation: Observation) -> Verdict:
    verdict = Verdict(list(Protection(assembly, observation.root).rulings(observation)) if observation.targets else [])
    verdict.rulings += observation.unjudged
    observation.memo.clear()
    try:
        pending = _judge_files(assembly.registrations, observation, observation.changes, verdict)
        pending += _judge_command(assembly.registrations, observation, verdict)
        if pending:
            _settle_moves(pending, observation)
            _rule_on([each for each in pending if each[2].applies], assembly, verdict)
    finally:
        watchdog.rest()
    if len({each.rule.label for each in assembly.registrations}) < len(assembly.registrations):
        _merge_namesakes(verdict, {each.rule.label for each in assembly.registrations})
    return verdict


def _judge_files(
    registrations: list[Registration], observation: Observation, changes: list[Change], verdict: Verdict
) -> list[Pending]:
    """Record what plainly passes, and return the rest."""
    pending = []
    rules = rules_by_path(registrations, [change.path for change in changes])
    watchdog.rest()
    observation.expect([change for change in changes if rules[change.path].reads_text])
    for number, change in enumerate(changes):
        if number % _FILES_PER_REPORT == 1:
            watchdog.progress(f"judging file {number:,} of {len(changes):,}")
        cleared, others = rules[change.path].sift(change)
        verdict.passed.add(cleared, change.path)
        pending += _evaluate(others, observation, change, verdict)
        change.release()
    return pending


def _judge_command(registrations: list[Registration], observation: Observation, verdict: Verdict) -> list[Pending]:
    if observation.command is None:
        return []
    about_calls = RuleSet([each for each in registrations if each.rule.world != "file"])
    cleared, others = about_calls.sift_command(observation.command)
    verdict.passed.add(cleared, "-")
    return _evaluate(others, observation, None, verdict)


def _evaluate(
    registrations: list[Registration], observation: Observation, change: Change | None, verdict: Verdict
) -> list[Pending]:
    if not registrations:
        return []
    from covenant.rules.evaluation import evaluate
    from covenant.rules.sources import World

    world, pending, passed = World(observation, change), [], []
    for registration in registrations:
        rule = registration.rule
        watchdog.watch(rule.label, change.path if change else "the command")
        try:
            outcome = evaluate(rule.plan, world, blocking=registration.level == BLOCK)
        except Failure as failure:
            raise for_rule(failure, registration) from None
        if outcome and outcome.clean:
            passed.append(rule.label)
        elif outcome:
            pending.append((registration, change, outcome))
    watchdog.rest()
    verdict.passed.add(tuple(passed), world.subject)
    return pending


def _rule_on(pending: list[Pending], assembly: Assembly, verdict: Verdict) -> None:
    from covenant.judge.findings import findings_of
    from covenant.judge.masking import Mask

    mask = Mask(assembly.masks)
    for registration, change, outcome in pending:
        label, subject = registration.rule.label, change.path if change else "-"
        watchdog.watch(label, subject)
        findings = findings_of(registration, change, outcome, mask)
        if findings or outcome.skip:
            verdict.rulings.append(Ruling(label, subject, findings, outcome.skip))
            verdict.lacks_evidence |= bool(findings) and registration.rule.reads_history
        else:
            verdict.passed.add((label,), subject)


def _settle_moves(pending: list[Pending], observation: Observation) -> None:
    from covenant.rules.moves import settle
    from covenant.rules.relations import Violation

    by_rule: dict[Registration, list[tuple[Change | None, Outcome]]] = {}
    owing = [registration for registration, _, outcome in pending if outcome.balance and outcome.balance.owed]
    inherited = _judge_files(list(dict.fromkeys(owing)), observation, observation.inherited, Verdict())
    for registration, change, outcome in inherited + pending:
        if outcome.balance:
            by_rule.setdefault(registration, []).append((change, outcome))
    for registration, outcomes in by_rule.items():
        comparison = registration.rule.plan["relate"][0]
        balances = [(change, outcome.balance) for change, outcome in outcomes if outcome.balance]
        settle(balances, net=comparison.get("net", False))
        for (_, outcome), (_, balance) in zip(outcomes, balances, strict=True):
            outcome.breaks = [(comparison, Violation(item)) for item in balance.owed]


def _merge_namesakes(verdict: Verdict, labels: set[str]) -> None:
    """Where two policies give one id different bodies, a subject still gets one row and each finding shows once."""
    merged: dict[object, Ruling] = {}
    for ruling in verdict.rulings:
        first = merged.setdefault((ruling.label, ruling.subject) if ruling.label in labels else id(ruling), ruling)
        if first is not ruling:
            first.absorb(ruling)
            first.findings.sort(key=lambda finding: finding.line or 0)
    verdict.rulings = list(merged.values())
    by_subject: dict[str, tuple[str, ...]] = {}
    for passed, subject in verdict.passed.groups:
        by_subject[subject] = by_subject.get(subject, ()) + passed
    verdict.passed = Passes()
    for subject, passed in by_subject.items():
        verdict.passed.add(tuple(label for label in dict.fromkeys(passed) if (label, subject) not in merged), subject)
