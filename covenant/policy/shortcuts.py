"""Rewrites that make a plan quicker and never change its verdict."""

from __future__ import annotations

from typing import Any

from covenant.policy.body import Body, Step, source
from covenant.policy.literals import required_literals, required_text

_PATTERN_STEPS = ("matches", "keyByPattern", "allMatches")
_PER_ITEM_STEPS = (*_PATTERN_STEPS, "filter", "select", "field", "items", "keyBy", "lines", "commandsRun")
_FILE_KINDS = {"path", "side", "state", "differing", "existing", "missingKeys", "command"}
_HISTORY_STEPS = {"toolUses": "toolCalls", "userTexts": "userMessages"}


def add_shortcuts(body: Body) -> list[str] | None:
    """Rewrite the plan. Returns a pattern that the differing lines or the commands must match to break it.

    With the flag `m`, it is either whole side of the file that must match.
    """
    plan = body.plan
    for name, steps in plan["extract"].items():
        _sieve_lines(steps)
        if not {head["kind"] for head in body.heads([name])} & _FILE_KINDS:
            steps[0]["shared"] = True
        if steps[0].get("kind") == "transcript":
            steps[:] = _fold_history(steps, any_will_do=_only_counted(plan, name))
    if "scope" in plan or "when" in plan:
        return None
    first = plan["extract"][plan["relate"][0]["operands"][0]]
    if plan["relate"][0]["op"] == "covered" or first[0].get("verbatim"):  # forbid and keep; forbidCommand.
        guard = _literals([step for step in first if "re" in step])
        return [guard[0], guard[1] + "m"] if guard and first[0].get("whole") else guard
    pairs = [_added_lines_only(plan["extract"], comparison) for comparison in plan["relate"]]
    if not all(pairs):
        return None
    plan["trial"] = _on_differing_lines(plan["extract"])
    return _literals([pair[2] for pair in pairs if pair])


def path_literal(scope: list[list[list[Any]]]) -> str:
    """Text that every path in the scope holds, so that a rule about other folders is never even compiled."""
    admitting = ([row[0] for row in clause if row[2]] for clause in scope)
    texts = [required_text(sources[0]) for sources in admitting if len(sources) == 1]
    return max((text for text in texts if "?" not in text), key=len, default="")  # `?` stands in for a bad byte.


def _literals(steps: list[Step]) -> list[str] | None:
    return required_literals((step["re"], bool(step.get("i"))) for step in steps)


def _sieve_lines(steps: list[Step]) -> None:
    """Spare making an item of each line that the next step's pattern cannot match."""
    for index, step in enumerate(steps):
        following = steps[index + 1] if index + 1 < len(steps) else {}
        if step["op"] == "occurrences":
            steps[index] = {**step, "literal": _literals([step])}
        elif step["op"] == "lines" and following.get("op") in _PATTERN_STEPS:
            steps[index] = {**step, "literal": _literals([following])}


def _added_lines_only(extract: dict[str, list[Step]], comparison: Step) -> list[Step] | None:
    """The pipeline over `post`, if the comparison is that it yields no key that the same one over `pre` does not.

    Lines that both sides have then cancel out, provided that the keys come from their text and not their numbers.
    """
    fresh = extract[comparison["operands"][0]]
    if comparison["op"] != "empty" or [step["op"] for step in fresh] != ["onlyIn"]:
        return None
    new, old = (extract[name] for name in fresh[0]["operands"])
    heads = [(steps[0].get("kind"), steps[0].get("side"), steps[0].get("supply")) for steps in (new, old)]
    ops = [step["op"] for step in new[1:]]
    same_steps = heads == [("side", "post", "empty"), ("side", "pre", "empty")] and _bare(new[1:]) == _bare(old[1:])
    by_text = ops[:1] == ["lines"] and set(ops[1:]) <= set(_PATTERN_STEPS) and set(ops[1:]) - {"matches"}
    return new if same_steps and by_text else None


def _bare(steps: list[Step]) -> list[tuple[object, ...]]:
    return [(step["op"], step.get("re"), bool(step.get("i"))) for step in steps]


def _on_differing_lines(extract: dict[str, list[Step]]) -> dict[str, list[Step]]:
    return {
        name: [source("differing", side=head["side"]) if head.get("kind") == "side" else head, *steps]
        for name, (head, *steps) in extract.items()
    }


def _only_counted(plan: Step, name: str) -> bool:
    """Whether all that matters about an extraction is that it has an item."""
    users = [*plan["relate"], *plan.get("witness", []), *(steps[0] for steps in plan["extract"].values())]
    return all(user["op"] == "nonEmpty" for user in users if name in user.get("operands", ()))


def _fold_history(steps: list[Step], *, any_will_do: bool) -> list[Step]:
    """Move into the source the steps that `rules.history` can run on a batch of records at a time."""
    head, *rest = steps
    if not rest or rest[0]["op"] not in _HISTORY_STEPS:
        return steps
    records = _HISTORY_STEPS[rest[0]["op"]]
    each, fold = [rest.pop(0)], []
    if records == "toolCalls":  # A human's turn carries the time of observation, which must be set anew first.
        while rest and rest[0]["op"] in _PER_ITEM_STEPS:
            each.append(rest.pop(0))
        if rest and rest[0]["op"] in ("first", "afterLast"):
            fold.append(rest.pop(0))
    if not rest and not fold and any_will_do:
        fold.append({"op": "first"})
    return [{**head, "records": records, "each": each, "fold": fold}, *rest]
