import subprocess

import pytest

GIT = tuple(map(int, subprocess.check_output(["git", "--version"], text=True).split()[2].split(".")[:2]))
# Both branches edit the protected file and the source file, far enough apart to merge.
DIVERGED = """
git switch -qc side
sed -i.bak '1s/.*/TBD side/' src/a; sed -i.bak '1s/.*/side/' ci/job; rm */*.bak; git commit -qam 'side 1'
echo 'TBD second' > src/b; git add -A; git commit -qm 'side 2'
git switch -q main
printf 'TBD main\\ntest_main\\n' >> src/a; echo main >> ci/job; git commit -qam main
"""
CONFLICTING = f"{DIVERGED}\nsed -i.bak '1s/.*/other/' src/a ci/job; rm */*.bak; git commit -qam clash"
STASHED = "echo TBD >> src/a; echo mine >> ci/job; echo TBD > src/new; git stash -qu"
WAYS = [
    (DIVERGED, "git merge -q side"),
    (DIVERGED, "git merge -q --squash side"),
    (DIVERGED, "git merge -q --squash side && git commit -qm squashed"),
    (DIVERGED, "git rebase -q side"),
    (DIVERGED, "git rebase -q main side"),
    (DIVERGED, "git cherry-pick side~ side"),
    (DIVERGED, "git cherry-pick -n side~"),
    (DIVERGED, "git switch -q side && echo fine >> src/a"),
    (f"{DIVERGED}\ngit mv src/a src/c; git mv ci/job ci/task; git commit -qm move", "git merge -q side"),
    (
        f"{DIVERGED}\nsed -i.bak '6s/.*/TBD/' src/a ci/job; rm */*.bak",
        "git stash -q; git switch -q side; git stash pop",
    ),
    (f"{DIVERGED}\necho 2 > deps.lock", "git commit -qam wip; git switch -q side"),
    (CONFLICTING, "git merge side"),
    (CONFLICTING, "git merge --squash side"),
    (CONFLICTING, "git merge -q -X theirs side"),
    (CONFLICTING, "git rebase side"),
    (CONFLICTING, "git cherry-pick side~"),
    (f"{CONFLICTING}\ngit merge side || true", "git merge --abort"),
    (f"{CONFLICTING}\ngit merge side || true", "git checkout --theirs ci/job"),
    (STASHED, "git stash pop -q"),
    (STASHED, "git stash apply -q"),
    (f"{STASHED}; git stash pop -q", "git stash -qu"),
    ("echo TBD >> src/a; git commit -qam x", "git reset -q --soft HEAD~; echo fine >> src/a"),
    ("echo TBD >> src/a; git commit -qam x", "echo fine >> src/a; git commit -qa --amend -m y"),
    ("echo test_new >> src/a", "git checkout -q -- src/a"),
    (CONFLICTING, "git rebase -q -X ours side"),
    (CONFLICTING, "git merge -q --squash -X theirs side"),
    (CONFLICTING, "git merge side; git checkout --theirs ci/job src/a; git commit -qam theirs"),
    (DIVERGED, "git cherry-pick -n side; git commit -qm picked"),
]


@pytest.mark.skipif(GIT < (2, 38), reason="needs git merge-tree")
@pytest.mark.parametrize(("setup", "script"), WAYS, ids=[script for _, script in WAYS])
def test_it_is_not_the_agents(pair, setup, script):
    pair.human(setup)
    assert pair.script(script).said == ""
    assert pair.notice() == ""


@pytest.mark.parametrize(("setup", "script"), WAYS[1::3], ids=[script for _, script in WAYS[1::3]])
def test_but_what_the_same_call_adds_is(pair, setup, script):
    pair.human(setup)
    said = pair.script(f"{script}\necho 'TBD own' >> src/a").err
    assert said.count("block tbd") == 1 and "TBD own" in said
    assert "TBD own" in pair.stop().err


def test_an_old_git_that_cannot_merge_trees_still_blames_nobody_for_a_merge(pair):
    real = pair.human("command -v git").strip()
    pair.project.write({"../bin/git": f'#!/bin/sh\ncase "$*" in *merge-tree*) exit 129;; esac\nexec {real} "$@"\n'})
    pair.human(f"chmod +x ../bin/git\n{DIVERGED}")
    pair.project.env["PATH"] = f"{pair.project.folder}/bin:{pair.project.env['PATH']}"
    assert pair.script("git merge -q side").said == ""


