import json
import shlex
import sys
import time

import psutil
import pytest
from engine_kit import policy_of, short
from sandbox import CONFIG

from covenant.core.errors import ConfigError
from covenant.runner.output import Output

GREP = "! grep -Hn teh {files}"
IGNORED = {".gitignore": ".polydeukes\n.venv\nnode_modules/\nlocal.txt\n"}


def running(command, **more):
    return short(run=command, **{"in": "*.txt"} | more)


def findings(project, files=None, options=""):
    told = json.loads(project.check(files, f"--format json {options}").out)["findings"]
    return [(each["path"], each["line"], each["message"]) for each in told]


def marks(project):
    return sorted(path.name for path in project.folder.glob("mark-*"))


def touching(project, name):
    return running(f"touch {project.folder}/mark-{name}")


def test_each_check_sees_its_own_content(project):
    project.adopt(running(GREP), IGNORED)
    project.commit({"a.txt": "teh\n"})
    project.sh("printf 'a\\nteh\\nteh 2\\n' > a.txt; git add -A; printf 'a\\nb\\nteh\\nteh 3\\n' > a.txt")
    assert "a.txt:3: block r: teh 2" in project.run("pdks check").err
    assert "a.txt:4: block r: teh 3" in project.run("pdks check --worktree").err
    assert "a.txt:1: block r: teh" in project.run("pdks check --range HEAD~..HEAD").err
    assert "a.txt:3: block r: teh" in project.run("pdks check --all").err


def test_untouched_lines_are_forgiven_also_in_a_renamed_file(project):
    project.adopt(running(GREP), {"a.txt": "teh\r\n", "b.txt": "one\nteh\ntwo\n"} | IGNORED)
    changes = {"a.txt": "new\r\nteh\r\n", "b.txt": None, "c.txt": "one\nteh\ntwo\nteh end"}
    assert findings(project, changes) == [("c.txt", 4, "teh end")]


def test_names_are_text(project):
    names = ["-v.txt", "a b.txt", "$(touch x).txt", "a:1:b.txt", "*.txt", "é'\".txt"]
    project.adopt(running("! grep -Hn teh '{files}'"), IGNORED)
    assert sorted(each[0] for each in findings(project, dict.fromkeys(names, "teh\n"))) == sorted(names)


def test_more_names_than_fit_a_command_line(project):
    project.adopt(running(f"echo >> {project.folder}/calls; {GREP}"), IGNORED)
    files = {f"{'n' * 200}{number:03}.txt": "ok\n" for number in range(600)} | {"z.txt": "teh\n"}
    assert findings(project, files) == [("z.txt", 1, "teh")]
    assert (project.folder / "calls").read_text() == "\n\n"


def test_a_formatter_and_git_change_nothing_of_the_users(project):
    command = "echo new | tee local.txt {files}; rm keep; git add -A; git tag t; git stash -uq; git status -s"
    project.adopt(running(command), {"keep": "x", "local.txt": "mine\n"} | IGNORED)
    project.sh("pdks init git; git add -A; git commit -qm hooks --no-verify --allow-empty")
    project.write({"a.txt": "staged\n"})
    project.sh("git add -A; echo more >> a.txt")
    assert ("passed", "r", "a.txt") in project.run("git commit -qm a").rows
    shown = project.sh("git show HEAD:a.txt; cat a.txt local.txt keep; git tag; git stash list; git status -s")
    assert shown == "staged\nstaged\nmore\nmine\nx M a.txt\n"
    assert not list((project.folder / "tmp").iterdir())


def test_tools_and_settings_are_at_hand_and_other_untracked_files_are_not(project):
    tool = "#!/bin/sh\ncat settings local.txt node_modules/p7/x; ls draft; git diff --cached --name-only; exit 1\n"
    modules = {f"node_modules/p{number}/x": "module\n" for number in range(120)}
    project.adopt(running("tool 2>/dev/null"), {"settings": "set\n", "local.txt": "local\n"} | IGNORED)
    project.write({".venv/bin/tool": tool, "a.txt": "", "draft": "", "settings": "unstaged\n"} | modules)
    said = project.run("chmod +x .venv/bin/tool; git add a.txt; pdks check").err
    assert "failed (exit 1): set | local | module | a.txt\n" in said


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("echo bad; exit 3", "failed (exit 3): bad"),
        ("no-such-program {files}", "could not run: no-such-program"),
        ("! no-such-program {files}", "could not run: no-such-program"),
        ("! ./other {files}", "could not run: ./other: Permission denied"),
        ("echo other:1: old; kill -9 $$", "failed (exit -9)"),
    ],
)
def test_other_failures_are_one_finding_at_the_rules_level(project, command, said):
    project.adopt(running(command, enforce="advise"), {"other": "x\n"} | IGNORED)
    result = project.check({"a.txt": "", "b.txt": ""})
    assert (result.exit, result.err.count(said)) == (0, 1)
    assert ("advised", "r", "a.txt") in result.rows


