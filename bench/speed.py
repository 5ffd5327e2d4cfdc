"""Whole-process times beside the peers on PATH: `python bench/speed.py [WORKLOAD...]`.

Each tool is started as its users start it: the command registered with the host, or the installed git hook.
"""

import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from harness import (
    BARE_PYTHON,
    PATTERNS,
    WITH_RESIDENT,
    Command,
    race,
    sh,
    show,
    start_resident,
    stdlib_repository,
    twenty_rules,
    write_config,
)

PROTECTED = [".github/workflows", ".git/hooks", "lib/ssl.py"]


def adopt(root, rules):
    files = stdlib_repository(root, {"protectedPaths": PROTECTED, "disciplines": rules})
    sh("pdks init claude-code; git add -A; git commit -qm wire", root)
    start_resident(root)
    return files


def payload(root, tool, tool_input, event="PreToolUse", **fields):
    call = {"hook_event_name": event, "session_id": "s", "cwd": str(root), "tool_use_id": "u"}
    return json.dumps(call | {"tool_name": tool, "tool_input": tool_input, **fields}).encode()


def edit(root, line="import io", **fields):
    change = {"old_string": "import sys as _sys\n", "new_string": f"import sys as _sys\n{line}\n"}
    return payload(root, "Edit", {"file_path": f"{root}/lib/argparse.py", **change}, **fields)


def hook(root, *payloads, command=None, expect=0, env=WITH_RESIDENT):
    settings = json.loads((root / ".claude/settings.json").read_text())
    command = command or settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    steps = [(["/bin/sh", "-c", command], each) for each in payloads]
    return Command(*steps, cwd=root, expect=expect, env=env | {"CLAUDE_PROJECT_DIR": str(root)})


def hooks(folder):
    adopt(folder, twenty_rules())
    calls = {
        "clean edit": edit(folder),
        "refused edit": edit(folder, "import requests"),
        "Bash, reading": payload(folder, "Bash", {"command": "git status --short && grep -rn parse lib | head -20"}),
        "Bash, writing": payload(folder, "Bash", {"command": "python -m pytest -q tests 2>&1 | tail -5"}),
    }
    for name, call in calls.items():
        expect = 2 if name == "refused edit" else 0
        commands = {
            "bare Python": Command(BARE_PYTHON),
            "pdks": hook(folder, call, expect=expect),
            "pdks, no resident": hook(folder, call, expect=expect, env={}),
        }
        if shutil.which("cc-safety-net"):
            commands["cc-safety-net"] = hook(folder, call, command="cc-safety-net hook --claude-code")
        show(f"Hook, {name}, 20 rules", race(commands, 41), "bare Python")


def code_rules(folder):
    calls = [f"legacy_{number}($$$)" for number in range(19)] + ["eval($$$)"]
    rules = [
        {"id": f"code-{number}", "enforce": "block", "in": "**/*.py", "forbidCode": call}
        for number, call in enumerate(calls)
    ]
    adopt(folder, rules)
    commands = {"bare Python": Command(BARE_PYTHON), "clean edit": hook(folder, edit(folder))}
    for name, anchor in (("fnmatch", "import posixpath\n"), ("argparse", "import sys as _sys\n")):
        path = folder / f"lib/{name}.py"
        for kind, line, expect in (("parsed", "# Never eval(text).\n", 0), ("refused", "eval(text)\n", 2)):
            call = payload(folder, "Edit", {"file_path": str(path), "old_string": anchor, "new_string": anchor + line})
            commands[f"{kind} edit, {path.stat().st_size // 1000} kB"] = hook(folder, call, expect=expect)
    show("Hook, 20 code rules", race(commands, 41), "bare Python")


