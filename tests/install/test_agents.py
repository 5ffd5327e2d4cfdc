import json
import re

import pytest

from covenant.core.errors import Failure
from covenant.hosts.catalog import hosts
from covenant.hosts.settings import installed_paths
from covenant.install import plan, targets
from covenant.install.probes import disarmed, probe, registrations, wired_hosts

CLAUDE, LOCAL, GROK = ".claude/settings.json", ".claude/settings.local.json", ".grok/hooks/covenant-pretooluse.json"


def tree(project):
    paths = [path for path in project.root.rglob("*") if ".git" not in path.parts]
    return {str(path.relative_to(project.root)): path.is_file() and path.read_bytes() for path in paths}


def hooks(project, name):
    return json.loads((project.root / name).read_text())["hooks"]


@pytest.mark.parametrize("host", hosts())
def test_the_registered_command_gates_a_write(project, init, host):
    init(host)
    root = str(project.root)
    assert (wired_hosts(root), disarmed(host, root)) == ([host], [])
    registration = registrations(root)[0]
    assert not registration.missing_events
    refused, fine = (probe(host, root, path) for path in ("polydeukes.config.yaml", "notes.txt"))
    result = project.run(registration.command, refused.payload, **refused.env)
    assert result.exit == 2 and ("blocked", "self-mod", "polydeukes.config.yaml") in result.rows
    assert "protected" in result.err and json.loads(result.out)
    result = project.run(registration.command, fine.payload, **fine.env)
    assert (result.exit, result.said) == (0, hosts()[host].replies.silence)


def test_everything_is_listed_portable_and_written_once(project, init):
    for target in targets():
        init(target)
    written = tree(project)
    assert {name for name, content in written.items() if content} <= set(installed_paths())
    assert not any(str(project.folder).encode() in content for content in written.values() if content)
    assert not any(re.search(rb"@[A-Z_]+@", content) for content in written.values() if content)
    for target in targets():
        assert not re.search("^(created|updated)", init(target), re.MULTILINE)
    assert tree(project) == written
    project.sh("git add -A && git commit -qm adopt")
    assert LOCAL not in project.sh("git ls-files")


def test_other_settings_keep_their_values_mode_and_link(project, init):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]}
    project.write({"mine.json": json.dumps({"theme": "é", "hooks": {"PreToolUse": [theirs]}}, indent="\t")})
    project.write({".gitignore": "build\r\ndist", ".claude/rules/polydeukes.md": "my words"})
    project.sh(f"chmod 664 mine.json && ln -s ../mine.json {CLAUDE}")
    init("claude-code")
    assert (project.root / CLAUDE).is_symlink()
    assert (project.root / "mine.json").stat().st_mode & 0o777 == 0o664
    assert (project.root / CLAUDE).read_text().startswith('{\n\t"theme": "é"')
    assert hooks(project, CLAUDE)["PreToolUse"] == [theirs, *hooks(project, LOCAL)["PreToolUse"]]
    assert tree(project)[".gitignore"] == b"build\r\ndist\r\n.polydeukes/\r\n.claude/settings.local.json\r\n"
    assert tree(project)[".claude/rules/polydeukes.md"] == b"my words"


def test_missing_events_are_added_and_a_changed_command_is_kept(project, init):
    ours = [{"hooks": [{"type": "command", "command": "uv run pdks hook claude-code"}]}]
    project.write({CLAUDE: {"hooks": {"PreToolUse": ours}}})
    assert "Stop" in registrations(str(project.root))[0].missing_events
    init("claude-code")
    assert hooks(project, CLAUDE) == hooks(project, LOCAL)
    assert hooks(project, CLAUDE)["PreToolUse"] == ours
    assert set(hooks(project, CLAUDE)) == set(hosts()["claude-code"].events)


def test_every_tool_is_heard_before_a_call_and_only_writers_after(project, init):
    init("claude-code")
    assert hooks(project, CLAUDE)["PreToolUse"][0]["matcher"] == ".*"
    matcher = hooks(project, CLAUDE)["PostToolUse"][0]["matcher"]
    assert all(re.search(matcher, tool) for tool in ("Monitor", "mcp__a__b", "hashline_edit"))
    assert not any(re.search(matcher, tool) for tool in ("Read", "Grep", "TodoWrite", "BashOutput"))


def test_a_matcher_of_writers_alone_is_widened(project, init):
    for target in ("claude-code", "grok", "copilot"):
        init(target)
    current = tree(project)
    project.sh(f'sed -i \'s/"[.][*]"/"^(Write|Bash)$"/\' {CLAUDE} {LOCAL} {GROK} .github/hooks/*.json')
    assert tree(project) != current
    for target in ("claude-code", "copilot"):
        init(target)
    assert tree(project) == current


@pytest.mark.parametrize("order", [("grok", "claude-code"), ("claude-code", "grok")])
def test_grok_shares_claude_codes_registration(project, init, order):
    for target in order:
        init(target)
    for event, (group,) in hooks(project, GROK).items():
        (model,) = hooks(project, CLAUDE)[event]
        assert group.get("matcher") == model.get("matcher")
        assert group["hooks"][0]["command"] == model["hooks"][0]["command"]
    assert disarmed("grok", str(project.root)) == []


def test_a_grok_command_pointed_elsewhere_is_left_alone(project, init):
    elsewhere = [{"hooks": [{"type": "command", "command": "./audit"}]}]
    project.write({GROK: {"hooks": {"PreToolUse": elsewhere}}})
    init("claude-code")
    assert "not gated yet" in init("grok")
    assert hooks(project, GROK)["PreToolUse"] == elsewhere


def test_a_switch_that_is_off_is_reported(project, init):
    project.write({"../home/.claude/settings.json": {"disableAllHooks": True}})
    assert re.search("not gated yet.*disableAllHooks", init("claude-code"))
    project.write({LOCAL: {"disableAllHooks": True}})
    assert re.search(f"not gated yet.*{LOCAL}", init("copilot"))


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({LOCAL: "{"}, LOCAL),
        ({CLAUDE: {"hooks": {"Stop": {}}}}, CLAUDE),
        ({"polydeukes.config.yml": "{}", "polydeukes.config.json": "{}"}, "more than one config"),
        ({".gitignore/x": ""}, ".gitignore"),
        ({".claude/skills": "a file"}, "skills"),
    ],
)
def test_a_failed_precondition_writes_nothing(project, init, files, named):
    project.write(files)
    before = tree(project)
    with pytest.raises(Failure, match=named):
        init("claude-code")
    assert tree(project) == before


def test_a_full_disk_leaves_the_project_as_it_was(project, init, monkeypatch):
    def write(path, data, mode, write=plan.write_atomically):
        if path.endswith("SKILL.md"):
            raise OSError(28, "No space left on device", path)
        write(path, data, mode)

    project.write({".gitignore": "build\n"})
    monkeypatch.setattr(plan, "write_atomically", write)
    with pytest.raises(Failure, match="No space"):
        init("claude-code")
    assert tree(project) == {".gitignore": b"build\n"}


def test_a_pdks_that_hooks_could_not_find_is_refused(project, init, stand_in, monkeypatch):
    monkeypatch.setenv("PATH", stand_in())
    with pytest.raises(Failure, match="PATH"):
        init("codex")
    assert tree(project) == {}
