import json
import re
from pathlib import Path

import msgspec
import pytest
import yaml

from covenant.hosts.settings import WORKFLOW
from covenant.install import github

QUEUED = "refs/heads/gh-readonly-queue/release/pr-1-a/pr-7-c0ffee"


@pytest.fixture
def step(project, init):
    """Run one of the workflow's scripts as the runner would."""
    init("github")
    steps = yaml.safe_load((project.root / WORKFLOW).read_text())["jobs"]["pdks"]["steps"]
    scripts = {each["name"].split()[0]: each["run"] for each in steps if "run" in each}
    assert not any("${{" in script for script in scripts.values())
    return lambda name, **env: project.run(f"set -eo pipefail\n{scripts[name]}", **env)


@pytest.mark.parametrize(
    ("reviews", "approver"),
    [
        ([], None),
        (["ada APPROVED new"], "ada"),
        (["ada APPROVED old"], None),
        (["author APPROVED new"], None),
        (["guest APPROVED new", "stranger APPROVED new"], None),
        (["stranger APPROVED new", "ada APPROVED new", "ada COMMENTED new"], "ada"),
        (["ada APPROVED new", "ada CHANGES_REQUESTED new"], None),
        (["ada DISMISSED new"], None),
        (["ada APPROVED new 2027-01-01T10:00:00Z"], None),  # Before the forced push, which moved its commit_id.
    ],
)
@pytest.mark.parametrize("event", [{"AUTHOR": "author", "HEAD": "new", "NUMBER": "7"}, {"QUEUED": QUEUED}])
def test_who_counts_as_an_approver(project, step, stand_in, reviews, approver, event):
    reviews = [review if review.endswith("Z") else f"{review} 2027-01-03T10:00:00Z" for review in reviews]
    project.write({"reviews": "".join(review.replace(" ", "\t") + "\n" for review in reviews), "output": ""})
    answers = """
        */pulls/7/reviews*) cat reviews;; */pulls/7*) echo author new;;
        */issues/7/timeline*) echo 2027-01-02T10:00:00Z; echo 2026-12-31T10:00:00Z;;
        */guest/*) echo read;; */ada/*) echo write;; *) exit 1;;
    """
    path = stand_in("gh", f'case "$*" in {answers} esac')
    assert step("Find", PATH=path, GITHUB_OUTPUT="output", **event).exit == 0
    assert (project.root / "output").read_text() == (f"name={approver}\n" if approver else "")


def test_only_an_approval_opens_a_protected_change(project, step):
    project.commit()
    project.sh("git switch -qc topic")
    project.commit({WORKFLOW: "name: nothing\n"})
    refused = step("Judge", BASE="main", HEAD="topic", APPROVER="")
    assert refused.exit == 2 and "::error" in refused.out
    assert step("Judge", BASE="main", HEAD="topic", APPROVER="ada").exit == 0


@pytest.mark.parametrize("event", [{"TARGET": "main"}, {"BASE": "0" * 40}, {"BASE": "1" * 40}])
def test_a_pull_request_a_first_push_and_a_forced_one(project, step, event):
    project.commit()
    project.sh("git update-ref refs/remotes/origin/main main; git switch -qc topic")
    project.commit({"a": ""})
    assert step("Judge", HEAD="topic", **event).exit == 0
    project.commit({WORKFLOW: "name: nothing\n"})
    assert f"::error file={WORKFLOW}" in step("Judge", HEAD="topic", **event).out


@pytest.mark.parametrize("source", ["URL-OF-PDKS", "pdks-covenant"])
def test_pdks_is_never_installed_by_name(step, stand_in, source):
    result = step("Install", SOURCE=source, PATH=stand_in("python", "echo installed"))
    assert result.exit == 2 and "PDKS_SOURCE" in result.out and "installed" not in result.out


COMMIT = {"vcs_info": {"vcs": "git", "commit_id": "c0ffee"}}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({}, None),
        ({"url": "file:///home/ada/pdks", **COMMIT}, None),
        ({"url": "https://ada:secret@forge.example/pdks", **COMMIT}, "git+https://forge.example/pdks@c0ffee"),
        (
            {"url": "ssh://git@forge.example:2222/all", "subdirectory": "pdks", **COMMIT},
            "git+https://forge.example/all@c0ffee#subdirectory=pdks",
        ),
        (
            {"url": "https://files.example/p.whl", "archive_info": {"hashes": {"sha256": "ab"}}},
            "https://files.example/p.whl#sha256=ab",
        ),
        ({"url": "https://files.example/p.whl?token=secret", "archive_info": {}}, None),
    ],
)
def test_the_source_follows_the_installed_package(project, init, monkeypatch, origin, source):
    monkeypatch.setattr(github, "_origin", lambda: msgspec.convert(origin, github.DirectUrl))
    assert ("PDKS_SOURCE" in init("github")) == (source is None)
    expected = f"vars.PDKS_SOURCE || '{source or 'URL-OF-PDKS'}' }}}}"
    assert expected in (project.root / WORKFLOW).read_text()


def test_a_workflow_for_another_folder_does_not_gate_this_one(project, init):
    project.commit({"a/polydeukes.config.yaml": "{}", "b/polydeukes.config.yaml": "{}"})
    assert "not gated" not in init("github", "a") + init("github", "a")
    assert "working-directory: b" in init("github", "b")


def test_the_released_workflow_is_replaced_unless_edited(project, init):
    released = (Path(__file__).with_name("released") / "workflow-0.1").read_text()
    project.adopt({}, {WORKFLOW: released + "# ours\n"})
    assert "updated" not in init("github")
    project.write({WORKFLOW: released.replace("SOURCE }}", "SOURCE || 'git+ssh://forge.example/pdks' }}")})
    assert "pdks approve" in init("github")
    assert "merge_group" in (project.root / WORKFLOW).read_text()


def test_a_reviewer_sees_every_finding(project):
    rule = {"id": "no-tbd", "enforce": "block", "forbid": "TBD"}
    project.commit({"app/polydeukes.config.yaml": {"inlineWaivers": True, "disciplines": [rule]}})
    files = {f"app/{number}.py": "TBD <img src=x>\n" for number in range(12)}
    project.commit(files | {"app/waived.py": "TBD  # pdks: allow no-tbd -- a quotation\n"})
    for approval, outcome in (("", "blocks"), ("--approved-by ada", "allowed by the approval of ada")):
        check = f"cd app; : >../../summary; pdks check --range HEAD~..HEAD --format github {approval}"
        result = project.run(check, GITHUB_STEP_SUMMARY=str(project.folder / "summary"))
        log = re.sub("(?m)^::.*?::", "", result.out)
        summary = (project.folder / "summary").read_text()
        for text in (*(f"{path}:1" for path in files), "app/waived.py:1", "a quotation"):
            assert text in log and text in summary
        assert summary.count(f">{outcome}") == 12 and "<img" not in summary
    result = project.run(check, GITHUB_STEP_SUMMARY="/no/such/folder")
    assert result.exit == 0 and "summary could not be written" in result.err


@pytest.mark.parametrize("config", ["use: [nope", "disciplines: [{id: r, commitMessage: {forbid: change}}]"])
def test_a_sarif_result_about_no_file_stands_at_the_config(project, config):
    project.commit({"app/polydeukes.config.yml": config})
    project.commit({"app/a": ""})
    result = project.run("cd app; pdks check --range HEAD~..HEAD --format sarif")
    (only,) = json.loads(result.out)["runs"][0]["results"]
    assert only["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "app/polydeukes.config.yml"
