"""An agent needs a human's yes, and a human needs nobody's."""

import json

import pytest
from sandbox import at_terminal

HUMAN = {"permissionDecision": {"decision": "accept", "source": "user_temporary"}}
HOOK = {"permissionDecision": {"decision": "accept", "source": "hook"}}
WAIVED = "TBD  # pdks: allow tbd -- the vendor's word\n"


def answered(project, call, how):
    result = {"type": "tool_result", "tool_use_id": call, "content": "done"}
    project.transcribe({"type": "user", "message": {"content": [result]}, **how})


def agent_commits(project):
    return project.run("git commit -qam change", CLAUDECODE="1")


def test_the_prompt_has_the_reason_and_a_humans_yes_lets_the_agent_commit(gated):
    asked = gated.agent_writes("ci/job", "2\n", tool_use_id="w")
    reply = json.loads(asked.out)["hookSpecificOutput"]
    assert (asked.exit, asked.rows, reply["permissionDecision"]) == (0, [("asked", "self-mod", "ci")], "ask")
    assert "It holds deploy keys." in reply["permissionDecisionReason"]
    answered(gated, "w", HUMAN)
    assert gated.hook(event="Stop", stop_hook_active=False).said == ""
    assert agent_commits(gated).rows == [("witnessed", "self-mod", "ci")]


def test_a_yes_to_a_command_covers_what_it_made_of_the_file(gated):
    assert gated.agent_runs("sed -i s/1/2/ ci/job").exit == 0
    answered(gated, "use-1", HUMAN)
    assert gated.hook(event="Stop", stop_hook_active=False).said == ""
    assert agent_commits(gated).exit == 0


def test_another_hooks_yes_approves_nothing_and_a_human_is_prompted_at_the_commit(gated):
    gated.agent_writes("ci/job", "2\n", tool_use_id="w")
    answered(gated, "w", HOOK)
    assert gated.run("git commit -qam change").exit == 1
    assert "pdks approve" in agent_commits(gated).err
    code, screen = at_terminal(gated, "git commit -qam change", "go ahead\n")
    assert code == 0 and "An agent wrote" in screen


def test_after_a_no_the_human_can_make_the_same_change_freely(gated):
    gated.hook("Write", {"file_path": str(gated.root / "ci/job"), "content": "2\n"}, tool_use_id="w")
    answered(gated, "w", {"toolDenialKind": "user-rejected"})
    assert gated.check({"ci/job": "2\n"}).rows == [("advised", "self-mod", "ci")]


def test_what_a_script_left_is_put_to_the_prompt_but_not_in_ci(gated):
    gated.commit({"bump.sh": "echo 2 > ci/job\n"})
    assert gated.agent_runs("sh bump.sh").exit == 2
    assert gated.check().exit == 2
    gated.commit()
    assert gated.run("pdks check --range HEAD~..HEAD", CLAUDECODE="1").rows == [("advised", "self-mod", "ci")]


def test_a_block_beside_it_refuses_the_whole_call(gated):
    result = gated.hook("Bash", {"command": "echo 2 > ci/job; echo 2 > vault/k"})
    assert result.exit == 2 and '"ask"' not in result.out


def test_the_gravest_entry_wins(project):
    entries = [{"path": "ci", "enforce": "ask"}, "ci/gate", {"path": "ci/notes", "enforce": "advise"}]
    project.adopt({"protectedPaths": entries})
    assert [row[0] for row in project.agent_writes("ci/gate", "").rows] == ["blocked"]
    assert [row[0] for row in project.agent_writes("ci/notes", "").rows] == ["asked"]


@pytest.mark.parametrize(
    ("text", "event"),
    [
        (WAIVED, "witnessed"),
        ("  // pdks: allow other, tbd -- agreed\r\nTBD\r\n", "witnessed"),
        ("<!-- pdks: allow tbd -- agreed -->\nTBD\n", "witnessed"),
        ("TBD  # pdks: allow tbd\n", "blocked"),
        ("TBD  /* pdks: allow tbd -- */\n", "blocked"),
        ("<!-- pdks: allow tbd -->\nTBD\n", "blocked"),
        ("TBD  # pdks: allow other -- agreed\n", "blocked"),
        ("x = 1  # pdks: allow tbd -- agreed\nTBD\n", "blocked"),
        ("# pdks: allow tbd -- agreed\n\nTBD\n", "blocked"),
        ("say('TBD # pdks: allow tbd -- agreed')\n", "blocked"),
    ],
)
def test_a_humans_comment_waives_its_own_line_or_the_next(gated, text, event):
    assert gated.check({"src/a": text}).rows == [(event, "tbd", "src/a")]


def test_a_finding_tells_a_human_how_to_waive_it_and_ci_shows_that_it_was(gated):
    assert "pdks: allow tbd" in gated.check({"src/a": "TBD\n"}).err
    assert "pdks: allow" not in gated.agent_writes("src/b", "TBD\n").err
    gated.commit({"src/a": WAIVED})
    result = gated.run("pdks check --range HEAD~..HEAD")
    assert result.exit == 0 and "the vendor's word" in result.err


@pytest.mark.parametrize("steps", [[WAIVED], ["# pdks: allow tbd -- later\n"]])
def test_an_agent_that_adds_a_waiver_has_to_ask(gated, steps):
    for text in steps:
        assert gated.agent_writes("src/a", text).rows == [("asked", "tbd", "src/a")]


def test_an_agent_cannot_shelter_under_a_humans_comment_but_may_edit_beside_it(gated):
    gated.commit({"src/a": "# pdks: allow tbd -- agreed\nTBD one\n"})
    assert gated.agent_writes("src/a", "top\n# pdks: allow tbd -- agreed\nTBD one, edited\n").rows[0][0] == "passed"
    assert gated.agent_writes("src/a", "# pdks: allow tbd -- agreed\nTBD\nTBD one, edited\n").rows[0][0] == "asked"
    assert agent_commits(gated).exit == 1


@pytest.mark.parametrize(("theirs", "ours", "event"), [(None, True, "blocked"), (True, None, "witnessed")])
def test_a_shared_rules_own_file_decides(project, policy, theirs, ours, event):
    shared = {"disciplines": policy["disciplines"]} | ({"inlineWaivers": theirs} if theirs else {})
    project.adopt({"extends": ["shared.yaml"]} | ({"inlineWaivers": ours} if ours else {}), {"shared.yaml": shared})
    assert project.check({"src/a": WAIVED}).rows == [(event, "tbd", "src/a")]


@pytest.mark.parametrize(("commit", "code"), [("git commit -qam job", 0), ("git commit -qnam job", 2)])
def test_an_agent_can_push_what_the_hook_saw_a_human_commit(gated, commit, code):
    gated.sh("git init -q --bare ../origin; git remote add origin ../origin; git push -q origin HEAD")
    gated.write({"ci/job": "2\n", "src/a": "TBD  # pdks: allow tbd -- it is a name\n"})
    gated.sh(commit)
    pushed = "echo HEAD $(git rev-parse HEAD) refs/heads/main $(git rev-parse HEAD~) | pdks check --push origin"
    assert gated.run(pushed, CLAUDECODE="1").exit == code
