"""Each link of the chain is broken in turn, and the doctor has to say so."""

import json
import os
import pty
import subprocess

import pytest
from sandbox import CONFIG

HOOK, SETTINGS = ".git/hooks/pre-commit", ".claude/settings.json"
DELEGATOR = ".claude/hooks/covenant-pretooluse"
CHECK = "pdks covenant check"
POLICY = {"protectedPaths": ["gate"], "witness": {"token": "open up", "ttlMinutes": 5}}


def wire(project, *targets, config=POLICY, files=None):
    project.adopt(config, {"gate/key": "k\n", **(files or {})})
    project.sh("".join(f"pdks init {target}\n" for target in targets))
    project.commit()


def hook(project, script, path=HOOK):
    project.write({path: f"#!/bin/sh\n{script}\n"})
    (project.root / path).chmod(0o755)


def examine(project):
    """The exit code, and the messages of each status."""
    result = project.run("pdks doctor --format json")
    checks = json.loads(result.out)["checks"]
    assert all(check["fix"] for check in checks if check["status"] != "ok")
    said = {status: [] for status in ("ok", "warning", "broken")}
    for check in checks:
        said[check["status"]].append(" ".join([check["subject"], check["message"], check["fix"], *check["details"]]))
    assert result.exit == (2 if said["broken"] else 0)
    return said


def is_broken(project, *words):
    broken = examine(project)["broken"]
    assert any(all(word in message for word in words) for message in broken), broken


