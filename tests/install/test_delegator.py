import json
import re
import shlex

import pytest

from covenant.hosts.catalog import hosts
from covenant.install.commands import command

DELEGATOR = ".claude/hooks/covenant-pretooluse"
FAULTS = {
    "missing": None,
    "crashing": "echo oops; exit 1",
    "killed": "kill -9 $$",
    "silent": "exit 2",
    "delegator killed": 'kill -9 $(cat "$POLYDEUKES_PROJECT_DIR/pid")',
}


@pytest.fixture
def fire(project, stand_in):
    """Run a registered command as a host would, with a script in the place of pdks."""

    def fire(kind, script, host="claude-code", start="."):
        (project.root / ".git/pdks/bin/pdks").unlink(missing_ok=True)
        path = stand_in("pdks" if script else None, script)
        line = f"cd {start} && sh -c {shlex.quote(command(hosts()[host], kind))}"
        return project.run(line, "payload", PATH=path, CLAUDE_PROJECT_DIR=str(project.root / start))

    return fire


def edit_delegator(project, old, new):
    text = (project.root / DELEGATOR).read_text()
    assert old in text
    project.write({DELEGATOR: text.replace(old, new)})


def assert_refused(result):
    assert result.exit == 2
    assert "pdks doctor" in result.err
    if result.out:  # Only the delegator words its refusal as JSON too.
        answer = json.loads(result.out)
        assert answer["decision"] == answer["permissionDecision"] == "deny"
        assert "pdks doctor" in answer["permissionDecisionReason"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_refuses_a_call_and_holds_no_turn(project, init, fire, fault):
    init("claude-code")
    edit_delegator(project, "mode=$1", "mode=$1; echo $$ > pid")
    assert_refused(fire("before", FAULTS[fault]))
    ended = fire("stop", FAULTS[fault])
    assert (ended.exit, "decision" in ended.out) == (0, False)


@pytest.mark.parametrize("host", hosts())
def test_each_host_is_told_of_a_missing_install(init, fire, host):
    init(host)
    assert_refused(fire("before", None, host))
    assert "not installed" in json.loads(fire("start", None, host).out)["systemMessage"]


def test_a_hang_is_cut_short(project, init, fire):
    init("claude-code")
    edit_delegator(project, 'sleep "$seconds"', "sleep 0.2")
    assert_refused(fire("before", "exec sleep 100"))
    assert_refused(fire("before", "sleep 100; exit 0"))


def test_an_answer_passes_through_unchanged(init, fire):
    init("claude-code")
    for kind in ("before", "after", "stop", "settings"):
        result = fire(kind, r"""printf '{"reason":"%s\\n"}\n' "$* $(cat)"; echo why >&2; exit 2""")
        assert (result.exit, result.out, result.err) == (2, '{"reason":"hook claude-code payload\\n"}\n', "why\n")


def test_a_damaged_delegator_blocks_calls_but_never_the_end_of_a_turn(project, init, fire):
    init("claude-code")
    edit_delegator(project, "mode=$1", "<<<<<<< ours\nfi")
    assert (fire("before", "true").exit, fire("stop", "true").exit) == (2, 0)


def test_a_subfolder_finds_the_projects_own_environment(project, init, fire, stand_in):
    init("codex")
    project.write({"a/b/keep": ""})
    stand_in(project.root / ".venv/bin/pdks", 'cd "$POLYDEUKES_PROJECT_DIR" && pwd -P')
    assert fire("before", None, "codex", "a/b").out == f"{project.root}\n"


def test_a_branch_without_the_delegator_calls_pdks_itself(fire):
    assert_refused(fire("before", None))
    assert fire("stop", None).exit == 0
    assert fire("before", 'echo "$@"').out == "hook claude-code\n"


def test_commands_name_no_variable_that_grok_leaves_unset():
    for host in ("grok", "claude-code"):
        for kind in ("before", "stop"):
            assert set(re.findall(r"\$\{?(\w+)", command(hosts()[host], kind))) <= {"CLAUDE_PROJECT_DIR"}
