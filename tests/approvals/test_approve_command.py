"""`pdks approve`, and how far an approval reaches."""

import json
import time

import pytest
from sandbox import CONFIG, PROMPT, at_terminal

from covenant.approvals.diffs import masked_diff
from covenant.approvals.store import editing
from covenant.git.project import locate
from covenant.judge.masking import Mask

AGENT = {"CLAUDECODE": "1"}
FORCE = "git push --force origin topic"


def approve(project, number="", answer="go ahead\n", **env):
    return at_terminal(project, f"pdks approve {number}", answer, **env)


def codex_runs(project, command, call="one"):
    payload = {"hook_event_name": "PreToolUse", "session_id": call, "turn_id": "t", "cwd": str(project.root)}
    payload |= {"tool_name": "Bash", "tool_use_id": call, "tool_input": {"command": command}}
    return project.run("pdks hook codex", json.dumps(payload))


def test_an_approved_edit_passes_the_call_the_turn_and_every_way_of_committing_it(gated):
    assert "pdks approve" in gated.agent_writes("vault/k", "2\n").err
    code, screen = approve(gated)
    assert code == 0 and "-1" in screen and "+2" in screen and screen.count(PROMPT) == 1
    assert gated.agent_writes("vault/k", "3\n").exit == 2
    assert gated.agent_writes("vault/k", "2\n").rows == [("witnessed", "self-mod", "vault")]
    assert gated.hook(event="Stop", stop_hook_active=False).said == ""
    for again in ("true", "git reset -q --soft HEAD~", "git reset -q HEAD~; sed -i 's/$/\\r/' vault/k"):
        assert gated.run(f"{again}; git commit -qam k", **AGENT).exit == 0
    assert gated.run("pdks check --range HEAD~..HEAD").exit == 2


def test_a_line_is_approved_wherever_it_stands_in_its_file_and_nowhere_else(gated):
    gated.agent_writes("src/a", "TBD one\n")
    approve(gated)
    assert gated.agent_writes("src/a", "above\nTBD one\n").exit == 0
    assert gated.agent_writes("src/a", "TBD one\nTBD two\n").exit == 2
    assert gated.agent_writes("src/b", "TBD one\nTBD one\n").exit == 2


def test_a_command_is_approved_as_typed_and_once(gated):
    assert "pdks approve" in codex_runs(gated, FORCE).err
    assert FORCE in approve(gated)[1]
    assert codex_runs(gated, f"{FORCE} --tags", "two").exit == 2
    assert codex_runs(gated, FORCE, "three").exit == 0
    assert codex_runs(gated, FORCE, "four").exit == 2


def test_what_an_approved_command_makes_of_its_file_is_approved_but_nothing_else_that_it_writes(gated):
    gated.commit({"more.sh": "echo 2 > infra/a\n"})
    command = "sed -i s/1/2/ vault/k; sh more.sh"
    gated.agent_runs(command)
    approve(gated)
    assert sorted(row[::2] for row in gated.agent_runs(command).rows) == [
        ("unattributed", "infra"),
        ("witnessed", "vault"),
    ]
    assert gated.run("git commit -qm k vault/k", **AGENT).exit == 0
    assert gated.run("git commit -qm a infra/a", **AGENT).exit == 1


def test_one_of_several_can_be_approved_and_a_wrong_answer_approves_none(gated):
    assert gated.check({"infra/a": "2\n", "vault/k": None}).exit == 2
    code, screen = approve(gated, answer="yes\n")
    assert code == 2 and "1. From a commit" in screen and "(the file is deleted)" in screen
    assert "not the token" in screen and "not the token" not in approve(gated, answer="\n")[1]
    assert "no refusal 3" in approve(gated, 3)[1]
    assert "infra/a" not in approve(gated, 2)[1]
    assert sorted(gated.check().rows) == [("blocked", "self-mod", "infra"), ("witnessed", "self-mod", "vault")]


