"""Judging an observation: every rule on every subject in its scope, one file at a time.

The judge says what breaks. What that costs is decided afterwards, in `approval.py`.
"""

import contextlib
import os
from collections.abc import Hashable, Iterable, Iterator

from msgspec import Struct

from covenant.core import watchdog
from covenant.core.errors import Failure
from covenant.core.files import relative
from covenant.core.folding import Folding
from covenant.core.observation import Change, Observation
from covenant.core.text import trim
from covenant.core.verdict import Level, PassGroup, Ruling, Stage
from covenant.judge.backlog import Backlog, Held
from covenant.judge.new_waivers import new_waivers
from covenant.judge.protection import Protection, Trespass
from covenant.judge.rulebook import Rulebook, RuleInForce
from covenant.judge.selection import RuleSet, only_moved, rules_by_path
from covenant.judge.wanted import Wanted
from covenant.rules.evaluation import RuleResult, evaluate
from covenant.rules.items import Item, Skip
from covenant.rules.moves import forgive_merged, keep_only_spare, settle
from covenant.rules.relations import Covered, Violation
from covenant.rules.subject import Subject, SubjectKind
from covenant.syntax.questions import Unanswered

_FILES_PER_REPORT = 32


class Breach(Struct):
    """A rule that did not plainly pass on a file, or on the command if `change` is None."""

    rule: RuleInForce
    change: Change | None
    outcome: RuleResult

    @property
    def subject(self) -> str:
        """As the rule's own policy spells it."""
        return self.change.path if self.change else "-"


class Judgment(Struct, frozen=True):
    rulebook: Rulebook
    root: str
    base: str | None
    trespasses: list[Trespass]
    breaches: list[Breach]
    skips: list[Ruling]
    passes: list[PassGroup]


def judge(rulebook: Rulebook, observation: Observation, protection: Protection | None = None) -> Judgment:
    """`protection` is for a caller that has built that of this rulebook already."""
    judgment = Judgment(rulebook, observation.root, observation.base, [], [], list(observation.unjudged), [])
    try:
        if observation.targets:
            protection = protection or Protection(rulebook, observation.root)
            judgment.trespasses.extend(protection.trespasses(observation))
        for folder, rules in rulebook.by_folder().items():
            view = observation.seen_from(folder) if folder else observation
            if folder and not view.changes:
                continue
            hearing = _Hearing(view, rulebook.folding)
            judgment.breaches.extend(hearing.own_breaches(rules))
            for labels, subject in hearing.passes:
                judgment.passes.append((labels, from_root(observation.root, folder, subject)))
    finally:
        watchdog.rest()
    return judgment


def from_root(root: str, folder: str, path: str) -> str:
    """A path of the policy in a folder, as the observed project spells it."""
    if not folder or path == "-":
        return path
    return relative(os.path.normpath(os.path.join(root, folder, path)), root)


