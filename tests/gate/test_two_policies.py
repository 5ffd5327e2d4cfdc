"""A change cannot lower the bar that judges it."""

import pytest
from sandbox import CONFIG

RULE = {"id": "tbd", "enforce": "block", "in": "src/", "forbid": "TBD"}


@pytest.mark.parametrize(
    "softer",
    [
        {},
        {"disciplines": [RULE | {"enforce": "advise"}]},
        {"disciplines": [RULE | {"except": "a"}]},
        {"disciplines": [RULE | {"why": "reworded"}]},
        {"disciplines": [RULE], "adapters": {"git": {"enforce": "advise"}}},
        {"disciplines": [RULE], "waivers": [{"rule": "tbd", "in": "*", "reason": "mine"}]},
    ],
)
def test_the_earlier_policy_judges_too_and_a_common_rule_is_reported_once(project, softer):
    project.adopt({"disciplines": [RULE]})
    staged = project.check({CONFIG: softer, "src/a": "TBD\n"})
    project.commit()
    for result in (staged, project.run("pdks covenant check --range HEAD~..HEAD")):
        assert sorted(result.rows) == [("blocked", "self-mod", CONFIG), ("blocked", "tbd", "src/a")]
        assert result.err.count("src/a:1") == 1


def test_adoption_passes_but_not_what_comes_with_it(project):
    project.commit({"a": ""})
    config = {"protectedPaths": [".claude", "vault"], "disciplines": [RULE | {"in": "*"}]}
    assert project.check({CONFIG: config, ".claude/settings.json": "{}"}).exit == 0
    assert ("blocked", "self-mod", "vault") in project.check({"vault/a": ""}).rows


def test_repairing_a_broken_config_is_no_adoption(project):
    project.adopt("use: [")
    assert project.check({CONFIG: {}}).rows == [("blocked", "self-mod", CONFIG)]


def test_a_config_planted_in_a_subfolder_is_refused(project):
    project.adopt({})
    assert project.check({"sub/polydeukes.config.json": {}}).exit == 2


def shared_repository(project, policy):
    project.write({"../org/base.yaml": policy})
    project.sh("cd ../org; git init -q; git add -A; git commit -qm policy; git tag -f v1")
    return {"from": "../org", "rev": "v1", "path": "base.yaml"}


def test_a_shared_policy_is_locked_and_cannot_be_softened(project):
    reference = shared_repository(project, {"protectedPaths": ["vault"], "disciplines": [RULE], "use": ["secrets"]})
    softening = {"adapters": {"git": {"enforce": "advise"}}, "use": [{"pack": "secrets", "except": "*"}]}
    project.write({CONFIG: {"extends": [reference], **softening}})
    assert "pdks sync" in project.check().err
    assert project.sh("git -C ../org rev-parse HEAD")[:12] in project.sh("pdks sync")
    project.commit()
    project.sh("rm -rf ../org")
    rows = project.check({"src/a": "TBD AK" + "IAQ7W3ERT5YUI2OPLM", "vault/a": ""}).rows
    assert {row[1].partition("/")[0] for row in rows if row[0] == "blocked"} == {"tbd", "self-mod", "secrets"}
    assert ("blocked", "self-mod", "polydeukes.lock.yaml") in project.check(
        {"polydeukes.lock.yaml": project.sh("cat *.lock.yaml") + "#"}
    ).rows


def test_a_shared_rule_can_be_waived_but_not_redefined(project):
    reference = shared_repository(project, {"disciplines": [RULE]})
    project.write({CONFIG: {"extends": [reference], "disciplines": [RULE | {"enforce": "advise"}]}})
    assert "already used" in project.run("pdks sync").err
    assert not (project.root / "polydeukes.lock.yaml").exists()
    project.write({CONFIG: {"extends": [reference], "waivers": [{"rule": "tbd", "in": "a", "reason": "agreed"}]}})
    project.sh("pdks sync")
    project.commit()
    assert project.check({"src/a": "TBD"}).rows == [("witnessed", "tbd", "src/a")]
    assert "agreed" in project.sh("cat .polydeukes/roi.log")


