"""`a{b,c}` and `{1..3}`."""

import re
from itertools import groupby, pairwise

from covenant.shell.syntax.nodes import Part, TextPart, Word
from covenant.shell.values import UNKNOWN, Exhausted

_MAX_WORDS = 4096
_MAX_ATOMS = 500_000
_MAX_SEQUENCE = 1000
_SEQUENCE = re.compile(r"([+-]?[0-9]{1,18}|[a-zA-Z])\.\.([+-]?[0-9]{1,18}|[a-zA-Z])(?:\.\.([+-]?[0-9]{1,18}))?")

Atom = str | Part
"""One unquoted character, or a part that braces do not look into."""


def expand_braces(word: Word) -> list[Word]:
    atoms: list[Atom] = []
    for part in word:
        if isinstance(part, TextPart) and not part.quoted:
            atoms.extend(part.text)
        else:
            atoms.append(part)
    done: list[Word] = []
    pending = [atoms]
    work = 0
    while pending:
        atoms = pending.pop()
        work += len(atoms)
        marks = _first_group(atoms)
        if not marks:
            done.append(_word(atoms))
            continue
        choices = [atoms[start + 1 : end] for start, end in pairwise(marks)]
        if len(choices) == 1:
            choices = [list(item) for item in _sequence(choices[0])]
        if work + len(choices) * len(atoms) > _MAX_ATOMS or len(done) > _MAX_WORDS:
            raise Exhausted
        before, after = atoms[: marks[0]], atoms[marks[-1] + 1 :]
        pending += [before + choice + after for choice in reversed(choices)]
    return done


def _first_group(atoms: list[Atom]) -> list[int]:
    """Where the braces and commas of the leftmost group that expands stand."""
    opened: list[list[int]] = []
    groups = []
    for position, atom in enumerate(atoms):
        if atom == "{":
            opened.append([position])
        elif atom == "," and opened:
            opened[-1].append(position)
        elif atom == "}" and opened:
            start, *commas = opened.pop()
            if commas or (position - start < 60 and _sequence(atoms[start + 1 : position])):
                groups.append([start, *commas, position])
    return min(groups, default=[])


def _sequence(atoms: list[Atom]) -> list[str]:
    """The items of `1..9`, `01..10..2` or `a..f`, and none for anything else."""
    found = _SEQUENCE.fullmatch("".join(atom if isinstance(atom, str) else UNKNOWN for atom in atoms))
    if not found or found[1].isalpha() != found[2].isalpha():
        return []
    first, last = found[1], found[2]
    step = abs(int(found[3] or 1)) or 1
    if first.isalpha():
        return [chr(code) for code in _inclusive(ord(first), ord(last), step)]
    width = 0
    if any(len(bound) > 1 and bound.lstrip("-").startswith("0") for bound in (first, last)):
        width = max(len(first), len(last))
    numbers = _inclusive(int(first), int(last), step)
    items = [str(number).zfill(width) for number in numbers[:_MAX_SEQUENCE]]
    if numbers[_MAX_SEQUENCE:]:
        items.append(UNKNOWN)
    return items


def _inclusive(first: int, last: int, step: int) -> range:
    if first <= last:
        return range(first, last + 1, step)
    return range(first, last - 1, -step)


def _word(atoms: list[Atom]) -> Word:
    word: Word = []
    for is_text, run in groupby(atoms, key=lambda atom: isinstance(atom, str)):
        if is_text:
            word.append(TextPart("".join(map(str, run)), False))
        else:
            word += [atom for atom in run if not isinstance(atom, str)]
    return word
