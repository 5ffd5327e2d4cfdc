"""A config below the root's holds for the files below it, beside the root's."""

import pytest
from sandbox import CONFIG

RULE = {"id": "tbd", "enforce": "block", "in": "/src/", "forbid": "TBD"}
API = f"services/api/{CONFIG}"


def blocked(result):
    return sorted(row[1:] for row in result.rows if row[0] == "blocked")


def test_its_paths_count_from_its_own_folder(project):
    project.adopt({}, {API: {"disciplines": [RULE], "protectedPaths": ["vault"]}})
    files = {"src/a": "TBD\n", "vault/a": "", "services/api/src/a": "TBD\n", "services/api/vault/a": ""}
    staged = project.check(files)
    project.commit()
    ranged = project.run("pdks covenant check --range HEAD~..HEAD")
    piped = project.run("git reset -q --soft HEAD~; git diff HEAD | pdks covenant check --diff")
    for result in (staged, ranged, piped):
        assert blocked(result) == [("self-mod", "services/api/vault"), ("tbd", "services/api/src/a")]
        assert "services/api/src/a:1: block tbd" in result.err


def test_an_agent_at_the_top_is_held_to_it(project):
    project.adopt({}, {API: {"disciplines": [RULE], "protectedPaths": ["vault"]}})
    assert project.agent_writes("src/a", "TBD\n").exit == 0
    assert blocked(project.agent_writes("services/api/src/a", "TBD\n")) == [("tbd", "services/api/src/a")]
    assert project.agent_runs("mkdir -p services/api/vault; echo x > services/api/vault/a").exit == 2


def test_every_folder_on_the_way_judges_and_a_common_rule_is_reported_once(project):
    everywhere = RULE | {"in": "*.py"}
    lax = {"disciplines": [everywhere], "waivers": [{"rule": "tbd", "in": "*", "reason": "ours"}]}
    middle = {"disciplines": [{"id": "wip", "enforce": "block", "forbid": "WIP"}]}
    project.adopt({"disciplines": [everywhere]}, {API: lax, f"services/{CONFIG}": middle})
    result = project.check({"services/api/a.py": "TBD WIP\n"})
    assert sorted(result.rows) == [("blocked", "tbd", "services/api/a.py"), ("blocked", "wip", "services/api/a.py")]
    assert result.err.count("block tbd") == 1


@pytest.mark.parametrize("then", [f"rm {API}", f"echo {{}} > {API}"])
def test_softening_it_on_disk_does_not_lower_the_bar(project, then):
    project.adopt({}, {API: {"disciplines": [RULE]}})
    project.check({"services/api/src/a": "TBD\n"})
    assert blocked(project.run(f"{then}; pdks covenant check")) == [("tbd", "services/api/src/a")]


def test_a_broken_one_refuses_only_changes_below_it_and_is_named(project):
    project.adopt({}, {API: "use: [secrest]\n"})
    assert project.check({"src/a": ""}).exit == 0
    result = project.check({"services/api/a": ""})
    assert result.exit == 2 and f"{API}:1" in result.err


def test_a_rule_on_the_whole_change_sees_its_own_folder(project):
    rule = {"id": "log", "enforce": "block", "in": "/src/", "changesWith": "/CHANGES"}
    project.adopt({}, {API: {"disciplines": [rule]}})
    assert project.check({"services/api/src/a": "", "CHANGES": ""}).exit == 2
    assert project.check({"services/api/CHANGES": ""}).exit == 0


def test_explain_lists_it(project):
    project.adopt({}, {API: {"disciplines": [RULE]}})
    assert "tbd" in project.sh("pdks explain").partition(API)[2]
