"""Start-up is most of a hook's time where no resident runs, so a warm call leaves the heavy libraries alone."""

import json

import pytest

HEAVY = {"click", "jsonschema", "kingfisher_sdk", "pathspec", "unidiff", "yaml"}
POLICY = {"protectedPaths": ["vault"], "use": ["secrets", "git-safety"], "disciplines": [{"id": "r", "forbid": "TBD"}]}
PROGRAM = "python -X importtime -c 'from covenant.cli.main import main; main()'"


def imported(result):
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in result.err.splitlines() if "|" in line}


@pytest.mark.parametrize(
    ("arguments", "tool", "tool_input"),
    [
        ("covenant check", None, None),
        ("hook claude-code", "Edit", {"file_path": "a", "old_string": "one", "new_string": "two"}),
        ("hook claude-code", "Bash", {"command": "git status && grep -n x a | head -3"}),
        ("hook claude-code", "Bash", {"command": "rm -f b; pytest -q > out"}),
    ],
)
def test_a_warm_call_imports_no_heavy_library(project, arguments, tool, tool_input):
    project.adopt(POLICY, {"a": "TBD\n"})
    project.check({"a": "TBD\none\n"})
    call = {"hook_event_name": "PreToolUse", "cwd": str(project.root), "tool_name": tool, "tool_input": tool_input}
    _, warm = (project.run(f"{PROGRAM} {arguments}", json.dumps(call)) for _ in range(2))
    assert warm.exit == 0 and "covenant" in imported(warm)
    assert not imported(warm) & HEAVY
