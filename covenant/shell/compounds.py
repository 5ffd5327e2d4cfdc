"""Running branches, loops and the other compound commands."""

from covenant.shell import simple_commands
from covenant.shell.expansion.patterns import matches
from covenant.shell.expansion.words import Expander
from covenant.shell.invocation import Invocation
from covenant.shell.machine import Shell
from covenant.shell.programs.conditions import holds
from covenant.shell.state import LIKELY, MAYBE, OUTER, TRUE, ShellState, merge, split, status_of
from covenant.shell.syntax import nodes
from covenant.shell.syntax.nodes import ShellNode
from covenant.shell.values import UNKNOWN, known

_MAX_ROUNDS = 2000
_BLIND_ROUNDS = 3
_TOO_LONG = "a loop is too long to follow"

States = list[ShellState]


def run_compound(shell: Shell, node: ShellNode, state: ShellState) -> States:
    match node:
        case nodes.Redirected():
            return _redirected(shell, node, state)
        case nodes.If():
            return _if(shell, node, state)
        case nodes.CaseCommand():
            return _case(shell, node, state)
        case nodes.For():
            return _for(shell, node, state)
        case nodes.Loop():
            return _loop(shell, node, state)
        case nodes.Subshell():
            state.status = _subshell(shell, node, state)
        case nodes.Conditional():
            state.status = _conditional(shell, node, state)
        case nodes.Calculation():
            state.status = _calculation(shell, node, state)
        case nodes.Function():
            state.functions = {**state.functions, node.name: node.body}
            state.status = TRUE
    return [state]


def _redirected(shell: Shell, node: nodes.Redirected, state: ShellState) -> States:
    before = state.descriptors
    opened = simple_commands.redirect(shell, node.redirects, state)
    return simple_commands.restore(shell.run(node.body, state), before, opened)


def _subshell(shell: Shell, node: nodes.Subshell, state: ShellState) -> str:
    status = shell.subshell(node.body, state, {})
    if not node.background:
        return status
    shell.jobs += 1
    return TRUE


def _if(shell: Shell, node: nodes.If, state: ShellState) -> States:
    waiting = [state]
    ended: States = []
    for condition, body in node.branches:
        passed, waiting = split(shell.run_each(condition, waiting, doubtful=bool(ended)))
        ended += shell.run_each(body, passed, doubtful=bool(waiting or ended))
    for each in waiting:
        each.status = TRUE
    return merge(ended + shell.run_each(node.otherwise, waiting, doubtful=bool(ended)))


def _case(shell: Shell, node: nodes.CaseCommand, state: ShellState) -> States:
    expander = Expander(shell, state)
    subject = expander.text(node.subject)
    ended = []
    falling = False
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


def _for(shell: Shell, node: nodes.For, state: ShellState) -> States:
    items = Expander(shell, state).fields(node.words)
    states = [state]
    left: States = []
    for item in items[:_MAX_ROUNDS]:
        for each in states:
            each.variables[node.name] = item
        if known(item):
            states = _round(shell, node.body, states, left)
        else:
            states = _some_rounds(shell, node.body, states, left)
    if len(items) > _MAX_ROUNDS:
        states = _remaining_rounds(shell, node, items[_MAX_ROUNDS:], states, left)
    return merge(states + left)


def _some_rounds(shell: Shell, body: ShellNode, states: States, left: States) -> States:
    """An item that is not known stands for any number of them, none included."""
    skipped = [state.copy() for state in states]
    ended = _round(shell, body, states, left)
    for state in ended:
        state.blur(_changed(skipped[0], state))
    return merge(ended + skipped, tightly=True)


def _remaining_rounds(shell: Shell, node: nodes.For, items: list[str], states: States, left: States) -> States:
    for each in states:
        each.variables[node.name] = UNKNOWN
    states = _round(shell, node.body, states, left)
    if not shell.effects.read_only:
        for each in states:
            Invocation(shell, each, ["for"]).unknown(items, _TOO_LONG)
    return states


def _round(shell: Shell, body: ShellNode, states: States, left: States) -> States:
    """One pass through a loop's body. States that leave the loop go to `left`, and the others are returned."""
    shell.loops += 1
    try:
        ended = shell.run_each(body, states, doubtful=bool(left))
    finally:
        shell.loops -= 1
    staying = []
    for state in ended:
        if state.flow in ("", "continue"):
            staying.append(state)
        else:
            left.append(state)
        if state.flow in ("break", "continue"):
            state.flow = ""
        else:
            state.flow = state.flow.removeprefix(OUTER)
    left[:] = merge(left)
    return merge(staying, tightly=True)


def _loop(shell: Shell, node: nodes.Loop, state: ShellState) -> States:
    """Follows the rounds while the condition is known. After a few blind ones, what still changes is unknown."""
    states = [state]
    left: States = []
    source = state.descriptors["0"]
    blind_rounds = 0
    for count in range(_MAX_ROUNDS):
        before = states[0].copy()
        lines_taken = shell.lines_taken
        passed, failed = split(shell.run_each(node.condition, states))
        left += failed
        states = _round(shell, node.body, passed, left)
        if node.step:
            states = shell.run_each(node.step, states)

        took_input = shell.lines_taken != lines_taken
        if left and not took_input:
            blind_rounds += 1
        stands_still = not took_input and all(map(before.same, states))
        if not states or stands_still or blind_rounds > _BLIND_ROUNDS:
            break
        if blind_rounds == _BLIND_ROUNDS or count == _MAX_ROUNDS - 2:
            for each in states:
                each.variables |= dict.fromkeys(_changed(before, each), UNKNOWN)
    else:
        if not shell.effects.read_only:
            shell.give_up(source.text(), before, _TOO_LONG)
    return merge([each.copy(LIKELY) for each in left + states])


def _changed(before: ShellState, after: ShellState) -> list[str]:
    return [name for name, now in after.variables.items() if now != before.variables.get(name)]


def _conditional(shell: Shell, node: nodes.Conditional, state: ShellState) -> str:
    expander = Expander(shell, state)
    args: list[str] = []
    for word in node.words:
        if args and args[-1] in ("=", "==", "!="):
            args.append(expander.pattern(word))
        else:
            args.append(expander.text(word))
    if "=~" in args:
        state.variables["BASH_REMATCH"] = UNKNOWN
    return status_of(holds(Invocation(shell, state, ["[["]), args))


def _calculation(shell: Shell, node: nodes.Calculation, state: ShellState) -> str:
    value = Expander(shell, state).calculate(node.expression)
    if known(value) and shell.can_decide(state):
        return status_of(value != "0")
    return MAYBE
