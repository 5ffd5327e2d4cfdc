import json

import pytest

POLICY = {
    "protectedPaths": ["vault", ".env", "*.pem", ".git/config", ".git/hooks"],
    "witness": {"token": "go ahead", "ttlMinutes": 5},
    "disciplines": [
        {"id": "tbd", "enforce": "block", "in": "src/", "forbid": "TBD"},
        {"id": "meh", "in": "src/", "forbid": "meh"},
        {"id": "locked", "enforce": "block", "in": "deps", "changesWith": "lock"},
    ],
}
LONG = "".join(f"line {number}\n" for number in range(12))
FILES = {"vault/key": "1\n", "src/a": LONG, "src/debt": "TBD\n", "deps": "", ".gitignore": ".env\n*.pem\n/local\n"}
SIDE = (
    "git switch -qc side; echo 2 > vault/key; echo TBD >> src/a; git commit -qam side; git switch -q main;"
    "sed -i.bak 1d src/a; rm src/a.bak; git commit -qam main"
)
UPSTREAM = (
    "git clone -q . ../up; git remote add up ../up; cd ../up;"
    "echo 2 > vault/key; echo TBD > src/n; git add -A; git commit -qm up"
)


@pytest.fixture
def adopted(project):
    project.adopt(POLICY, FILES)
    return project


def run_hidden(project, script, **extra):
    project.write({"../hidden.sh": script})
    return project.agent_runs("sh ../hidden.sh", **extra)


def reported(result):
    found = {row[2] for row in result.rows if row[0] in ("blocked", "unattributed")}
    assert result.exit == (2 if found else 0), result.said
    return found


@pytest.mark.parametrize(
    ("setup", "script", "expected"),
    [
        ("", "echo 2 > vault/key; exit 1", {"vault"}),
        ("", "chmod +x vault/key", {"vault"}),
        ("", "touch vault/key; cp vault/key x; mv x vault/key", set()),
        ("", "mkdir -p deep/vault; touch deep/vault/new", {"vault"}),
        ("mkdir s; echo 1 > s/.env", "rm s/.env", {".env"}),
        ("mkdir -p local/a", "touch local/a/k.pem", {"*.pem"}),
        ("", "mkdir -p local/node_modules; touch local/node_modules/k.pem", set()),
        ("git update-index --assume-unchanged vault/key", "echo 2 > vault/key", {"vault"}),
        ("", "echo 2 > vault/key; git commit -qam x", {"vault"}),
        (
            "git clone -q --bare . ../up",
            "echo 2 > vault/key; git commit -qam x; git push -q ../up; git pull -q ../up",
            {"vault"},
        ),
        ("echo mine > vault/key", "git commit -qam x", set()),
        ("echo TBD >> src/a; git commit -qam x", "git reset -q HEAD~", set()),
        (SIDE, "git switch -q side", set()),
        (SIDE, "git merge -q side", set()),
        (SIDE, "git merge -q --no-commit side", set()),
        (SIDE, "git rebase -q side", set()),
        (SIDE, "git switch -q side; echo 3 > vault/key", {"vault"}),
        (UPSTREAM, "git pull -q up main", set()),
        ("", "git config user.name Other; git remote add o x", set()),
        ("", "git config core.hooksPath /dev/null", {".git/config"}),
        ("", "touch .git/hooks/pre-commit", {".git/hooks"}),
        ("mkdir .claude", """echo '{"permissions": {}}' > .claude/settings.local.json""", set()),
        (
            "mkdir .claude",
            """echo '{"disableAllHooks": true}' > .claude/settings.local.json""",
            {".claude/settings.local.json"},
        ),
        ("", "echo TBD > src/new; git add -A; git commit -qm x", {"src/new"}),
        ("echo TBD >> src/a", "echo fine >> src/a", set()),
        ("echo TBD >> src/a", "echo TBD >> src/a", {"src/a"}),
        ("", "mv src/debt src/moved", set()),
        ("mkdir src/old; echo TBD > src/old/x; echo old/ >> .gitignore", "git checkout -q .gitignore", set()),
        ("", "echo x > deps", set()),
    ],
)
def test_what_a_script_did_is_judged(adopted, setup, script, expected):
    adopted.sh(setup)
    assert reported(run_hidden(adopted, script)) == expected
    assert not list(adopted.root.glob(".git/pdks/*/calls/*"))
    assert adopted.hook("Bash", {"command": "ls"}).rows == []