def everything_in(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def test_every_gate_is_proved_and_no_trace_is_left(project):
    hosts = ["claude-code", "codex", "copilot", "gemini", "grok"]
    wire(project, "git", *hosts)
    project.agent_writes("a", "a\n")
    project.write({"gate/key": "changed between calls\n", "staged": "1\n"})
    project.sh("git add staged")
    before = everything_in(project.folder)
    said = examine(project)
    assert [message.split()[0] for message in said["ok"]] == ["policy", "git", *hosts, "resident"]
    assert not said["warning"] + said["broken"]
    assert everything_in(project.folder) == before
    assert ("unattributed", "baseline", "gate") in project.agent_writes("b", "b\n").rows


def test_a_new_project_is_healthy_before_its_first_commit_and_gains_no_state(project):
    project.sh("pdks init git; pdks init claude-code; rm -rf .git/pdks")
    before = everything_in(project.folder)
    result = project.run("pdks doctor")
    assert (result.exit, result.out.count("blocked the forbidden probe")) == (0, 2)
    assert result.out.endswith("; 0 warnings.\n")
    assert everything_in(project.folder) == before


def test_a_hook_that_stashes_and_rewrites_cannot_reach_the_users_work(project):
    project.adopt(POLICY, {"gate/key": "k\n", "a": "1\n", ".gitignore": "tools/\n"})
    hook(project, f"exec {CHECK}", "tools/bin/gate")
    hook(project, "git stash -q -u --keep-index; echo formatted > a; tools/bin/gate")
    project.write({"a": "2\n", "untracked": "precious\n"})
    before = everything_in(project.folder)
    assert not examine(project)["broken"]
    assert everything_in(project.folder) == before


def without_namespaces(project):
    hook(project, "exit 1", "../bin/unshare")
    project.env["PATH"] = f"{project.folder}/bin:{project.env['PATH']}"


def test_nothing_in_the_copy_leads_to_the_project(project):
    without_namespaces(project)
    root = project.root
    victims = {f"dist/js/{name}": "kept\n" for name in "abcdefghi"}
    project.adopt(POLICY, {".gitignore": "dist/\n", "../outside/file": "kept\n", **victims})
    project.sh(
        f"""
        ln -s {root}/dist/js absolute; ln -s ../../../{root.name}/dist/js dist/js/roundabout; ln dist/js/d hard
        ln -s {project.folder} above; ln -s ../outside away; ln -s {root} ../alias; ln -s {root}/dist ../outside/back
        git config core.worktree {root}; git config my.place {root}/dist/js
        """
    )
    project.env["PLACE"] = f"{project.folder}/alias/dist/js"
    attempts = f"""
        rm -f dist/js/a absolute/b dist/js/roundabout/c above/{root.name}/dist/js/e away/file away/back/js/f
        echo lost > hard
        rm -f "$PLACE/g" "$(git config my.place)/h" {root}/dist/js/i
        git clean -fdxq; git gc -q --prune=now
    """
    hook(project, f"{attempts}\nexec {CHECK}")
    before = everything_in(project.folder)
    assert not examine(project)["broken"]
    assert everything_in(project.folder) == before


def test_a_hook_that_finds_the_project_by_itself_cannot_write_there(project):
    if project.run("unshare -rm unshare --map-user=1 true").exit:
        pytest.skip("this system has no mount namespaces for users")
    project.adopt(POLICY, {"a": "kept\n"})
    hook(project, f'rm -f "$HOME/../{project.root.name}/a"; exec {CHECK}')
    assert not examine(project)["broken"]
    assert (project.root / "a").exists()


def test_a_large_project_is_copied_whole_only_for_a_hook_that_needs_it(project):
    files = {f"many/{number}": "" for number in range(1100)}
    project.adopt(POLICY, {".gitignore": "many/\n", "many/deep/er/tool": "", **files})
    hook(project, f"! test -e many/deep/er/tool && {CHECK}")
    assert "blocked the forbidden probe" in examine(project)["ok"][1]
    hook(project, f"test -e many/deep/er/tool && git rev-parse HEAD~ && {CHECK}")
    assert "blocked the forbidden probe" in examine(project)["ok"][1]


@pytest.mark.parametrize(
    "layout",
    [
        "rm -rf .git/hooks; ln -s ../scripts .git/hooks",
        "mv scripts ../shared; rm -rf .git/hooks; ln -s ../../shared .git/hooks",
        "mv scripts ../shared; git config core.hooksPath ../shared",
        "mkdir -p .git/hooks; ln -s ../../scripts/pre-commit .git/hooks; git update-index --split-index",
        "git config core.hooksPath scripts; git config 'odd.a\"b.c' 'x\\y\"z'; mkfifo pipe; ln -s loop loop",
    ],
)
def test_a_hook_is_found_in_the_copy_wherever_it_lies(project, layout):
    project.adopt(POLICY)
    hook(project, CHECK, "scripts/pre-commit")
    project.sh(layout)
    assert "blocked the forbidden probe" in examine(project)["ok"][1]


def test_a_hook_that_needs_more_than_can_be_copied_is_not_called_broken(project):
    project.adopt(POLICY, {".gitignore": "model\n"})
    with open(project.root / "model", "wb") as sparse:
        sparse.truncate(3 << 30)
    hook(project, f"test -e model && {CHECK}")
    said = examine(project)
    assert not said["broken"]
    assert "too large to copy" in said["warning"][0]
    hook(project, "exit 0")
    is_broken(project, "gave no verdict")


def test_a_linked_work_tree_uses_the_environment_of_the_main_one(project):
    project.adopt(POLICY, {".gitignore": ".venv/\n"})
    hook(project, f"exec {CHECK}", ".venv/bin/pdks")
    hook(project, 'exec "$(git rev-parse --git-common-dir)/../.venv/bin/pdks"')
    result = project.run("git worktree add -q ../linked; cd ../linked; pdks doctor")
    assert "blocked the forbidden probe" in result.out, result.said


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("exit 0", "gave no verdict"),
        (f"{CHECK}; exit 0", "ignored the refusal"),
        ("echo no >&2; exit 1", "not for the protected file"),
        (f"{CHECK}; exit 1", "harmless change too"),
        ("pdks-is-not-here covenant check", "not found"),
    ],
)
def test_a_commit_hook_that_does_not_gate(project, script, words):
    project.adopt(POLICY)
    hook(project, script)
    is_broken(project, HOOK, words)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (f"chmod -x {HOOK}", "chmod +x"),
        ("git config core.hooksPath /dev/null", "core.hooksPath"),
        (f"ln -sf gone {HOOK}", "neither a file"),
        (f"rm {HOOK}", "no hook is registered"),
        (f"rm {HOOK}; echo 'run: {CHECK}' > lefthook.yml", "lefthook install"),
    ],
)
def test_a_commit_hook_that_git_skips(project, damage, words):
    project.adopt(POLICY)
    hook(project, CHECK)
    project.sh(damage)
    is_broken(project, words)


def test_a_quiet_hook_in_a_hooks_folder_and_a_policy_in_a_subfolder(project):
    project.commit({f"app/{CONFIG}": {}})
    hook(project, f"cd app && {CHECK} >/dev/null 2>&1", "scripts/pre-commit")
    result = project.run('git config core.hooksPath "$PWD/scripts"; cd app; pdks doctor')
    assert (result.exit, "blocked the forbidden probe" in result.out) == (0, True), result.said


def test_the_probe_never_prompts(project):
    wire(project, "git")
    ours, theirs = pty.openpty()
    # Opening the terminal makes it the controlling one of the new session.
    script = f"exec <{os.ttyname(theirs)}; pdks doctor"
    done = subprocess.run(["bash", "-c", script], cwd=project.root, env=project.env, start_new_session=True, timeout=30)
    os.close(theirs)
    os.close(ours)
    assert done.returncode == 0


