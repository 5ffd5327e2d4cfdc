"""Whole exchanges with the hosts that run another's registration, with subagents, and with skills."""

import json
import shlex

import pytest

POLICY = {
    "protectedPaths": ["vault", {"path": "ci", "enforce": "ask"}],
    "witness": {"token": "go ahead", "ttlMinutes": 5},
    "disciplines": [
        {"id": "tbd", "enforce": "block", "forbid": "TBD"},
        {"id": "env", "enforce": "block", "forbidRead": "secret.txt"},
    ],
}
FILES = {"vault/key": "k\n", "src/a": "one\n", "src/b": "two\n", "secret.txt": "s\n", "s.sh": "echo TBD >> src/a\n"}


@pytest.fixture
def adopted(project):
    project.adopt(POLICY, FILES)
    return project


def send(project, host, payload):
    return project.run(f"pdks hook {host}", json.dumps(payload).replace("@", str(project.root)))


def cursor(event, tool=None, given=None, **fields):
    call = {"tool_name": tool, "tool_input": given, "tool_use_id": "u", "cwd": ""} if tool else {}
    envelope = {"conversation_id": "c", "cursor_version": "1", "workspace_roots": ["@"], "transcript_path": None}
    return {**envelope, "hook_event_name": event, **call, **fields}


def vscode(tool, given):
    envelope = {"timestamp": "2031-03-04T05:06:07.089Z", "hook_event_name": "PreToolUse", "session_id": "s"}
    return {**envelope, "cwd": "@", "tool_name": tool, "tool_input": given, "tool_use_id": "u"}


def replacing(path, old, new):
    return {"filePath": f"@/{path}", "oldString": old, "newString": new}


@pytest.mark.parametrize(
    ("payload", "named"),
    [
        (cursor("preToolUse", "Delete", {"file_path": "@/vault/key"}), "vault/key"),
        (cursor("preToolUse", "Shell", {"command": "rm key", "cwd": "vault"}, cwd="vault"), "vault/key"),
        (cursor("preToolUse", "Write", {"file_path": "src/a", "content": "TBD"}), "src/a:1"),
        (cursor("preToolUse", "Write", {"file_path": "ci/a", "content": "x"}), "pdks approve"),
        (cursor("preToolUse", "MCP:write_file", {"path": "vault/key"}), "vault/key"),
        (cursor("preToolUse", "FetchMcpResource", {"uri": "x://y", "download_path": "vault/new"}), "vault/new"),
        (cursor("preToolUse", "Read", {"file_path": "@/secret.txt"}), "secret.txt"),
        (vscode("insert_edit_into_file", {"filePath": "@/vault/key", "code": "x"}), "vault/key"),
        (vscode("replace_string_in_file", replacing("src/a", "one", "TBD")), "src/a:1"),
        (vscode("create_file", {"filePath": "@/ci/a", "content": "x"}), "pdks approve"),
        (vscode("mcp_files_write_file", {"path": "vault/key"}), "vault/key"),
        (vscode("read_file", {"filePath": "@/secret.txt"}), "secret.txt"),
        (
            vscode(
                "multi_replace_string_in_file",
                {
                    "replacements": [
                        replacing("src/b", "two", "2"),
                        replacing("src/a", "one", "1"),
                        replacing("src/b", "2", "TBD"),
                    ]
                },
            ),
            "src/b:1",
        ),
    ],
)
def test_an_editor_is_refused_under_claude_codes_registration_and_never_asked(adopted, payload, named):
    result = send(adopted, "claude-code", payload)
    assert result.exit == 2 and named in result.err and '"deny"' in result.out


@pytest.mark.parametrize(("host", "file"), [("cursor", ".cursor/hooks.json"), ("claude-code", ".claude/settings.json")])
def test_cursor_can_append_its_payload_as_a_here_document(adopted, host, file):
    adopted.sh(f"pdks init {host}")
    hooks = json.loads((adopted.root / file).read_text())["hooks"]
    [group] = hooks.get("preToolUse") or hooks["PreToolUse"]
    command = group.get("hooks", [group])[0]["command"]

    def run(line):
        payload = json.dumps(cursor("preToolUse", "Shell", {"command": line, "cwd": ""}))
        script = f"{command} <<'EOF'\n\ufeff{payload.replace('@', str(adopted.root))}\nEOF"
        return adopted.run(f"sh -c {shlex.quote(script)}", CLAUDE_PROJECT_DIR=str(adopted.root))

    passed = run("ls")
    assert (passed.exit, passed.out) == (0, "{}\n")
    assert "vault/key" in json.loads(run("rm vault/key").out)["user_message"]


def test_cursor_is_told_and_held_with_exit_code_0(adopted):
    call = "Shell", {"command": "sh s.sh", "cwd": ""}
    send(adopted, "cursor", cursor("preToolUse", *call))
    adopted.sh("sh s.sh")
    after = send(adopted, "cursor", cursor("postToolUse", *call))
    assert after.exit == 0 and "src/a:2" in json.loads(after.out)["additional_context"]
    assert send(adopted, "cursor", cursor("stop", status="aborted", loop_count=0)).out == "{}\n"
    held = send(adopted, "cursor", cursor("stop", status="completed", loop_count=0))
    assert held.exit == 0 and "src/a:2" in json.loads(held.out)["followup_message"]
    assert send(adopted, "cursor", cursor("stop", status="completed", loop_count=1)).out == "{}\n"


