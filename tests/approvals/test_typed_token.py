"""The token in a Claude Code session opens what was refused, and nothing else."""

import json
import time

import pytest
from sandbox import CONFIG

FORCE = {"command": "git push --force origin topic"}


def says(project, text):
    project.human_types(text, seconds_ago=0)
    time.sleep(0.002)  # A transcript keeps milliseconds.


def test_it_covers_that_rule_on_that_file_and_the_turn_ends_by_saying_so(gated):
    assert "'go ahead'" in gated.agent_writes("vault/k", "2\n").err
    says(gated, "go ahead")
    assert gated.agent_writes("vault/k", "2\n").exit == 0
    assert gated.agent_runs("sed -i s/2/3/ vault/k").exit == 0
    assert "covers only vault/k" in gated.agent_writes("vault/other", "").err
    assert gated.hook("Bash", FORCE).exit == 2
    assert gated.agent_runs("rm -rf infra").exit == 2
    ended = gated.hook(event="Stop", stop_hook_active=False)
    assert ended.exit == 0 and "your token approved" in ended.out and "vault/k" in ended.out
    assert gated.hook(event="Stop", stop_hook_active=False).out == ""
    assert gated.run("git commit -qam k", CLAUDECODE="1").exit == 0


def test_a_refusal_from_before_the_previous_message_stays_shut(gated):
    gated.hook("Bash", FORCE)
    says(gated, "No. Edit the key instead.")
    gated.agent_writes("vault/k", "2\n")
    says(gated, "go ahead")
    assert gated.hook("Bash", FORCE).exit == 2
    assert gated.agent_writes("vault/k", "2\n").exit == 0


def test_typed_in_advance_it_opens_the_next_refusal_alone(gated):
    says(gated, "go ahead")
    assert gated.agent_writes("src/a", "fine\n").exit == 0
    assert [gated.hook("Bash", FORCE).exit for _ in range(2)] == [0, 0]
    assert gated.agent_writes("vault/k", "2\n").exit == 2


def test_it_opens_a_commit_that_the_hook_refused(gated):
    gated.write({"vault/k": "2\n"})
    assert gated.run("git commit -qam k", CLAUDECODE="1").exit == 1
    says(gated, "go ahead")
    assert gated.hook("Bash", {"command": "git commit -qam k"}).exit == 0
    assert gated.run("git commit -qam k", CLAUDECODE="1").exit == 0


def test_a_refusal_says_why_the_token_did_not_count(gated):
    gated.human_types("go ahead", seconds_ago=400)
    assert "expired" in gated.agent_writes("vault/k", "2\n").err
    says(gated, "ok, go ahead please")
    assert "other words" in gated.agent_writes("vault/k", "2\n").err


def test_a_later_config_neither_lengthens_it_nor_makes_one_of_an_earlier_word(gated, policy):
    gated.human_types("go ahead", seconds_ago=400)
    gated.human_types("thanks", seconds_ago=2)
    gated.hook("Bash", {"command": "ls"})
    for witness in ({"token": "go ahead", "ttlMinutes": 1440}, {"token": "thanks", "ttlMinutes": 5}):
        gated.write({CONFIG: policy | {"witness": witness}})
        assert gated.agent_writes("vault/k", "2\n").exit == 2
    says(gated, "thanks")
    assert gated.agent_writes("vault/k", "2\n").exit == 0


def test_typed_for_a_config_that_does_not_load_it_covers_the_repair_and_no_other_file(gated, policy):
    gated.agent_writes("src/a", "2\n")
    gated.sh(f"echo '[' >> {CONFIG}")
    assert "repair" in gated.agent_runs("touch notes").err
    gated.human_types("go ahead")
    assert gated.agent_writes("vault/k", "2\n").exit == 2
    assert gated.agent_writes(CONFIG, json.dumps(policy)).exit == 0
    assert gated.agent_writes("src/a", "3\n").exit == 0


@pytest.mark.parametrize(
    "command",
    ["echo > .git/pdks/approvals", "rm vault/k .git/pdks/x", "rm -rf .git", "echo >> ../sessions/one.jsonl"],
)
def test_typed_in_advance_it_does_not_open_what_could_forge_an_approval(gated, command):
    says(gated, "go ahead")
    for _ in range(2):
        result = gated.hook("Bash", {"command": command})
        assert result.exit == 2 and "typed in advance" in result.err
    assert gated.hook("Bash", FORCE).exit == 0
    says(gated, "go ahead")
    assert gated.hook("Bash", {"command": command}).exit == 0
