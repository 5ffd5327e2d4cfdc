"""Running branches, loops and the other compound commands."""

from __future__ import annotations

from covenant.shell import simple_commands
from covenant.shell.expansion.words import Expander
from covenant.shell.invocation import Invocation
from covenant.shell.state import LIKELY, MAYBE, OUTER, TRUE, ShellState, merge, split, status_of
from covenant.shell.syntax import nodes
from covenant.shell.values import UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from covenant.shell.interpreter import Shell

_MAX_ROUNDS = 2000
_BLIND_ROUNDS = 3


def _redirected(shell: Shell, node: nodes.Redirected, state: ShellState) -> list[ShellState]:
    before = state.descriptors
    opened = simple_commands.redirect(shell, node.redirects, state)
    return simple_commands.restore(shell.run(node.body, state), before, opened)


def _subshell(shell: Shell, node: nodes.Subshell, state: ShellState) -> list[ShellState]:
    status = shell.subshell(node.body, state, {})
    shell.jobs += node.background
    state.status = TRUE if node.background else status
    return [state]


def _function(shell: Shell, node: nodes.Function, state: ShellState) -> list[ShellState]:
    state.functions, state.status = {**state.functions, node.name: node.body}, TRUE
    return [state]


def _if(shell: Shell, node: nodes.If, state: ShellState) -> list[ShellState]:
    waiting: list[ShellState] = [state]
    ended: list[ShellState] = []
    for condition, body in node.branches:
        passed, waiting = split(shell.run_each(condition, waiting, doubtful=bool(ended)))
        ended += shell.run_each(body, passed, doubtful=bool(waiting or ended))
    for each in waiting:
        each.status = TRUE
    return merge(ended + shell.run_each(node.otherwise, waiting, doubtful=bool(ended)))


def _case(shell: Shell, node: nodes.CaseCommand, state: ShellState) -> list[ShellState]:
    from covenant.shell.expansion.patterns import matches

    expander, ended = Expander(shell, state), []
    subject, falling = expander.text(node.subject), False
    for words, body, ending in node.arms:
        patterns = [expander.pattern(word) for word in words]
        certain = shell.can_decide(state) and known(subject) and all(map(known, patterns))
        hit = certain and any(matches(pattern, subject) for pattern in patterns)
        if hit or falling or not certain:
            ended += shell.run_each(body, [state.copy(TRUE)], doubtful=not hit)
            falling = ending == ";&"
        if (hit or "*" in patterns) and ending == ";;":
            return merge(ended)
    return merge([*ended, state])


def _for(shell: Shell, node: nodes.For, state: ShellState) -> list[ShellState]:
    items = Expander(shell, state).fields(node.words)
    states: list[ShellState] = [state]
    left: list[ShellState] = []
    for item in items[:_MAX_ROUNDS]:
        for each in states:
            each.variables[node.name] = item
        states = (_round if known(item) else _some_rounds)(shell, node.body, states, left)
    if len(items) > _MAX_ROUNDS:
        states = _remaining_rounds(shell, node, items[_MAX_ROUNDS:], states, left)
    return merge(states + left)


def _some_rounds(
    shell: Shell, body: nodes.ShellNode, states: list[ShellState], left: list[ShellState]
) -> list[ShellState]:
    """An item that is not known stands for any number of them, none included."""
    skipped = [state.copy() for state in states]
    ended = _round(shell, body, states, left)
    for state in ended:
        state.blur(_changed(skipped[0], state))
    return merge(ended + skipped, tightly=True)


def _remaining_rounds(
    shell: Shell, node: nodes.For, items: list[str], states: list[ShellState], left: list[ShellState]
) -> list[ShellState]:
    for each in states:
        each.variables[node.name] = UNKNOWN
    states = _round(shell, node.body, states, left)
    for each in () if shell.effects.read_only else states:
        Invocation(shell, each, ["for"]).unknown(items, "a loop is too long to follow")
    return states


def _round(shell: Shell, body: nodes.ShellNode, states: list[ShellState], left: list[ShellState]) -> list[ShellState]:
    """One pass through a loop's body. States that leave the loop go to `left`, and the others are returned."""
    staying: list[ShellState] = []
    shell.loops += 1
    try:
        ended = shell.run_each(body, states, doubtful=bool(left))
    finally:
        shell.loops -= 1
    for state in ended:
        (staying if state.flow in ("", "continue") else left).append(state)
        state.flow = "" if state.flow in ("break", "continue") else state.flow.removeprefix(OUTER)
    left[:] = merge(left)
    return merge(staying, tightly=True)


def _loop(shell: Shell, node: nodes.Loop, state: ShellState) -> list[ShellState]:
    """Follows the rounds while the condition is known. After a few blind ones, what still changes is unknown."""
    states: list[ShellState] = [state]
    left: list[ShellState] = []
    blind, source = 0, state.descriptors["0"]
    for count in range(_MAX_ROUNDS):
        before, reads = states[0].copy(), shell.reads
        passed, failed = split(shell.run_each(node.condition, states))
        left += failed
        states = _round(shell, node.body, passed, left)
        states = shell.run_each(node.step, states) if node.step else states
        blind += bool(left) and shell.reads == reads
        if not states or blind > _BLIND_ROUNDS or (shell.reads == reads and all(map(before.same, states))):
            break
        if blind == _BLIND_ROUNDS or count == _MAX_ROUNDS - 2:
            for each in states:
                each.variables |= dict.fromkeys(_changed(before, each), UNKNOWN)
    else:
        if not shell.effects.read_only:
            shell.give_up(source.text(), before, "a loop is too long to follow")
    return merge([each.copy(LIKELY) for each in left + states])


def _changed(before: ShellState, after: ShellState) -> list[str]:
    return [name for name, now in after.variables.items() if now != before.variables.get(name)]


def _conditional(shell: Shell, node: nodes.Conditional, state: ShellState) -> list[ShellState]:
    from covenant.shell.programs.conditions import holds

    expander, args = Expander(shell, state), [""]
    for word in node.words:
        args.append(expander.pattern(word) if args[-1] in ("=", "==", "!=") else expander.text(word))
    if "=~" in args:
        state.variables["BASH_REMATCH"] = UNKNOWN
    state.status = status_of(holds(Invocation(shell, state, ["[["]), args[1:]))
    return [state]


def _calculation(shell: Shell, node: nodes.Calculation, state: ShellState) -> list[ShellState]:
    value = Expander(shell, state).calculate(node.expression)
    state.status = status_of(value != "0") if known(value) and shell.can_decide(state) else MAYBE
    return [state]


COMPOUNDS: dict[type, Callable[[Shell, Any, ShellState], list[ShellState]]] = {
    nodes.Calculation: _calculation,
    nodes.CaseCommand: _case,
    nodes.Conditional: _conditional,
    nodes.For: _for,
    nodes.Function: _function,
    nodes.If: _if,
    nodes.Loop: _loop,
    nodes.Redirected: _redirected,
    nodes.Subshell: _subshell,
}