@pytest.mark.parametrize(
    ("setup", "script", "named"),
    [
        ("echo TBD >> src/a; git stash -q", "echo TBD >> src/a", "src/a"),
        (DIVERGED, "git checkout side -- ci/job", "ci/job"),
        (DIVERGED, "git merge -q side; sed -i.bak /test_main/d src/a; rm src/a.bak", "test_main"),
        (DIVERGED, "echo 'TBD second' > src/b; git add -A; git commit -qm same", "src/b"),
        (CONFLICTING, "git merge -q -X theirs side; sed -i.bak /5/d ci/job; rm ci/job.bak", "ci/job"),
        ("", "git switch -q --detach; echo TBD >> src/a; git commit -qam x; git tag t; git switch -q main", "src/a"),
        ("echo mine > deps.lock", "git checkout -- deps.lock", "deps.lock"),
        ("", "echo TBD >> src/a; git stash -q", "src/a"),
        ("", "echo TBD > src/n; git stash -qu", "src/n"),
        ("", "echo 2 > deps.lock; GIT_COMMITTER_DATE='2001-01-01 00:00' git commit -qam old", "deps.lock"),
    ],
)
def test_a_commit_that_was_not_brought_in_excuses_nothing(pair, setup, script, named):
    pair.human(setup)
    result = pair.script(script)
    assert result.exit == 2 and named in result.err


@pytest.mark.parametrize("way", ["git merge -q work", "git cherry-pick work", "git merge -q --squash work"])
def test_the_agents_commit_stays_its_own_in_a_later_turn(pair, way):
    pair.script("git switch -qc work; echo TBD >> src/a; git commit -qam x")
    pair.types("git switch -q main")
    assert pair.notice() == ""
    pair.human("echo 2 > other; git add other; git commit -qm other")
    pair.types(way)
    assert "src/a:13" in pair.stop().err


def test_a_commit_in_another_work_tree_is_not_the_calls(pair):
    pair.human("git worktree add -qb theirs ../elsewhere")
    call = {"tool": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "slow"}
    pair.project.hook(**call)
    pair.human("cd ../elsewhere; echo TBD >> src/a; git commit -qam x; echo TBD >> src/a; git stash -q")
    assert pair.project.hook(**call, event="PostToolUse").said == ""


def test_the_agents_line_stays_its_own_when_a_merge_carries_it_into_a_renamed_file(pair):
    pair.human("git switch -qc side; git mv src/a src/renamed; git commit -qm rename; git switch -q main")
    pair.script("echo TBD >> src/a; git commit -qam x")
    assert pair.types("git merge -q side").said == ""
    assert "src/renamed:13" in pair.stop().err


def test_the_agents_commit_stays_its_own_when_a_human_has_rebased_it(pair):
    pair.script("git switch -qc work; echo TBD >> src/a; git commit -qam x; git switch -q main")
    assert pair.notice() == ""
    pair.human("echo 2 > other; git add other; git commit -qm other; git rebase -q main work; git switch -q main")
    pair.types("git merge -q work")
    assert "src/a:13" in pair.stop().err


def test_a_typed_pop_brings_back_a_humans_protected_edit_but_not_the_agents(pair):
    pair.human(STASHED)
    assert pair.types("git stash pop -q").said == ""
    pair.human("git add -A; git commit -qm mine")
    pair.script("echo 2 > deps.lock; git stash -q")
    assert "deps.lock" in pair.types("git stash pop -q").err


def test_a_typed_stash_must_bring_a_humans_protected_edit_back_or_leave_it_alone(pair):
    pair.human("echo 2 > deps.lock; echo fine >> src/a")
    refused = ["git stash", "git stash && git stash drop"]
    allowed = ["git stash && git pull --rebase && git stash pop", "git stash; make; git stash pop", "git stash -- src"]
    assert [line for line in refused + allowed if pair.project.hook("Bash", {"command": line}).exit] == refused
