"""`a{b,c}` and `{1..3}`."""

from __future__ import annotations

from covenant.shell.syntax.nodes import Part, TextPart, Word
from covenant.shell.values import UNKNOWN, Exhausted, integer

_MAX_WORDS = 4096
_MAX_ATOMS = 500_000

Atom = str | Part
"""One unquoted character, or a part that braces do not look into."""


def expand_braces(word: Word) -> list[Word]:
    atoms: list[Atom] = []
    for part in word:
        atoms += part.text if isinstance(part, TextPart) and not part.quoted else [part]
    done: list[Word] = []
    pending, work = [atoms], 0
    while pending:
        atoms = pending.pop()
        work += len(atoms)
        if group := _first_group(atoms):
            start, end, choices = group
            if work + len(choices) * len(atoms) > _MAX_ATOMS or len(done) > _MAX_WORDS:
                raise Exhausted
            pending += [atoms[:start] + choice + atoms[end + 1 :] for choice in reversed(choices)]
        else:
            done.append(_word(atoms))
    return done


def _first_group(atoms: list[Atom]) -> tuple[int, int, list[list[Atom]]] | None:
    """The leftmost pair of braces that expands, with its choices."""
    opened: list[list[int]] = []
    best: list[int] | None = None
    for position, atom in enumerate(atoms):
        if atom == "{":
            opened.append([position])
        elif atom == "," and opened:
            opened[-1].append(position)
        elif atom == "}" and opened:
            marks = [*opened.pop(), position]
            expands = len(marks) > 2 or (position - marks[0] < 60 and _sequence(atoms[marks[0] + 1 : position]))
            if expands and (best is None or marks[0] < best[0]):
                best = marks
    if best is None:
        return None
    choices = [atoms[best[index] + 1 : best[index + 1]] for index in range(len(best) - 1)]
    return best[0], best[-1], choices if len(choices) > 1 else [list(item) for item in _sequence(choices[0])]


def _sequence(atoms: list[Atom]) -> list[str]:
    bounds = "".join(atom if isinstance(atom, str) else UNKNOWN for atom in atoms).split("..")
    step = integer(bounds[2]) if len(bounds) == 3 else 1
    if len(bounds) not in (2, 3) or step is None:
        return []
    letters = all(len(bound) == 1 and bound.isascii() and bound.isalpha() for bound in bounds[:2])
    first, last = (ord(bound) if letters else integer(bound) for bound in bounds[:2])
    if first is None or last is None:
        return []
    direction = 1 if first <= last else -1
    numbers = range(first, last + direction, direction * (abs(step) or 1))
    padded = any(len(bound) > 1 and bound.lstrip("-").startswith("0") for bound in bounds[:2])
    width = max(map(len, bounds[:2])) if padded else 0
    items = [chr(number) if letters else str(number).zfill(width) for number in numbers[:1000]]
    return items if len(numbers) <= 1000 else [*items, UNKNOWN]


def _word(atoms: list[Atom]) -> Word:
    word: Word = []
    run: list[str] = []
    for atom in atoms:
        if isinstance(atom, str):
            run.append(atom)
        else:
            word += [TextPart("".join(run), False), atom] if run else [atom]
            run = []
    return [*word, TextPart("".join(run), False)] if run else word
