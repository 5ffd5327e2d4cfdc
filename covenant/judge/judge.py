"""Judging an observation: every rule on every world in its scope, one file at a time."""

from __future__ import annotations

from covenant.core import scopes, watchdog
from covenant.core.errors import Failure
from covenant.core.patterns import pattern
from covenant.core.verdict import BLOCK, SEVERITY, Passes, Ruling, Verdict
from covenant.judge.protection import Protection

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
        pending = _run_rules(assembly.registrations, observation, verdict)
        if pending:
            _rule_on(pending, assembly, verdict)
    finally:
        watchdog.rest()
    if len({each.rule.label for each in assembly.registrations}) < len(assembly.registrations):
        _merge_namesakes(verdict, {each.rule.label for each in assembly.registrations})
    return verdict


class _RuleSet:
    """The rules that some files all have in scope."""

    def __init__(self, registrations: list[Registration]) -> None:
        self.registrations = registrations
        self.reads_text = any(each.rule.reads_text for each in registrations)
        self._guards = [(each, pattern(*each.rule.guard).test) for each in registrations if each.rule.guard]
        self._labels = tuple(each.rule.label for each, _ in self._guards)
        self._unguarded = [each for each in registrations if not each.rule.guard]

    def sift(self, change: Change) -> tuple[tuple[str, ...], list[Registration]]:
        """The labels of the rules whose required text is in none of the lines that differ, and the other rules."""
        try:
            runs = change.runs() if self._guards else None
        except Failure as failure:
            raise _for_rule(failure, self._guards[0][0]) from None
        if runs is None:
            return (), self.registrations
        return self._sift("".join([text for side in runs for _, text in side]))

    def sift_command(self, command: str) -> tuple[tuple[str, ...], list[Registration]]:
        if not self._guards:
            return (), self.registrations
        from covenant.shell.runs import commands_run

        return self._sift("\n".join(commands_run(command)))

    def _sift(self, text: str) -> tuple[tuple[str, ...], list[Registration]]:
        suspects = [each for each, test in self._guards if test(text)]
        if not suspects:
            return self._labels, self._unguarded
        cleared = tuple(each.rule.label for each, _ in self._guards if each not in suspects)
        return cleared, [each for each in self.registrations if not each.rule.guard or each in suspects]


def _in_scope(registrations: list[Registration], paths: list[str]) -> dict[str, _RuleSet]:
    """For each path, its rules. Each distinct scope is tested once, and has a bit in a path's membership."""
    membership, every_path = dict.fromkeys(paths, 0), "\0".join(paths)
    bits: dict[str, int] = {}
    candidates = []
    for registration in registrations if paths else ():
        rule = registration.rule
        if rule.world == "call" or rule.path_literal not in every_path:
            continue
        if (scope := str(rule.paths)) not in bits:
            bits[scope] = bit = 1 << len(bits)
            if not rule.scope_is_tame:
                watchdog.watch(rule.label)
            for path in scopes.admitted(rule.paths, paths):
                membership[path] |= bit
        candidates.append((bits[scope], registration))
    sets = {mask: _RuleSet([each for bit, each in candidates if bit & mask]) for mask in set(membership.values())}
    return {path: sets[mask] for path, mask in membership.items()}


def _run_rules(registrations: list[Registration], observation: Observation, verdict: Verdict) -> list[Pending]:
    """Record what plainly passes, and return the rest."""
    changes, pending = observation.changes, []
    rules = _in_scope(registrations, [change.path for change in changes])
    watchdog.rest()
    observation.expect([change for change in changes if rules[change.path].reads_text])
    for number, change in enumerate(changes):
        if number % _FILES_PER_REPORT == 1:
            watchdog.progress(f"judging file {number:,} of {len(changes):,}")
        cleared, others = rules[change.path].sift(change)
        verdict.passed.add(cleared, change.path)
        pending += _evaluate(others, observation, change, verdict)
        change.release()
    if observation.command is not None:
        about_calls = _RuleSet([each for each in registrations if each.rule.world != "file"])
        cleared, others = about_calls.sift_command(observation.command)
        verdict.passed.add(cleared, "-")
        pending += _evaluate(others, observation, None, verdict)
    return pending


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

    world, pending, passed = World(observation, change), [], []
    for registration in registrations:
        rule = registration.rule
        watchdog.watch(rule.label, change.path if change else "the command")
        try:
            outcome = evaluate(rule.plan, world, blocking=registration.level == BLOCK)
        except Failure as failure:
            raise _for_rule(failure, registration) from None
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
            verdict.passed.add((label,), subject)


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
    merged: dict[object, Ruling] = {}
    for ruling in verdict.rulings:
        first = merged.setdefault((ruling.label, ruling.subject) if ruling.label in labels else id(ruling), ruling)
        if first is not ruling:
            both = sorted(first.findings + ruling.findings, key=lambda finding: SEVERITY[finding.event])
            distinct = {(finding.path, finding.line, finding.message): finding for finding in both}
            first.findings = sorted(distinct.values(), key=lambda finding: finding.line or 0)
    verdict.rulings = list(merged.values())
    by_subject: dict[str, tuple[str, ...]] = {}
    for passed, subject in verdict.passed.groups:
        by_subject[subject] = by_subject.get(subject, ()) + passed
    verdict.passed = Passes()
    for subject, passed in by_subject.items():
        verdict.passed.add(tuple(label for label in dict.fromkeys(passed) if (label, subject) not in merged), subject)
