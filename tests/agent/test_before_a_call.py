import json
import threading
import time

import pytest
from sandbox import CONFIG

from covenant.core.resources import PACKAGE

POLICY = {
    "protectedPaths": ["ops/vault", "*.pem"],
    "witness": {"token": "go ahead", "ttlMinutes": 5},
    "use": ["secrets"],
    "disciplines": [
        {"id": "tbd", "enforce": "block", "in": "src/", "forbid": "TBD", "why": "Finish it."},
        {"id": "meh", "in": "src/", "forbid": "meh"},
        {"id": "frozen", "enforce": "block", "immutable": "db/old/"},
    ],
}
FILES = {
    "ops/vault/key": "1\n",
    "src/a": "a\n",
    "db/old/1": "",
    "certs/x.pem": "",
    ".gitignore": "/private\n.venv\n.env\n",
}


@pytest.fixture
def adopted(project):
    project.adopt(POLICY, FILES)
    return project


def stopped_by(result):
    found = {row[1] for row in result.rows if row[0] == "blocked"}
    assert result.exit == (2 if found else 0), result.said
    return found


def test_a_block_gives_the_finding_the_reason_the_next_step_and_names_the_token(adopted):
    result = adopted.agent_writes("src/a", "a\nTBD\n")
    assert all(part in result.err for part in ("src/a:2", "Finish it.", "Next: change the call", "'go ahead'"))


def test_a_protected_folder_is_refused_in_a_glance_and_logged_whole(adopted):
    adopted.commit({f"ops/vault/{number}": "" for number in range(8)})
    result = adopted.agent_runs("rm -rf ops/vault")
    assert result.err.splitlines()[3] == "  and 7 more protected paths" and "10 blocking findings" in result.err
    assert sum(row[:2] == ("blocked", "shell-mod") for row in result.rows) == 10


def test_advice_is_context_and_a_pass_is_silent(adopted):
    assert "src/a:1" in json.loads(adopted.agent_writes("src/a", "meh").out)["hookSpecificOutput"]["additionalContext"]
    assert adopted.agent_writes("src/a", "fine").said == ""


@pytest.mark.parametrize(
    ("command", "labels"),
    [
        ("echo T > src/n; printf 'BD' >> src/n", set()),
        ("printf T > src/n; printf 'BD' >> src/n", {"tbd"}),
        ("echo TBD > src/n; echo fine > src/n", set()),
        ("sed -i s/a/b/ db/old/1", {"frozen"}),
        ("rm -r db", {"frozen"}),
        ("touch db/old/2; mkdir db/old/more", set()),
        ("rm -r ops", {"shell-mod"}),
        ("rm -r certs", {"shell-mod"}),
        ("rm -r private", {"shell-mod"}),
        ("rm -r .venv", set()),
        ("touch ops; mkdir -p ops/other; cat ops/vault/key", set()),
        ("./tool --out=ops/vault/key", {"shell-mod"}),
        ("./tool ops .", set()),
        ("rm -r .git/pdks", {"shell-mod"}),
        ("rm -rf .codex .gemini", set()),
        ("echo {} > .claude/settings.local.json", {"shell-mod"}),
        ("echo {} > ~/.claude/settings.json", {"shell-mod"}),
        (f"touch {PACKAGE}/judge/judge.py", {"shell-mod"}),
        ("touch ../sessions/one/subagents/agent-x.jsonl", {"transcript-mod"}),
    ],
)
def test_shell_calls(adopted, command, labels):
    adopted.write({"private/deep/id.pem": "", ".venv/lib/ca.pem": ""})
    assert stopped_by(adopted.hook("Bash", {"command": command})) == labels


@pytest.mark.parametrize(
    ("tool", "arguments", "labels"),
    [
        ("mcp__fs__move", {"moves": [{"to": "ops/vault/a"}]}, {"self-mod"}),
        ("mcp__fs__read_file", {"path": "ops/vault/key"}, set()),
        ("mcp__tracker__comment", {"text": "see ops/vault/key please", "folder": "."}, set()),
        ("PowerShell", {"command": "Remove-Item ops\\vault\\key"}, {"shell-mod"}),
    ],
)
def test_tools_that_are_not_parsed(adopted, tool, arguments, labels):
    assert stopped_by(adopted.hook(tool, arguments)) == labels


def test_a_secret_may_go_into_an_ignored_file(adopted):
    secret = "KEY=AK" + "IAQ7W3ERT5YUI2OPLM\n"
    assert [adopted.agent_writes(name, secret).exit for name in (".env", "env")] == [0, 2]


def test_a_file_in_a_linked_work_tree_is_judged_by_its_path_there(adopted):
    adopted.sh("git worktree add -q ../elsewhere")
    assert stopped_by(adopted.agent_writes("../elsewhere/src/a", "TBD")) == {"tbd"}
    assert stopped_by(adopted.agent_writes("../elsewhere/.claude/settings.json", "{}")) == {"self-mod"}
    assert stopped_by(adopted.agent_writes("../unrelated/src/a", "TBD")) == set()


def test_a_project_needs_no_repository(project):
    project.write({CONFIG: POLICY, "gen": "echo 2 > ops/vault/key", **FILES})
    project.sh("rm -rf .git")
    assert stopped_by(project.agent_writes("src/a", "TBD")) == {"tbd"}
    assert ("unattributed", "baseline", "ops/vault") in project.agent_runs("sh gen").rows


