import json
import os
import signal
import subprocess
import time

import pytest
from sandbox import CONFIG

POLICY = {"protectedPaths": ["vault"], "disciplines": [{"id": "tbd", "enforce": "block", "forbid": "TBD"}]}
LIMIT = 64 << 20
# Shortens the limit where a process starts, so that a test need not wait ten seconds.
IMPATIENT = {"../site/sitecustomize.py": "from covenant.core import watchdog\nwatchdog.STALL_SECONDS = 1\n"}


@pytest.fixture
def adopted(project):
    project.adopt(POLICY)
    return project


def test_a_stalled_pattern_is_stopped_and_named_in_every_interface(project):
    project.adopt({"disciplines": [{"id": "runaway", "forbid": "^(x+x+)+y$"}]})
    project.write({"a": "x" * 80 + "y!"})
    write = {"file_path": f"{project.root}/n", "content": "x" * 80 + "y!"}
    payload = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": write})
    api = "import covenant; r = covenant.run_covenant_check(domain='worktree'); print(r.findings); exit(r.exit_code)"
    project.write(IMPATIENT)
    for command in ("pdks covenant check --worktree", "pdks hook claude-code", f'python -c "{api}"'):
        result = project.run(command, payload, PYTHONPATH=f"{project.folder}/site")
        assert (result.exit, result.rows) == (2, [("blocked", "covenant-check", "-")])
        assert "rule runaway" in result.said and "stalled" in result.said
    assert os.listdir(project.env["TMPDIR"]) == []


