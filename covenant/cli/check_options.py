"""The options of `pdks check`, which is short for `pdks covenant check`."""

import os

import click

from covenant.check.push import PendingPush
from covenant.check.request import CheckRequest, Domain
from covenant.cli import check, console
from covenant.core.errors import Failure
from covenant.core.verdict import Level
from covenant.git.domains import split_range

_FILE = click.Path(resolve_path=True)


@click.command("check")
@click.argument("paths", nargs=-1)
@click.option("--staged", is_flag=True, help="The index against HEAD. This is the default.")
@click.option("--worktree", is_flag=True, help="The files on disk against HEAD, untracked ones included.")
@click.option("--range", "span", metavar="A..B", help="Two commits; A...B starts from their merge base.")
@click.option("--push", is_flag=True, help="What a push sends; takes the arguments and input of git's pre-push hook.")
@click.option("--all", "everything", is_flag=True, help="Every file, to see what the project already breaks.")
@click.option("--message", type=_FILE, metavar="FILE", help="A commit message, as git hands it to its hook.")
@click.option("--diff", is_flag=True, help="A unified diff on standard input.")
@click.option("--rule", "rules", multiple=True, metavar="ID", help="Only this rule or pack. Repeatable.")
@click.option(
    "--enforce",
    type=click.Choice(["advise", "block"]),
    help="Replace adapters.git.enforce. If nothing says what to judge, JSON is read from standard input.",
)
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif", "github"]), default="text")
@click.option("--approved-by", metavar="NAME", help="With --range: record blocks as approved by this reviewer.")
@click.option("--unattended", count=True, help="No person takes part: no approval or token counts.")
@click.option("--config-layer", "layer", type=_FILE, help="Add the rules of another file.")
@click.option("--telemetry-path", "log_path", type=_FILE, help="Write the log here.")
def check_command(
    *,
    paths: tuple[str, ...],
    staged: bool,
    worktree: bool,
    span: str | None,
    push: bool,
    everything: bool,
    message: str | None,
    diff: bool,
    rules: tuple[str, ...],
    enforce: str | None,
    form: str,
    approved_by: str | None,
    unattended: int,
    layer: str | None,
    log_path: str | None,
) -> int:
    """Judge a change against the policy, or only some PATHS of it."""
    flags = {
        Domain.STAGED: staged,
        Domain.WORKTREE: worktree,
        Domain.RANGE: span is not None,
        Domain.PUSH: push,
        Domain.ALL: everything,
        Domain.MESSAGE: message is not None,
        Domain.DIFF: diff,
    }
    domain = _one_domain(flags, default=Domain.INPUT if enforce else Domain.STAGED)
    if span is not None and split_range(span) is None:
        raise click.UsageError("--range takes BASE..HEAD or BASE...HEAD.")
    if approved_by is not None and (span is None or not approved_by.strip()):
        raise click.UsageError("--approved-by takes a name, and goes with --range only.")
    pushed = PendingPush()
    if push:
        if len(paths) > 2:
            raise click.UsageError("--push takes a remote and its URL, and no paths.")
        pushed, paths = check.pending_push(paths), ()
    if unattended > 1:
        raise click.UsageError("--unattended can be given only once.")
    if unattended and approved_by:
        raise click.UsageError("--unattended and --approved-by cannot be used together.")
    request = CheckRequest(
        os.getcwd(),
        domain,
        range=span or "",
        push=pushed,
        message_file=message or "",
        stdin=_piped_input(domain),
        enforce=Level(enforce) if enforce else None,
        layer=layer,
        log_path=log_path,
        approved_by=approved_by,
        unattended=bool(unattended),
        format=form,
        paths=tuple(map(_unfollowed, paths)),
        rules=rules,
    )
    return check.run(request)


def _one_domain(flags: dict[Domain, bool], default: Domain) -> Domain:
    chosen = [domain for domain, given in flags.items() if given]
    if len(chosen) > 1:
        raise click.UsageError(f"--{chosen[0]} and --{chosen[1]} cannot be used together.")
    return chosen[0] if chosen else default


def _piped_input(domain: Domain) -> bytes:
    if domain not in (Domain.DIFF, Domain.INPUT):
        return b""
    if os.isatty(0):
        raise Failure("bad-input", "standard input is a terminal; pipe the change in, or use --staged")
    return console.read_input()


def _unfollowed(path: str) -> str:
    """Absolute, as git knows it: a link at its end is a file of its own."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)
