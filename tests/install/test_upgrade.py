import json
from pathlib import Path

import pytest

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
