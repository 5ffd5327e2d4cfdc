"""Running one simple command: its words, assignments and redirects."""

from __future__ import annotations

from covenant.shell.call import Call
from covenant.shell.expansion.words import Expander
from covenant.shell.state import TRUE, State
from covenant.shell.streams import Stream
from covenant.shell.values import OR, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.interpreter import Shell
    from covenant.shell.syntax.nodes import Assignment, Node, Redirect, Simple

# These make a program that only reads run other code, so the line is no longer proven to be harmless.
STEERING = frozenset(("PATH", "LD_PRELOAD", "BASH_ENV", "GIT_EXTERNAL_DIFF", "LESSOPEN", "NODE_OPTIONS"))


def run_simple(shell: Shell, node: Simple, state: State) -> list[State]:
    variants = Expander(shell, state).variants(node.words)
    before = state.descriptors
    opened = redirect(shell, node.redirects, state)
    if variants == [["exec"]]:
        return [state]
    ended = []
    for argv in variants:
        ended += _run(shell, node, argv, state if len(variants) == 1 else state.copy())
    return restore(ended, before, opened)


def _run(shell: Shell, node: Simple, argv: list[str], state: State) -> list[State]:
    if not argv:
        state.status = TRUE
        assign(shell, node.assignments, state)
        if [each.operator for each in node.redirects] == ["<"]:  # As in `$(< file)`.
            state.descriptors["1"].add(state.descriptors["0"])
        return [state]
    if node.declared:
        shell.invoke([*argv, *(each.name for each in node.declared)], state)
        assign(shell, node.declared, state)
        return [state]
    outer = {each.name: state.variables[each.name] for each in node.assignments if each.name in state.variables}
    assign(shell, node.assignments, state)
    given = state.given
    state.given += tuple(f"{each.name}={state.variables[each.name]}" for each in node.assignments)
    ended = shell.invoke(argv, state)
    for each in ended if node.assignments else ():
        for assignment in node.assignments:
            each.variables.pop(assignment.name, None)
        each.variables.update(outer)
        each.given = given
    return ended


def assign(shell: Shell, assignments: list[Assignment], state: State) -> None:
    for assignment in assignments:
        shell.effects.side_effects |= assignment.name in STEERING
        state.variables[assignment.name] = Expander(shell, state).assigned(assignment)


def run_function(call: Call, body: Node) -> list[State]:
    state = call.state
    arguments, shadowed = state.arguments, state.shadowed
    state.arguments, state.shadowed = [arguments[0], *call.args], {}
    ended = call.shell.run(body, state)
    for each in ended:
        each.variables.update(each.shadowed)
        each.arguments, each.shadowed = arguments, shadowed
        each.flow = "exit" if each.flow == "exit" else ""
    return ended


def redirect(shell: Shell, redirects: list[Redirect], state: State) -> list[str]:
    """Open the redirects in order, and return the descriptors that they changed."""
    changed: dict[str, Stream] = {}
    for each in redirects:
        opened = _open(shell, each, state)
        state.descriptors = state.descriptors | opened
        changed |= opened
    return list(changed)


def restore(states: list[State], before: dict[str, Stream], changed: list[str]) -> list[State]:
    for state in states if changed else ():
        kept = {number: stream for number, stream in state.descriptors.items() if number not in changed}
        state.descriptors = before | kept
    return states


def _open(shell: Shell, node: Redirect, state: State) -> dict[str, Stream]:
    operator, expander, call = node.operator, Expander(shell, state), Call(shell, state, ["a redirect"])
    number = node.descriptor or ("0" if operator.startswith("<") else "1")
    if operator.startswith("<<"):
        text = expander.text(node.target) + ("\n" if operator == "<<<" else "")
        return {number: Stream(text.replace(OR, "\n" + OR))}
    names = expander.fields([node.target]) or [""]
    if operator in (">&", "<&") and (names[0].rstrip("-").isdigit() or names[0] == "-" or operator == "<&"):
        return {number: state.descriptors.get(names[0].rstrip("-")) or Stream(UNKNOWN)}
    if operator == "<":
        return {number: call.open(names[0]) if len(names) == 1 else call.input(names)}
    stream = call.descriptor(names[0]) or Stream(UNKNOWN if number == "2" or operator == "<>" else "")
    for name in names:
        call.write(name, stream, append=operator.endswith(">>"))
    return dict.fromkeys(("1", "2") if "&" in operator else (number,), stream)