class _Hearing:
    """The rules of one folder on one observation."""

    def __init__(self, observation: Observation, folding: Folding) -> None:
        self.passes: list[PassGroup] = []
        self._observation = observation
        self._folding = folding
        self._backlog = Backlog()
        self._only_moved: set[Change] = set()
        observation.memo.clear()
        observation.folding = folding

    def own_breaches(self, rules: list[RuleInForce]) -> list[Breach]:
        """A merge answers only for what is new against every parent."""
        breaches = self._outside_ignored_files(self._breaches(rules))
        broken = list(dict.fromkeys(breach.rule for breach in breaches if breach.outcome.breaks))
        for parent in self._observation.other_parents if broken else ():
            theirs = _Hearing(parent, self._folding)._breaches(broken)
            _keep_common(breaches, theirs, {change.path for change in parent.changes})
        if self._observation.stage == Stage.BEFORE:
            breaches += self._new_waivers(rules, breaches)
        return breaches

    def _new_waivers(self, rules: list[RuleInForce], breaches: list[Breach]) -> list[Breach]:
        waivable = [each for each in rules if all(terms.allows_comments for terms in each.terms)]
        if not waivable:
            return []
        broken = {
            (breach.rule, violation.item.place.path, violation.item.place.line)
            for breach in breaches
            for _, violation in breach.outcome.breaks
            if violation.item.place
        }
        found = []
        for change in (change for change in self._observation.changes if not change.by_name_only):
            for each, result in new_waivers(waivable, change, broken, self._folding):
                found.append(Breach(each, change, result))
        return found

    def _breaches(self, rules: list[RuleInForce]) -> list[Breach]:
        changes = self._observation.changes
        breaches = self._judge_files(rules, [change for change in changes if not change.by_name_only])
        about_names = [each for each in rules if not each.rule.reads_text]
        breaches += self._judge_files(about_names, [change for change in changes if change.by_name_only])
        breaches += self._judge_command(rules)
        breaches += self._judge_commits(rules) + self._judge_tool(rules)
        self._settle_moves(breaches)
        return [breach for breach in breaches if breach.outcome.applies]

    def _judge_files(self, rules: list[RuleInForce], changes: list[Change]) -> list[Breach]:
        if not any(each.rule.subject_kind.takes_files for each in rules):
            return []
        in_scope = rules_by_path(rules, [change.path for change in changes], self._folding)
        changes = [change for change in changes if in_scope[change.path].rules]
        self._only_moved |= only_moved(changes, in_scope)
        self._observation.expect([change for change in changes if in_scope[change.path].reads_text])
        breaches = []
        with self._backlog:
            for number, change in enumerate(changes):
                if number % _FILES_PER_REPORT == 1:
                    watchdog.progress(f"judging file {number:,} of {len(changes):,}")
                breaches += self._judge_file(in_scope[change.path], change)
                breaches += self._judge_again(self._backlog.ready())
            breaches += self._judge_again(self._backlog.rest())
        order = {change.path: number for number, change in enumerate(changes)}
        return sorted(breaches, key=lambda breach: order[breach.subject])

    def _judge_again(self, held: Iterable[Held]) -> list[Breach]:
        breaches = []
        for rules, subject in held:
            breaches += self._evaluate_on(rules, subject)
        return breaches

    def _judge_file(self, rules: RuleSet, change: Change) -> list[Breach]:
        try:
            cleared, others = rules.screen(change)
            breaches = self._evaluate(others, change)
        except Failure as failure:
            if failure.code != "too-large":
                raise
            change.release()
            return self._judge_oversized(rules.rules, change)
        self.passes.append((cleared, change.path))
        return breaches

    def _judge_oversized(self, rules: list[RuleInForce], change: Change) -> list[Breach]:
        """Text above the limit refuses the change only for a rule that would, and that cannot do without it."""
        same_text = self._holders_of_same_text(change)
        breaches = []
        for each in rules:
            stays_in_scope = bool(self._observation.admitted(each.rule.paths, same_text))
            if stays_in_scope and each.rule.compares_lines:
                self.passes.append(((each.rule.label,), change.path))
                continue
            try:
                breaches += self._evaluate([each], change.without_old_text() if each.rule.only_additions else change)
            except Failure as failure:
                if failure.code != "too-large":
                    raise
                if each.level != Level.ADVISE and not stays_in_scope:
                    advice = f"(rule {each.rule.label}); leave it out of that scope"
                    raise Failure(failure.code, f"{failure.message} {advice}") from None
                breaches.append(Breach(each, change, RuleResult(skip=Skip().reason)))
        return breaches

    def _holders_of_same_text(self, change: Change) -> list[str]:
        """The file itself if only its mode has changed, or its other name if it was only renamed."""
        if change.kind == "modify":
            return [change.path] if change.old_blob and change.old_blob == change.new_blob else []
        blobs = change.old_blob, change.new_blob
        others = self._observation.changes if any(blobs) else []
        return [other.path for other in others if (other.new_blob, other.old_blob) == blobs]

    def _judge_command(self, rules: list[RuleInForce]) -> list[Breach]:
        if self._observation.command is None:
            return []
        about_calls = RuleSet([each for each in rules if each.rule.subject_kind.takes_calls])
        cleared, others = about_calls.screen_command(self._observation.command)
        self.passes.append((cleared, "-"))
        return self._evaluate(others, None)

    def _judge_commits(self, rules: list[RuleInForce]) -> list[Breach]:
        on_messages = [each for each in rules if each.rule.subject_kind.takes_messages]
        on_branches = [each for each in rules if each.rule.subject_kind is SubjectKind.BRANCH]
        breaches = []
        if on_messages and self._observation.messages():
            breaches += self._evaluate(on_messages, None)
        if on_branches and self._observation.branches() != []:
            breaches += self._evaluate(on_branches, None)
        return breaches

    def _judge_tool(self, rules: list[RuleInForce]) -> list[Breach]:
        if self._observation.tool is None:
            return []
        on_names = [each for each in rules if each.rule.subject_kind is SubjectKind.TOOL]
        on_reads = [each for each in rules if each.rule.subject_kind is SubjectKind.READ]
        if on_reads and not self._observation.may_read():
            on_reads = []
        return self._evaluate(on_names + on_reads, None)

    def _evaluate(self, rules: list[RuleInForce], change: Change | None) -> list[Breach]:
        subject = Subject(self._observation, change)
        subject.is_only_moved = change in self._only_moved
        return self._evaluate_on(rules, subject)

    def _evaluate_on(self, rules: list[RuleInForce], subject: Subject) -> list[Breach]:
        """The file's text is let go, unless a rule has to wait for its syntax tree."""
        change = subject.change
        breaches, passed, waiting = [], [], []
        for each in rules:
            watchdog.watch(each.rule.label, change.path if change else "the command")
            try:
                outcome = evaluate(each.rule.plan, subject, blocking=each.level != Level.ADVISE)
            except Unanswered:
                waiting.append(each)
                continue
            if outcome is None:
                continue
            if outcome.clean:
                passed.append(each.rule.label)
            else:
                breaches.append(Breach(each, change, outcome))
        if rules:
            watchdog.rest()
            self.passes.append((tuple(passed), subject.name))
        if waiting:
            self._backlog.add(waiting, subject)
        elif change:
            change.release()
        return breaches

    def _settle_moves(self, breaches: list[Breach]) -> None:
        """A line that one file gains is old if another file of the change has lost it."""
        owing = [breach.rule for breach in breaches if breach.outcome.balance and breach.outcome.balance.owed]
        inherited = []
        if owing and self._observation.inherited:
            aside = _Hearing(self._observation, self._folding)
            inherited = aside._judge_files(list(dict.fromkeys(owing)), self._observation.inherited)
            inherited += aside._spared_by_unparsed_files(breaches, self._observation.inherited, inherited)
            for each in set(owing):
                theirs = (breach.outcome.balance for breach in inherited if breach.rule is each)
                keep_only_spare(list(filter(None, theirs)))
        spared = self._spared_by_unparsed_files(breaches, self._observation.changes, breaches)
        by_rule: dict[RuleInForce, list[Breach]] = {}
        for breach in inherited + breaches + spared:
            if breach.outcome.balance:
                by_rule.setdefault(breach.rule, []).append(breach)
        for each, files in by_rule.items():
            comparison = each.rule.plan.relate[0]
            balances = [(breach.change, breach.outcome.balance) for breach in files if breach.outcome.balance]
            net = comparison.relation == Covered(net=True)
            keeps_code = net and each.rule.reads_syntax
            settle(balances, net=net, pooled=keeps_code)
            if keeps_code and each.rule.defined_by_pack:
                forgive_merged(balances)
            for breach, (_, balance) in zip(files, balances, strict=True):
                breach.outcome.breaks = [(comparison, Violation(item)) for item in balance.owed]

    def _spared_by_unparsed_files(
        self, breaches: list[Breach], changes: list[Change], known: list[Breach]
    ) -> list[Breach]:
        """Parsing is costly, so a file that owes nothing is asked what it can spare only if another is short."""
        short: dict[RuleInForce, list[Item]] = {}
        for breach in breaches:
            balance = breach.outcome.balance
            if breach.rule.rule.reads_syntax and balance and balance.is_short():
                short[breach.rule] = []
        if not short:
            return []
        created: dict[Change, None] = {}
        for breach in breaches:
            balance = breach.outcome.balance
            # What looks like an edit counts too, since the old match may turn out to have moved away.
            if breach.rule in short and balance and balance.owed:
                short[breach.rule] += balance.owed
                if breach.change and breach.change.kind == "create":
                    created[breach.change] = None
        changes = [change for change in changes if not (change.by_name_only or change in self._only_moved)]
        balanced = {(breach.rule, breach.change) for breach in known}
        in_scope = rules_by_path(list(short), [change.path for change in changes], self._folding)
        wanted = Wanted(short, list(created))
        self._observation.expect([change for change in changes if change.kind != "create"])
        asked = []
        for change in changes:
            rules = [each for each in in_scope[change.path].rules if (each, change) not in balanced]
            with _unless_too_large():
                rules = wanted.worth_asking(rules, change)
                if rules:
                    asked.append((rules, change))
        return _Hearing(self._observation, self._folding)._spares(asked)

    def _spares(self, asked: list[tuple[list[RuleInForce], Change]]) -> list[Breach]:
        spared = []
        self._observation.expect([change for _, change in asked])
        with self._backlog:
            for rules, change in asked:
                with _unless_too_large():
                    spared += self._evaluate_on(rules, Subject(self._observation, change, only_spares=True))
                spared += self._judge_again(self._backlog.ready())
            return spared + self._judge_again(self._backlog.rest())

    def _outside_ignored_files(self, breaches: list[Breach]) -> list[Breach]:
        """Packs are about what gets committed. An ignored file is where a secret belongs."""
        of_packs = [each for each in breaches if each.rule.rule.defined_by_pack and each.change and each.outcome.breaks]
        if not of_packs:
            return breaches
        ignored = self._observation.ignored({breach.subject for breach in of_packs})
        for breach in of_packs:
            if breach.subject in ignored:
                breach.outcome.breaks = []
        return breaches


@contextlib.contextmanager
def _unless_too_large() -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        if failure.code != "too-large":
            raise


def _keep_common(breaches: list[Breach], theirs: list[Breach], their_files: set[str]) -> None:
    common = {_identity(breach, violation) for breach in theirs for _, violation in breach.outcome.breaks}
    for breach in breaches:
        if breach.subject in their_files:
            breach.outcome.breaks = [each for each in breach.outcome.breaks if _identity(breach, each[1]) in common]


def _identity(breach: Breach, violation: Violation) -> Hashable:
    """Line numbers are left out, since they differ from parent to parent."""
    place = violation.item.place
    return breach.rule, breach.subject, place and trim(place.text)
