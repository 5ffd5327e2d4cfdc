"""Judging an observation: every rule on every world in its scope, one file at a time."""

from __future__ import annotations

from covenant.core import scopes, watchdog
from covenant.core.errors import Failure
from covenant.core.patterns import pattern
from covenant.core.verdict import BLOCK, Ruling, Verdict
from covenant.judge.protection import Protection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Change, Observation
    from covenant.judge.assembly import Assembly, Registration
    from covenant.rules.evaluation import Outcome

    Pending = tuple[Registration, Change | None, Outcome]


def judge(assembly: Assembly, observation: Observation) -> Verdict:
    verdict = Verdict(list(Protection(assembly, observation.root).rulings(observation)) if observation.targets else [])
    verdict.rulings += observation.unjudged
    observation.memo.clear()
    try:
        pending = _run_rules(assembly.registrations, observation, verdict)
        if pending:
            _rule_on(pending, assembly, verdict)
    finally:
        watchdog.rest()
    if len({each.rule.label for each in assembly.registrations}) < len(assembly.registrations):
        _merge_namesakes(verdict, {each.rule.label for each in assembly.registrations})
    return verdict


def _in_scope(registrations: list[Registration], changes: list[Change]) -> dict[str, list[Registration]]:
    """For each path, its rules. A scope that several rules share is tested once."""
    by_path: dict[str, list[Registration]] = {change.path: [] for change in changes}
    paths, tested = list(by_path), {}
    for registration in registrations if paths else ():
        rule = registration.rule
        if rule.world != "call":
            if (key := str(rule.paths)) not in tested:
                watchdog.watch(rule.label)
                tested[key] = [by_path[path] for path in scopes.admitted(rule.paths, paths)]
            for rules in tested[key]:
                rules.append(registration)
    return by_path


def _run_rules(registrations: list[Registration], observation: Observation, verdict: Verdict) -> list[Pending]:
    """Record what plainly passes, and return the rest."""
    changes, pending = observation.changes, []
    by_path = _in_scope(registrations, changes)
    observation.expect([change for change in changes if any(each.rule.reads_text for each in by_path[change.path])])
    for number, change in enumerate(changes):
        watchdog.progress(f"judging file {number + 1:,} of {len(changes):,}")
        watchdog.rest()
        pending += _evaluate(_past_guards(by_path[change.path], change, verdict), observation, change, verdict)
        change.release()
    if observation.command is not None:
        pending += _evaluate([each for each in registrations if each.rule.world != "file"], observation, None, verdict)
    return pending


def _past_guards(registrations: list[Registration], change: Change, verdict: Verdict) -> list[Registration]:
    """Pass each rule whose required text is in none of the lines that differ, and return the others."""
    guarded = next((each for each in registrations if each.rule.guard), None)
    if guarded is None:
        return registrations
    try:
        runs = change.runs()
    except Failure as failure:
        raise _for_rule(failure, guarded) from None
    if runs is None:
        return registrations
    differing = "".join([text for side in runs for _, text in side])
    others, passed, path = [], verdict.passed, change.path
    for registration in registrations:
        rule = registration.rule
        if rule.guard and not pattern(*rule.guard).test(differing):
            passed.append((rule.label, path))
        else:
            others.append(registration)
    return others


def _for_rule(failure: Failure, registration: Registration) -> Failure:
    if failure.code != "too-large":
        return failure
    return Failure(failure.code, f"{failure.message} (rule {registration.rule.label}); leave it out of that scope")


def _evaluate(
    registrations: list[Registration], observation: Observation, change: Change | None, verdict: Verdict
) -> list[Pending]:
    if not registrations:
        return []
    from covenant.rules.evaluation import evaluate
    from covenant.rules.sources import World

    world, pending = World(observation, change), []
    for registration in registrations:
        rule = registration.rule
        watchdog.watch(rule.label, change.path if change else "the command")
        try:
            outcome = evaluate(rule.plan, world, blocking=registration.level == BLOCK)
        except Failure as failure:
            raise _for_rule(failure, registration) from None
        if outcome and outcome.clean:
            verdict.passed.append((rule.label, world.subject))
        elif outcome:
            pending.append((registration, change, outcome))
    return pending


def _rule_on(pending: list[Pending], assembly: Assembly, verdict: Verdict) -> None:
    from covenant.judge.findings import findings_of
    from covenant.judge.masking import Mask

    _settle_moves(pending)
    mask = Mask(assembly.masks)
    for registration, change, outcome in pending:
        label, subject = registration.rule.label, change.path if change else "-"
        watchdog.watch(label, subject)
        findings = findings_of(registration, change, outcome, mask)
        if findings or outcome.skip:
            verdict.rulings.append(Ruling(label, subject, findings, outcome.skip))
            verdict.lacks_evidence |= bool(findings) and registration.rule.reads_history
        else:
            verdict.passed.append((label, subject))


def _settle_moves(pending: list[Pending]) -> None:
    from covenant.rules.moves import settle
    from covenant.rules.relations import Violation

    by_rule: dict[Registration, list[Outcome]] = {}
    for registration, _, outcome in pending:
        if outcome.balance:
            by_rule.setdefault(registration, []).append(outcome)
    for registration, outcomes in by_rule.items():
        comparison = registration.rule.plan["relate"][0]
        balances = [outcome.balance for outcome in outcomes if outcome.balance]
        settle(balances, net=comparison.get("net", False))
        for outcome, balance in zip(outcomes, balances, strict=True):
            outcome.breaks = [(comparison, Violation(item)) for item in balance.owed]


def _merge_namesakes(verdict: Verdict, labels: set[str]) -> None:
    """Where two policies give one id different bodies, a subject still gets one row and each finding shows once."""
    from covenant.core.verdict import SEVERITY

    merged: dict[object, Ruling] = {}
    for ruling in verdict.rulings:
        first = merged.setdefault((ruling.label, ruling.subject) if ruling.label in labels else id(ruling), ruling)
        if first is not ruling:
            both = sorted(first.findings + ruling.findings, key=lambda finding: SEVERITY[finding.event])
            distinct = {(finding.path, finding.line, finding.message): finding for finding in both}
            first.findings = sorted(distinct.values(), key=lambda finding: finding.line or 0)
    verdict.rulings = list(merged.values())
    verdict.passed = [pair for pair in dict.fromkeys(verdict.passed) if pair not in merged]
