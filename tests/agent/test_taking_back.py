import re

import pytest


def offered(result):
    return re.search("take the change back: (.*)", result.err)[1]


@pytest.mark.parametrize(
    ("setup", "script", "path"),
    [
        ("", "echo 2 >> deps.lock", "deps.lock"),
        ("", "rm deps.lock", "deps.lock"),
        ("", "echo 2 >> deps.lock; git add -A", "deps.lock"),
        ("", "echo 2 >> deps.lock; git commit -qam x", "deps.lock"),
        ("", "echo 2 > 'ci/new job'", "ci"),
        ("echo mine >> deps.lock", "echo 2 >> deps.lock", "deps.lock"),
        ("echo mine > .env", "echo 2 >> .env", ".env"),
        ("mkdir -p a/ci; echo mine > a/ci/x", "echo 2 >> a/ci/x", "a/ci"),
    ],
)
def test_the_report_gives_a_command_that_passes_and_restores_the_file(pair, setup, script, path):
    pair.human(setup)
    before = pair.human(f"grep -r '' {path}")
    assert pair.types(offered(pair.script(script))).said == ""
    assert pair.human(f"grep -r '' {path}") == before
    assert pair.notice() == ""


def test_any_way_back_will_do_also_in_the_next_turn(pair):
    ways = [
        lambda: pair.types("git restore deps.lock"),
        lambda: pair.types("git checkout ."),
        lambda: pair.script("echo 1 > deps.lock"),
        lambda: pair.project.agent_writes("deps.lock", "1\n"),
    ]
    for way in ways:
        assert [pair.script("echo 2 >> deps.lock").exit for _ in range(2)] == [2, 2]
        assert "deps.lock" in pair.notice()
        assert way().said == ""
        assert pair.notice() == ""


@pytest.mark.parametrize(
    ("before", "since", "command"),
    [
        ("echo mine >> deps.lock", "", "git checkout -- deps.lock"),
        ("", "echo mine >> deps.lock", "git checkout -- deps.lock"),
        ("", "", "echo 3 > deps.lock"),
        ("", "", "echo 1 >> deps.lock"),
        ("", "", "rm deps.lock"),
    ],
)
def test_nothing_else_is_allowed(pair, before, since, command):
    pair.human(before)
    pair.script("echo 2 >> deps.lock")
    pair.human(since)
    assert ("blocked", "shell-mod", "deps.lock") in pair.types(command).rows


def test_a_frozen_file_can_be_put_back_too(pair):
    assert pair.script("echo 2 >> db/1").exit == 2
    assert pair.types("git checkout -- db/1").said == ""
    assert pair.notice() == ""
