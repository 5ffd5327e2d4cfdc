import pytest
from sandbox import CONFIG

BLOCKED, PASSED = [("blocked", "tested", "src/a")], [("passed", "tested", "src/a")]


def policy(command):
    rule = {"id": "tested", "enforce": "block", "in": "src/", "requireReceipt": "py"}
    return {"languages": {"py": {"productionGlob": "src/**", "testCmd": command}}, "disciplines": [rule]}


def start(project, command="true {scope}"):
    project.adopt(policy(command), {"src/a": "1\n", ".gitignore": "*.tmp\n"})
    project.write({"src/a": "2\n"})


def test_a_receipt_covers_exactly_the_content_of_the_scope(project):
    start(project, "touch out.tmp")
    assert project.check().rows == BLOCKED
    project.sh("pdks verify")
    assert project.check({"notes": "x"}).rows == PASSED
    assert project.run("pdks covenant check --worktree").rows == PASSED
    assert "src/b changed since it last passed" in project.check({"src/b": ""}).err
    assert project.check({"src/b": None}).rows == PASSED
    project.commit()
    assert project.run("pdks covenant check --range HEAD~..HEAD").rows == [("skipped", "tested", "src/a")]


def test_tests_of_the_work_tree_are_no_receipt_for_a_partial_commit(project):
    start(project)
    assert project.run("touch src/helper; pdks verify py; git add src/a; pdks covenant check").rows == BLOCKED


@pytest.mark.parametrize(
    ("command", "options", "code", "word"),
    [
        ("false", "", 2, "failed"),
        ("echo x >> src/a", "", 2, "incomplete"),
        ("touch stray", "", 2, "incomplete"),
        ("git stash -q; git stash pop -q", "", 2, "changed back"),
        ("cp -p src/a a.tmp; echo 9 > src/a; cp -p a.tmp src/a", "", 2, "changed back"),
        ("mv src src.tmp; mv src.tmp src", "", 2, "changed back"),
        ("kill $$", "", 2, "incomplete"),
        ("kill $PPID; sleep 20", "", 2, "incomplete"),
        ("test {scope} = 'a; b'", "--scope 'a; b'", 0, "no receipt for the whole"),
    ],
)
def test_only_a_whole_undisturbed_pass_counts(project, command, options, code, word):
    start(project, command)
    result = project.run(f"pdks verify py {options}")
    assert result.exit == code and word in result.err
    assert project.check().rows == BLOCKED


def test_a_deleted_file_that_came_back_for_the_run(project):
    project.adopt(policy("git stash -q; git stash pop -q"), {"src/a": "1\n", "src/b": "1\n"})
    assert "src/a changed during the run" in project.run("rm src/a; pdks verify").err


def test_tests_may_read_anything_and_write_what_is_ignored(project):
    start(project, "cat src/a; git status; touch src/x.tmp; mkdir src/d.tmp; rm src/x.tmp")
    project.sh("pdks verify")
    assert project.check().rows == PASSED


def test_the_newest_receipts_are_kept_whatever_the_clock_says(project):
    start(project)
    project.sh(
        "pdks verify; cd .git/pdks/*/receipts/*/whole; for n in 2 3 4 5 6 7 8 9; do touch -t 209901010000 $n; done"
    )
    project.sh("echo 3 > src/a; pdks verify")
    assert project.check().rows == PASSED
    assert len(list(project.root.glob(".git/pdks/*/receipts/*/whole/*"))) == 8


def test_a_receipt_is_bound_to_its_command(project):
    start(project, "false")
    project.write({CONFIG: policy("true")})
    assert (
        project.run("pdks verify; git checkout -q polydeukes.config.yaml; git add -A; pdks covenant check").rows
        == BLOCKED
    )


def test_for_an_agent_it_is_skipped_before_a_call_and_advice_at_the_end(project):
    start(project)
    assert project.agent_writes("src/a", "3\n").rows == [("skipped", "tested", "src/a")]
    result = project.hook(event="Stop")
    assert (result.exit, result.rows) == (0, [("advised", "tested", "src/a")])
    assert "pdks verify py" in result.out


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_receipt_is_for_what_was_on_disk_whatever_git_assumes(project, flag):
    start(project)
    # Written twice in one second and read in a later one, so that its status cannot give the change away.
    project.sh(f"echo 2 > src/a; git add -A; git update-index {flag} src/a; echo 3 > src/a; sleep 1")
    assert project.run("pdks verify || exit 1; pdks covenant check").rows == BLOCKED
