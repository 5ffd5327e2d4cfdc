"""`test` and `[[`, where the answer is certain. Otherwise both branches are followed."""

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.programs.regexes import Regex
from covenant.shell.registry import program
from covenant.shell.state import status_of
from covenant.shell.values import any_true, first_index, integer, known, negated

_KINDS = {"-e": (FILE, FOLDER), "-s": (FILE, FOLDER), "-f": (FILE,), "-d": (FOLDER,), "-L": (LINK,), "-h": (LINK,)}
_MAX_WORDS = 50
_COMPARISONS = {
    "-eq": int.__eq__,
    "-ne": int.__ne__,
    "-lt": int.__lt__,
    "-le": int.__le__,
    "-gt": int.__gt__,
    "-ge": int.__ge__,
}


@program("test [")
def test(call: Invocation) -> None:
    args = call.args
    if call.name == "[":
        args = args[:-1]
    call.printed = True
    call.state.status = status_of(holds(call, args))


def holds(call: Invocation, args: list[str]) -> bool | None:
    """None where the answer is not certain."""
    if "(" in args or len(args) > _MAX_WORDS or not call.shell.can_decide(call.state):
        return None
    if sides := _sides(call, args, ("||", "-o")):
        return any_true(sides)
    if sides := _sides(call, args, ("&&", "-a")):
        return negated(any_true([negated(side) for side in sides]))
    if len(args) > 1 and args[0] == "!":
        return negated(holds(call, args[1:]))
    if not all(map(known, args)):
        return None
    if len(args) == 2:
        return _unary(call, *args)
    if len(args) == 3:
        return _binary(call, *args)
    return None


def _sides(call: Invocation, args: list[str], joiners: tuple[str, ...]) -> list[bool | None]:
    """The answers on both sides of the first joiner, if there is one."""
    cut = first_index(args, lambda arg: arg in joiners)
    if cut in (0, len(args)):
        return []
    return [holds(call, args[:cut]), holds(call, args[cut + 1 :])]


def _unary(call: Invocation, operator: str, operand: str) -> bool | None:
    if operator in ("-z", "-n"):
        return bool(operand) == (operator == "-n")
    effects = call.shell.effects
    if operator not in _KINDS or effects.unknown or effects.side_effects:
        return None
    real = call.real(operand, follow=LINK not in _KINDS[operator])
    if not known(real) or len(effects.writes) > 1000 or any(_overlap(real, write.real) for write in effects.writes):
        return None
    if operator == "-s" and (status := call.overlay.status(real)):
        return bool(operand) and status.st_size > 0
    return bool(operand) and call.overlay.kind(real) in _KINDS[operator]


def _overlap(one: str, other: str) -> bool:
    return f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")


def _binary(call: Invocation, left: str, operator: str, right: str) -> bool | None:
    if operator == "!=":
        return negated(_binary(call, left, "==", right))
    if operator in ("=", "=="):
        if call.name == "[[":
            return matches(right, left)
        return left == right
    if operator == "=~":
        return Regex(call, right, extended=True).test(left)
    first, second = integer(left), integer(right)
    if operator not in _COMPARISONS or first is None or second is None:
        return None
    return _COMPARISONS[operator](first, second)
