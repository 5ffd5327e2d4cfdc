"""Rules on a commit's message and on its branch."""

import pytest

TITLE = {"id": "title", "enforce": "block", "commitMessage": {"require": "^(feat|fix): ", "forbid": "^Co-authored-by"}}
SIGNED = {"id": "signed", "enforce": "block", "commitMessage": {"require": "^Signed-off-by: "}}
BRANCH = {"id": "topic", "enforce": "block", "branch": {"forbid": "^main$", "require": "^[a-z/]+$"}}


def drafted(project, text, **env):
    project.write({"../message": text})
    return project.run("pdks check --message ../message", **env)


@pytest.mark.parametrize(
    ("rule", "text", "passes"),
    [
        (TITLE, "feat: a\n\nBody.\n", True),
        (TITLE, "\n# A template.\nfix: a\r\n", True),
        (TITLE, "did stuff\n\nfix: only in the body\n", False),
        (TITLE, "fix: a\n\nCo-authored-by: A Model\n", False),
        (TITLE, f"fix: a\n# {'-' * 24} >8 {'-' * 24}\nCo-authored-by: in the diff\n", True),
        (TITLE, "Merge branch 'main' into topic\n", True),
        (TITLE, "Merge pull request #4 from fork/topic\n", True),
        (TITLE, 'Revert "feat: a"\n', True),
        (TITLE, "fixup! feat: a\n", True),
        (TITLE, "Merge the two settings pages\n", False),
        (TITLE, "fixup! feat: a\n\nCo-authored-by: A Model\n", False),
        (SIGNED, "a\n\nSigned-off-by: Tester\n", True),
        (SIGNED, "a\n", False),
    ],
)
def test_the_message_that_git_would_record(project, rule, text, passes):
    project.adopt({"disciplines": [rule]})
    assert drafted(project, text).rows == [("passed" if passes else "blocked", rule["id"], "-")]


def test_with_no_editor_a_line_that_starts_with_a_hash_is_kept(project):
    project.adopt({"disciplines": [TITLE | {"commitMessage": {"require": r"^#\d+ "}}]})
    assert drafted(project, "#12 a\n", GIT_EDITOR=":").exit == 0


def test_a_range_and_a_replay_name_each_commit(project):
    project.adopt({"disciplines": [TITLE]})
    project.sh("git switch -qc topic")
    for message in ("fix: a", "stuff", "feat: b"):
        project.commit(message=message)
    culprit = project.sh("git rev-parse HEAD~")[:12]
    result = project.run("pdks check --range main...topic")
    assert result.exit == 2 and f"the message of {culprit} does not match" in result.err
    assert result.err.count("block title") == 1
    assert "title would block 1 commit" in project.sh("pdks replay main..topic --rule title")
    assert project.check({"a": ""}).rows == []


def test_a_branch_is_judged_at_the_commit_and_skipped_in_a_range(project):
    project.adopt({"disciplines": [BRANCH]})
    assert "the branch main matches" in project.check({"a": ""}).err
    assert "does not match" in project.run("git switch -qc Topic; pdks check").err
    assert project.run("git switch -qc my/topic; pdks check").rows == [("passed", "topic", "-")]
    assert project.run("git switch -q --detach; pdks check").rows == []
    project.commit()
    assert project.run("pdks check --range HEAD~..HEAD").rows == [("skipped", "topic", "-")]


def test_a_merge_is_a_commit_on_its_branch_and_a_fast_forward_is_none(project):
    project.adopt({"disciplines": [BRANCH]})
    project.sh("git switch -qc my/topic; git commit -qm a --allow-empty; git switch -q main; pdks init git")
    assert "the branch main matches" in project.run("git merge --no-ff --no-edit my/topic").said
    assert project.run("git merge --abort; git merge my/topic").exit == 0


def test_a_byte_order_mark_is_no_part_of_a_message(project):
    project.adopt({"disciplines": [{"id": "r", "commitMessage": {"require": "^feat$"}}]}, {"m": "\ufefffeat\r\n"})
    assert project.run("pdks check --message m").rows == [("passed", "r", "-")]


def test_examples_can_hold_a_message_a_branch_or_several_files(project):
    code, log = {"path": "src/a", "post": ""}, {"path": "CHANGES", "post": ""}
    together = {"id": "log", "in": "src/", "changesWith": "CHANGES"}
    rules = [
        TITLE | {"examples": {"breaks": [{"message": "stuff"}], "passes": [{"message": "fix: a"}]}},
        BRANCH | {"examples": {"breaks": [{"branch": "main"}, {"branch": "fine"}]}},
        together | {"examples": {"breaks": [{"files": [code]}], "passes": [{"files": [code, log]}]}},
    ]
    project.adopt({"disciplines": rules})
    said = project.run("pdks test").said
    assert "6 examples: 5 agree, 1 disagree" in said and "(fine) passes the rule" in said