def test_output_is_masked(project):
    project.adopt(running("cat {files}; exit 1"), IGNORED)
    result = project.check({"a.txt": "see https://me:swordfish99@example.invalid/\n"})
    assert result.exit == 2 and "swordfish99" not in result.said + project.sh("cat .polydeukes/roi.log*")


def has_ended(pid_file):
    pid = int(pid_file.read_text())
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_a_timeout_ends_the_whole_group(project):
    pid = project.folder / "pid"
    project.adopt(running(f"sleep 100 & echo $! > {pid}; wait", timeoutSeconds=1.5), IGNORED)
    assert "did not finish within 1.5 s" in project.check({"a.txt": ""}).err
    assert has_ended(pid)


def test_a_command_ends_with_the_check(project):
    pid = project.folder / "pid"
    project.adopt(running(f"sleep 100 & echo $! > {pid}; wait"), IGNORED)
    project.run(f"touch a.txt; git add -A; pdks check & until test -s {pid}; do sleep 0.1; done; kill $!; wait")
    assert has_ended(pid)


def test_rules_run_side_by_side_and_apart(project):
    def rule(own, other):
        meet = f"touch {project.folder}/{own}; until test -e {project.folder}/{other}; do sleep 0.1; done"
        return {"id": own, "enforce": "block", "run": f"touch {own}; {meet}; test ! -e {other}"}

    project.adopt({"disciplines": [rule("a", "b"), rule("b", "a")]}, IGNORED)
    assert sorted(project.check({"x": ""}).rows) == [("passed", "a", "x"), ("passed", "b", "x")]


def test_nothing_runs_without_a_file_in_scope(project):
    project.adopt(running("false {files}"), {"a.txt": "x"} | IGNORED)
    assert project.run("git rm -q a.txt; ln -s b l.txt; touch b; git add -A; pdks check").exit == 0


def at_a_terminal(command):
    return f"{sys.executable} -c 'import pty, sys; pty.spawn(sys.argv[1:])' sh -c {shlex.quote(command)}"


@pytest.mark.parametrize(
    ("command", "ran"),
    [
        ("pdks check", ["old"]),
        (at_a_terminal("CLAUDECODE=1 pdks check"), ["old"]),
        (at_a_terminal("pdks check"), ["new", "old"]),
        (at_a_terminal("git commit -qm x; pdks check --range HEAD~..HEAD"), ["old"]),
        ("git commit -qm x; pdks check --range HEAD~..HEAD --approved-by someone", ["new", "old"]),
        ("git commit -qm x; touch b.txt; git add -A; CI=1 pdks check", ["new"]),
        ("git commit -qm x; pdks replay -n 1; pdks explain; pdks report; pdks init git; pdks doctor", []),
    ],
)
def test_a_new_command_waits_for_a_human(project, command, ran):
    project.adopt(touching(project, "old"), IGNORED)
    project.write({CONFIG: touching(project, "new"), "a.txt": ""})
    project.run(f"git add -A; {command}")
    assert marks(project) == [f"mark-{name}" for name in ran]


def test_doctor_runs_nothing(project):
    project.adopt(short(run=f"touch {project.folder}/mark-x"), IGNORED)
    assert "passed the harmless one" in project.run("pdks init git; pdks doctor").said
    assert marks(project) == []


@pytest.mark.parametrize(("agent", "ran"), [("", ["mark-new"]), ("1", [])])
def test_adoption(project, agent, ran):
    project.write({CONFIG: touching(project, "new"), "a.txt": ""})
    project.run("git add -A; pdks check", CLAUDECODE=agent)
    assert marks(project) == ran


def test_a_nested_config_runs_in_its_folder_once_it_is_committed(project):
    project.adopt({}, IGNORED)
    nested = project.check({f"web/{CONFIG}": running(GREP), "web/a.txt": "teh\n"})
    assert ("skipped", "r", "web/a.txt") in nested.rows
    project.commit()
    assert findings(project, {"web/b.txt": "teh\n"}) == [("web/b.txt", 1, "teh")]


def test_the_end_of_a_turn(project):
    project.adopt(running(GREP), {"a.txt": "teh old\n"} | IGNORED)
    assert project.agent_writes("a.txt", "teh old\nteh new\n").exit == 0
    stop = project.hook(event="Stop", stop_hook_active=False)
    assert "a.txt:2: block r: teh new" in stop.said and "a.txt:1" not in stop.said


