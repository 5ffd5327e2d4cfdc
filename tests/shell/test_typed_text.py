"""Text that a command writes reaches the content rules, through the real hook."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

POLICY = """disciplines:
- {id: no-tbd, enforce: block, forbid: TBD, in: '*.sh'}
- {id: keep-header, enforce: block, keep: HEADER, in: '*.sh'}
"""


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("cat > new.sh <<END\n# $(date)\nTBD\nEND\nchmod +x new.sh", 2),
        ("echo TBD >> old.sh; date >> old.sh", 2),
        ("cat > old.sh <<END\n$(./print-header)\nTBD from before\nEND", 0),
    ],
)
def test_an_unknown_part_hides_no_text_and_loses_none(tmp_path, command, code):
    root = tmp_path / "project"
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / "polydeukes.config.yaml").write_text(POLICY)
    (root / "old.sh").write_text("HEADER\nTBD from before\n")
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(root), "tool_name": "Bash"}
    result = subprocess.run(
        [Path(sys.executable).with_name("pdks"), "hook", "claude-code"],
        input=json.dumps(event | {"tool_input": {"command": command}}),
        cwd=root,
        env=os.environ | {"PDKS_RESIDENT": "0"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "no-tbd" in result.stderr) == (code, code == 2), result.stderr
