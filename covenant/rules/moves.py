"""The `covered` relation of `forbid` and `keep`, which is settled over the whole change because lines move.

Each item of one side must be cancelled by an item of the other: an equal line in its own file, else an equal line
that another file can spare, else any item of its key in its own file, which is that line edited.
"""

from __future__ import annotations

from covenant.rules.combinators import cancel, key_and_value, key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.rules.items import Item

# Above this many candidate pairs, edited lines are paired in order rather than by likeness.
_MAX_PAIRS = 400


class Balance:
    """One file's items that are not covered yet, and those that it has to spare."""

    __slots__ = ("fell", "owed", "spare")

    def __init__(self, items: list[Item], cover: list[Item]) -> None:
        self.owed, self.spare = cancel(items, cover, key_and_value)
        self.fell = len(items) > len(cover)


def settle(balances: list[Balance], *, net: bool) -> None:
    """Leave in each `owed` only what nothing covers. With `net`, a file that is no worse off owes nothing."""
    for balance in balances:
        if net and not balance.fell:
            balance.owed = []
    owed = [item for balance in balances for item in balance.owed]
    spare = [item for balance in balances for item in balance.spare]
    unmoved = {id(item) for side in cancel(owed, spare, key_and_value) for item in side}
    for balance in balances:
        own = ([item for item in side if id(item) in unmoved] for side in (balance.owed, balance.spare))
        balance.owed = _not_edits(*own)


def _not_edits(owed: list[Item], spare: list[Item]) -> list[Item]:
    if len(owed) < 2 or len(owed) * len(spare) > _MAX_PAIRS:
        return cancel(owed, spare, key_of)[0]
    for old in spare:
        if candidates := [item for item in owed if item.key == old.key]:
            owed.remove(max(candidates, key=lambda item: _likeness(item.value, old.value)))
    return owed


def _likeness(one: str, other: str) -> float:
    """The share of character pairs that two lines have in common."""
    a, b = ({text[at : at + 2] for at in range(min(len(text), 200))} for text in (one, other))
    return len(a & b) / (len(a | b) or 1)