def test_the_reply_names_the_file_and_nothing_is_undone(adopted):
    result = run_hidden(adopted, "echo 2 > vault/key; echo meh >> src/a")
    assert all(part in result.err for part in ("vault/key", "changed during this call", "src/a:13: advise"))
    assert adopted.sh("cat vault/key") == "2\n"
    assert (
        "src/a:14"
        in json.loads(run_hidden(adopted, "echo meh >> src/a").out)["hookSpecificOutput"]["additionalContext"]
    )


def test_a_filtered_file_is_compared_as_it_is_on_disk(adopted):
    adopted.sh(
        "git config filter.f.clean 'tr T t'; git config filter.f.smudge 'tr t T'; echo 'debt filter=f' > .gitattributes"
    )
    adopted.sh("git add --renormalize .; git add -A; git commit -qm filter")
    assert reported(run_hidden(adopted, "echo more >> src/debt")) == set()


def test_a_witnessed_call_is_not_reported(adopted):
    adopted.human_types("go ahead")
    assert run_hidden(adopted, "echo 2 > vault/key").rows == [("witnessed", "baseline", "vault")]
    adopted.transcript.unlink()
    assert adopted.hook(event="Stop").exit == 0


def test_a_write_that_a_parallel_call_answered_for_is_left_out(adopted):
    call = {"tool": "mcp__build__run", "tool_input": {}, "tool_use_id": "slow"}
    adopted.hook(**call)
    assert ("advised", "meh", "src/a") in adopted.agent_writes("src/a", "meh\n").rows
    assert reported(run_hidden(adopted, "echo 2 > vault/key")) == {"vault"}
    adopted.write({"src/b": "TBD"})
    assert {row[2] for row in adopted.hook(**call, event="PostToolUse").rows} == {"src/b"}


def test_a_snapshot_is_private_and_a_reading_call_has_none(adopted):
    adopted.hook("Bash", {"command": "cat src/a | wc -l"}, tool_use_id="reads")
    assert not list(adopted.root.glob(".git/pdks/*/calls/*"))
    adopted.hook("Bash", {"command": "make"}, tool_use_id="writes")
    (snapshot,) = adopted.root.glob(".git/pdks/*/calls/*")
    assert snapshot.stat().st_mode & 0o077 == 0


def test_a_lost_snapshot_hides_no_protected_write(adopted):
    assert reported(run_hidden(adopted, "rm -r .git/pdks/*/calls; echo 2 > vault/key")) == {"vault"}


def test_the_turn_is_held_once_and_then_the_human_is_told(adopted):
    run_hidden(adopted, "echo TBD >> src/a; echo 2 > vault/key; git commit -qam x")
    adopted.agent_writes("deps", "more\n")
    held = adopted.hook(event="Stop")
    assert reported(held) == {"src/a", "deps"}
    assert "vault/key" in json.loads(held.out)["systemMessage"]
    again = adopted.hook(event="Stop", stop_hook_active=True)
    assert again.exit == 0 and "src/a:13" in json.loads(again.out)["systemMessage"]
    assert adopted.hook(event="Stop").said == ""


def test_a_repaired_turn_ends_and_the_humans_work_is_not_part_of_it(adopted):
    adopted.write({"src/mine": "TBD", "src/a": "TBD mine\n"})
    run_hidden(adopted, "echo TBD >> src/a; echo 2 > vault/key; echo x > deps")
    run_hidden(adopted, "echo 'TBD mine' > src/a; echo 1 > vault/key; touch lock")
    adopted.write({"src/later": "TBD"})
    assert reported(adopted.hook(event="Stop")) == set()


def test_stashing_and_restoring_the_humans_work_blames_nobody(adopted):
    adopted.write({"src/a": "TBD mine\n"})
    assert [adopted.agent_runs(command).exit for command in ("git stash -q", "git stash pop -q")] == [0, 0]
    assert adopted.hook(event="Stop").exit == 0


def test_what_a_background_job_may_have_written_is_only_shown_to_the_human(adopted):
    assert run_hidden(adopted, "true", run_in_background=True).exit == 0
    adopted.write({"src/late": "TBD"})
    ended = adopted.hook(event="Stop")
    assert reported(ended) == set() and "src/late:1" in json.loads(ended.out)["systemMessage"]


@pytest.mark.parametrize("event", ["Stop", "SessionStart"])
def test_the_ends_of_a_turn_never_fail_closed(project, event):
    project.adopt("use: [")
    result = project.hook(event=event)
    assert result.exit == 0 and "polydeukes.config.yaml" in json.loads(result.out)["systemMessage"]


@pytest.mark.parametrize("command", ["git reset -q --hard HEAD~ && git switch -q side", "git merge -q --squash side"])
def test_other_ways_to_take_in_an_earlier_commit(adopted, command):
    adopted.sh(SIDE)
    assert reported(adopted.agent_runs(command)) == set()
    assert reported(adopted.hook(event="Stop")) == set()


