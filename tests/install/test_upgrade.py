import json
from pathlib import Path

import pytest

from covenant.hosts.catalog import hosts
from covenant.hosts.model import EventKind
from covenant.install.commands import command

RELEASED = Path(__file__).with_name("released")
HOOKS = [
    ("codex", ".codex/hooks/covenant-pretooluse", "delegator-0.1"),
    ("git", ".git/hooks/pre-commit", "pre-commit-0.1"),
]


@pytest.mark.parametrize(("target", "path", "name"), HOOKS)
def test_a_released_hook_still_works_and_is_replaced_unless_edited(project, target, path, name):
    project.adopt({"protectedPaths": ["vault"]})
    project.sh(f"pdks init {target}")
    current, released = (project.root / path).read_text(), (RELEASED / name).read_text()
    project.write({path: released, "vault": ""})
    call = {"hook_event_name": "PreToolUse", "turn_id": "t", "tool_name": "Bash", "tool_input": {"command": "rm vault"}}
    result = project.run(f"git add vault; {path}", json.dumps(call))
    assert result.exit == 2 and "vault" in result.err

    assert f"updated  {path}" in project.sh(f"pdks init {target}")
    assert (project.root / path).read_text() == current
    project.sh(f"test -x {path}")

    for edited in (
        released + "# ours\n",
        released.replace("folder=.", "folder=app").replace("hook codex", "hook grok"),
    ):
        project.write({path: edited})
        project.sh(f"pdks init {target}")
        assert (project.root / path).read_text() == edited


def test_a_released_command_is_replaced_when_cursor_is_wired(project):
    released = json.loads((RELEASED / "claude-settings-0.1.json").read_text())
    project.adopt({"protectedPaths": ["vault"]})
    project.sh("pdks init claude-code")
    current = json.loads((project.root / ".claude/settings.json").read_text())
    project.write({".claude/settings.json": released, ".claude/settings.local.json": released})
    project.sh("pdks init cursor")
    for name in ("settings", "settings.local"):
        assert json.loads((project.root / f".claude/{name}.json").read_text()) == current
    [own] = json.loads((project.root / ".cursor/hooks.json").read_text())["hooks"]["preToolUse"]
    assert own["failClosed"] and own["command"] == current["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


@pytest.mark.parametrize("name", ["codex", "copilot", "gemini", "grok"])
def test_each_hosts_released_command_is_replaced(project, init, name):
    released = json.loads((RELEASED / "commands-0.1.json").read_text())[name]
    host = hosts()[name]
    init(name)
    file = project.root / host.registration.file
    current = file.read_text()
    file.write_text(current.replace(json.dumps(command(host, EventKind.BEFORE)), json.dumps(released)))
    assert f"updated  {host.registration.file}" in init(name)
    assert file.read_text() == current


def test_the_released_skill_is_replaced_unless_edited(project):
    path, released = ".claude/skills/discipline-draft/SKILL.md", (RELEASED / "skill-0.1").read_text()
    project.adopt({}, {path: released})
    assert "forbidPath" in project.sh(f"pdks init claude-code; cat {path}")
    project.write({path: released + "Ours.\n"})
    assert "Ours." in project.sh(f"pdks init claude-code; cat {path}")