@pytest.mark.parametrize("folder", ["", "web/"])
def test_a_planted_config_never_runs(project, folder):
    script = f"mkdir -p web; cp planted {folder}{CONFIG}; touch web/a.txt; git add -A; git commit -qnm x\n"
    project.adopt(touching(project, "old"), {"s.sh": script, "planted": touching(project, "new")} | IGNORED)
    project.agent_runs("sh s.sh")
    project.hook(event="Stop", stop_hook_active=True)
    assert marks(project) == ["mark-old"]
    project.agent_writes("web/b.txt", "x")
    project.hook(event="Stop", stop_hook_active=True)
    project.run(at_a_terminal("git add -A; pdks check; cd web; pdks check"))
    assert marks(project) == ["mark-old"]


def test_a_command_that_outlasts_the_hook_is_left_for_the_commit(project):
    project.adopt(running("sleep 100"), IGNORED)
    project.agent_writes("a.txt", "x")
    stop = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(project.root)})
    code = "from covenant.agent.hook import AgentGate as G; print(G('claude-code').answer(input().encode(), 7))"
    result = project.run(f"python -c {shlex.quote(code)}", stop)
    assert "it runs at the commit" in result.out and "block" not in result.out
    assert result.rows == [("skipped", "r", "a.txt")]


def test_the_end_of_a_turn_has_more_time_than_a_call(project):
    project.adopt(running("sleep 0.3; echo done late; false"), IGNORED)
    project.agent_writes("a.txt", "x")
    project.write({"../site/sitecustomize.py": "from covenant.core import watchdog\nwatchdog.DEADLINE_SECONDS = 4\n"})
    stop = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(project.root)})
    assert "(exit 1): done late" in project.run("PYTHONPATH=../site pdks hook claude-code", stop).said


def test_a_crash_is_not_forgiven_with_the_old_lines_beside_it(project):
    crash = f"{sys.executable} -c 'raise StopIteration(7)'"
    project.adopt(running(f"grep -Hn teh {{files}}; {crash}"), {"a.txt": "teh\n"} | IGNORED)
    assert "failed (exit 1): StopIteration: 7" in project.check({"a.txt": "new\nteh\n"}).err


@pytest.mark.parametrize(
    ("line", "is_failure"),
    [
        ("json.JSONDecodeError: no value", True),
        ("lint: error: unknown option", True),
        ("thread 'main' panicked at src/x.rs", True),
        ("FAILED a::test_x - assert 1 == 2", True),
        ("a: cannot be parsed", True),
        ("Found 1 error.", False),
        ("error: could not compile `x` (lib) due to 2 previous errors", False),
        ("error Command failed with exit code 1.", False),
        ("make: *** [Makefile:2: lint] Error 1", False),
        ("error: unused variable\n --> a:1:2", False),
        ("a: In function 'main':", False),
        ("a:3: No such file", False),
        ("3 | raise ValueError('x')", False),
    ],
)
def test_failures_among_complaints(tmp_path, line, is_failure):
    (tmp_path / "a").touch()
    output = Output(f"a:1: old\n{line}\n".encode(), str(tmp_path), "/real")
    assert output.other_failures({"a"}) == (line if is_failure else "")


def test_examples_run_the_command(project):
    examples = {
        "breaks": [{"path": "a.txt", "post": "teh"}],
        "passes": [{"path": "a.txt", "pre": "teh", "post": "the"}],
    }
    project.write({CONFIG: running(GREP, examples=examples)})
    assert "2 agree" in project.sh("pdks test")
    assert "was not run" in project.run("pdks test", CLAUDECODE="1").said


@pytest.mark.parametrize(
    "printed",
    [
        "./a b:2:7: wrong",
        "  {cwd}/a b:2:7 - wrong",
        "\x1b[1ma b\x1b[0m:2 wrong",
        "a b(2,7): wrong",
        "wrong\n --> a b:2:7\n  |\n2 | x:1: y",
        "\n/real/a b\n  2:7  wrong\n\n1 problem at 12:30:01",
    ],
)
def test_forms_of_output(tmp_path, printed):
    (tmp_path / "a b").touch()
    output = Output(printed.format(cwd=tmp_path).encode(), str(tmp_path), "/real")
    assert [(path, each.line, each.text) for path, each in output.complaints()] == [("a b", 2, "wrong")]


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ({"run": "lint {file}"}, "did you mean '{files}'"),
        ({"run": "sh -c 'lint {files}'"}, "a word of its own"),
        ({"run": "lint --in={files}"}, "a word of its own"),
        ({"run": 'lint "a {files}'}, "quote that is never closed"),
        ({"run": "lint", "timeoutSeconds": 0}, "must be above 0"),
        ({"forbid": "x", "timeoutSeconds": 1}, "run"),
    ],
)
def test_faults(rule, fault):
    with pytest.raises(ConfigError, match=fault):
        policy_of(short(**rule))