def test_a_commit_that_no_ref_holds_still_existed(adopted):
    adopted.sh("echo 2 > vault/key; git commit -qam x; git reset -q --hard HEAD~")
    assert reported(run_hidden(adopted, "git reset -q --hard ORIG_HEAD")) == set()


def test_a_rebase_that_goes_on_replays_the_humans_commits(adopted):
    adopted.sh("git switch -qc mine; echo a > deps; git commit -qam one; echo 2 > vault/key; git commit -qam two")
    adopted.sh("git switch -q main; echo b > deps; git commit -qam main; git rebase main mine || echo c > deps")
    assert reported(adopted.agent_runs("git add deps && git rebase --continue")) == set()


def test_work_trees_come_and_go_and_are_compared_when_named(adopted):
    adopted.sh("pdks init claude-code; git add -A; git commit -qm wire")
    adopted.write({"../gen": "echo TBD >> src/a; echo 2 > vault/key"})
    assert reported(adopted.agent_runs("git worktree add -q ../second")) == set()
    assert reported(adopted.agent_runs("cd ../second && sh ../gen")) == {"src/a", "vault"}
    adopted.sh("git -C ../second checkout -q vault; git worktree remove --force ../second")
    assert "src/a" not in adopted.hook(event="Stop").said


def test_a_plain_entry_is_compared_inside_an_ignored_folder(adopted):
    adopted.write({"local/conf/.env": "1"})
    assert reported(run_hidden(adopted, "echo 2 > local/conf/.env; mkdir local/build; touch local/build/.env")) == {
        ".env"
    }
    assert adopted.agent_runs("rm -r local/build").exit == 0
    assert adopted.agent_runs("rm -r local").exit == 2


def test_what_a_human_adds_to_the_agents_file_is_not_held_against_it(adopted):
    adopted.agent_writes("src/a", LONG + "fine\n")
    adopted.hook("Write", {"file_path": f"{adopted.root}/src/denied", "content": "never written"})
    adopted.write({"src/a": LONG + "fine\nTBD mine\n", "src/denied": "TBD mine"})
    assert reported(adopted.hook(event="Stop")) == set()


def test_a_break_stays_open_through_a_change_of_branch(adopted):
    run_hidden(adopted, "git switch -qc work; echo TBD >> src/a; git commit -qam x")
    assert [adopted.agent_runs(command).exit for command in ("git switch -q main", "git merge -q work")] == [0, 0]
    assert reported(adopted.hook(event="Stop", stop_hook_active=False)) == {"src/a"}
    run_hidden(adopted, "echo TBD > src/next")
    assert "src/next" in reported(adopted.hook(event="Stop", stop_hook_active=False))
    assert adopted.hook(event="Stop", stop_hook_active=False).exit == 0


def test_a_subagents_call_outlives_the_main_turn(adopted):
    call = {"tool": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "bg", "agent_id": "helper"}
    adopted.hook(**call)
    adopted.hook(event="Stop")
    adopted.write({"src/a": "TBD"})
    assert reported(adopted.hook(**call, event="PostToolUse")) == {"src/a"}


@pytest.mark.parametrize(
    ("script", "formatted", "expected"),
    [
        ("echo \"f( 'TBD' )\" > src/new", {"src/new": 'f(\n    "TBD",\n)\n'}, "src/new"),
        ("echo b=2 > deps", {"deps": "b = 2\n"}, "deps"),
    ],
)
def test_a_formatter_between_calls_closes_no_finding(adopted, script, formatted, expected):
    run_hidden(adopted, script)
    adopted.write(formatted)
    assert reported(adopted.hook(event="Stop")) == {expected}


ON_A_BRANCH = ["git switch -qc work", "sh ../gen", "git commit -qam x", "git switch -q main"]


@pytest.mark.parametrize(
    "commands",
    [
        [*ON_A_BRANCH, "git merge -q --squash work"],
        [*ON_A_BRANCH, "git switch -q work && echo more >> src/a"],
        ["sh ../gen && git stash -q", "git stash pop -q"],
    ],
)
def test_the_agents_own_commits_and_stashes_excuse_nothing(adopted, commands):
    adopted.write({"../gen": "echo TBD >> src/a"})
    for command in commands:
        adopted.agent_runs(command)
    assert reported(adopted.hook(event="Stop")) == {"src/a"}