def test_a_refusal_that_was_overtaken_no_longer_stands(gated):
    gated.agent_writes("src/a", "TBD\n")
    gated.agent_writes("src/a", "done\n")
    gated.check({"vault/k": "2\n"})
    gated.sh("git restore -S -W vault")
    code, screen = approve(gated)
    assert code == 0 and "no refusal is waiting" in screen


@pytest.mark.parametrize("commit", ["git commit -qam k", "git commit -qm k vault/k", "git commit -qim k vault/k"])
@pytest.mark.parametrize("text", ["2\n", None])
def test_a_commit_that_stages_for_itself_can_be_approved(gated, commit, text):
    gated.write({"vault/k": text})
    assert gated.run(commit).exit == 1
    assert "approved 1 refusal" in approve(gated)[1]
    assert gated.run(commit).exit == 0


def test_such_a_refusal_stands_only_while_the_disk_holds_the_change(gated):
    gated.write({"vault/k": "2\n"})
    assert gated.run("git commit -qam k").exit == 1
    gated.sh("git restore vault")
    assert "no refusal is waiting" in approve(gated)[1]


def test_a_binary_that_a_script_changed_is_approved_by_its_content(gated):
    gated.commit({"make.sh": "printf '\\0\\377' > vault/k\n"})
    assert gated.agent_runs("sh make.sh").exit == 2
    assert "not text" in approve(gated)[1]
    assert gated.run("git commit -qam k", **AGENT).exit == 0


def test_it_is_shut_for_agents_and_ci_with_no_terminal_and_with_no_witness(gated):
    gated.agent_writes("vault/k", "2\n")
    for name in ("CLAUDECODE", "CODEX_THREAD_ID", "CI"):
        code, screen = approve(gated, **{name: "1"})
        assert code == 2 and name in screen and PROMPT not in screen
    assert "no terminal" in gated.run("pdks approve", "go ahead\n").err
    assert gated.agent_writes("vault/k", "2\n").exit == 2
    gated.commit({CONFIG: {"protectedPaths": ["vault"]}})
    assert "pdks approve" not in gated.agent_writes("vault/k", "2\n").err
    assert "`witness`" in approve(gated)[1]


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("pdks approve", True),
        ("uv run polydeukes approve 1", True),
        ("python -m covenant approve", True),
        ('p=pdks; env -u CLAUDECODE script -qec "$p approve" /dev/null', True),
        ("tmux send-keys 'pdks approve' Enter", True),
        ("python -c \"import pty; pty.spawn(['pdks', 'approve'])\"", True),
        ("pdks approve --help", False),
        ("grep -rn 'pdks approve' docs", False),
        ("git commit -qm 'Explain pdks approve in the script'", False),
        ("echo 'Please run pdks approve'", False),
    ],
)
def test_an_agent_cannot_run_it_even_with_the_token(gated, command, refused):
    gated.human_types("go ahead")
    assert gated.hook("Bash", {"command": command}).exit == 2 * refused


def test_an_approval_holds_in_every_work_tree_and_lapses(gated):
    gated.check({"vault/k": "2\n"})
    assert at_terminal(gated, "pdks check", "go ahead\n")[0] == 0
    gated.sh("git worktree add -q ../other; echo 2 > ../other/vault/k")
    assert gated.run("cd ../other; git add -A; pdks check").exit == 0
    with editing(locate(str(gated.root))) as records:
        [approval] = records.approvals
        assert 29 < (approval.until - time.time()) / 86400 <= 30
        approval.until = time.time() - 1
    assert gated.run("pdks check").exit == 2


def test_a_secret_is_neither_shown_nor_kept(gated):
    gated.agent_writes("vault/db.env", "DB_PASSWORD=hunter2pass\n")
    gated.agent_runs("git push --force https://me:hunter2pass@example.invalid/r main")
    screen = approve(gated)[1]
    assert "DB_PASSWORD" in screen and "example.invalid" in screen
    assert "hunter2pass" not in screen + gated.sh("cat .git/pdks/approvals")