def test_a_policy_that_objects_to_every_new_file_is_no_broken_gate(project):
    wire(project, "git", "claude-code", config={"protectedPaths": ["*"]})
    assert not examine(project)["broken"]


def test_an_advising_git_gate_works_and_is_pointed_out(project):
    wire(project, "git", config={"adapters": {"git": {"enforce": "advise"}}})
    said = examine(project)
    assert "advised against" in said["ok"][1]
    assert "no commit is ever blocked" in said["warning"][0]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({".claude/settings.local.json": {"disableAllHooks": True}}, "disableAllHooks"),
        ({"../home/.claude/settings.json": {"disableAllHooks": True}}, "home/.claude/settings.json"),
        ({SETTINGS: "{ broken"}, "cannot be read"),
        ({SETTINGS: {}}, "does not register"),
        ({".claude/settings.local.json": {"env": {"PATH": "/nowhere"}}}, "git is not on PATH"),
        ({DELEGATOR: "exit 0\n"}, "let a change to a protected file through"),
        ({DELEGATOR: "echo no >&2; exit 2\n"}, "not for the protected file"),
    ],
)
def test_an_agent_hook_that_does_not_gate(project, files, words):
    wire(project, "claude-code")
    project.write(files)
    is_broken(project, "claude-code", words)


def test_gaps_in_an_agents_wiring_are_warnings(project):
    wire(project, "codex")
    settings = json.loads((project.root / ".codex/hooks.json").read_text())
    del settings["hooks"]["Stop"]
    project.write({".codex/hooks.json": settings, ".codex/hooks/covenant-pretooluse": None})
    said = examine(project)
    assert not said["broken"]
    for message, words in zip(said["warning"], ("not gated", "for Stop", "is missing"), strict=True):
        assert words in message


def test_a_config_that_does_not_load(project):
    project.adopt({"protectedPath": ["gate"]})
    is_broken(project, "protectedPaths")


def test_the_configs_below_the_root_are_listed(project):
    wire(project, "git", files={f"web/{CONFIG}": {"disciplines": [{"id": "wip", "forbid": "WIP"}]}})
    assert f"web/{CONFIG} loads, with 1 rule for the files below web/" in examine(project)["ok"][1]
    project.write({f"api/v2/{CONFIG}": {"protectedPath": ["gate"]}})
    [broken] = examine(project)["broken"]
    assert "below api/v2/ is refused" in broken


def test_a_temporary_folder_in_the_project_is_not_used(project):
    wire(project, "git")
    (project.root / "tmp").mkdir()
    project.env["TMPDIR"] = str(project.root / "tmp")
    assert "blocked the forbidden probe" in examine(project)["ok"][1]


def test_a_stale_lock(project):
    project.write({"../one.yaml": {}, "../two.yaml": {}, CONFIG: {"extends": ["../one.yaml", "../two.yaml"]}})
    hook(project, CHECK)
    is_broken(project, "pdks sync")
    project.sh("pdks sync")
    project.write({"../one.yaml": {"protectedPaths": ["x"]}, CONFIG: {"extends": ["../one.yaml"]}})
    changed, dropped = examine(project)["warning"]
    assert "../one.yaml has changed" in changed
    assert "no longer extends ../two.yaml" in dropped


def test_only_what_is_dead_in_the_policy_is_reported(project):
    config = {
        "protectedPaths": ["gate", "*.pem", ".env", "vault", ".codex/hooks.json"],
        "disciplines": [
            {"id": "live", "in": "src/**", "forbid": "WIP"},
            {"id": "dead", "in": "scr/**", "forbid": "WIP"},
            {"id": "frozen", "immutable": "src/**"},
            {"id": "command", "forbidCommand": "^rm"},
        ],
        "waivers": [
            {"rule": "live", "in": "src/old", "reason": "covers text"},
            {"rule": "frozen", "in": "src/clean", "reason": "has been needed"},
            {"rule": "live", "in": "src/clean", "reason": "covers nothing"},
            {"rule": "live", "in": "src/old", "reason": "over", "expires": "2001-02-03"},
        ],
    }
    files = {"src/old": "WIP\n", "src/clean": "a\n", "deep/gate/a": "", "a.pem": "", ".gitignore": ".env\n"}
    project.adopt(config, files | {"deep/.env": ""})
    project.check({"src/clean": "b\n"})
    hook(project, CHECK)
    said = examine(project)
    expected = ("no pre-push hook", "rule dead", "entry vault", "is unused", "expired on 2001-02-03")
    for message, words in zip(said["warning"], expected, strict=True):
        assert words in message
    assert not said["broken"]


def test_a_log_that_cannot_be_written(project):
    project.adopt({"telemetry": {"logPath": "file/log"}}, {"file": ""})
    hook(project, CHECK)
    assert "file/log cannot be written" in examine(project)["warning"][0]
