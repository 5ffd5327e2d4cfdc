import json
import time

import pytest

JSON = "pdks covenant check --enforce block"
WITNESS = {"token": "go ahead", "ttlMinutes": 5}
SAID = [{"op": "source", "of": "log"}, {"op": "userTexts", "re": "ship it"}]
WIP = [{"op": "source", "of": "post"}, {"op": "matches", "re": "WIP"}]


def section(name, steps, relation):
    comparison = {"id": name, "relation": {"op": relation, "of": name}, "message": name}
    return {"extract": {name: steps}, "relate": [comparison]}


def rule(mechanism, body, **more):
    scope = {"source": "target.path", "include": ["^src/"]}
    declare = {"mechanism": mechanism, "scope": scope, "sources": {"log": {"transcript": True}}, **body, **more}
    return {"witness": WITNESS, "disciplines": [{"id": "r", "enforce": "block", "declare": declare}]}


def creating(path, said=None, text="WIP"):
    given = {"toolCalls": [{"name": "save", "fileChange": {"kind": "create", "path": path, "post": text}}]}
    if said:
        given["session"] = {"userMessages": [{"text": said, "timestampMs": time.time() * 1000}], "toolCalls": []}
    return json.dumps({**given, "subagentSpawns": [], "userMessages": []})


def test_the_token_opens_nothing_and_is_not_offered(project):
    project.adopt({"protectedPaths": ["vault"], "witness": WITNESS})
    assert project.run(JSON, creating("vault/a", "go ahead")).exit == 0
    refused = project.run(f"{JSON} --unattended", creating("vault/a", "go ahead"))
    assert refused.exit == 2 and "go ahead" not in refused.said


@pytest.mark.parametrize("domain", ["", "--worktree", "--diff", "--range HEAD..other"])
def test_no_input_offers_an_approval(project, domain):
    project.adopt({"protectedPaths": ["vault"], "witness": WITNESS})
    project.sh("git switch -qc other; mkdir vault; echo 1 > vault/a; git add -A; git commit -qm a; git switch -q main")
    project.sh("git checkout other -- vault")
    refused = project.run(f"git diff --cached | pdks check {domain} --unattended")
    assert refused.exit == 2 and refused.err.endswith("Next: take these paths out of the change.\n")


def test_what_needs_a_yes_is_refused(project):
    project.adopt({"protectedPaths": [{"path": "ci", "enforce": "ask"}]})
    assert project.check({"ci/a": "1"}).exit == 0
    assert project.check(options="--unattended").exit == 2


@pytest.mark.parametrize("said", ["ship it", "no", None])
def test_a_rule_on_what_a_human_typed_is_skipped_in_its_scope(project, said):
    project.adopt(rule("stated-ground", section("said", SAID, "nonEmpty")))
    inside = project.run(f"{JSON} --unattended", creating("src/a", said))
    assert (inside.exit, inside.rows) == (0, [("skipped", "r", "src/a")])
    assert project.sh("cut -f5 .polydeukes/roi.log") == "no-observation\n"
    assert project.run(f"{JSON} --unattended", creating("a", said)).rows == []
    assert "unattended: skip" in project.sh("pdks explain")


def test_no_step_sees_a_message(project):
    messages = [{"op": "source", "of": "log"}, {"op": "select", "path": "userMessages"}]
    project.adopt(rule("scoped-valve", section("all", messages, "empty"), witness=section("w", WIP, "empty")))
    assert project.run(JSON, creating("src/a", "hello")).exit == 2
    assert project.run(f"{JSON} --unattended", creating("src/a", "hello")).exit == 0


@pytest.mark.parametrize(
    ("witness", "said", "exit_code"),
    [
        (section("said", SAID, "nonEmpty"), "ship it", 2),
        (section("said", SAID, "empty"), "no", 2),
        (section("again", WIP, "nonEmpty"), "no", 0),
    ],
)
def test_only_a_witness_that_needs_no_human_opens(project, witness, said, exit_code):
    project.adopt(rule("scoped-valve", section("wip", WIP, "empty"), witness=witness))
    assert project.run(JSON, creating("src/a", said)).exit == 0
    assert project.run(f"{JSON} --unattended", creating("src/a", said)).exit == exit_code


@pytest.mark.parametrize("options", ["--unattended", "--range a..b --approved-by me"])
def test_it_is_given_once_and_with_no_reviewer(project, options):
    result = project.run(f"pdks check --unattended {options}")
    assert result.exit == 2 and "Usage:" in result.err
