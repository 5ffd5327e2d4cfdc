"""The runs of lines in which two texts differ, found by comparing slices instead of lines.

Only equal runs of whole lines are dropped, so the result is always sound: the lines left on the two sides differ,
as multisets, exactly as the texts do. It need not be minimal.
"""

# Each split costs tens of microseconds. Past this many, what is left is handed over whole.
_MAX_SPLITS = 256
_ANCHOR_TRIES = 8

Run = tuple[int, str]  # The number of its first line, and its text.


def differing_runs(old: str, new: str) -> tuple[list[Run], list[Run]]:
    """What only the old text has, and what only the new text has."""
    old, new = _terminated(old), _terminated(new)
    spans = [(0, len(old), 0, len(new))]
    left: list[tuple[int, int]] = []
    right: list[tuple[int, int]] = []
    for position, span in enumerate(spans):  # Splitting appends, so the largest spans are split first.
        a, a_end, b, b_end = _trim(old, new, *span)
        anchor = _anchor(old, new, a, a_end, b, b_end) if position < _MAX_SPLITS else None
        if anchor:
            spans += [(a, anchor[0], b, anchor[1]), (anchor[0], a_end, anchor[1], b_end)]
        else:
            left.append((a, a_end))
            right.append((b, b_end))
    return _runs(old, left), _runs(new, right)


def _terminated(text: str) -> str:
    return text if not text or text[-1] == "\n" else text + "\n"


def _trim(old: str, new: str, a: int, a_end: int, b: int, b_end: int) -> tuple[int, int, int, int]:
    """Drop the lines that both spans start with, then those that both end with."""
    low, high = 0, min(a_end - a, b_end - b)
    while low < high:
        middle = (low + high + 1) // 2
        if old.startswith(new[b + low : b + middle], a + low):
            low = middle
        else:
            high = middle - 1
    head = max(old.rfind("\n", a, a + low) + 1 - a, 0)
    a, b = a + head, b + head

    low, high = 0, min(a_end - a, b_end - b)
    while low < high:
        middle = (low + high + 1) // 2
        if old.startswith(new[b_end - middle : b_end - low], a_end - middle):
            low = middle
        else:
            high = middle - 1
    if low and not (_starts_line(old, a_end - low) and _starts_line(new, b_end - low)):
        low = a_end - old.find("\n", a_end - low) - 1
    return a, a_end - low, b, b_end - low


def _starts_line(text: str, offset: int) -> bool:
    return offset == 0 or text[offset - 1] == "\n"


def _anchor(old: str, new: str, a: int, a_end: int, b: int, b_end: int) -> tuple[int, int] | None:
    """Where a line near the middle of the new span starts on both sides, if the old span has it exactly once."""
    if a == a_end or b == b_end:
        return None
    start = max(new.rfind("\n", b, (b + b_end) // 2) + 1, b)
    for _ in range(_ANCHOR_TRIES):
        end = new.find("\n", start, b_end) + 1
        if not end:
            break
        line = new[start:end]
        found = old.find(line, a, a_end)
        if found >= 0 and _starts_line(old, found) and old.find(line, found + 1, a_end) < 0:
            return found, start
        start = end
    return None


def _runs(text: str, spans: list[tuple[int, int]]) -> list[Run]:
    runs, line, offset = [], 1, 0
    for start, end in sorted(spans):
        if start < end:
            line += text.count("\n", offset, start)
            offset = start
            runs.append((line, text[start:end]))
    return runs
