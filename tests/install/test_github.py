import msgspec
import pytest
import yaml

from covenant.hosts.settings import WORKFLOW
from covenant.install import github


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
    ],
)
def test_who_counts_as_an_approver(project, step, stand_in, reviews, approver):
    project.write({"reviews": "".join(review.replace(" ", "\t") + "\n" for review in reviews), "output": ""})
    answers = "*/reviews*) cat reviews;; */guest/*) echo read;; */stranger/*) exit 1;; *) echo write;;"
    path = stand_in("gh", f'case "$*" in {answers} esac')
    assert step("Find", PATH=path, AUTHOR="author", HEAD="new", GITHUB_OUTPUT="output").exit == 0
    assert (project.root / "output").read_text() == (f"name={approver}\n" if approver else "")


def test_only_an_approval_opens_a_protected_change(project, step):
    project.commit()
    project.sh("git switch -qc topic")
    project.commit({WORKFLOW: "name: nothing\n"})
    refused = step("Judge", BASE="main", HEAD="topic", APPROVER="")
    assert refused.exit == 2 and "::error" in refused.out
    assert step("Judge", BASE="main", HEAD="topic", APPROVER="ada").exit == 0


@pytest.mark.parametrize("source", ["", "pdks-covenant"])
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
            {"url": "ssh://git@forge.example/all", "subdirectory": "pdks", **COMMIT},
            "git+ssh://git@forge.example/all@c0ffee#subdirectory=pdks",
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
    expected = f"vars.PDKS_SOURCE || '{source}' }}}}" if source else "vars.PDKS_SOURCE }}"
    assert expected in (project.root / WORKFLOW).read_text()


def test_a_workflow_for_another_folder_does_not_gate_this_one(project, init):
    project.commit({"a/polydeukes.config.yaml": "{}", "b/polydeukes.config.yaml": "{}"})
    assert "not gated" not in init("github", "a") + init("github", "a")
    assert 'working-directory: "b"' in init("github", "b")
