"""The `covered` relation of `forbid` and `keep`, which is settled over the whole change because lines move.

Each item of one side must be cancelled by an item of the other: an equal line in its own file, else an equal line
that another file can spare, else any item of its key in its own file, which is that line edited. A file that is
renamed stays its own file.
"""

from collections.abc import Hashable

from covenant.core.observation import Change
from covenant.polydeukes.values import string_form
from covenant.rules.combinators import cancel, key_and_value, key_of
from covenant.rules.items import Item
from covenant.rules.merges import unmerged
from covenant.rules.renames import MAX_HOLDERS, RENAMED, lines_of

# Above this many candidate pairs, edited lines are paired in order rather than by likeness.
_MAX_PAIRS = 400


class Balance:
    """One file's items that are not covered yet, and those that it has to spare."""

    def __init__(self, items: list[Item], cover: list[Item]) -> None:
        self.cover = cover
        changed = cancel(items, cover, _key_and_sameness)
        # Matches of several lines can start alike. One may then have slid into the place of another, or be it edited.
        as_slid = cancel(*cancel(*changed, _sameness), key_and_value)
        as_edited = cancel(*cancel(*changed, key_and_value), _sameness)
        self.owed, self.spare = min(as_slid, as_edited, key=lambda rest: len(rest[0]))

    def is_short(self) -> bool:
        """Whether it owes more than its own edits explain."""
        return bool(_not_edits(self.owed, self.spare))

    def join(self, other: "Balance") -> None:
        """Take over what the same file has to spare under its other name."""
        self.owed, self.spare = cancel(self.owed, other.spare, _sameness)
        other.spare = []


def settle(files: list[tuple[Change | None, Balance]], *, net: bool, pooled: bool = False) -> None:
    """Leave in each `owed` only what nothing covers. With `net`, a file that is no worse off owes nothing.

    With `pooled`, a file that is seen to be split may have the rest of its items rewritten on the way.
    """
    balances = [balance for _, balance in files]
    _join_renamed([(change, balance) for change, balance in files if change and change.kind != "modify"])
    for balance in balances:
        if net and not balance.is_short():
            balance.owed = []
    owed, spare = _unmoved(balances)
    unmoved = {*owed, *spare}
    if pooled:
        _pool(files, unmoved)
    for balance in balances:
        own_owed = [item for item in balance.owed if item in unmoved]
        own_spare = [item for item in balance.spare if item in unmoved]
        balance.owed = [item for item in _not_edits(own_owed, own_spare) if not item.is_excused()]


def keep_only_spare(balances: list[Balance]) -> None:
    """For files that are not judged: they give what they have left over, and claim nothing from the others."""
    left_over = set(_unmoved(balances)[1])
    for balance in balances:
        balance.owed = []
        balance.spare = [item for item in balance.spare if item in left_over]


def _pool(files: list[tuple[Change | None, Balance]], unmoved: set[Item]) -> None:
    """A file that gave items to others may take what those have left over, and then what new files have."""
    receivers: dict[Hashable, Balance] = {}
    left_over = {}
    for _, balance in files:
        receivers.update((item.sameness(), balance) for item in balance.spare if item not in unmoved)
        left_over[balance] = [item for item in balance.spare if item in unmoved]
    created = [balance for change, balance in files if change and change.kind == "create"]
    for _, balance in files:
        offering = [receivers[item.sameness()] for item in balance.owed if item not in unmoved]
        missing = len(balance.owed) - len(offering) - len(left_over[balance])
        if not offering or missing <= 0:
            continue
        for other in offering + created:
            while left_over[other] and missing > 0:
                balance.spare.append(left_over[other].pop())
                missing -= 1


def forgive_merged(files: list[tuple[Change | None, Balance]]) -> None:
    """After `settle`, let several matches become one. That is a guess, and so only fit for advice."""
    with_matches = [(change, balance) for change, balance in files if change and balance.cover]
    with_losses = [(change, balance) for change, balance in files if change and balance.owed]
    if not with_matches or not any(change.kind == "modify" for change, _ in with_losses):
        return
    concerned = list(dict.fromkeys(with_matches + with_losses))
    remaining = unmerged([(change, balance.owed, balance.cover) for change, balance in concerned])
    for (_, balance), left in zip(concerned, remaining, strict=True):
        balance.owed = left


def _sameness(item: Item) -> Hashable:
    return item.sameness()


def _key_and_sameness(item: Item) -> Hashable:
    return item.key, item.sameness()


def _unmoved(balances: list[Balance]) -> tuple[list[Item], list[Item]]:
    """What all the files owe and spare, less the lines that one owes and another spares.

    A file that both owes and spares comes last, since its lines may be edits of each other.
    """
    owed = []
    spare = []
    for balance in sorted(balances, key=lambda balance: bool(balance.owed and balance.spare)):
        owed += balance.owed
        spare += balance.spare
    return cancel(owed, spare, _sameness)


def _join_renamed(files: list[tuple[Change, Balance]]) -> None:
    """Of created and deleted files, one kind can only owe and the other only spare. Pair those that are half alike."""
    owed, spare = _unmoved([balance for _, balance in files])
    if not owed or not spare:
        return  # Nothing was edited, so no file needs reading again.
    joined: set[Balance] = set()
    for _, balance, other in sorted(_alike(files), key=lambda pair: -pair[0]):
        if balance not in joined and other not in joined:
            joined |= {balance, other}
            balance.join(other)


def _alike(files: list[tuple[Change, Balance]]) -> list[tuple[float, Balance, Balance]]:
    """Each file that owes with each that spares and has enough of its lines, behind that share."""
    lines = {balance: lines_of(change) for change, balance in files}
    paths = {balance: change.path for change, balance in files}
    holders: dict[int, list[Balance]] = {}
    for balance, own in lines.items():
        if balance.spare:
            for line in own:
                holders.setdefault(line, []).append(balance)
    pairs = []
    for balance, own in lines.items():
        if not balance.owed:
            continue
        candidates: set[Balance] = set()
        for line in own:
            holding = holders.get(line, [])
            if len(holding) <= MAX_HOLDERS:
                candidates.update(holding)
        for other in sorted(candidates, key=paths.__getitem__):
            share = len(own & lines[other]) / max(len(own), len(lines[other]))
            if share >= RENAMED:
                pairs.append((share, balance, other))
    return pairs


def _not_edits(owed: list[Item], spare: list[Item]) -> list[Item]:
    if not owed or len(owed) * len(spare) > _MAX_PAIRS:
        surplus, _ = cancel(owed, spare, key_of)
        return surplus
    owed = owed.copy()
    for old in spare:
        candidates = [item for item in owed if item.key == old.key and item.resembles(old)]
        if candidates:
            owed.remove(max(candidates, key=lambda item: _likeness(item, old)))
    return owed


def _likeness(one: Item, other: Item) -> float:
    """The share of character pairs that two lines have in common."""
    ours = _character_pairs(string_form(one.value))
    theirs = _character_pairs(string_form(other.value))
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _character_pairs(line: str) -> set[str]:
    return {line[at : at + 2] for at in range(min(len(line), 200))}
