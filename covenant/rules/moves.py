"""The `covered` relation of `forbid` and `keep`, which is settled over the whole change because lines move.

Each item of one side must be cancelled by an item of the other: an equal line in its own file, else an equal line
that another file can spare, else any item of its key in its own file, which is that line edited. A file that is
renamed stays its own file.
"""

from __future__ import annotations

from covenant.core.text import trim
from covenant.rules.combinators import cancel, key_and_value, key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Change
    from covenant.rules.items import Item

# Above this many candidate pairs, edited lines are paired in order rather than by likeness.
_MAX_PAIRS = 400
# A line that more files than this have does not point to the one that was renamed.
_MAX_HOLDERS = 50
_RENAMED = 0.5  # The share of lines that the two names of a file have in common.


class Balance:
    """One file's items that are not covered yet, and those that it has to spare."""

    __slots__ = ("fell", "owed", "spare")

    def __init__(self, items: list[Item], cover: list[Item]) -> None:
        self.owed, self.spare = cancel(items, cover, key_and_value)
        self.fell = len(items) > len(cover)

    def join(self, other: Balance) -> None:
        """Take over what the same file has to spare under its other name."""
        self.fell = len(self.owed) > len(other.spare)
        self.owed, self.spare = cancel(self.owed, other.spare, key_and_value)
        other.spare = []


def settle(files: list[tuple[Change | None, Balance]], *, net: bool) -> None:
    """Leave in each `owed` only what nothing covers. With `net`, a file that is no worse off owes nothing."""
    balances = [balance for _, balance in files]
    _join_renamed([(change, balance) for change, balance in files if change and change.kind != "modify"])
    for balance in balances:
        if net and not balance.fell:
            balance.owed = []
    owed = [item for balance in balances for item in balance.owed]
    spare = [item for balance in balances for item in balance.spare]
    unmoved = {id(item) for side in cancel(owed, spare, key_and_value) for item in side}
    for balance in balances:
        own = ([item for item in side if id(item) in unmoved] for side in (balance.owed, balance.spare))
        balance.owed = _not_edits(*own)


def _join_renamed(files: list[tuple[Change, Balance]]) -> None:
    """Of created and deleted files, one kind can only owe and the other only spare. Pair those that are half alike."""
    owed = [item for _, balance in files for item in balance.owed]
    spare = [item for _, balance in files for item in balance.spare]
    if not all(cancel(owed, spare, key_and_value)):
        return  # Nothing was edited, so no file needs reading again.
    lines = {balance: _lines_of(change) for change, balance in files}
    paths = {balance: change.path for change, balance in files}
    holders: dict[int, list[Balance]] = {}
    for balance, own in lines.items():
        for line in own if balance.spare else ():
            holders.setdefault(line, []).append(balance)
    pairs = []
    for balance, own in lines.items():
        telling = [each for line in own if balance.owed and len(each := holders.get(line, ())) <= _MAX_HOLDERS]
        for other in sorted({other for each in telling for other in each}, key=paths.__getitem__):
            if (share := len(own & lines[other]) / max(len(own), len(lines[other]))) >= _RENAMED:
                pairs.append((share, balance, other))
    joined: set[Balance] = set()
    for _, balance, other in sorted(pairs, key=lambda pair: -pair[0]):
        if balance not in joined and other not in joined:
            joined |= {balance, other}
            balance.join(other)


def _lines_of(change: Change) -> set[int]:
    text = change.sides()[change.kind == "create"]
    change.release()
    return set(map(hash, filter(None, map(trim, text.split("\n"))))) if isinstance(text, str) else set()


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