def test_cursor_runs_both_of_claude_codes_files_and_the_call_is_recorded_once(adopted):
    call = "preToolUse", "Delete", {"file_path": "vault/key"}
    results = [send(adopted, "claude-code", cursor(*call, tool_use_id=name)) for name in "aab"]
    assert [(each.exit, bool(each.rows)) for each in results] == [(2, True), (2, False), (2, True)]


def test_a_call_that_cursor_denied_is_not_checked_afterwards(adopted):
    denied = cursor("postToolUseFailure", "Shell", {"command": "rm vault/key"}, failure_type="permission_denied")
    result = send(adopted, "cursor", denied)
    assert (result.out, result.rows) == ("{}\n", [])


def test_vs_code_is_wired_through_copilots_file(adopted):
    adopted.sh("pdks init vscode; grep -q 'pdks hook copilot' .github/hooks/covenant-pretooluse.json")


def copilot(agent="main", parent=None, **fields):
    actor = {"agentId": agent, "parentAgentId": parent, "agentType": "helper"} if parent else {}
    return {"sessionId": agent, "timestamp": 1, "cwd": "@", **actor, **fields}


def test_the_finding_of_a_subagents_subagent_holds_the_humans_turn(adopted):
    call = {"toolName": "bash", "toolArgs": {"command": "sh s.sh"}}
    stop = {"stopReason": "end_turn", "stop_hook_active": False}
    send(adopted, "copilot", copilot("child", "main", toolName="task", toolArgs={}))
    send(adopted, "copilot", copilot("grandchild", "child", **call))
    adopted.sh("sh s.sh")
    send(adopted, "copilot", copilot("grandchild", "child", **call, toolResult={}))
    assert send(adopted, "copilot", copilot("grandchild", "child", **stop)).said == ""
    held = send(adopted, "copilot", copilot(**stop))
    assert held.exit == 2 and "src/a:2" in held.err


EDIT = {"toolName": "create", "toolArgs": {"path": "ci/a", "file_text": "x"}}
LOG = "../home/.copilot/session-state/main/events.jsonl"


def log_answer(project, message, kind="approved", source="human_response", call=EDIT):
    request = {"requestId": "r", "permissionRequest": {"kind": "hook", **call, "hookMessage": message}}
    answer = {"requestId": "r", "result": {"kind": kind}, "decisionSource": source}
    entries = {"type": "permission.requested", "data": request}, {"type": "permission.completed", "data": answer}
    project.transcribe(*entries, path=project.root / LOG)


@pytest.mark.parametrize(
    ("answer", "exit_code"),
    [
        ({}, 0),
        ({"kind": "denied-interactively-by-user"}, 2),
        ({"source": "hook"}, 2),
        ({"message": "another hook's question"}, 2),
        ({"call": {"toolName": "create", "toolArgs": {"path": "ci/a", "file_text": "y"}}}, 2),
        (None, 2),
    ],
)
def test_only_a_humans_yes_in_copilot_lets_the_agent_commit(adopted, answer, exit_code):
    log_answer(adopted, "pdks asked this once before")
    question = json.loads(send(adopted, "copilot", copilot(**EDIT)).out)
    assert question["permissionDecision"] == "ask"
    if answer is not None:
        log_answer(adopted, **{"message": question["permissionDecisionReason"], **answer})
    adopted.write({"ci/a": "x"})
    assert adopted.run("git add -A; pdks check", COPILOT_CLI="1").exit == exit_code


def test_one_yes_to_a_command_serves_each_registration_and_the_commit_but_no_later_call(adopted):
    call = {"toolName": "bash", "toolArgs": {"command": "mkdir -p ci; date | tee ci/a"}}
    log_answer(
        adopted, json.loads(send(adopted, "copilot", copilot(**call)).out)["permissionDecisionReason"], call=call
    )
    second = send(adopted, "claude-code", copilot(**call))
    assert (second.exit, second.out) == (0, "")
    adopted.sh(call["toolArgs"]["command"])
    assert send(adopted, "copilot", copilot(**call, toolResult={})).exit == 0
    assert adopted.run("git add -A; pdks check", COPILOT_CLI="1").exit == 0
    assert '"ask"' in send(adopted, "copilot", copilot(**call, timestamp=2)).out


def test_copilots_record_is_protected_and_its_plan_is_not(adopted):
    def append_to(path):
        return send(adopted, "copilot", copilot(toolName="bash", toolArgs={"command": f"echo x >> {path}"}))

    log_answer(adopted, "")
    assert append_to(LOG).exit == 2
    assert append_to(LOG.replace("events.jsonl", "plan.md")).exit == 0


def test_a_skills_command_is_never_put_to_a_prompt(adopted):
    assert adopted.hook("Bash", {"command": "mkdir ci; echo x > ci/a"}, "PreSkillShellCommand").exit == 2


@pytest.mark.parametrize("goes_on", [True, False])
def test_what_a_skills_command_writes_holds_the_turn(adopted, goes_on):
    assert adopted.hook("Bash", {"command": "sh s.sh"}, "PreSkillShellCommand", tool_use_id="c:preamble-0").exit == 0
    adopted.sh("sh s.sh; echo more >> vault/key")
    if goes_on:
        adopted.hook("Read", {"file_path": "src/a"})
        adopted.write({"src/b": "TBD, by the human\n"})
    held = adopted.hook(event="Stop", stop_hook_active=False)
    assert held.exit == 2 and "src/a:2" in held.err and "vault/key" in held.err and "src/b" not in held.err
