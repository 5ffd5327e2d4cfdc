import json
import os

import pytest

import covenant
from covenant.claude_code import run_claude_code_hook

POLICY = {
    "witness": {"token": "go", "ttlMinutes": 1},
    "disciplines": [{"id": "r", "enforce": "block", "forbid": "TBD"}],
}


@pytest.fixture
def adopted(project, monkeypatch):
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    project.adopt(POLICY, {"sub/a": ""})
    project.check({"sub/a": "\nTBD\n"})
    return project


def test_load_config_finds_the_project_or_raises(adopted):
    loaded = covenant.load_config(adopted.root / "sub")
    assert (loaded.config_path, loaded.root_dir) == ("polydeukes.config.yaml", str(adopted.root))
    assert [rule.label for rule in loaded.config.rules] == ["r"]
    with pytest.raises(covenant.ConfigError, match="no polydeukes"):
        covenant.load_config(adopted.folder / "home")


@pytest.mark.parametrize("domain", ["staged", "worktree"])
def test_a_check_returns_findings_and_prints_nothing(adopted, capfd, domain):
    outcome = covenant.run_covenant_check(adopted.root, domain=domain)
    assert (outcome.exit_code, [(each.rule, each.path, each.line) for each in outcome.findings]) == (
        2,
        [("r", "sub/a", 2)],
    )
    assert capfd.readouterr() == ("", "")


def test_the_prompt_runs_in_the_callers_process(adopted):
    assert covenant.run_covenant_check(adopted.root, tty_prompt=lambda text: 1 / 0).exit_code == 2
    asked = []
    assert covenant.run_covenant_check(adopted.root, tty_prompt=lambda text: asked.append(text) or "go").exit_code == 0
    assert len(asked) == 1


@pytest.mark.parametrize(
    "arguments", [{"repo_root": "/no/such"}, {"repo_root": None}, {"domain": "sideways"}, {"domain": 3}]
)
def test_a_check_never_raises(adopted, arguments):
    outcome = covenant.run_covenant_check(**{"repo_root": adopted.root, **arguments})
    assert (outcome.exit_code, outcome.findings[0].rule) == (2, "covenant-check")


def test_the_hook_as_a_function(adopted):
    def call(content):
        write = {"tool_name": "Write", "tool_input": {"file_path": f"{adopted.root}/n", "content": content}}
        return run_claude_code_hook(adopted.root, json.dumps({"hook_event_name": "PreToolUse", **write}))

    assert (call("fine").exit_code, call("TBD").exit_code) == (0, 2)
    assert "n:1" in call("TBD").stderr
    assert [run_claude_code_hook(adopted.root, payload).exit_code for payload in ("{", 7)] == [2, 2]
