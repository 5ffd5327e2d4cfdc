"""`pdks covenant check`: run the git gate under a supervisor, and tell its verdict."""

import os
import sys
from collections.abc import Sequence

from covenant.approvals.terminal import agent_variable, ask_terminal, automation
from covenant.check.approving import is_gate
from covenant.check.gate import Checked, check, failed, settle
from covenant.check.push import PendingPush, read_push
from covenant.check.request import CheckRequest, Domain
from covenant.cli.console import read_input, say, tell, wants_colour
from covenant.core import caller
from covenant.core.errors import Failure, Interruption
from covenant.core.supervisor import as_failure, supervised
from covenant.core.text import printable
from covenant.core.verdict import INLINE_WAIVER, RUN_LABEL, Event, Verdict
from covenant.git.domains import split_range
from covenant.git.project import Project
from covenant.report import text
from covenant.report.formats import FORMATS, Placement
from covenant.report.summary import add_job_summary

_NOTHING = {
    Domain.STAGED: "no change is staged",
    Domain.WORKTREE: "the work tree is as HEAD has it",
    Domain.RANGE: "the range changes no file",
    Domain.PUSH: "the push brings no change that the remote lacks",
    Domain.ALL: "the project has no such file",
    Domain.DIFF: "the diff is empty",
    Domain.INPUT: "the observation has no call that writes a file or runs a command",
}
_OUT_OF_SCOPE = "no file is in the rule's scope"
_NOT_ON_FILES = "the rule is about a change or a call, not about what a file holds. Try `pdks replay` or `pdks test`"


def run(request: CheckRequest) -> int:
    try:
        return supervised(lambda: conclude(request, check(request)), progress=True)
    except (Failure, Interruption) as error:
        if as_failure(error).code == "io-failed":  # Judging turns its failures into a verdict, so telling has failed.
            raise
        return conclude(request, failed(request, error))


def plain_request(args: list[str]) -> CheckRequest | None:
    """For a command line that needs no parser."""
    match args[1:] if args[:1] == ["covenant"] else args:
        case ["check"] | ["check", "--staged"]:
            return CheckRequest(os.getcwd())
        case ["check", "--worktree"]:
            return CheckRequest(os.getcwd(), Domain.WORKTREE)
        case ["check", "--message", file]:
            return CheckRequest(os.getcwd(), Domain.MESSAGE, message_file=os.path.realpath(file))
        case ["check", "--range", span] if split_range(span):
            return CheckRequest(os.getcwd(), Domain.RANGE, span)
        case ["check", "--push", *remote] if len(remote) <= 2 and not any(word.startswith("-") for word in remote):
            return CheckRequest(os.getcwd(), Domain.PUSH, push=pending_push(remote))
    return None


def pending_push(arguments: Sequence[str]) -> PendingPush:
    """From the arguments and the input that git gives a pre-push hook."""
    remote = arguments[0] if arguments else ""
    if os.isatty(0):
        return read_push(remote, None)
    return read_push(remote, read_input())


def conclude(request: CheckRequest, checked: Checked) -> int:
    colour, refusals = wants_colour(2), checked.verdict.refusals()
    has_failed = any(each.rule == RUN_LABEL for each in refusals)
    # Worded first: it can need the caller's own process, and a resident cannot hand back a call that it has recorded.
    nothing_judged = _nothing_judged(request) if checked.is_empty else ""
    limit = text.FINDINGS_PER_RULE
    if request.domain == Domain.ALL and request.rules:  # Whoever names a rule there wants the list.
        limit = sys.maxsize
    if request.format == "text" or has_failed:
        standing = refusals + checked.verdict.findings(Event.ADVISED)
        if request.domain == Domain.RANGE:  # A reviewer must see what the author has waived.
            standing += [each for each in checked.verdict.findings(Event.WITNESSED) if each.code == INLINE_WAIVER]
        offers_waivers = request.domain != Domain.ALL and not agent_variable()  # Old debt needs none.
        shown = text.by_rule(text.without_fix_for_paths(standing), colour, limit, for_human=offers_waivers)
        tell("".join(shown.values()))
    verdict = settle(request, checked, ask_terminal)
    if request.format != "text":
        _say_for_programs(request.format, verdict, checked.project)
    if request.domain == Domain.ALL and verdict.findings() and not has_failed:
        tell(text.debt_line(verdict, limit))
    elif verdict.exit_code:
        tell(text.refusal_line(verdict, _next_step(request, checked, verdict), colour))
    elif refusals:
        waived = set(checked.verdict.findings(Event.WITNESSED))
        tell(text.approval_line([each for each in verdict.findings(Event.WITNESSED) if each not in waived]))
    elif nothing_judged and not verdict.findings():
        tell(nothing_judged)
    elif request.rules and request.domain == Domain.ALL and not (verdict.passed or verdict.rulings):
        tell(f"pdks: nothing was judged: {_OUT_OF_SCOPE if checked.has_rules else _NOT_ON_FILES}.\n")
    elif caller.current.is_terminal(2) and request.domain != Domain.MESSAGE:  # The commit has had its line.
        tell(text.clean_line(verdict, checked.files))
    return verdict.exit_code


def _say_for_programs(form: str, verdict: Verdict, project: Project) -> None:
    placement = Placement(project.repository.top if project.repository else project.root, project.prefix)
    say(FORMATS[form](verdict, placement), annotations=form == "github")
    if form == "github":
        try:
            add_job_summary(verdict, placement)
        except OSError as error:
            tell(f"pdks: the job summary could not be written: {error.strerror}\n")


def _nothing_judged(request: CheckRequest) -> str:
    if request.paths:
        return "pdks: nothing was judged: the change has no file at these paths.\n"
    hint = ""
    if request.domain == Domain.STAGED and _has_piped_input():
        hint = " Standard input is read only with --diff, or with --enforce for JSON."
    elif request.domain == Domain.STAGED and os.isatty(0):  # Typed by hand, not run by a hook.
        hint = " --worktree judges the edits on disk, and --all the whole project."
    return f"pdks: nothing was judged: {_NOTHING[request.domain]}.{hint}\n"


def _has_piped_input() -> bool:
    """Git gives a hook /dev/null."""
    caller.require()
    return not os.isatty(0) and not os.path.samestat(os.fstat(0), os.stat(os.devnull))


def _next_step(request: CheckRequest, checked: Checked, verdict: Verdict) -> str:
    own = "fix the findings above"
    if all(each.code == "protected-path" for each in verdict.refusals()):
        own = "take these paths out of the change"
    if request.domain == Domain.PUSH:
        own = f"{own} and commit that, or rewrite the commit if a finding names one"
    if request.unattended or request.domain in (Domain.DIFF, Domain.INPUT):
        return f"{own}."
    if request.domain == Domain.RANGE:
        return f"{own}, or have a reviewer approve the change (CI then passes --approved-by)."
    if not checked.tokens:
        return f"{own}. The config has no `witness` block, so only a human who edits the policy can allow this."
    if not is_gate(request):
        return f"{own}, or have a human approve them at the commit."
    variable, token = automation(), printable(checked.tokens[0])
    if caller.current.is_terminal(2) and not variable:
        return f"{own}, or try again and type '{token}' when asked (`pdks approve` asks too)."
    shut = f" There is no prompt here, because {variable} is set." if variable else ""
    return f"{own}, or have a human run `pdks approve` in a terminal and type '{token}'. Then try again.{shut}"
