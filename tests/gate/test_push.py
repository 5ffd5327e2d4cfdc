"""The commits of a push, of a range one by one, and of a branch that has no base."""

import json

import pytest
from sandbox import at_terminal

TOKEN = "gh" + "p_Zr8Kq2Vt7Nw4Hx9Lb3Mc6Pd1Sf5Gj0Tya7Qe"
ZEROS = "0" * 40
POLICY = {
    "use": ["secrets"],
    "witness": {"token": "yes", "ttlMinutes": 10},
    "protectedPaths": ["infra"],
    "disciplines": [{"id": "wip", "enforce": "block", "forbid": "W[I]P"}],
}
LINES = "".join(f"{number}\n" for number in range(20))


@pytest.fixture
def clone(project):
    """With a remote that has `main`, and on a new branch."""
    project.write({".git/hooks/pre-push": '#!/bin/sh\nexec pdks check --push "$@"\n'})
    project.commit({"old": "WIP\n"}, "before the policy")
    project.adopt(POLICY, {"infra/a": LINES, "a": LINES})
    project.sh("chmod +x .git/hooks/pre-push; git init -q --bare ../origin; git remote add origin ../origin")
    project.sh("git push -q origin main; git checkout -qb topic")
    return project


def blocked(result):
    return sorted((label, subject) for event, label, subject in result.rows if event == "blocked")


def upstream_moves(clone, files):
    clone.sh("git checkout -q main")
    clone.commit(files)
    clone.sh("git push -q --no-verify origin main; git checkout -q topic")


def test_a_secret_that_a_later_commit_removes_is_found_in_its_commit(clone):
    clone.commit({".env": f"T={TOKEN}\n", "b": "WIP\n"})
    leak = clone.sh("git rev-parse --short=12 HEAD").strip()
    clone.commit({".env": None, "b": "done\n"})
    for command in ("pdks check --range main...HEAD", "git push origin topic", f"pdks check --range {ZEROS}..HEAD"):
        result = clone.run(command)
        assert result.exit and blocked(result) == [("secrets/service-token", ".env")]
        assert f"commit {leak} adds a secret" in result.said and "revoke" in result.said
        assert ("passed", "secrets/service-token", ".env") not in result.rows
        assert len(result.rows) == len(set(result.rows))
    assert clone.run("pdks check --range main...HEAD a").exit == 0


def test_a_bare_repository_judges_what_it_receives(clone):
    hook = "#!/bin/sh\nread old new ref; exec pdks check --range $old..$new\n"
    clone.write({"../origin/hooks/pre-receive": hook, "../origin/polydeukes.config.yaml": POLICY})
    clone.commit({"b": "fine\n"})
    clone.sh("chmod +x ../origin/hooks/pre-receive; git push -q --no-verify origin HEAD:main")
    clone.commit({"b": "WIP\n"})
    result = clone.run("git push --no-verify origin HEAD:main")
    assert result.exit != 0 and "b:1: block wip" in result.err


def test_a_secret_that_stays_is_one_finding(clone):
    clone.commit({"b": f"{TOKEN}\n"})
    clone.commit({"b": None, "c": f"x\n{TOKEN}\n"})
    assert blocked(clone.run("pdks check --range main..HEAD")) == [("secrets/service-token", "b")]


def test_a_policy_below_judges_each_commit(project):
    project.adopt({}, {"web/polydeukes.config.yaml": {"use": ["secrets"]}})
    project.commit({"web/a": TOKEN})
    project.commit({"web/a": None})
    assert blocked(project.run("pdks check --range HEAD~2..HEAD")) == [("secrets/service-token", "web/a")]


def test_a_secret_in_a_message_is_found_and_not_repeated(clone):
    clone.commit({}, f"Deploy\n\nwith T={TOKEN}")
    clone.write({"../draft": f"Use {TOKEN}\n"})
    for command in ("pdks check --range main..HEAD", "git push origin topic", "pdks check --message ../draft"):
        result = clone.run(command)
        assert blocked(result) == [("secrets/service-token", "-")]
        assert "in the commit message" in result.said and TOKEN[4:12] not in result.said
    assert clone.hook("Bash", {"command": f"git commit -m 'Use {TOKEN}'"}).exit == 2


def test_a_shallow_clone_is_judged_by_its_net_change(clone):
    upstream_moves(clone, {"known": TOKEN})
    clone.sh("git merge -q main")
    clone.commit({"b": "x\n"})
    clone.commit({"c": TOKEN[:-1] + "f"})
    clone.sh('git clone -q --depth 1 --no-single-branch "file://$PWD" ../shallow')
    result = clone.run("cd ../shallow; pdks check --range origin/main..HEAD --format json")
    assert [finding["path"] for finding in json.loads(result.out)["findings"]] == ["c"]


def test_a_push_is_held_to_the_whole_policy(clone):
    clone.commit({"b": "WIP\n", "infra/b": "x\n"})
    clone.sh("git checkout -q main")
    assert blocked(clone.run("git push origin topic")) == [("self-mod", "infra"), ("wip", "b")]
    assert "topic" not in clone.sh("git -C ../origin branch")


def test_what_the_remote_has_is_not_judged_again(clone):
    clone.commit({"b": f"WIP {TOKEN}\n"})
    clone.sh("git push -q --no-verify origin topic")
    clone.commit({"c": "x\n"})
    clone.sh("git push -q origin topic; git push -q origin topic:copy; git push -q ../origin topic:by-url")
    clone.sh("git tag -am one v1; git tag file HEAD:a; git push -q origin --tags; git push -q origin :copy")
    clone.sh("git commit -q --amend -m again; git push -qf origin topic; git push -q origin topic")


