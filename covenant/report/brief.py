"""The rules in force, told to an agent before it can break them."""

from collections.abc import Sequence

from covenant.core.text import count, printable
from covenant.core.verdict import Level, Stage
from covenant.judge.rulebook import Rulebook, RuleInForce
from covenant.policy.model import Policy

BRIEF_CHARACTERS = 2000
_OPENING = "This project is gated by pdks. A blocked call does not run, and only a human can open a block."
_POINTER = "Run `pdks brief` for every rule with its reason."


def brief(policies: Sequence[Policy], limit: int | None = None) -> str:
    """The full text if it fits the limit; else packs by name alone; else a synopsis."""
    paths = list(dict.fromkeys(entry.name for policy in policies for entry in policy.protected))
    every = Rulebook(policies, Stage.GIT).rules + Rulebook(policies, Stage.BEFORE).rules
    by_label = {each.rule.label: each for each in every}
    rules = sorted(by_label.values(), key=lambda each: each.level != Level.BLOCK)
    packs = [each for each in rules if each.rule.defined_by_pack]
    own = [_line(each) for each in rules if not each.rule.defined_by_pack]
    head = [_OPENING, f"Protected, so ask the human to change them: {', '.join(paths)}"]
    names = ", ".join(dict.fromkeys(each.rule.label.partition("/")[0] for each in packs))
    in_full = [*head, *own, *map(_line, packs)]
    packs_by_name = [*head, *own, f"Packs: {names}.", _POINTER]
    for lines in (in_full, packs_by_name):
        text = "".join(f"{printable(line)}\n" for line in lines)
        if limit is None or len(text) <= limit:
            return text
    return _synopsis(paths, rules, limit or 0)


def _line(in_force: RuleInForce) -> str:
    rule = in_force.rule
    parts = [rule.plan.why, "" if rule.defined_by_pack else rule.about.summary]
    return f"- {rule.label} ({in_force.level}): {' — '.join(filter(None, parts)) or 'see the config'}"


def _synopsis(paths: list[str], rules: list[RuleInForce], limit: int) -> str:
    blocking = [each.rule.label for each in rules if each.level == Level.BLOCK]
    advising = [each.rule.label for each in rules if each.level != Level.BLOCK]
    groups = {"protected path": paths, "blocking rule": blocking, "advising rule": advising}
    room = (limit - len(_OPENING) - len(_POINTER)) // len(groups) - 40
    lines = [f"{count(len(names), noun)}: {_as_many_as_fit(names, room)}" for noun, names in groups.items() if names]
    return "".join(f"{line}\n" for line in (_OPENING, *lines, _POINTER))


def _as_many_as_fit(names: list[str], room: int) -> str:
    text = printable(", ".join(names))
    if len(text) <= room:
        return text
    whole_names, _, _ = text[:room].rpartition(", ")
    return f"{whole_names}, …"
