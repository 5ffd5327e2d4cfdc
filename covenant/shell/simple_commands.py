"""Running one simple command: its words, assignments and redirects."""

from __future__ import annotations

from covenant.shell.expansion.words import Expander
from covenant.shell.invocation import Invocation
from covenant.shell.state import TRUE, ShellState
from covenant.shell.streams import Stream
from covenant.shell.values import OR, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.interpreter import Shell
    from covenant.shell.state import Value
    from covenant.shell.syntax.nodes import Assignment, Redirect, ShellNode, Simple

# These make a program that only reads run other code, so the line is no longer proven to be harmless.
_STEERING = ("PATH", "HOME", "BASH_ENV", "LESSOPEN", "NODE_OPTIONS", "PERL5OPT", "PYTHONPATH", "RIPGREP_CONFIG_PATH")
_STEERING_PREFIXES = ("LD_", "GIT_CONFIG", "GIT_EXEC", "GIT_EXTERNAL", "GIT_SSH", "GIT_TRACE")


def run_simple(shell: Shell, node: Simple, state: ShellState) -> list[ShellState]:
    variants = Expander(shell, state).variants(node.words)
    before = state.descriptors
    opened = redirect(shell, node.redirects, state)
    if variants == [["exec"]]:
        return [state]
    ended = []
    for argv in variants:
        ended += _run(shell, node, argv, state if len(variants) == 1 else state.copy())
    return restore(ended, before, opened)


def _run(shell: Shell, node: Simple, argv: list[str], state: ShellState) -> list[ShellState]:
    if not argv:
        state.status = TRUE
        assign(shell, node.assignments, state)
        if [each.operator for each in node.redirects] == ["<"]:  # As in `$(< file)`.
            state.descriptors["1"].add(state.descriptors["0"])
        return [state]
    if node.declared:
        values = [Expander(shell, state).assigned(each) for each in node.declared]
        shell.invoke([*argv, *(each.name for each in node.declared)], state)
        for declared, value in zip(node.declared, values, strict=True):
            store(shell, state, declared.name, value)
        return [state]
    outer = {each.name: state.variables[each.name] for each in node.assignments if each.name in state.variables}
    assign(shell, node.assignments, state)
    given = state.given
    state.given += tuple(f"{each.name}={state.variables.get(each.name)}" for each in node.assignments)
    ended = shell.invoke(argv, state)
    shell.last_argument = argv[-1]
    for each in ended if node.assignments else ():
        for assignment in node.assignments:
            each.variables.pop(assignment.name, None)
        each.variables.update(outer)
        each.given = given
    return ended


def assign(shell: Shell, assignments: list[Assignment], state: ShellState) -> None:
    for assignment in assignments:
        store(shell, state, assignment.name, Expander(shell, state).assigned(assignment))


def store(shell: Shell, state: ShellState, name: str, value: Value) -> None:
    name = state.referent(name)
    attribute = state.attributes.get(name)
    shell.effects.side_effects |= name in _STEERING or name.startswith(_STEERING_PREFIXES)
    if attribute in ("l", "u") and isinstance(value, str):
        value = value.lower() if attribute == "l" else value.upper()
    state.variables[name] = value
    if attribute == "i":  # The value is arithmetic, also after `+=`.
        state.blur([name])


def run_function(call: Invocation, body: ShellNode) -> list[ShellState]:
    state = call.state
    outer = state.arguments, state.shadowed, state.attributes
    state.arguments, state.shadowed = [state.arguments[0], *call.args], {}
    ended = call.shell.run(body, state)
    for each in ended:
        each.variables.update(each.shadowed)
        each.arguments, each.shadowed, each.attributes = outer
        each.flow = "exit" if each.flow == "exit" else ""
    return ended


def redirect(shell: Shell, redirects: list[Redirect], state: ShellState) -> list[str]:
    """Open the redirects in order, and return the descriptors that they changed."""
    changed: dict[str, Stream] = {}
    for each in redirects:
        opened = _open(shell, each, state)
        state.descriptors = state.descriptors | opened
        changed |= opened
    return list(changed)


def restore(states: list[ShellState], before: dict[str, Stream], changed: list[str]) -> list[ShellState]:
    for state in states if changed else ():
        kept = {number: stream for number, stream in state.descriptors.items() if number not in changed}
        state.descriptors = before | kept
    return states


def _open(shell: Shell, node: Redirect, state: ShellState) -> dict[str, Stream]:
    operator, expander, call = node.operator, Expander(shell, state), Invocation(shell, state, ["a redirect"])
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