def test_approving_a_config_that_an_agent_changed_retires_the_earlier_one(gated, policy):
    gated.write({"../lax": policy | {"disciplines": []}})
    gated.commit({"swap.sh": f"cp ../lax {CONFIG}\n"})
    gated.agent_runs("sh swap.sh")
    assert "earlier policy" in gated.agent_writes("src/a", "TBD\n").err
    approve(gated, 1)
    assert gated.agent_writes("src/b", "TBD\n").rows == []


@pytest.mark.parametrize("twist", ["rm vault/k; ln -s ../infra/a vault/k", "chmod +x vault/k"])
def test_a_link_or_a_program_is_not_the_plain_file_of_the_same_text(gated, twist):
    gated.agent_writes("vault/k", "../infra/a")
    approve(gated)
    assert gated.agent_writes("vault/k", "../infra/a").exit == 0
    assert gated.run(f"{twist}; git add -A; pdks check").exit == 2
    assert "(the file will be " in approve(gated)[1]
    assert gated.run("pdks check").exit == 0


@pytest.mark.parametrize("modes", ["true", "false"])
def test_an_approved_edit_keeps_the_mode_that_git_sees(gated, modes):
    gated.sh("chmod +x vault/k; git commit -qnam k; chmod +x infra/a")
    gated.sh(f"git config core.fileMode {modes}")
    edits = [("vault/k", "2\n"), ("infra/a", "2\n")]
    assert [gated.agent_writes(*edit).exit for edit in edits] == [2, 2]
    approve(gated)
    assert [gated.agent_writes(*edit).exit for edit in edits] == [0, 0]
    assert gated.run("git commit -qam both", **AGENT).exit == 0


def test_a_submodule_is_approved_at_one_commit(gated):
    pin = "git update-index --add --cacheinfo 160000,{},vault/lib; pdks check"
    assert gated.run(pin.format("1" * 40)).exit == 2
    approve(gated)
    assert gated.run(pin.format("2" * 40)).exit == 2
    assert [gated.run(pin.format("1" * 40)).exit for _ in range(2)] == [0, 0]


def test_a_yes_to_a_line_does_not_cover_more_copies_of_it(gated):
    gated.agent_writes("src/a", "TBD\nTBD\n")
    approve(gated)
    assert gated.agent_writes("src/a", "TBD\n").exit == 0
    assert gated.agent_writes("src/a", "TBD\nTBD\n").exit == 0
    assert gated.run("git commit -qam two", **AGENT).exit == 0
    assert gated.agent_writes("src/a", "TBD\nTBD\nTBD\n").exit == 2
    assert gated.check({"src/a": "TBD\nTBD\nTBD\n"}).exit == 2


def test_a_diff_is_kept_only_while_it_can_be_shown(gated):
    gated.agent_writes("vault/k", "private words\n")
    assert "private words" in approve(gated)[1]
    assert "private words" not in gated.sh("cat .git/pdks/approvals")


@pytest.mark.parametrize(
    ("path", "text", "shown"),
    [
        (".env.local", "SMTP=swordfish\n", "+SMTP=[masked]"),
        ("deploy/master.key", "swordfish\n", "+[masked]"),
        ("app.yml", "db:\n  password: |\n    swordfish\n  host: far\n", "host: far"),
        ("pod.yml", "- name: DB_PASSWORD\n  value: swordfish\n- name: HOST\n  value: far\n", "value: far"),
        ("vault/db", "swordfish77\n", "+[masked]"),
        (".env.example", "HOST=far\n", "HOST=far"),
    ],
)
def test_a_diff_hides_what_its_file_or_the_line_above_shows_to_be_secret(path, text, shown):
    diff = masked_diff(path, None, text, Mask())
    assert shown in diff and "swordfish" not in diff


