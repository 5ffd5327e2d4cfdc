import json

import pytest

POLICY = {
    "protectedPaths": ["ci", ".env", "deps.lock"],
    "witness": {"token": "go ahead", "ttlMinutes": 5},
    "disciplines": [
        {"id": "tbd", "enforce": "block", "in": "src/", "forbid": "TBD"},
        {"id": "tests", "enforce": "block", "in": "src/", "keep": r"test_\w+"},
        {"id": "frozen", "enforce": "block", "immutable": "db/", "onceIn": "main"},
    ],
}
LINES = "".join(f"line {number}\n" for number in range(12))
FILES = {"ci/job": LINES, "deps.lock": "1\n", "src/a": LINES, "src/debt": "x\nTBD old\n", "db/1": "1\n"}


class Pair:
    """An agent and a human in one project."""

    def __init__(self, project):
        self.project, self.human = project, project.sh
        project.adopt(POLICY, FILES | {".gitignore": ".env\n"})

    def types(self, command, **extra):
        return self.project.agent_runs(command, **extra)

    def script(self, script, **extra):
        """The gate cannot read beforehand what this does."""
        self.project.write({"../script": script})
        return self.project.agent_runs("sh ../script", **extra)

    def other_session(self, script):
        call = {"tool": "Bash", "tool_input": {"command": "make"}, "session_id": "other"}
        self.project.hook(**call)
        self.human(script)
        return self.project.hook(**call, event="PostToolUse")

    def stop(self, **fields):
        return self.project.hook(event="Stop", stop_hook_active=False, **fields)

    def notice(self, **fields):
        """What the human is told by a turn that is not held."""
        result = self.stop(**fields)
        assert result.exit == 0, result.said
        return json.loads(result.out or "{}").get("systemMessage", "")


@pytest.fixture
def pair(project):
    return Pair(project)
