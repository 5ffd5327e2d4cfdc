"""A project whose hooks may use a resident, and ways to look at that process."""

import json
import re
import time
from pathlib import Path

import psutil

DELEGATOR = "sh .claude/hooks/covenant-pretooluse"
# Prints the modules that load, which shows whether this process had to judge the call itself.
TRACED = "PYTHONPROFILEIMPORTTIME=1"


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def write_call(project, name, content, **fields):
    tool_input = {"file_path": str(project.root / name), "content": content}
    call = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project.root), "tool_name": "Write"}
    return json.dumps(call | {"tool_input": tool_input, **fields})


def was_served(result):
    assert "covenant.resident.client" in result.err
    return "covenant.core.supervisor" not in result.err


def traced(project, command, stdin="", **env):
    return project.run(f"{TRACED} {command}", stdin, **env)


def find(project):
    found = re.search(r"pid (\d+)", project.sh("pdks resident"))
    return psutil.Process(int(found[1])) if found else None


def start(project):
    idle = json.dumps({"hook_event_name": "Notification", "cwd": str(project.root)})
    eventually(lambda: was_served(traced(project, "pdks hook claude-code", idle)))
    return find(project)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def folder(project):
    return Path(project.env["HOME"], ".local/state/pdks/resident")
