"""`pdks check` on the whole project, on some paths, and under some rules."""

import json

import pytest
from sandbox import at_terminal

POLICY = {
    "protectedPaths": ["vault"],
    "disciplines": [
        {"id": "wip", "enforce": "block", "in": "src/", "forbid": "WIP"},
        {"id": "tbd", "forbid": "TBD", "in": "src/"},
        {"id": "log", "enforce": "block", "in": "src/", "changesWith": "CHANGES"},
        {"id": "topic", "enforce": "block", "branch": {"forbid": "^release$"}},
    ],
}


@pytest.fixture
def indebted(project):
    project.adopt(POLICY, {"src/a": "WIP\n", "src/deep/b": "ok\nWIP TBD\n", "vault/k": ""})
    return project


def places(result):
    return sorted(line.partition(": ")[0] for line in result.err.splitlines() if line.startswith(("src/", "vault/")))


def test_all_shows_old_debt_and_records_nothing(indebted):
    indebted.write({"src/untracked": "WIP\n"})
    result = indebted.run("git switch -qc release; pdks check --all")
    assert places(result) == ["src/a:1", "src/deep/b:2", "src/deep/b:2", "src/untracked:1"]
    assert (result.exit, result.rows) == (2, []) and "release" not in result.err
    assert "src/a:1: block wip: has 'WIP'" in result.err and "the project has 3 blocking findings" in result.err
    assert "forgiven" not in result.err


def test_a_rule_does_not_find_itself_in_the_whole_project(project):
    project.adopt({"disciplines": [{"id": "wip", "enforce": "block", "forbid": "WIP"}]}, {"src/a": "WIP\n"})
    assert "the project has 1 blocking finding" in project.run("pdks check --all").err


def test_paths_count_from_the_current_folder(indebted):
    assert places(indebted.run("cd src; pdks check --all deep --rule wip")) == ["src/deep/b:2"]
    assert "does not exist" in indebted.run("pdks check --all scr").err


def test_a_narrowed_check_still_sees_the_rest_of_the_change(indebted):
    indebted.check({"src/a": None, "src/moved": "WIP\n", "vault/k": "1", "CHANGES": ""})
    assert indebted.run("pdks check src/moved").exit == 0
    assert places(indebted.run("pdks covenant check vault")) == ["vault/k"]
    assert "nothing was judged" in indebted.run("pdks check src/deep").err


def test_all_lists_every_place_of_a_rule_that_is_named(project):
    project.adopt({"disciplines": [{"id": "wip", "forbid": "WIP"}]}, {"a": "WIP\n" * 30})
    assert "--rule ID` lists all" in project.run("pdks check --all").err
    named = project.run("pdks check --all --rule wip").err
    assert named.count("advise wip") == 30 and "--rule ID" not in named


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"forbid": "WIP", "in": "nowhere/"}, "no file is in the rule's scope"),
        ({"changesWith": "docs/"}, "about a change or a call"),
        ({"forbidCommand": "^pip"}, "about a change or a call"),
        ({"why": "Later.", "draft": True}, "is a draft"),
    ],
)
def test_all_says_why_a_rule_judged_nothing(project, rule, cause):
    project.adopt({"disciplines": [{"id": "mine"} | rule]}, {"a": "WIP\n"})
    assert cause in project.run("pdks check --all --rule mine").err


def test_an_unknown_rule_gets_the_nearest_name(indebted):
    for command in ("pdks check --all --rule wipp", "pdks replay --rule wipp"):
        result = indebted.run(command)
        assert result.exit == 2 and "did you mean 'wip'" in result.err


def test_a_rule_that_reaches_no_file_does_not_look_like_one_that_is_kept(project):
    rules = [{"id": "astray", "in": "source/", "forbid": "WIP"}, {"id": "kept", "in": "src/", "forbid": "WIP"}]
    project.adopt({"disciplines": rules, "use": ["secrets"]}, {"src/a": "fine\n"})
    assert "no file is in the rule's scope" in project.run("pdks check --all --rule astray").err
    assert project.run("pdks check --all --rule kept; pdks check --all --rule secrets").err == ""


def test_with_nothing_staged_a_human_is_told_of_the_other_checks(indebted):
    assert "--worktree" in at_terminal(indebted, "pdks check", "")[1]
    assert "--worktree" not in indebted.run("pdks check </dev/null").err


def test_the_examples_of_one_rule_can_be_run(project):
    example = {"examples": {"breaks": [{"path": "a", "post": "WIP"}]}}
    project.adopt({"disciplines": [{"id": word, "forbid": word.upper()} | example for word in ("wip", "tbd")]})
    assert project.sh("pdks test --rule wip") == "1 example: 1 agree, 0 disagree\n"
    assert project.run("pdks test --rule tbd").exit == 2


def test_old_debt_is_worded_by_its_rule_and_a_users_own_words_stay(project):
    fix = "Drop it; those already there are forgiven."
    rules = [{"id": "wip", "forbid": "WIP", "fix": fix}, {"id": "out", "in": "*.py", "forbidCode": "print($$$)"}]
    project.adopt({"inlineWaivers": True, "disciplines": rules}, {"a.py": "print('WIP')\n"})
    findings = json.loads(project.sh("pdks check --all --format json"))["findings"]
    assert {(each["message"], each["fix"]) for each in findings} == {
        ("has 'WIP' in: print('WIP')", fix),
        ("has: print('WIP')", "Remove or rewrite the code."),
    }
