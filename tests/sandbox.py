"""A throw-away git repository in which tests run the installed `pdks`."""

import json
import os
import pty
import select
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

CONFIG = "polydeukes.config.yaml"
PROMPT = "Type the witness token"


@dataclass
class Result:
    exit: int
    out: str
    err: str
    rows: list  # The telemetry that the command added, as (event, label, subject).

    @property
    def said(self):
        return self.out + self.err


class Project:
    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.root = self.folder / "project"
        self.transcript = self.folder / "sessions" / "one.jsonl"
        for path in (self.root, self.transcript.parent, self.folder / "home", self.folder / "tmp"):
            path.mkdir(parents=True)
        (self.folder / "home/.gitconfig").write_text(
            "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n'
        )
        self.env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.folder / "home"),
            "TMPDIR": str(self.folder / "tmp"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_EDITOR": "true",
            "PDKS_RESIDENT": "0",
        }
        self.calls = 0
        self.sh("git init -q --template= && mkdir .git/hooks")

    def write(self, files):
        """Path to text or bytes; None deletes, and a mapping is written as JSON, which is also YAML."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content, indent=1) if isinstance(content, dict) else content
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.sh(f"git add -A && git commit -q --no-verify --allow-empty -m '{message}'")

    def adopt(self, config, files=None):
        """Commit a config, given as a mapping or as text, with some files."""
        self.commit({CONFIG: config, **(files or {})}, "adopt")

    def run(self, script, stdin="", **env):
        """Run a bash line with no terminal."""
        logged = len(self.rows())
        done = subprocess.run(
            ["bash", "-c", script],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            cwd=self.root,
            env=self.env | env,
            start_new_session=True,
            timeout=120,
        )
        out, err = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        assert "Traceback (most recent call last)" not in out + err
        return Result(done.returncode, out, err, self.rows()[logged:])

    def sh(self, script):
        """Run a step that must succeed, and return its output."""
        result = self.run(f"set -e\n{script}")
        assert result.exit == 0, result.said
        return result.out

    def check(self, files=None, options=""):
        """Stage a change and judge it."""
        self.write(files or {})
        return self.run(f"git add -A && pdks covenant check {options}")

    def hook(self, tool=None, tool_input=None, event="PreToolUse", **fields):
        """Send the hook what Claude Code would."""
        payload = {
            "hook_event_name": event,
            "session_id": "one",
            "cwd": str(self.root),
            "transcript_path": str(self.transcript),
            **({"tool_name": tool, "tool_input": tool_input} if tool else {}),
            **fields,
        }
        return self.run("pdks hook claude-code", json.dumps(payload), CLAUDE_PROJECT_DIR=str(self.root))

    def agent_writes(self, name, content, **fields):
        """A whole Write call: ask the hook, and write the file if it agrees."""
        result = self.hook("Write", {"file_path": str(self.root / name), "content": content}, **fields)
        if result.exit == 0:
            self.write({name: content})
        return result

    def agent_runs(self, command, **extra):
        """A whole Bash call. The answer to the refused call, else the answer after it."""
        self.calls += 1
        call = {"tool": "Bash", "tool_input": {"command": command, **extra}, "tool_use_id": f"use-{self.calls}"}
        before = self.hook(**call)
        if before.exit:
            return before
        failed = self.run(command).exit
        return self.hook(**call, event="PostToolUseFailure" if failed else "PostToolUse")

    def rows(self):
        log = self.root / ".polydeukes/roi.log"
        lines = log.read_text(errors="replace").split("\n")[:-1] if log.is_file() else []
        return [tuple(line.split("\t")[1:4]) for line in lines]

    def human_types(self, text, seconds_ago=1):
        moment = datetime.now(UTC) - timedelta(seconds=seconds_ago)
        record = {"type": "user", "message": {"content": text}, "origin": {"kind": "human"}}
        self.transcribe(record | {"timestamp": moment.isoformat()})

    def transcribe(self, *records, path=None):
        path = path or self.transcript
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in records)


def at_terminal(project, command, answer="", **env):
    """Run a command on a real terminal, and answer if asked. Returns its exit code and the screen."""
    child, terminal = pty.fork()
    if child == 0:
        os.chdir(project.root)
        os.execve("/bin/sh", ["sh", "-c", command], project.env | {"TERM": "xterm"} | env)
    screen, asked = b"", False
    try:
        while select.select([terminal], [], [], 60)[0] and (data := os.read(terminal, 4096)):
            screen += data
            if PROMPT.encode() in screen and not asked:
                asked = os.write(terminal, answer.encode())
    except OSError:
        pass
    os.close(terminal)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), screen.decode()