def test_the_humans_stashes_are_popped_without_blame(adopted):
    adopted.sh("echo TBD >> src/a; git stash -q; echo TBD >> src/debt; git stash -q")
    assert [adopted.agent_runs("git stash pop -q").exit for _ in range(2)] == [0, 0]
    assert adopted.hook(event="Stop").exit == 0


def test_a_file_made_in_this_turn_freezes_when_the_turn_ends(project):
    project.adopt({"disciplines": [{"id": "frozen", "enforce": "block", "immutable": "mig/"}]})
    assert [project.agent_writes("mig/1", text).exit for text in ("a", "b")] == [0, 0]
    assert run_hidden(project, "echo c > mig/1; git add -A; git commit -qm one").exit == 0
    assert project.agent_writes("mig/1", "d").exit == 0
    assert project.hook(event="Stop").said == ""
    assert project.agent_writes("mig/1", "e").exit == 2


def test_state_that_cannot_be_written_is_told_and_found_by_doctor(adopted):
    adopted.sh("pdks init claude-code")
    run_hidden(adopted, "true")
    adopted.sh('for state in .git/pdks/*/calls; do rm -r "$state"; touch "$state"; done')
    assert "cannot be written" in json.loads(run_hidden(adopted, "echo TBD >> src/a").out)["systemMessage"]
    doctor = adopted.run("pdks doctor")
    assert doctor.exit == 2 and "no agent's call is checked afterwards" in doctor.out


def test_an_mcp_tool_is_compared_whatever_its_name(adopted):
    call = {"tool": "mcp__ide__get_file", "tool_input": {"path": "vault/key"}, "tool_use_id": "m"}
    assert adopted.hook(**call).exit == 0
    adopted.write({"vault/key": "2\n"})
    assert reported(adopted.hook(**call, event="PostToolUse")) == {"vault"}


@pytest.mark.parametrize(
    ("start", "script", "expected"),
    [
        ("side", "true", set()),
        ("main --no-checkout", "true", set()),
        ("side", "echo fine >> src/a", set()),
        ("main", "echo TBD >> src/a; echo 3 > vault/key", {"src/a", "vault"}),
        ("side", "echo TBD > src/new; rm vault/key; git add -A; git commit -qm x", {"src/new", "vault"}),
    ],
)
def test_a_work_tree_that_the_call_makes_is_judged(adopted, start, script, expected):
    adopted.sh(SIDE)
    script = f"git worktree add -qb new ../second {start}; cd ../second; {script}"
    assert reported(run_hidden(adopted, script)) == expected
    assert reported(adopted.hook(event="Stop")) == expected - {"vault"}


@pytest.mark.parametrize(("then", "expected"), [("git merge -q aside", {"src/a"}), ("git status", set())])
def test_a_commit_made_out_of_sight_is_reported_and_holds_the_turn_once_merged(adopted, then, expected):
    script = "git switch -qc aside; echo TBD >> src/a; echo 2 > vault/key; git commit -qam x; git switch -q main"
    assert reported(run_hidden(adopted, script)) == {"src/a", "vault"}
    assert reported(adopted.agent_runs(then)) == ({"vault"} if expected else set())
    assert reported(adopted.hook(event="Stop")) == expected


def test_a_work_trees_own_git_config_is_compared(adopted):
    assert reported(run_hidden(adopted, "git sparse-checkout set src vault; git sparse-checkout disable")) == set()
    assert reported(run_hidden(adopted, "git config --worktree core.hooksPath /x")) == {".git/config.worktree"}


def test_a_config_that_the_human_has_accepted_does_not_hold_the_turn(adopted):
    assert run_hidden(adopted, "sed -i.bak 's/go ahead/carry on/' polydeukes.config.yaml; rm *.bak").exit == 2
    adopted.human_types("go ahead")
    adopted.hook("Bash", {"command": "ls"})
    ended = adopted.hook(event="Stop")
    assert ended.exit == 0 and "your token approved" in ended.out and "have a look" not in ended.out


def test_a_file_is_judged_while_its_conflict_is_being_resolved(adopted):
    adopted.sh("git switch -qc side; echo 1 > src/a; git commit -qam 1; git switch -q main")
    adopted.sh("echo 2 > src/a; git commit -qam 2")
    assert reported(run_hidden(adopted, "git merge side")) == set()
    assert reported(run_hidden(adopted, "echo TBD > src/a")) == {"src/a"}


def test_outside_git_a_scripts_writes_are_judged_too(adopted):
    adopted.sh("rm -rf .git")
    assert reported(run_hidden(adopted, "echo fine >> src/debt")) == set()
    assert reported(run_hidden(adopted, "echo TBD >> src/a; echo TBD > src/b")) == {"src/a", "src/b"}
