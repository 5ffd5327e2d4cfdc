import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covenant.core.errors import Failure
from covenant.hosts.catalog import hosts, senders
from covenant.hosts.events import guess_event, read_event

STAMP = {"iso": "2031-03-04T05:06:07.089Z", "epoch": 1930367167089}
PATCH = "*** Begin Patch\n*** Add File: a\n+1\n*** End Patch"


def read(payload, registered="claude-code", **env):
    return read_event(json.dumps({"cwd": "/shop", **payload}).encode(), registered, env)


def call(tool, given, event="PreToolUse", **fields):
    return {"hook_event_name": event, "session_id": "s", "tool_name": tool, "tool_input": given, **fields}


SHELL_CALLS = {
    "claude-code": call("Bash", {"command": "make"}, prompt_id="p"),
    "codex": call("Bash", {"command": "make"}, turn_id="t"),
    "gemini": call("run_shell_command", {"command": "make"}, "BeforeTool"),
    "copilot": {"sessionId": "s", "toolName": "bash", "toolArgs": {"command": "make"}},
    "cursor": call("Shell", {"command": "make", "cwd": ""}, "preToolUse", cursor_version="1"),
    "vscode": call("run_in_terminal", {"command": "make"}, timestamp=STAMP["iso"], tool_use_id="u"),
    "grok": {
        "hookEventName": "pre_tool_use",
        "sessionId": "s",
        "toolName": "run_terminal_command",
        "toolInput": {"command": "make"},
    },
}


@pytest.mark.parametrize("registered", hosts())
@pytest.mark.parametrize("sender", senders())
def test_any_registration_understands_any_sender(sender, registered):
    event = read(SHELL_CALLS[sender], registered)
    assert (event.host, event.kind, event.action, event.command) == (sender, "before", "shell", "make")
    assert (event.session_id, event.cwd, event.advises_before) == ("s", "/shop", sender != "gemini")


@pytest.mark.parametrize(
    ("payload", "host", "kind"),
    [
        (call("Bash", {"command": "x"}, "PostToolUseFailure"), "claude-code", "after"),
        ({"hook_event_name": "ConfigChange"}, "claude-code", "settings"),
        ({"hook_event_name": "Interrupt", "turn_id": "t"}, "codex", "interrupt"),
        ({"hook_event_name": "SubagentStop"}, "claude-code", "other"),
        ({"hook_event_name": "AfterAgent"}, "gemini", "stop"),
        ({"hook_event_name": "SessionStart", "timestamp": "t", "transcript_path": "/t"}, "gemini", "start"),
        ({"hook_event_name": "SessionStart", "timestamp": "t"}, "copilot", "start"),
        ({"hook_event_name": "Stop", "timestamp": "t", "stop_reason": "end_turn"}, "copilot", "stop"),
        ({"sessionId": "s", "source": "new"}, "copilot", "start"),
        ({"sessionId": "s", "stopReason": "end_turn"}, "copilot", "stop"),
        ({**SHELL_CALLS["copilot"], "toolResult": {}}, "copilot", "after"),
        ({**SHELL_CALLS["copilot"], "error": "no"}, "copilot", "after"),
        ({"hookEventName": "session_start", "sessionId": "s"}, "grok", "start"),
    ],
)
def test_kinds(payload, host, kind):
    event = read(payload)
    assert (event.host, event.kind) == (host, kind)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b" \n", "empty"),
        (b'{"tool_name": "Wri', "cut short"),
        (b"\xff{}", "malformed"),
        (b"7", "not a JSON object"),
        (b"{}", "names no tool"),
        (b'{"a":' * 201 + b"1" + b"}" * 201, "200 levels"),
        (b"[" * 100_000, "nested"),
        (b" " * (64 * 2**20 + 1), "64 MiB"),
        (json.dumps({**SHELL_CALLS["grok"], "toolInputTruncated": True}).encode(), "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_payloads_name_their_cause(raw, cause):
    with pytest.raises(Failure, match=cause) as caught:
        read_event(raw, "claude-code", {})
    assert caught.value.code == "bad-payload"
    assert guess_event(raw, "claude-code", {}).kind == "before"


def test_two_hundred_levels_are_allowed():
    nest = b'{"a":' * 199 + b"1" + b"}" * 199
    assert read_event(b'{"tool_name":"Read","x":[],"tool_input":' + nest + b"}", "claude-code", {}).action == "read"


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Write", {"file_path": "a", "body": "x"}),
        ("Write", {"file_path": "", "content": "x"}),
        ("Edit", {"file_path": "a", "old_string": "x", "new_string": 3}),
        ("MultiEdit", {"file_path": "a", "edits": [{"old_string": "x"}]}),
        ("NotebookEdit", {"notebook_path": "a", "new_source": "x", "edit_mode": "swap"}),
        ("Bash", "make"),
        ("Bash", {"command": ["make"]}),
        ("apply_patch", {"diff": PATCH}),
    ],
)
def test_a_writing_tool_with_strange_arguments_is_refused(tool, given):
    with pytest.raises(Failure, match=f"{tool} arguments"):
        read(call(tool, given))