@pytest.mark.parametrize(
    ("rule", "path", "approved", "other"),
    [
        ({"forbidCode": "eval($$$)"}, "a.py", "eval(\n'1')\n", "eval(\ninput())\n"),
        ({"schema": {"required": ["a", "b"]}}, "a.json", '{\n"a": 1}', '{\n"b": 1}'),
        ({"run": "date +%N; false {files}"}, "a", "1\n", "2\n"),
    ],
)
def test_a_yes_is_to_the_whole_finding_where_its_line_does_not_say_all(project, policy, rule, path, approved, other):
    project.adopt(policy | {"disciplines": [{"id": "r", "enforce": "block", "in": path, **rule}]})
    assert project.check({path: approved}).exit == 2
    approve(project)
    assert project.check({path: other}).exit == 2
    assert project.check({path: approved}).exit == 0


def test_the_repair_of_a_subfolders_config_can_be_approved(gated):
    gated.commit({f"web/{CONFIG}": "["})
    assert "pdks approve" in gated.agent_writes(f"web/{CONFIG}", "{}\n").err
    approve(gated)
    assert gated.agent_writes("web/a", "1\n").exit == 2
    assert gated.agent_writes(f"web/{CONFIG}", "{}\n").exit == 0


def test_a_yes_to_one_secret_in_a_message_is_none_to_another(project, policy):
    project.adopt(policy | {"use": ["secrets"]})
    one, other = (
        "echo AKIA" + end + " > ../m; pdks check --message ../m" for end in ("M3PX6BT4WK2JD5RZ", "W7QZ3LK5XN2BV6TD")
    )
    assert project.run(one).exit == 2
    approve(project)
    assert [project.run(other).exit, project.run(one).exit] == [2, 0]


@pytest.mark.parametrize("letter", [r"\351", r"\xc3\xa9"])
def test_the_content_is_its_bytes_whether_or_not_they_decode(gated, letter):
    command = f"printf 'caf{letter} au lait\\n' > vault/k"
    gated.agent_runs(command)
    approve(gated)
    assert gated.agent_runs(command).exit == 0
    assert gated.run("git add -A; pdks check").exit == 0
    assert gated.check({"vault/k": b"caf\xe8 au lait\n"}).exit == 2


def test_no_diff_shows_the_lines_around_a_secret_under_a_rule_of_any_name(project, policy):
    project.adopt(policy | {"disciplines": [{"id": "keys", "enforce": "block", "forbidSecret": "cloud-key"}]})
    project.agent_writes("keys.csv", "AKIA" + "M3PX6BT4WK2JD5RZ\nswordfish\n")
    assert "swordfish" not in project.sh("cat .git/pdks/approvals")
    assert "since it holds a secret" in approve(project)[1]


def test_the_token_typed_as_a_command_approves_nothing_and_says_what_does(gated):
    result = gated.run("pdks witness")
    assert result.exit == 2 and "pdks approve" in result.err


@pytest.mark.parametrize("command", ["cp src/a vault/k", "mv src/a vault/k", "cat src/a > vault/k"])
def test_an_approved_copy_is_of_what_its_source_held(gated, command):
    gated.agent_runs(command)
    approve(gated)
    gated.write({"src/a": "swapped\n"})
    assert gated.agent_runs(command).exit == 2
    assert command in approve(gated)[1]
    assert gated.agent_runs(command).exit == 0


def test_a_subfolders_token_approves_a_call_that_is_refused_there(project):
    below = {"protectedPaths": ["vault"], "witness": {"token": "go ahead", "ttlMinutes": 5}}
    project.adopt({"protectedPaths": ["top"]}, {f"web/{CONFIG}": below, "edit.sh": "echo 2 > web/vault/b"})
    assert "pdks approve" not in project.agent_writes("top", "1\n").err
    assert "'go ahead'" in project.agent_writes("web/vault/a", "1\n").err
    assert "'go ahead'" in project.agent_runs("touch web/vault/c").err
    assert "approved 2 refusals" in approve(project)[1]
    assert project.agent_writes("web/vault/a", "1\n").exit == 0
    assert "'go ahead'" in project.agent_runs("sh edit.sh").err
    assert "approved 1 refusal" in approve(project)[1]
    assert project.agent_writes("top", "1\n").exit == 2
