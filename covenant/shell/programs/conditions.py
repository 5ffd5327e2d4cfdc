"""`test` and `[[`, where the answer is certain. Otherwise both branches are followed."""

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.programs.regexes import Regex
from covenant.shell.registry import program
from covenant.shell.state import status_of
from covenant.shell.values import integer, known

_KINDS = {"-e": (FILE, FOLDER), "-s": (FILE, FOLDER), "-f": (FILE,), "-d": (FOLDER,), "-L": (LINK,), "-h": (LINK,)}
_ORDERS = {"-eq": (0,), "-ne": (-1, 1), "-lt": (-1,), "-le": (-1, 0), "-gt": (1,), "-ge": (0, 1)}
_MAX_WORDS = 50


@program("test [")
def test(call: Invocation) -> None:
    call.printed = True
    call.state.status = status_of(holds(call, call.args[:-1] if call.name == "[" else call.args))


def holds(call: Invocation, args: list[str]) -> bool | None:
    if "(" in args or len(args) > _MAX_WORDS or not call.shell.can_decide(call.state):
        return None
    for joiners, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        if cut := next((index for index, arg in enumerate(args) if arg in joiners), 0):
            sides = holds(call, args[:cut]), holds(call, args[cut + 1 :])
            return decisive if decisive in sides else None if None in sides else not decisive
    if len(args) > 1 and args[0] == "!":
        truth = holds(call, args[1:])
        return None if truth is None else not truth
    if not all(map(known, args)):
        return None
    return _unary(call, *args) if len(args) == 2 else _binary(call, *args) if len(args) == 3 else None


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
    if operator in ("=", "==", "!="):
        return (matches(right, left) if call.name == "[[" else left == right) == (operator != "!=")
    if operator == "=~":
        return Regex(call, right, extended=True).test(left)
    first, second = integer(left), integer(right)
    if operator not in _ORDERS or first is None or second is None:
        return None
    return (first > second) - (first < second) in _ORDERS[operator]