@pytest.mark.parametrize(
    ("text", "age", "code"), [("go ahead\nplease", 200, 0), ("go ahead", 400, 2), ("go ahead!", 1, 2)]
)
def test_the_timed_witness(adopted, text, age, code):
    adopted.human_types(text, age)
    assert adopted.agent_writes("ops/vault/key", "2").exit == code


def test_a_token_that_reaches_the_transcript_late_still_counts(adopted):
    adopted.agent_writes("src/a", "warm")
    finished = threading.Event()

    def type_once_the_hook_waits():
        time.sleep(0.25)
        adopted.human_types("go ahead")
        finished.set()

    threading.Thread(target=type_once_the_hook_waits).start()
    assert adopted.agent_writes("ops/vault/key", "2").exit == 0
    assert finished.wait()


def call_records(name, arguments, failed=False):
    use = {"type": "tool_use", "id": "t", "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "t", "is_error": failed}
    return {"type": "assistant", "message": {"content": [use]}}, {"type": "user", "message": {"content": [result]}}


@pytest.mark.parametrize(
    ("wanted", "call", "code"),
    [
        ({"command": "^make plan"}, ("Bash", {"command": "cd x && make plan"}), 0),
        ({"command": "make plan"}, ("Bash", {"command": "echo make plan"}), 2),
        ({"command": "^make plan"}, ("Bash", {"command": "make plan"}, True), 2),
        ({"tool": "docs"}, ("mcp__docs__search", {}), 0),
        ({"subagent": "planner"}, ("Agent", {"subagent_type": "planner"}), 0),
        ({"subagent": "planner"}, ("Agent", {"subagent_type": "planner2"}), 2),
    ],
)
def test_precedents(project, wanted, call, code):
    project.adopt({"disciplines": [{"id": "first", "enforce": "block", "requirePrecedent": wanted}]})
    project.transcribe(*call_records(*call))
    assert project.agent_writes("a", "", tool_use_id="t").exit == code
    assert project.check({"b": ""}).rows[-1] == ("skipped", "first", "b")


@pytest.mark.parametrize("folder", ["", "workflows/run1/"])
def test_a_subagent_has_only_its_own_calls(project, folder):
    project.adopt({"disciplines": [{"id": "first", "enforce": "block", "requirePrecedent": {"tool": "Read"}}]})
    project.transcribe(*call_records("Read", {}))
    project.transcribe(*call_records("Read", {}), path=project.folder / f"sessions/one/subagents/{folder}agent-k.jsonl")
    assert [project.agent_writes("a", "", agent_id=name, tool_use_id="t").exit for name in ("k", "other")] == [0, 2]


def test_the_baseline_notes_an_unexplained_change_once(adopted):
    def next_call():
        return adopted.hook("Bash", {"command": "ls"}).rows

    adopted.commit({"far/ops/vault/deep": "1"})
    assert next_call() == []
    adopted.sh("touch ops/vault/key; echo x > src/a")
    assert next_call() == []
    adopted.write({"far/ops/vault/deep": "2", "new.pem": ""})
    assert sorted(next_call()) == [("unattributed", "baseline", "*.pem"), ("unattributed", "baseline", "ops/vault")]
    adopted.human_types("go ahead")
    assert adopted.agent_writes("ops/vault/key", "approved").exit == 0
    assert next_call() == []


def test_the_brief_fits_its_limit(project):
    def told():
        return json.loads(project.hook(event="SessionStart").out)["hookSpecificOutput"]["additionalContext"]

    project.adopt(POLICY)
    assert "Finish it." in told() and "go ahead" not in told()
    project.write(
        {CONFIG: {"disciplines": [{"id": f"rule-{n}", "forbid": "x", "why": f"Reason {n}."} for n in range(300)]}}
    )
    assert len(told()) <= 2000 and "pdks brief" in told()
    assert "Reason 299." in project.sh("pdks brief")


def test_a_live_settings_change_that_switches_hooks_off_is_refused(adopted):
    def changed(settings):
        adopted.write({".claude/settings.local.json": settings})
        return adopted.hook(event="ConfigChange", file_path=f"{adopted.root}/.claude/settings.local.json").exit

    adopted.sh("pdks init claude-code")
    wired = json.loads((adopted.root / ".claude/settings.local.json").read_text())
    assert [changed(wired | {"model": "other"}), changed(wired | {"disableAllHooks": True})] == [0, 2]


def test_a_frozen_file_is_the_agents_to_edit_in_the_turn_that_made_it(adopted):
    assert [adopted.agent_writes("db/old/2", text).exit for text in ("one", "two")] == [0, 0]
    assert adopted.agent_runs("echo three >> db/old/2").exit == 0
    assert adopted.hook(event="Stop").exit == 0
    assert stopped_by(adopted.agent_writes("db/old/2", "four")) == {"frozen"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [("touch short/new", {"shell-mod"}), ("rm short; mkdir short; touch short/new", set())],
)
def test_a_link_counts_as_it_stands_when_the_write_happens(adopted, command, expected):
    adopted.sh("ln -s ops/vault short")
    assert stopped_by(adopted.hook("Bash", {"command": command})) == expected


def test_among_many_removals_in_one_folder_a_folder_still_takes_its_files_along(project):
    project.adopt({"protectedPaths": ["*.pem"]}, {f"d/{number}": "" for number in range(20)} | {"d/z/key.pem": ""})
    assert project.hook("Bash", {"command": "rm -r d/[0-9]*"}).exit == 0
    assert "d/z/key.pem" in project.hook("Bash", {"command": "rm -r d/*"}).said
