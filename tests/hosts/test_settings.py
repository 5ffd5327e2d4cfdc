import json

import pytest

from covenant.hosts.settings import disarms, gate_keys, guarded_paths

CLAUDE, LOCAL, GEMINI = ".claude/settings.json", ".claude/settings.local.json", ".gemini/settings.json"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (LOCAL, '{"permissions": {"allow": ["Bash(ls)"]}, "env": {"DEBUG": "1"}}'),
        (f"/any/where/{CLAUDE}", '{"disableAllHooks": false, "hooks": {"Stop": []}}'),
        (GEMINI, '{"ui": {"url": "http://x"} /* dark */} // mine'),
        ("~/.codex/config.toml", '[projects."/a"]\ntrust_level = "trusted"\n[features]\nhooks = true'),
    ],
)
def test_harmless_settings_equal_none(path, text):
    assert gate_keys(path, text.encode()) == gate_keys(path, b"") is not None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (LOCAL, '{"disableAllHooks": true}'),
        (LOCAL, '{"env": {"PYTHONPATH": "."}}'),
        (CLAUDE, '{"hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}'),
        (CLAUDE, '{"model": 4}'),
        (CLAUDE, "{"),
        (CLAUDE, "[]"),
        (GEMINI, '{"hooksConfig": {"enabled": false}}'),
        (".codex/config.toml", "features.hooks = false"),
        ("~/.copilot/settings.json", '{"disableAllHooks": true}'),
    ],
)
def test_disarming_settings_differ(path, text):
    assert gate_keys(path, text.encode()) != gate_keys(path, b"")


def test_other_files_have_no_keys():
    assert gate_keys("my.claude/settings.json", b"{}") is None
    assert disarms("settings.json") is None


def test_a_moved_home_folder_is_guarded_too(monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "/srv/codex")
    assert {"~/.codex/config.toml", "/srv/codex/config.toml", ".codex/hooks.json"} <= set(guarded_paths())
    assert gate_keys("/srv/codex/config.toml", b"") is not None


def registered(matcher="", **handler):
    return {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"command": "pdks hook claude-code", **handler}]}]}}


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        (registered(), None),
        (registered("Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor|PowerShell", timeout=60), None),
        ({}, "does not register"),
        (registered(command="true"), "does not register"),
        (registered("Edit|Bash"), "leaves out Write"),
        (registered("("), "leaves out"),
        (registered(timeout=5), "timeout of 5"),
        (registered(**{"async": True}), "async"),
        ({**registered(), "disableAllHooks": True}, "disableAllHooks"),
        ({**registered(), "permissions": {"allow": "all"}}, "permissions.allow"),
        ("{,", "cannot be read"),
    ],
)
def test_what_disarms_a_wired_project(tmp_path, settings, why):
    (tmp_path / ".claude/hooks").mkdir(parents=True)
    (tmp_path / ".claude/hooks/covenant-pretooluse").touch()
    (tmp_path / CLAUDE).write_text(settings if isinstance(settings, str) else json.dumps(settings))
    found = disarms(str(tmp_path / CLAUDE))
    assert why in found if why else found is None
    assert (disarms(str(tmp_path / LOCAL)) is None) == (why is None)


def test_a_project_that_was_never_wired_drops_nothing(tmp_path):
    (tmp_path / ".gemini").mkdir()
    (tmp_path / GEMINI).write_text("{}")
    assert disarms(str(tmp_path / GEMINI)) is None
    (tmp_path / GEMINI).write_text(json.dumps({"hooksConfig": {"disabled": ["pdks"]}}))
    assert "hooksConfig.disabled" in disarms(str(tmp_path / GEMINI))