def test_a_broken_stop_is_still_a_stop():
    assert guess_event(b'{"hook_event_name": "Stop", "last_assistant_message": "I', "codex", {}).kind == "stop"
    assert guess_event(b'{"tool_input": {"hook_event_name": "Stop", "', "codex", {}).kind == "before"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4) | st.sampled_from(["Edit", "Stop", "x__y", "\0"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["command", "path"]), inner),
    max_leaves=4,
)
KEYS = ["hook_event_name", "tool_name", "tool_input", "toolArgs", "cwd", "timestamp", "transcript_path", "agent_id"]


@given(st.dictionaries(st.sampled_from(KEYS), JSON))
def test_odd_values_give_an_event_or_a_named_failure(payload):
    raw = json.dumps(payload).encode()
    guess_event(raw, "copilot", {})
    try:
        read_event(raw, "copilot", {})
    except Failure as failure:
        assert failure.code == "bad-payload"


def test_copilot_calls_are_told_apart_by_time_and_joined_across_registrations():
    own = read({**SHELL_CALLS["copilot"], "timestamp": STAMP["epoch"]}, "copilot")
    borrowed = read(call("Bash", {"command": "make"}, timestamp=STAMP["iso"]))
    after = read({**SHELL_CALLS["copilot"], "timestamp": STAMP["epoch"] + 40, "toolResult": {}}, "copilot")
    assert own.fingerprint == borrowed.fingerprint != after.fingerprint
    assert own.route != borrowed.route
    assert own.call_id == borrowed.call_id == after.call_id


@pytest.mark.parametrize(("start", "cwd"), [("", "/shop"), ("cd web/app && ", "/shop/web/app")])
def test_a_patch_in_a_heredoc_is_one_call(start, cwd):
    outer = read(call("Bash", {"command": f"{start}apply_patch <<'END'\n{PATCH}\nEND\n"}, turn_id="t"), "codex")
    inner = read(call("apply_patch", {"command": PATCH}, turn_id="t", parent_tool_use_id="1", cwd=cwd), "codex")
    assert (outer.action, outer.fingerprint) == ("edit", inner.fingerprint)
    assert outer.route != inner.route


@pytest.mark.parametrize(
    "command",
    [
        f"apply_patch <<'END'\n{PATCH}\nEND\nrm b",
        f"apply_patch <<'END'\n{PATCH}\nEND\nrm b\nEND",
        f"cd $(rm b) && apply_patch <<'END'\n{PATCH}\nEND",
        f"apply_patch <<'END' >b\n{PATCH}\nEND",
        f"apply_patch <<END\n{PATCH}$(rm b)\nEND",
    ],
)
def test_a_patch_with_anything_more_stays_a_command(command):
    assert read(call("Bash", {"command": command}, turn_id="t"), "codex").action == "shell"


def test_folders():
    payload = call("run_shell_command", {"command": "x", "dir_path": "lib/../web"}, "BeforeTool")
    event = read(payload, GEMINI_PROJECT_DIR="/shop")
    assert (event.cwd, event.project_dir) == ("/shop/web", "/shop")
    assert read(SHELL_CALLS["codex"], CLAUDE_PROJECT_DIR="/inherited").project_dir is None
    assert read(SHELL_CALLS["codex"], POLYDEUKES_PROJECT_DIR="/shop/.x/hooks/../..").project_dir == "/shop"


def test_only_claude_code_has_history():
    for sender, payload in SHELL_CALLS.items():
        event = read({**payload, "transcript_path": "/log.jsonl", "agent_type": "tester"})
        assert (event.transcript_path, event.actor) == ("/log.jsonl", {"agentType": "tester"})
        assert event.has_history == (sender == "claude-code")
    assert not read(SHELL_CALLS["claude-code"]).has_history


def test_background_work():
    assert read(call("Monitor", {"command": "x"})).background
    assert read(call("Bash", {"command": "x", "run_in_background": True})).background
    assert read({"toolName": "bash", "toolArgs": '{"command": "x", "mode": "async"}'}).background
    assert not read(SHELL_CALLS["claude-code"]).background
    stops = [{}, {"background_tasks": []}, {"background_tasks": [{}]}]
    assert [read({"hook_event_name": "Stop", **stop}).background_running for stop in stops] == [None, False, True]


@pytest.mark.parametrize(
    ("tool", "is_checked"),
    [
        ("mcp__disk__read_text_file", False),
        ("mcp__disk__listFolders", False),
        ("mcp__write_server__get_page", False),
        ("mcp__search__save", True),
        ("mcp__disk__find_and_replace", True),
        ("mcp__disk__getOrCreate", True),
        ("mcp__disk__thread", True),
        ("mcp_disk_move_file", True),
        ("disk__touch", True),
        ("disk-put", True),
        ("Glob", False),
    ],
)
def test_mcp_names(tool, is_checked):
    assert bool(read(call(tool, {"path": "a"})).mentions) == is_checked


def test_mcp_mentions():
    given = {"to": ["a/../b", {"url": "file:///srv/my%20file"}], "files": {"c.txt": "two\nlines"}, "u": "https://x/y"}
    assert sorted(read(call("mcp__disk__put", given)).mentions) == ["/shop/b", "/shop/c.txt", "/srv/my file"]


@pytest.mark.parametrize(
    "command",
    [r"Remove-Item .\ops\key", r"sc -Path:'ops\key' 1", r'1>"$PWD\ops\key"', r"ri x,op`s\key;", r'ri ops\"key"'],
)
def test_powershell_mentions(command):
    event = read(call("PowerShell", {"command": command}))
    assert event.action == "foreign-shell"
    assert "/shop/ops/key" in event.mentions
