"""The rules in force, told to an agent before it can break them."""

from collections.abc import Iterator, Sequence

from covenant.core.text import count, printable, shorten
from covenant.core.verdict import GRAVITY, Level, Stage
from covenant.hosts.settings import guarded_paths
from covenant.judge.rulebook import Rulebook, RuleInForce
from covenant.policy.model import Policy, ProtectedEntry

BRIEF_CHARACTERS = 2000
_OPENING = "This project is gated by pdks. A blocked call does not run, and only a human can approve it."
_POINTER = "Run `pdks brief` for every rule with its reason."
_PROTECTED = {
    Level.BLOCK: "Protected, so ask the human to change them",
    Level.ASK: "Changing these needs a human's yes",
    Level.ADVISE: "Better left to a human",
}
_SHORT_LIST, _SHORT_REASON = 200, 90


def brief(policies: Sequence[Policy], limit: int | None = None) -> str:
    """The fullest form that fits. The reasons of the project's own rules are the last to go."""
    every = Rulebook(policies, Stage.GIT).rules + Rulebook(policies, Stage.BEFORE).rules
    rules = sorted({each.rule.label: each for each in every}.values(), key=lambda each: -GRAVITY[each.level])
    entries = list({entry.name: entry for policy in policies for entry in policy.protected}.values())
    for lines in _forms(entries, rules):
        text = "".join(f"{printable(line)}\n" for line in lines)
        if limit is None or len(text) <= limit:
            break
    return text


def _forms(entries: list[ProtectedEntry], rules: list[RuleInForce]) -> Iterator[list[str]]:
    own = [each for each in rules if not each.rule.defined_by_pack]
    of_packs = [each for each in rules if each.rule.defined_by_pack]
    yield [_OPENING, *_protected(entries, with_reasons=True), *map(_in_full, own + of_packs)]

    packs = ", ".join(dict.fromkeys(each.rule.label.partition("/")[0] for each in of_packs))
    closing = [f"Packs: {packs}. {_POINTER}" if packs else _POINTER]
    entries = [entry for entry in entries if entry.name not in guarded_paths()]  # No agent has business there.
    yield [_OPENING, *_protected(entries, with_reasons=True), *map(_in_full, own), *closing]

    opening = [_OPENING, *_protected(entries, with_reasons=False)]
    yield [*opening, *map(_reason_only, own), *closing]

    reasons = [shorten(_reason_only(each), len(each.rule.label) + _SHORT_REASON) for each in own]
    for told in range(min(len(own), BRIEF_CHARACTERS // 10), -1, -1):
        others = [each.rule.label for each in own[told:]]
        rest = [f"{count(len(others), 'more rule')}: {_as_many_as_fit(others)}"] if others else []
        yield [*opening, *reasons[:told], *rest, *closing]


def _protected(entries: list[ProtectedEntry], *, with_reasons: bool) -> list[str]:
    lines = []
    for level, heading in _PROTECTED.items():
        at_level = [entry for entry in entries if entry.level == level]
        if at_level and with_reasons:
            names = [f"{entry.name} ({entry.why})" if entry.why else entry.name for entry in at_level]
            lines.append(f"{heading}: {', '.join(names)}")
        elif at_level:
            lines.append(f"{heading}: {_as_many_as_fit([entry.name for entry in at_level])}")
    return lines


def _in_full(each: RuleInForce) -> str:
    if each.rule.defined_by_pack or not each.rule.plan.why or not each.rule.about.summary:
        return _reason_only(each)
    return f"{_reason_only(each)} — {each.rule.about.summary}"


def _reason_only(each: RuleInForce) -> str:
    reason = each.rule.plan.why or each.rule.about.summary or "see the config"
    return f"- {each.rule.label} ({each.level}): {reason}"


def _as_many_as_fit(names: list[str]) -> str:
    text = printable(", ".join(names))
    if len(text) <= _SHORT_LIST:
        return text
    whole_names, _, _ = text[:_SHORT_LIST].rpartition(", ")
    return f"{whole_names}, …"
