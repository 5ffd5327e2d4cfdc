"""The command line."""

import os

import click

from covenant.agent.trusted_policy import governing_project, policies_in_force
from covenant.approvals.terminal import ask_terminal
from covenant.cli import audit, console, hook
from covenant.cli.check_options import check_command
from covenant.cli.console import say
from covenant.cli.manual import contents, page
from covenant.commands.approve import approve_refusals
from covenant.commands.examples import run_examples
from covenant.commands.sync import sync_lock
from covenant.commands.verify import verify_languages
from covenant.commands.whole_rules import whole_rules
from covenant.core.errors import Failure
from covenant.core.resources import host_names
from covenant.core.supervisor import supervised
from covenant.core.text import printable
from covenant.core.version import __version__
from covenant.git import nested
from covenant.git.project import open_project
from covenant.report.brief import brief
from covenant.report.explain import explain
from covenant.resident import control


def run(args: list[str]) -> int:
    try:
        return int(pdks.main(args, "pdks", standalone_mode=False) or 0)
    except click.UsageError as error:
        if error.ctx is None:  # Click leaves the usage out of a few errors.
            error.ctx = click.Context(pdks, info_name="pdks")
        error.show()
        return 2
    except SystemExit:  # Click's answer to a closed pipe.
        raise Failure("io-failed", "standard output was closed") from None


@click.group(
    commands=audit.COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, message="pdks %(version)s")
def pdks() -> None:
    """One policy file that holds people, coding agents and CI to the same rules.

    Every command exits 0 or 2. `pdks docs` is the manual.
    """


@pdks.group()
def covenant() -> None:
    """`pdks covenant check` is `pdks check`."""


covenant.add_command(check_command)
pdks.add_command(check_command)


@pdks.command()
@click.argument("number", metavar="[N]", type=click.IntRange(1), required=False)
def approve(number: int | None) -> int:
    """Approve what was refused, at a terminal.

    It shows each refusal first. With a number, only that one is approved.
    """
    code, text = approve_refusals(governing_project(os.getcwd()), number, ask_terminal)
    say(text)
    return code


@pdks.command(hidden=True)
def witness() -> None:
    """The starter's token, which looks like a command."""
    raise Failure("bad-input", "'pdks witness' is a token, not a command: run `pdks approve`, and type it when asked")


@pdks.command("hook")
@click.argument("host", type=click.Choice(host_names()))
def hook_command(host: str) -> int:
    """Judge the agent's hook payload on standard input."""
    return hook.run(host)


@pdks.command()
@click.argument("target", type=click.Choice(["git", "github", *host_names()]), required=False)
def init(target: str | None) -> int:
    """Install the hooks for git, GitHub or a coding agent. No file of yours is overwritten.

    With no target: git, and GitHub and the agents if the project uses them. Then `pdks doctor` runs.
    """
    from covenant.audit.doctor import as_text, examine
    from covenant.install import run_init  # Large, and run once for a project.

    files, steps = run_init(target, os.getcwd())
    if target:
        say(files + steps)
        return 0
    say(files)
    examination = examine(os.getcwd())
    say(f"\n{as_text(examination)}{steps}")
    return 0 if examination.healthy else 2


@pdks.command()
@click.argument("action", type=click.Choice(["stop"]), required=False)
def resident(action: str | None) -> None:
    """Show or stop the background process that speeds up hooks."""
    act = control.stop if action else control.describe
    say(f"{act(os.getcwd())}\n")


@pdks.command("explain")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--rule", "names", metavar="ID", multiple=True, help="The same as an ID alone.")
@click.pass_context
def explain_command(context: click.Context, ids: tuple[str, ...], names: tuple[str, ...]) -> None:
    """List the rules and protected paths, without judging.

    With an ID, show that rule, or that pack's rules, in full.
    """
    project = open_project(os.getcwd())
    policies = [project.policy(), *nested.policies_on_disk(project, nested.config_folders(project))]
    if not ids and not names:
        say(explain(policies))
        return
    try:
        say(whole_rules(policies, ids + names))
    except Failure as failure:
        if names:
            raise
        context.fail(printable(failure.message))  # A bare word need not have been meant as a rule.


@pdks.command("brief")
def brief_command() -> None:
    """Print the rules with their reasons, as an agent is told them."""
    say(brief(policies_in_force(open_project(os.getcwd()))))


@pdks.command()
@click.argument("topic", required=False)
def docs(topic: str | None) -> None:
    """Read the manual, offline."""
    say(contents() if topic is None else page(topic))


@pdks.command("help")
@click.argument("names", metavar="[COMMAND]", nargs=-1)
@click.pass_context
def help_command(context: click.Context, names: tuple[str, ...]) -> None:
    """Show this list, or a command's options."""
    context = context.find_root()
    for name in names:
        if isinstance(context.command, click.Group):
            _, command, _ = context.command.resolve_command(context, [name])
            context = click.Context(command or pdks, context, name)
    say(f"{context.get_help()}\n")


@pdks.command()
@click.option("--rule", "names", metavar="ID", multiple=True, help="Only this rule or pack. Repeatable.")
def test(names: tuple[str, ...]) -> int:
    """Run the examples of every rule."""
    code, text = supervised(lambda: run_examples(open_project(os.getcwd()), names), progress=True)
    say(text)
    return code


@pdks.command()
def sync() -> None:
    """Fetch the config's shared policies into the lock file."""
    say(sync_lock(open_project(os.getcwd())))


@pdks.command()
@click.argument("language", required=False)
@click.option("--scope", help="Fills {scope} in the command. Such a run is no receipt for the whole.")
def verify(language: str | None, scope: str | None) -> int:
    """Run a language's tests, or every language's, and keep a receipt."""
    return verify_languages(open_project(os.getcwd()), language, scope, console.tell)