def test_a_tag_and_each_branch_bring_their_commits_once(clone):
    clone.commit({"b": "WIP\n"})
    clone.sh("git tag -am one v1; git checkout -qb other main")
    clone.commit({"c": "WIP\n"})
    assert blocked(clone.run("git push origin v1")) == [("wip", "b")]
    assert blocked(clone.run("git push origin v1 topic other")) == [("wip", "b"), ("wip", "c")]


def test_tags_on_published_commits_send_nothing_and_hide_no_other(clone):
    clone.commit({"b": "WIP\n"})
    clone.sh("git tag v1; git tag -am two v2; git push -q --no-verify origin topic; git push -q origin v1")
    clone.commit({"c": "WIP\n"})
    clone.sh("git tag v3")
    assert blocked(clone.run("git push origin --tags")) == [("wip", "c")]


@pytest.mark.parametrize("update", ["git merge -q --no-edit main", "git rebase -q main"])
def test_the_upstream_is_not_the_pushers_work(clone, update):
    clone.commit({"a": f"WIP\n{LINES}"})
    clone.sh("git push -q --no-verify origin topic")
    upstream_moves(clone, {"a": f"{LINES}WIP {TOKEN}\n", "infra/a": "x\n"})
    clone.sh(update)
    clone.commit({"b": "WIP\n"})
    own = [("wip", "a")] * ("rebase" in update) + [("wip", "b")]
    assert blocked(clone.run("git push -f origin topic")) == own


def test_a_protected_file_that_git_merges_by_itself_passes(clone):
    clone.commit({"infra/a": f"first\n{LINES}"})
    clone.sh("git push -q --no-verify origin topic")
    upstream_moves(clone, {"infra/a": f"{LINES}last\n"})
    clone.sh("git merge -q --no-edit main; git push -q origin topic")


def test_another_remotes_commits_are_searched_only_for_secrets(clone):
    clone.sh("git clone -q --bare ../origin ../fork; git remote add fork ../fork; git fetch -q fork")
    upstream_moves(clone, {"infra/a": "WIP\n", "b": TOKEN})
    assert blocked(clone.run("git push fork main")) == [("secrets/service-token", "b")]


def test_a_first_push_is_judged_from_the_adoption_on(project):
    project.commit({"old": "WIP\n"})
    project.adopt(POLICY, {"infra/a": "x\n", "a": "WIP\n"})
    project.commit({"infra/b": "x\n"})
    assert blocked(project.run(f"pdks check --range {ZEROS}..main")) == [("self-mod", "infra"), ("wip", "a")]


def test_a_branch_rule_sees_the_remotes_name(clone):
    clone.write(
        {"polydeukes.config.yaml": {"disciplines": [{"id": "b", "enforce": "block", "branch": {"forbid": "^x"}}]}}
    )
    assert blocked(clone.run("git push origin topic:x1")) == [("b", "-")]
    assert clone.run("git push origin topic").exit == 0


def test_what_was_approved_at_the_commit_may_be_pushed(clone):
    clone.write({"infra/b": "x\n", "b": f"WIP {TOKEN}\n"})
    assert at_terminal(clone, "git add -A; pdks check", "yes\n")[0] == 0
    clone.commit()
    upstream_moves(clone, {"c": "x\n"})
    clone.sh("git rebase -q main; git push -q origin topic")
    assert clone.run("pdks check --range main..topic").exit == 2


def test_a_human_is_asked_at_a_push(clone):
    clone.commit({"infra/b": "x\n"})
    assert at_terminal(clone, "pdks check --push", "\n")[0] == 2
    code, screen = at_terminal(clone, "git push origin topic", "yes\n")
    assert code == 0 and "approve this push" in screen


def test_a_hook_manager_names_the_commits(clone):
    clone.commit({"b": "WIP\n"})
    ends = {"PRE_COMMIT_FROM_REF": "main", "PRE_COMMIT_TO_REF": "topic", "PRE_COMMIT_REMOTE_NAME": "origin"}
    assert blocked(clone.run("pdks check --push", **ends)) == [("wip", "b")]
    assert blocked(clone.run("pdks check --push", PRE_COMMIT_LOCAL_BRANCH="refs/heads/topic")) == [("wip", "b")]
    assert "nothing was judged" in clone.run("pdks check --push").said
    assert json.loads(clone.run("pdks check --push origin --format json", **ends).out)["findings"]


@pytest.mark.parametrize(("lines", "cause"), [("what\n", "pre-push lines"), (f"a {'1' * 40} b {ZEROS}\n", "resolve")])
def test_bad_lines_are_refused(clone, lines, cause):
    result = clone.run("pdks check --push origin", lines)
    assert result.exit == 2 and cause in result.said


@pytest.mark.parametrize(
    ("setup", "paths"),
    [
        ("true", ["b"]),
        ("git push -q --no-verify origin topic; git checkout -q --detach", ["b"]),
        ("git branch twin", []),
        ("git checkout -q --detach main; git tag v1", []),
    ],
)
def test_with_no_base_the_commits_of_no_other_branch_are_judged(clone, setup, paths):
    upstream_moves(clone, {"theirs": "WIP\n"})
    clone.sh("git merge -q main")
    clone.commit({"b": "WIP\n"})
    result = clone.run(f"{setup}; pdks check --range {ZEROS}...$(git rev-parse HEAD)")
    assert [subject for _, subject in blocked(result)] == paths and result.exit == 2 * bool(paths)