def test_a_lock_goes_stale_when_the_revision_changes(project):
    reference = shared_repository(project, "# ünïcode\r\nextends: [more.yaml]\r\n")
    project.write({"../org/more.yaml": {"disciplines": [RULE]}})
    project.sh("cd ../org; git add -A; git commit -qm more; git tag -f v1; git commit -qm later --allow-empty")
    project.write({CONFIG: {"extends": [reference]}})
    assert "tbd" in project.sh("pdks sync; pdks explain")
    project.write(
        {CONFIG: {"extends": [reference | {"rev": project.sh("git -C ../org rev-parse --short v1").strip()}]}}
    )
    assert "stale" in project.run("pdks explain").err
    assert "tbd" in project.sh("pdks sync >&2; pdks explain")


def test_a_file_of_the_project_is_extended_as_it_stands_and_protected(project):
    project.adopt({"extends": ["policy/base.yaml"]}, {"policy/base.yaml": {"disciplines": [RULE]}})
    assert project.check({"src/a": "TBD"}).exit == 2
    rows = project.check({"policy/base.yaml": {"disciplines": [RULE | {"id": "new"}]}}).rows
    assert {label for _, label, _ in rows} == {"self-mod", "tbd", "new"}


def test_a_linked_config_is_protected_where_it_really_is(project):
    project.sh(f"ln -s policy/real.yaml {CONFIG}")
    project.commit({"policy/real.yaml": {"protectedPaths": ["vault"]}})
    rows = project.check({"policy/real.yaml": {}, "vault/a": ""}).rows
    assert sorted(rows) == [("blocked", "self-mod", "policy/real.yaml"), ("blocked", "self-mod", "vault")]


def test_adoption_excuses_no_line_in_a_file_that_was_there(project):
    project.commit({".claude/settings.json": "{}"})
    rows = project.check({CONFIG: {"disciplines": [RULE | {"in": "*"}]}, ".claude/settings.json": '"TBD"'}).rows
    assert rows == [("blocked", "tbd", ".claude/settings.json")]


OWN = {"extends": ["pol/s.yaml"], "protectedPaths": ["g"], "disciplines": [RULE]}
SHARED = {"disciplines": [RULE | {"id": "shared"}]}


def judged_under_a_lax_config(project, then=""):
    project.write({"g": "", "src/a": "TBD\n"})
    project.sh("git add g src")
    project.write({CONFIG: {"protectedPaths": ["z"]}})
    return {label for event, label, _ in project.run(f"{then}\npdks covenant check").rows if event == "blocked"}


@pytest.mark.parametrize("then", ["", "echo {} > pol/s.yaml", "rm -rf pol"])
def test_a_file_in_a_submodule_is_extended_as_the_base_pins_it(project, then):
    project.write({"../org/s.yaml": SHARED})
    project.sh("cd ../org; git init -q; git add -A; git commit -qm policy")
    project.sh("git -c protocol.file.allow=always submodule -q add ../org pol")
    project.adopt(OWN)
    assert judged_under_a_lax_config(project, then) == {"self-mod", "tbd", "shared"}


@pytest.mark.parametrize(("then", "more"), [("", {"shared"}), ("rm -r pol", set()), ("echo [ > pol/s.yaml", set())])
def test_an_ignored_file_is_read_from_disk_and_its_loss_drops_nothing_else(project, then, more):
    waivers = [{"rule": "shared", "in": "other", "reason": "agreed"}]
    project.adopt(OWN | {"waivers": waivers}, {".gitignore": "pol\n.polydeukes\n", "pol/s.yaml": SHARED})
    assert judged_under_a_lax_config(project, then) == {"self-mod", "tbd", *more}


@pytest.mark.parametrize("inner", [{}, {"disciplines": [RULE | {"in": "*.py", "enforce": "advise"}]}])
def test_a_new_config_in_a_subfolder_leaves_the_one_above_judging(project, inner):
    project.adopt({"disciplines": [RULE]})
    project.check({f"src/{CONFIG}": inner, "src/a.py": "TBD\n"})
    staged = project.run("cd src; pdks covenant check")
    project.commit()
    for result in (staged, project.run("cd src; pdks covenant check --range HEAD~..HEAD")):
        assert result.exit == 2
        assert result.err.count("a.py:1:") == 1 and "src/a.py" not in result.err
    assert project.sh("cut -f2-4 src/.polydeukes/roi.log | grep a.py") == "blocked\ttbd\ta.py\n" * 2
