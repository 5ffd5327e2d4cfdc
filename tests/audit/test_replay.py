import json
import shutil

from sandbox import CONFIG

RULES = [
    {"id": "wip", "enforce": "block", "in": "src/**", "forbid": "WIP"},
    {"id": "todo", "in": "src/**", "forbid": "TODO"},
]
POLICY = {"disciplines": RULES}


def replay(project, options="", before=""):
    """The whole answer, and the subjects for each rule and event."""
    answer = json.loads(project.sh(f"{before}\npdks replay --format json {options}"))
    events = ("blocked", "advised", "witnessed")
    found = {(rule["rule"], event): [c["subject"] for c in rule[event]] for rule in answer["rules"] for event in events}
    return answer, {key: subjects for key, subjects in found.items() if subjects}


def test_commits_are_listed_by_rule_and_level_and_nothing_is_recorded(project):
    project.commit({"src/a": "WIP\n"}, "root")
    project.adopt(POLICY)
    project.commit({"src/a": "WIP\nTODO\n"}, "advised \x1b[2J")
    project.commit({}, "empty")
    project.commit({CONFIG: POLICY | {"protectedPaths": ["x"]}}, "policy")
    answer, found = replay(project)
    assert found == {
        ("wip", "blocked"): ["root"],
        ("todo", "advised"): ["advised \x1b[2J"],
        ("self-mod", "blocked"): ["policy"],
    }
    assert (answer["commits"], answer["blocked"], answer["advised"]) == (5, 2, 1)
    assert replay(project, "-n 1")[1] == {("self-mod", "blocked"): ["policy"]}
    text = project.sh("pdks replay HEAD~3..HEAD~1")
    assert project.sh("git rev-parse --short=12 HEAD~2").strip() + " advised \\x1b[2J" in text
    assert not (project.root / ".polydeukes").exists()
    assert project.run("pdks replay nowhere..HEAD").exit == 2


def test_a_rule_can_be_tried_before_any_commit_or_config_holds_it(project):
    project.write({CONFIG: {}, "../try.yaml": POLICY})
    assert replay(project)[0]["commits"] == 0
    project.commit({"src/a": "WIP\n"}, "first")
    assert replay(project, "--config-layer ../try.yaml")[1] == {("wip", "blocked"): ["first"]}


def test_a_merge_answers_only_for_what_no_parent_has(project):
    middle = "".join(f"{number}\n" for number in range(9))
    project.adopt(POLICY, {"src/both": middle})
    project.sh("git checkout -qb side")
    project.commit({"src/side": "WIP\n", "src/both": f"WIP\n{middle}"}, "side")
    project.sh("git checkout -q main")
    project.commit({"src/both": f"{middle}end\n"}, "main")
    project.sh("git merge -q --no-commit side")
    project.commit({"src/own": "TODO\n"}, "merge")
    assert replay(project)[1] == {("wip", "blocked"): ["side"], ("todo", "advised"): ["merge"]}


def test_the_edge_of_a_shallow_clone_is_not_taken_for_a_root(project):
    project.adopt(POLICY, {"src/a": "WIP\n"})
    project.commit({"src/b": "b\n"}, "edge")
    project.commit({"src/c": "TODO\n"}, "tip")
    answer, found = replay(project, before='git clone -q --depth 2 "file://$PWD" ../shallow; cd ../shallow')
    assert found == {("todo", "advised"): ["tip"]}
    assert answer["cut_off"] == [project.sh("git rev-parse HEAD~1").strip()]


def test_the_number_of_processes_does_not_follow_the_number_of_commits(project):
    listed = {
        "mechanism": "controlled-vocabulary",
        "scope": {"source": "target.path", "include": ["^src/"]},
        "sources": {"words": {"file": "words"}},
        "extract": {
            "used": [{"op": "source", "of": "post"}, {"op": "lines"}],
            "known": [{"op": "source", "of": "words"}, {"op": "lines"}],
        },
        "relate": [{"id": "c", "relation": {"op": "subset", "of": "used", "in": "known"}, "message": "{value}"}],
    }
    project.adopt({"disciplines": [*RULES, {"id": "listed", "declare": listed}]}, {"src/a": "", "words": ""})
    project.sh("for n in $(seq 60); do echo $n >> words; echo $n > src/a; git commit -qam $n; done")
    project.commit({"src/a": "WIP\n"}, "last")
    project.write({"../bin/git": f'#!/bin/sh\necho >> "$HOME/calls"\nexec {shutil.which("git")} "$@"\n'})
    _, found = replay(project, before='chmod +x ../bin/git; PATH="$PWD/../bin:$PATH"')
    assert found == {("wip", "blocked"): ["last"], ("listed", "advised"): ["last"]}
    assert len((project.folder / "home/calls").read_text()) < 12


def test_a_file_is_frozen_only_once_the_branch_held_it(project):
    project.adopt({"disciplines": [{"id": "m", "enforce": "block", "immutable": "m/", "onceIn": "main"}]}, {"m/1": "a"})
    project.sh("git switch -qc topic")
    project.commit({"m/2": "a"}, "add")
    project.commit({"m/2": "b"}, "draft")
    project.commit({"m/1": "b"}, "old")
    project.sh("git switch -q main; git merge -q --no-ff topic -m merge")
    project.commit({"m/2": "c"}, "late")
    assert sorted(replay(project)[1]["m", "blocked"]) == ["late", "old"]


def test_the_text_names_a_protected_path_once_and_a_rule_on_commands_as_the_agents(project):
    project.adopt({"protectedPaths": ["vault"], "disciplines": [{"id": "no-pip", "forbidCommand": "^pip"}]})
    project.commit({"vault": "1\n"}, "key")
    text = project.sh("pdks replay -n 1")
    assert text.count("vault") == 1 and "Only for agents: no-pip" in text
    assert "-n 50" in project.run("pdks replay 50").err


def test_a_finding_about_no_file_has_no_location(project):
    project.adopt({"disciplines": [{"id": "short", "commitMessage": {"forbid": "WIP"}}]})
    project.commit({"a": "1"}, "WIP")
    assert "\n      the message of " in project.sh("pdks replay -n 1")
