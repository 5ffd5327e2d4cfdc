"""Running one simple command: its words, assignments and redirects."""

from covenant.shell.expansion.words import Expander
from covenant.shell.invocation import REDIRECT, Invocation
from covenant.shell.machine import Shell
from covenant.shell.state import TRUE, ShellState, Value
from covenant.shell.streams import Stream
from covenant.shell.syntax.nodes import Assignment, Redirect, ShellNode, Simple
from covenant.shell.values import OR, UNKNOWN

# These make a program that only reads run other code, so the line is no longer proven to be harmless.
_STEERING = ("PATH", "HOME", "BASH_ENV", "LESSOPEN", "NODE_OPTIONS", "PERL5OPT", "PYTHONPATH", "RIPGREP_CONFIG_PATH")
_STEERING_PREFIXES = ("LD_", "GIT_CONFIG", "GIT_EXEC", "GIT_EXTERNAL", "GIT_SSH", "GIT_TRACE")


def run_simple(shell: Shell, node: Simple, state: ShellState) -> list[ShellState]:
    variants = Expander(shell, state).variants(node.words)
    before = state.descriptors
    opened = redirect(shell, node.redirects, state)
    if variants == [["exec"]]:
        return [state]
    if len(variants) == 1:
        return restore(_run(shell, node, variants[0], state), before, opened)
    ended = []
    for argv in variants:
        ended += _run(shell, node, argv, state.copy())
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
    if node.assignments:
        ended = _run_with_assignments(shell, node.assignments, argv, state)
    else:
        ended = shell.invoke(argv, state)
    shell.last_argument = argv[-1]
    return ended


def _run_with_assignments(
    shell: Shell, assignments: list[Assignment], argv: list[str], state: ShellState
) -> list[ShellState]:
    """`NAME=VALUE COMMAND`, where the values last only for the command."""
    names = [each.name for each in assignments]
    outer_values = {name: state.variables[name] for name in names if name in state.variables}
    outer_given = state.given
    assign(shell, assignments, state)
    state.given += tuple(f"{name}={state.variables.get(name)}" for name in names)
    ended = shell.invoke(argv, state)
    for each in ended:
        for name in names:
            each.variables.pop(name, None)
        each.variables.update(outer_values)
        each.given = outer_given
    return ended


def assign(shell: Shell, assignments: list[Assignment], state: ShellState) -> None:
    for assignment in assignments:
        store(shell, state, assignment.name, Expander(shell, state).assigned(assignment))


def store(shell: Shell, state: ShellState, name: str, value: Value) -> None:
    name = state.referent(name)
    if name in _STEERING or name.startswith(_STEERING_PREFIXES):
        shell.effects.side_effects = True
    attribute = state.attributes.get(name)
    if attribute == "l" and isinstance(value, str):
        value = value.lower()
    elif attribute == "u" and isinstance(value, str):
        value = value.upper()
    state.variables[name] = value
    if attribute == "i":  # The value is arithmetic, also after `+=`.
        state.blur([name])


def run_function(call: Invocation, body: ShellNode) -> list[ShellState]:
    state = call.state
    outer = state.arguments, state.shadowed, state.attributes
    state.arguments = [state.arguments[0], *call.args]
    state.shadowed = {}
    ended = call.shell.run(body, state)
    for each in ended:
        each.variables.update(each.shadowed)
        each.arguments, each.shadowed, each.attributes = outer
        if each.flow != "exit":
            each.flow = ""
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
    """Undo the redirects of a command, and keep those that an `exec` inside it made."""
    if changed:
        for state in states:
            kept = {number: stream for number, stream in state.descriptors.items() if number not in changed}
            state.descriptors = before | kept
    return states


def _open(shell: Shell, node: Redirect, state: ShellState) -> dict[str, Stream]:
    """The descriptors that one redirect sets."""
    operator = node.operator
    number = node.descriptor or ("0" if operator.startswith("<") else "1")
    expander = Expander(shell, state)
    if operator.startswith("<<"):
        text = expander.text(node.target)
        if operator == "<<<":
            text += "\n"
        return {number: Stream(text.replace(OR, "\n" + OR))}

    names = expander.fields([node.target]) or [""]
    copied = names[0].rstrip("-")
    if operator == "<&" or (operator == ">&" and (copied.isdigit() or names[0] == "-")):
        return {number: state.descriptors.get(copied) or Stream(UNKNOWN)}

    call = Invocation(shell, state, [REDIRECT])
    if operator == "<" and len(names) == 1:
        return {number: call.open(names[0])}
    if operator == "<":
        return {number: call.input(names)}

    stream = call.descriptor(names[0])
    if stream is None:
        stream = Stream()
        if number == "2" or operator == "<>":
            stream.add(UNKNOWN)
    for name in names:
        call.write(name, stream, append=operator.endswith(">>"))
    if "&" in operator:
        return {"1": stream, "2": stream}
    return {number: stream}
