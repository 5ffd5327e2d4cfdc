"""Only evidence closes a finding."""

import json

from sandbox import CONFIG

RULES = [
    {"id": "wip", "enforce": "block", "in": "src/**", "forbid": "WIP"},
    {"id": "asserts", "in": "tests/**", "keep": "^assert"},
    {"id": "locked", "in": "manifest", "changesWith": "lock"},
    {"id": "no-rm", "enforce": "block", "forbidCommand": "^rm"},
    {"id": "no-ls", "forbidCommand": "^ls"},
]
POLICY = {"protectedPaths": ["gate"], "disciplines": RULES}


def standing(project):
    found = json.loads(project.sh("pdks log --open --format json"))["open"]
    return [(each["rule"], each["path"], each["line"]) for each in found]


def test_a_forgiven_line_stands_wherever_it_moves_and_however_it_is_edited(project):
    project.adopt(POLICY, {"src/a": "old WIP\n"})
    project.check({"src/a": "old WIP\nWIP\n"})
    project.commit()
    assert ("passed", "wip", "src/a") in project.check({"src/a": "top\nold WIP\n  WIP\n"}).rows
    assert standing(project) == [("wip", "src/a", 3)]
    project.write({"src/a": "old WIP\nstill WIP\n"})
    assert standing(project) == [("wip", "src/a", 2)]
    project.write({"src/a": "old WIP\ndone\n"})
    assert standing(project) == []


def test_each_line_is_closed_on_its_own_and_an_older_twin_keeps_none_open(project):
    project.adopt(POLICY, {"src/a": "WIP\n"})
    for _ in range(2):
        project.check({"src/a": "WIP\nWIP\nWIP too\n"})
    assert len(standing(project)) == 2
    project.write({"src/a": "WIP\nWIP too\n"})
    assert standing(project) == [("wip", "src/a", 2)]


def test_dropping_the_rule_closes_nothing_and_a_live_waiver_does(project):
    project.adopt(POLICY)
    project.check({"src/a": "WIP one\n"})
    waiver = {"rule": "wip", "in": "src/a", "match": "one$", "reason": "agreed"}
    for config, expected in [
        ({}, 1),
        (POLICY | {"waivers": [waiver | {"expires": "2001-01-01"}]}, 1),
        (POLICY | {"waivers": [waiver]}, 0),
    ]:
        project.write({CONFIG: config})
        assert len(standing(project)) == expected


def test_a_masked_line_is_recognised_and_never_shown(project):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
    project.adopt({"use": ["secrets"]})
    project.check({"a": f"token = '{secret}'\n"})
    assert [path for _, path, _ in standing(project)] == ["a"]
    assert secret[4:20] not in project.sh(
        "pdks why --format json; pdks log; pdks log --open; git commit -qm a; pdks replay"
    )
    project.write({"a": None})
    assert standing(project) == []


def test_a_lost_line_stands_until_it_is_back_or_replaced(project):
    project.adopt(POLICY, {"tests/a": "assert 1\nassert 1\n"})
    project.check({"tests/a": "assert 1\n"})
    project.commit()
    assert standing(project) == [("asserts", "tests/a", None)]
    project.write({"tests/a": "assert 1\nassert 2\n"})
    assert standing(project) == []


def test_a_missing_companion_stands_until_it_has_changed(project):
    project.adopt(POLICY, {"manifest": "1\n", "lock": "1\n"})
    project.check({"manifest": "2\n"})
    project.commit()
    assert standing(project) == [("locked", "manifest", None)]
    project.commit({"lock": "2\n"})
    assert standing(project) == []


def test_a_protected_change_stands_until_it_is_undone_or_approved(project):
    project.adopt(POLICY, {"gate": "1\n"})
    project.check({"gate": "2\n"})
    project.commit()
    assert project.agent_writes("gate", "3\n").exit == 2
    assert standing(project) == [("self-mod", "gate", None)]
    project.write({"gate": "1\n"})
    assert standing(project) == []
    project.sh("git checkout gate; pdks covenant check --range HEAD~1..HEAD --approved-by Ada")
    assert standing(project) == []


def test_a_refused_call_left_nothing_open_but_an_advised_command_ran(project):
    project.adopt(POLICY)
    refused = [project.agent_writes("src/a", "WIP\n"), project.agent_writes("gate", ""), project.agent_runs("rm x")]
    assert [result.exit for result in refused] == [2, 2, 2]
    project.agent_runs("ls")
    assert standing(project) == [("no-ls", "-", None)]


def test_a_hidden_write_stands_even_if_the_same_call_commits_it(project):
    project.adopt(POLICY, {"src/a": "a\n", "sneak.sh": "echo WIP >> src/a; git commit -qam sneak\n"})
    assert project.agent_runs("sh sneak.sh").exit == 2
    project.hook(event="Stop")
    assert standing(project) == [("wip", "src/a", 2)]


def test_a_line_is_followed_to_another_file_in_scope(project):
    project.adopt(POLICY)
    project.check({"src/a": "WIP\n"})
    project.commit()
    project.sh("git mv src/a src/b")
    assert standing(project) == [("wip", "src/b", 1)]
    project.write({"src/b": "top\nstill WIP\n"})
    assert standing(project) == [("wip", "src/b", 2)]
    project.sh("mv src/b notes")
    assert standing(project) == []


def test_making_the_file_binary_closes_nothing(project):
    project.adopt(POLICY)
    project.check({"src/a": "WIP\n"})
    project.sh(r"printf '\0\377' >> src/a")
    assert standing(project) == [("wip", "src/a", None)]
