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
        lambda: pair.types("sed -i '/^2$/d' deps.lock"),
        lambda: pair.types("sed -n 1p deps.lock > ../short && mv ../short deps.lock"),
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
        ("", "", "sed -i s/2/3/ deps.lock"),
        ("", "", "sed -i '2d;y/1/3/' deps.lock"),
        ("", "", "make; sed -i 2d deps.lock"),
        ("", "", "sed -i 2d deps.lock; sed -i 1d deps.lock"),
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


@pytest.mark.parametrize("setup", ["true", "git config core.hooksPath 'my hooks'"])
def test_a_git_setting_can_be_put_back(pair, setup):
    pair.human(setup)
    before = pair.human("git config --list")
    command = offered(pair.script("git config core.hooksPath .husky/_"))
    assert pair.types("git config core.hooksPath elsewhere").exit == 2
    assert pair.types(command).said == ""
    assert pair.human("git config --list") == before


def test_a_config_that_the_agent_broke_can_be_put_back(pair):
    command = offered(pair.script("echo 'use: [' >> polydeukes.config.yaml"))
    assert pair.types(f"{command}; make").exit == 2
    assert pair.types(command).exit == 0
    assert pair.types("touch a").exit == 0


@pytest.mark.parametrize(("since", "code"), [("true", 0), ("echo mine > ci/new/mine", 2)])
def test_a_new_folder_can_be_removed_if_all_in_it_is_the_agents(pair, since, code):
    pair.script("mkdir ci/new; echo 1 > ci/new/job")
    pair.human(since)
    assert pair.types("rm -r ci/new").exit == code


def test_another_sessions_change_is_not_the_agents_to_take_back(pair):
    command = offered(pair.other_session("echo 2 >> deps.lock"))
    assert pair.types(command).exit == 2


def test_a_change_is_taken_back_only_once(pair):
    command = offered(pair.script("echo 2 >> deps.lock"))
    assert pair.types(command).exit == 0
    pair.human("echo 2 >> deps.lock")
    assert pair.types(command).exit == 2


def test_a_last_line_with_no_line_break_can_be_edited_back(pair):
    pair.human("printf 1 > deps.lock")
    assert pair.script("sed -i s/1/2/ deps.lock").exit == 2
    assert pair.types("sed -i s/2/1/ deps.lock").said == ""
