"""The `apply_patch` format: `*** Add File`, `*** Delete File` and `*** Update File` sections with `@@` hunks."""

from collections.abc import Callable

from covenant.core.apply_patch import PatchVerb, read_header
from covenant.core.text import with_lf
from covenant.hosts.payloads import bad_payload
from covenant.hosts.replacing import STRAIGHT_QUOTES, Unpredictable, with_endings_of

_END_OF_FILE, _END_OF_PATCH = "*** End of File", "*** End Patch"
_PLAIN = STRAIGHT_QUOTES | str.maketrans("‐‑‒–—―−\xa0", "------- ")

# Context is looked for under each of these in turn.
_LENIENCIES: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip, lambda s: s.translate(_PLAIN).strip())


class PatchSection:
    """What a patch does to one file. A move has two paths."""

    def __init__(self, verb: PatchVerb, path: str) -> None:
        self.verb = verb
        self.paths = [path]
        self.lines: list[str] = []
        self.certain = True

    def awaits_move(self) -> bool:
        return self.verb is PatchVerb.UPDATE and len(self.paths) == 1

    def apply(self, text: str | None) -> str | None:
        """The text that ends up at the last path."""
        if self.certain and self.verb is PatchVerb.DELETE:
            return None
        if self.certain and self.verb is PatchVerb.ADD and all(line[:1] in ("+", "") for line in self.lines):
            return "".join(f"{line[1:]}\n" for line in self.lines if line)
        if self.certain and self.verb is PatchVerb.UPDATE and text is not None:
            return with_endings_of(text, _update(with_lf(text), _hunks(self.lines)))
        raise Unpredictable


class _PatchHunk:
    def __init__(self, anchor: str = "") -> None:
        self.anchor = anchor
        self.old: list[str] = []
        self.new: list[str | int] = []  # Context is a position in `old`, since the file's own spelling of it stays.
        self.at_end = False


def sections(patch: str) -> list[PatchSection]:
    found: list[PatchSection] = []
    body: list[str] = []
    for line in with_lf(patch).strip().split("\n"):
        header = read_header(line)
        if header and header.verb is PatchVerb.MOVE and found and found[-1].awaits_move() and not body:
            found[-1].paths.append(header.path)
        elif header:
            section = PatchSection(header.verb, header.path)
            if line[0].isspace() and found:  # It may be a line of context instead.
                section.certain = found[-1].certain = False
            found.append(section)
            body = section.lines
        elif line.rstrip() == _END_OF_PATCH:
            body = [line]
        else:
            body.append(line)
    if not found:
        raise bad_payload("holds a patch that names no file")
    return found


def heredoc_patch(command: str) -> tuple[str, str] | None:
    """The patch and its folder, if the command is a plain `cd` at most, and `apply_patch` with a literal heredoc."""
    if "apply_patch" not in command:
        return None
    opening, *lines = command.strip().split("\n")
    folder = ""
    if opening.startswith("cd "):
        folder, _, opening = (part.strip() for part in opening[3:].partition("&&"))
        if folder[:1] in ("", "-") or not all(char.isalnum() or char in "./_-" for char in folder):
            return None
    program, _, word = (part.strip() for part in opening.partition("<<"))
    end = word.strip("'\"")
    if program != "apply_patch" or not end.isidentifier() or end not in lines or lines.index(end) < len(lines) - 1:
        return None
    patch = "\n".join(lines[:-1])
    literal = word in (f"'{end}'", f'"{end}"') or (word == end and not any(char in patch for char in "$`\\"))
    return (patch, folder) if literal else None


def _hunks(lines: list[str]) -> list[_PatchHunk]:
    hunks = [_PatchHunk()]
    for line in lines:
        hunk, mark = hunks[-1], line[:1]
        if line.startswith("@@"):
            hunks.append(_PatchHunk(line[3:]))
        elif line.rstrip() == _END_OF_FILE:
            hunk.at_end = True
        elif mark not in ("", " ", "+", "-"):
            raise Unpredictable
        elif line or hunk.old or hunk.new:
            if mark == "+":
                hunk.new.append(line[1:])
                continue
            if mark != "-":
                hunk.new.append(len(hunk.old))
            hunk.old.append(line[1:])
    return hunks


def _update(text: str, hunks: list[_PatchHunk]) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    copied = position = 0
    for hunk in hunks:
        if hunk.anchor:
            position = _seek(lines, [hunk.anchor], position) + 1
        if not hunk.old:
            appended += map(str, hunk.new)
            continue
        start = _locate(lines, hunk, position)
        result += lines[copied:start]
        result += [lines[start + new] if isinstance(new, int) else new for new in hunk.new]
        copied = position = start + len(hunk.old)
    return "".join(f"{line}\n" for line in result + lines[copied:] + appended)


def _locate(lines: list[str], hunk: _PatchHunk, position: int) -> int:
    """A last empty line may only stand for the file's final newline, and is then dropped from the hunk."""
    earliest = position
    if hunk.at_end:
        earliest = max(position, len(lines) - len(hunk.old))
    try:
        return _seek(lines, hunk.old, earliest)
    except Unpredictable:
        if hunk.old[-1] or len(hunk.old) == 1:
            raise
    hunk.old.pop()
    hunk.new = [line for line in hunk.new if line != len(hunk.old)]
    return _locate(lines, hunk, position)


def _seek(lines: list[str], wanted: list[str], position: int) -> int:
    for fold in _LENIENCIES:
        pattern = [fold(line) for line in wanted]
        for start in range(position, len(lines) - len(wanted) + 1):
            if fold(lines[start]) == pattern[0] and list(map(fold, lines[start : start + len(wanted)])) == pattern:
                return start
    raise Unpredictable
