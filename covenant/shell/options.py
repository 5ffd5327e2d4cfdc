"""Splitting arguments into options and operands, as getopt does.

A spec lists options by their names, such as `t|target-directory=`. The first name is the one to ask for. A mark at
the end says that the option takes a value (`=`, or `>` for a file that it writes), or takes one only when it is
attached (`?`). Options that are not listed are flags. A long name may be cut short while it stays unambiguous.
"""

import functools


class Options:
    def __init__(self, args: list[str], spec: str = "", stop_at_operand: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        self.spans: list[tuple[int, int]] = []  # For each of `given`, the argument and offset where its value starts.
        self.outputs: list[str] = []
        self.operand_indexes: list[int] = []
        self.after_dashes: int | None = None  # How many operands came before `--`.
        self._args = args
        self._names = _read_spec(spec)
        self._next = 0
        while self._next < len(args) and self.after_dashes is None:
            self._next += 1
            self._argument(args[self._next - 1])
            if stop_at_operand and self.operand_indexes:
                break
        self.operand_indexes += range(self._next, len(args))
        self.operands = [args[index] for index in self.operand_indexes]

    def _argument(self, arg: str) -> None:
        name, equals, value = arg.lstrip("-").partition("=")
        if arg == "--":
            self.after_dashes = len(self.operand_indexes)
        elif not arg.startswith("-") or arg == "-":
            self.operand_indexes.append(self._next - 1)
        elif arg.startswith("--") or f"-{name}" in self._names:
            self._add(*self._long(name), value if equals else None)
        else:
            self._letters(arg)

    def _letters(self, arg: str) -> None:
        for offset in range(1, len(arg)):
            name, mark = self._names.get(arg[offset], (arg[offset], ""))
            if mark:
                self._add(name, mark, arg[offset + 1 :] or None)
                return
            self._add(name, mark, None)

    def _long(self, name: str) -> tuple[str, str]:
        if found := self._names.get(name) or self._names.get(f"-{name}"):
            return found
        matches = {found for full, found in self._names.items() if full.startswith(name)}
        if len(matches) == 1:
            return matches.pop()
        return name, ""

    def _add(self, name: str, mark: str, value: str | None) -> None:
        if value is None and mark in ("=", ">") and self._next < len(self._args):
            value = self._args[self._next]
            self._next += 1
        self.given.append((name, value or ""))
        self.spans.append((self._next - 1, len(self._args[self._next - 1]) - len(value or "")))
        if mark == ">" and value and value != "-":
            self.outputs.append(value)

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.given)

    def all(self, *names: str) -> list[str]:
        return [value for name, value in self.given if name in names]

    def get(self, name: str, default: str = "") -> str:
        """The value that was given last."""
        values = self.all(name) or [default]
        return values[-1]

    def operand(self, index: int, default: str = "") -> str:
        if index < len(self.operands):
            return self.operands[index]
        return default

    def only(self, names: str) -> bool:
        """Whether no option is given but those named, which is when a prediction that knows them is exact."""
        return all(name in names.split() for name, _ in self.given)


@functools.cache
def _read_spec(spec: str) -> dict[str, tuple[str, str]]:
    """A name that starts with a dash, such as `-out`, is a long option that is written with one dash."""
    names = {}
    for row in spec.split():
        unmarked = row.rstrip("=>?")
        mark = row.removeprefix(unmarked)
        spellings = unmarked.split("|")
        for spelling in spellings:
            names[spelling] = spellings[0], mark
    return names
