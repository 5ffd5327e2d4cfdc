"""`pdks covenant check`: run the git gate under a supervisor, and tell its verdict."""

from __future__ import annotations

import os

from covenant.cli.console import say, tell, wants_colour
from covenant.core.errors import Failure, Interruption
from covenant.core.supervisor import as_failure, supervised
from covenant.core.verdict import RUN_LABEL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.gates.check import Check
    from covenant.gates.request import Request


def run(request: Request) -> int:
    try:
        return supervised(lambda: _conclude(_new_check(request).judge()), progress=True)
    except (Failure, Interruption) as error:
        failure = as_failure(error)
        if failure.code == "io-failed":  # Judging turns its failures into a verdict, so it was telling that failed.
            raise
        return _conclude(_new_check(request).fail(failure))


def _new_check(request: Request) -> Check:
    from covenant.gates.check import Check

    return Check(request)


def _conclude(check: Check) -> int:
    verdict, request = check.verdict, check.request
    on_terminal = os.isatty(2)
    if not verdict.rulings and not on_terminal and request.format == "text":
        check.settle(None)
        return 0
    from covenant.gates.valve import ask_terminal
    from covenant.report import text

    colour, refusals = wants_colour(2), verdict.refusals()
    standing = refusals + verdict.findings("advised")
    if request.format == "text" or any(each.rule == RUN_LABEL for each in refusals):
        tell("".join(text.by_rule(standing, colour).values()))
    check.settle(ask_terminal)
    if request.format != "text":
        from covenant.report.formats import FORMATS

        say(FORMATS[request.format](verdict, check.project.prefix), annotations=request.format == "github")
    if verdict.exit_code:
        tell(text.refusal_line(verdict, _next_step(check), colour))
    elif refusals:
        tell(text.approval_line(refusals))
    elif on_terminal:
        tell(text.clean_line(verdict, check.files))
    return verdict.exit_code


def _next_step(check: Check) -> str:
    from covenant.gates.valve import automation

    only_protected = all(each.code == "protected-path" for each in check.verdict.refusals())
    own = "the author takes these paths out of the change" if only_protected else "the author fixes the findings above"
    if check.request.domain == "range":
        return f"{own}, or a human reviewer approves the change (CI then passes --approved-by)."
    if not check.tokens:
        return f"{own}. The config has no `witness` block, so only a human who edits the policy can allow this."
    shut = f" (no prompt is offered here, because {name} is set)" if (name := automation()) else ""
    return f"{own}, or a human commits from their own terminal and types the witness token{shut}."