def heed_signals():
    """A test run under nohup, or in the background, ignores these, and its children would too."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_exits_2_with_one_line(adopted, number):
    # The filter's grandparent is the worker. A kill can be survived only there; other signals go to the supervisor.
    adopted.write({"../slow": "ps -o ppid= -p $PPID > ../pid.new; mv ../pid.new ../pid; sleep 3", "a": "1"})
    adopted.sh("git config filter.slow.clean 'exec sh ../slow'; echo 'a filter=slow' > .gitattributes")
    command = ["pdks", "covenant", "check", "--worktree"]
    check = subprocess.Popen(
        command, cwd=adopted.root, env=adopted.env, stderr=subprocess.PIPE, text=True, preexec_fn=heed_signals
    )
    while not (adopted.folder / "pid").exists() and check.poll() is None:
        time.sleep(0.01)
    os.kill(int((adopted.folder / "pid").read_text()) if number == signal.SIGKILL else check.pid, number)
    said = check.communicate()[1]
    assert (check.returncode, said.count("\n")) == (2, 1)
    assert "[interrupted]" in said


@pytest.mark.parametrize("command", ["covenant check --format json", "explain", "--help", "docs", "test"])
def test_a_closed_pipe_exits_2(adopted, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["pdks", *command.split()], cwd=adopted.root, env=adopted.env, stdout=writer, stderr=-1)
    os.close(writer)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def test_closed_streams_and_a_missing_git_change_no_refusal(adopted):
    adopted.check({"a": "TBD"})
    assert adopted.run("pdks covenant check <&- >&- 2>&-").exit == 2
    assert "git is not on PATH" in adopted.run('p=$(command -v pdks); PATH=/nowhere "$p" covenant check').err


def test_text_above_the_limit_is_refused_by_name_but_a_binary_is_not(adopted):
    adopted.sh("git config core.compression 0")
    assert adopted.check({"film": b"\0\xff" * (LIMIT // 2 + 1)}).rows == [("skipped", "tbd", "film")]
    result = adopted.check({"film": None, "dump": b"a" * (LIMIT + 1)})
    assert result.exit == 2 and "dump is above 64 MiB" in result.err and "rule tbd" in result.err


def test_text_above_the_limit_can_be_renamed_under_any_rule_and_deleted_under_advice(project):
    rules = [
        {"id": "kept", "keep": "check"},
        {"id": "headed", "enforce": "block", "require": "licence"},
        {"id": "new", "enforce": "block", "forbidCode": "eval($$$)", "in": "*.py"},
    ]
    project.adopt({"disciplines": rules})
    project.sh("git config core.compression 0")
    project.commit({"dump.py": b"a" * (LIMIT + 1)})
    assert project.run("git mv dump.py old.py; pdks check").exit == 0
    deleted = project.run("git rm -qf old.py; pdks check")
    assert deleted.exit == 0 and ("skipped", "kept", "dump.py") in deleted.rows


def test_a_tmpdir_that_is_gone_refuses_nothing(adopted):
    adopted.write({"a": "fine\n"})
    assert adopted.run("TMPDIR=$TMPDIR/gone pdks check --worktree").exit == 0


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "empty"),
        (b'{"tool_name": "Wri', "cut short"),
        (b'{"a":' * 300 + b"1" + b"}" * 300, "200"),
        (b" " * (LIMIT + 1), "64 MiB"),
    ],
    ids=["empty", "cut", "deep", "large"],
)
def test_a_bad_payload_is_refused_with_its_cause(adopted, payload, cause):
    result = adopted.run("pdks hook claude-code", payload)
    assert result.exit == 2 and cause in result.err


def verdicts(project):
    agent = [project.agent_writes(*call).exit for call in [("vault/a", ""), ("n", "TBD"), ("n", "fine")]]
    return agent + [project.check({"a": text}).exit for text in ("TBD", "fine")]


@pytest.mark.parametrize(
    "damage",
    [
        "find .git/pdks -type f | while read -r f; do : > $f; done",
        "find .git/pdks -type f | while read -r f; do sed s/TBD/XYZ/g $f > ../t; cat ../t > $f; done",
        "find .git/pdks -type f | while read -r f; do head -c 99 /dev/urandom > $f; done",
        "find .git/pdks -type f | while read -r f; do rm $f; mkdir $f; done",
        "for f in .git/pdks/cache/*; do cp ../other/.git/pdks/cache/* $f; done",
        "rm -r .git/pdks .polydeukes; touch .git/pdks .polydeukes",
        "rm -r ../home ../tmp",
    ],
    ids=["emptied", "altered", "noise", "folders", "foreign", "unwritable", "no home"],
)
def test_damaged_state_changes_no_verdict(adopted, damage):
    adopted.write({f"../other/{CONFIG}": {}})
    adopted.sh("cd ../other; git init -q; pdks explain")
    assert verdicts(adopted) == [2, 2, 0, 2, 0]
    adopted.sh(damage)
    assert verdicts(adopted) == [2, 2, 0, 2, 0]


def test_a_disk_that_takes_no_more_changes_no_verdict(adopted):
    for text, code in (("TBD", 2), ("fine", 0)):
        adopted.write({"a": text})
        assert adopted.run("git add a; ulimit -f 0; pdks covenant check").exit == code
    assert not list(adopted.root.glob(".git/pdks/**/*.tmp"))


def test_a_scope_that_stalls_on_a_path_is_stopped_too(project):
    extract = {"name": [{"op": "source", "of": "target.path"}]}
    relate = [{"id": "c", "relation": {"op": "empty", "of": "name"}, "message": ""}]
    scope = {"source": "target.path", "include": ["^(x+x+)+$"]}
    declare = {"mechanism": "naming", "scope": scope, "extract": extract, "relate": relate}
    project.adopt({"disciplines": [{"id": "runaway", "declare": declare}]}, IMPATIENT)
    project.env["PYTHONPATH"] = f"{project.folder}/site"
    assert "rule runaway stalled" in project.agent_writes("x" * 80 + "!", "").err


def test_a_protected_pattern_that_stalls_is_stopped(project):
    project.adopt({"protectedPaths": ["*a" * 10 + "*b"]}, IMPATIENT)
    project.env["PYTHONPATH"] = f"{project.folder}/site"
    assert project.agent_writes("ordinary", "").exit == 0
    assert "protectedPaths stalled" in project.agent_writes("a" * 100, "").err
    project.write({"a" * 100: ""})
    assert "protectedPaths stalled" in project.run("pdks covenant check --worktree").err


def test_a_stall_after_a_call_hides_no_protected_write(project):
    project.adopt({"protectedPaths": ["vault"], "disciplines": [{"id": "runaway", "forbid": "^(a+)+$"}]}, IMPATIENT)
    project.env["PYTHONPATH"] = f"{project.folder}/site"
    project.write({"../gen": f"echo {'a' * 60}! > notes; echo 1 > vault"})
    after, stop = project.agent_runs("sh ../gen"), project.hook(event="Stop")
    assert after.exit == 2 and "vault" in after.err and "runaway" in after.err
    assert stop.exit == 0 and "vault" in stop.out and "runaway" in stop.out
    assert project.hook(event="Stop").said == ""


@pytest.mark.parametrize("cold", [False, True])
def test_a_hook_call_that_runs_out_of_time_blocks(adopted, cold):
    adopted.sh("rm -rf .git/pdks") if cold else adopted.hook("Bash", {"command": "ls"})
    adopted.write({"../site/sitecustomize.py": "from covenant.core import watchdog\nwatchdog.DEADLINE_SECONDS = 2\n"})
    adopted.write({"../slow/git": "#!/bin/sh\nexec sleep 60\n"})
    adopted.sh("chmod +x ../slow/git")
    adopted.env |= {"PYTHONPATH": f"{adopted.folder}/site", "PATH": f"{adopted.folder}/slow:{adopted.env['PATH']}"}
    result = adopted.hook("Bash", {"command": "make"})
    assert result.exit == 2 and "[deadline]" in result.err


def test_many_slow_lines_are_a_stall_as_one_is(project):
    project.adopt({"disciplines": [{"id": "slow", "forbid": "^(x+)+$"}]}, IMPATIENT)
    project.env["PYTHONPATH"] = f"{project.folder}/site"
    assert "rule slow on a stalled" in project.check({"a": ("x" * 22 + "!\n") * 900}).err