def install_peers(root):
    """Each peer's pre-commit hook, kept under its own name."""
    found = {}
    greps = {f"r{n}": {"glob": "*.py", "run": f'! grep -nP "{p}" {{staged_files}}'} for n, p in enumerate(PATTERNS)}
    (root / "lefthook.yml").write_text(json.dumps({"pre-commit": {"parallel": True, "commands": greps}}))
    pygreps = [
        {"id": f"r{n}", "name": f"r{n}", "language": "pygrep", "entry": p, "files": r"\.py$"}
        for n, p in enumerate(PATTERNS)
    ]
    (root / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": pygreps}]}))
    sh("git add -A; git commit -qm peers", root)
    for tool, setup in {"pdks": "init git", "lefthook": "install", "prek": "install", "pre-commit": "install"}.items():
        if tool == "pdks" or shutil.which(tool):
            hidden = "mkdir .git/aside; mv lefthook.yml .pre-commit-config.yaml .git/aside" if tool == "pdks" else ":"
            restore = "mv .git/aside/* .git/aside/.pre* ." if tool == "pdks" else ":"
            sh(f"{hidden}; {tool} {setup}; {restore}; mv .git/hooks/pre-commit .git/hooks/with-{tool}", root)
            found[tool] = Command([str(root / f".git/hooks/with-{tool}")], cwd=root, env=WITH_RESIDENT)
    found["pdks, no resident"] = Command([str(root / ".git/hooks/with-pdks")], cwd=root)
    return found


def commits(folder):
    files = [path for path in adopt(folder, twenty_rules()) if path.name != "ssl.py"]
    commands = {"bare Python": Command(BARE_PYTHON), **install_peers(folder)}
    sh("git add -A; git commit -qm hooks --no-verify --allow-empty", folder)
    chance = random.Random(1)
    for number in (5, 1000):
        for path in chance.sample(files, number):
            lines = path.read_bytes().splitlines(keepends=True)
            for _ in range(3):
                lines.insert(chance.randrange(len(lines) + 1), b"# reviewed %d\n" % chance.randrange(999))
            path.write_bytes(b"".join(lines))
        sh("git add -A", folder)
        show(
            f"{number:,} staged files, 20 rules",
            race(commands),
            "lefthook" if "lefthook" in commands else "bare Python",
        )
        sh("git reset -q --hard", folder)


def whole_commit(folder):
    adopt(folder, [*twenty_rules(), {"id": "subject", "enforce": "block", "commitMessage": {"forbid": "^WIP"}}])
    sh("pdks init git", folder)

    def stage():
        sh("echo '# reviewed' | tee -a lib/a[br]*.py lib/b[di]*.py lib/cmd.py; git add -u", folder)

    commit = ["git", "commit", "-qm", "Review"]
    commands = {
        "no hooks": Command([*commit, "--no-verify"], cwd=folder, before=stage),
        "pdks": Command(commit, cwd=folder, before=stage, env=WITH_RESIDENT),
        "pdks, no resident": Command(commit, cwd=folder, before=stage),
    }
    show("A whole `git commit` of 5 files, with both hooks", race(commands), "no hooks")


def write_transcript(path, size):
    with path.open("w") as file:
        number = 0
        while file.tell() < size:
            number += 1
            use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": f"cat f{number}.py"}}
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "some output\n" * 300}
            for role, block in (("assistant", use), ("user", result)):
                print(json.dumps({"type": role, "message": {"role": role, "content": [block]}}), file=file)
        use["input"]["command"] = "make lint"
        for role, block in (("assistant", use), ("user", result)):
            print(json.dumps({"type": role, "message": {"role": role, "content": [block]}}), file=file)


def history(folder):
    rule = {"id": "lint-first", "enforce": "block", "requirePrecedent": {"command": "^make lint"}}
    adopt(root := folder / "repo", [*twenty_rules(), rule])
    commands = {}
    for megabytes in (1, 100):
        write_transcript(path := folder / f"{megabytes}.jsonl", megabytes * 10**6)
        commands[f"{megabytes} MB"] = hook(root, edit(root, transcript_path=str(path)))
    print(f"\nThe first call on 100 MB takes {commands['100 MB'].seconds():.1f} s")
    show("Hook with a history rule, warm", race(commands, 61), "1 MB")


def rules(folder):
    elsewhere = [{"id": f"other-{n}", "in": f"services/s{n}/**/*.go", "forbid": rf"legacy{n}\("} for n in range(480)]
    commands = {}
    for listed in (twenty_rules(), twenty_rules() + elsewhere):
        adopt(root := folder / str(len(listed)), listed)
        commands[f"{len(listed)} rules"] = hook(root, edit(root))
    show("Hook, 20 rules in scope", race(commands, 61), "20 rules")


def around(root, command, effect=None):
    events = ("PreToolUse", "PostToolUse")
    before, after = hook(root, *(payload(root, "Bash", {"command": command}, event) for event in events)).steps
    env = WITH_RESIDENT | {"CLAUDE_PROJECT_DIR": str(root)}
    return Command(before, *([effect] if effect else []), after, cwd=root, env=env)


def after(folder):
    for name, number in (("small", 50), ("large", 50_000)):
        for index in range(number):
            path = folder / name / f"src/d{index // 100}/f{index}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"value = {index}\n")
        write_config(folder / name, {"protectedPaths": PROTECTED, "disciplines": twenty_rules()})
        sh("git init -q; pdks init claude-code; git add -A; git commit -qm base; sleep 1; git status", folder / name)
        start_resident(folder / name)
    small, large, write = folder / "small", folder / "large", ["sh", "-c", "echo 'x = 1' >> src/d0/f0.py"]
    commands = {
        "read-only call, 50 files": around(small, "ls src"),
        "read-only call, 50,000 files": around(large, "ls src"),
        "writing call, 50,000 files": around(large, "make regen", write),
        "git status": Command(["git", "status"], cwd=large),
    }
    medians = race(commands)
    show("Both hooks around a call", medians, "read-only call, 50 files")
    added = medians["writing call, 50,000 files"] - medians["read-only call, 50,000 files"]
    print(f"  a writing call adds two `git status` runs and {added - 2 * medians['git status']:.1f} ms")


if __name__ == "__main__":
    workloads = {
        "whole": whole_commit,
        "hook": hooks,
        "commit": commits,
        "code": code_rules,
        "history": history,
        "rules": rules,
        "after": after,
    }
    for name in sys.argv[1:] or workloads:
        with tempfile.TemporaryDirectory() as scratch:
            workloads[name](Path(scratch).resolve())
