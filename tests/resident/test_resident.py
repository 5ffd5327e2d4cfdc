import json
import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from resident_kit import DELEGATOR, TRACED, eventually, find, folder, has_ended, start, traced, was_served, write_call

import covenant
from covenant.resident.request import read_request
from covenant.resident.rights import has_git_settings

HOOK = "pdks hook claude-code"


def test_the_first_hook_call_starts_it_and_verdicts_stay_the_same(adopted):
    adopted.sh("pdks init claude-code; pdks init git; git add -A; git commit -qm wire --no-verify")
    assert "No resident" in adopted.sh("pdks resident")
    start(adopted)
    for name, content in [("a", "fine"), ("a", "TBD"), ("vault/a", "")]:
        call = write_call(adopted, name, content)
        assert was_served(traced(adopted, HOOK, call))
        alone = adopted.run(HOOK, call, PDKS_RESIDENT="0")
        assert adopted.run(HOOK, call) == adopted.run(DELEGATOR, call) == alone
    for content, code in [("TBD", 2), ("fine", 0)]:
        alone = adopted.run(f"echo {content} > a; git add a; .git/hooks/pre-commit", PDKS_RESIDENT="0", CI="1")
        assert alone.exit == code
        assert adopted.run(".git/hooks/pre-commit", CI="1") == alone
    assert "Stopped" in adopted.sh("pdks resident stop")
    assert find(adopted) is None


def test_a_commit_is_judged_by_the_index_that_git_names(adopted):
    adopted.commit({"a": "fine"})
    adopted.write({".git/hooks/pre-commit": "#!/bin/sh\npdks covenant check\n", "a": "TBD"})
    adopted.sh("chmod +x .git/hooks/pre-commit")
    start(adopted)
    for command in ("git commit -am x", "git commit -m x a"):
        result = traced(adopted, command, CLAUDECODE="1")
        assert was_served(result) and result.rows == [("blocked", "tbd", "a")]


@pytest.mark.parametrize(
    ("command", "env"),
    [
        ("pdks covenant check", {"CI": "true"}),
        ("pdks covenant check", {"CLAUDECODE": "1"}),
        ("pdks covenant check --worktree", {}),
        ("pdks doctor", {}),
        (HOOK, {"PDKS_RESIDENT": "0"}),
        (HOOK, {"GIT_OBJECT_DIRECTORY": ".git/objects"}),
    ],
)
def test_these_start_none(adopted, command, env):
    adopted.sh("pdks init claude-code; pdks init git")
    adopted.run(command, write_call(adopted, "a", ""), **env)
    assert not list(folder(adopted).glob("**/lock"))


def test_it_holds_nothing_of_its_starter_and_only_its_user_reaches_it(adopted):
    adopted.run(f"{HOOK} 7>../held", write_call(adopted, "a", ""), A_SECRET="1")
    resident = start(adopted)
    assert resident.cwd() == "/" and "A_SECRET" not in resident.environ()
    assert [Path(file.path).parent for file in resident.open_files()] == list(folder(adopted).glob("**/%1"))
    assert folder(adopted).stat().st_mode & 0o077 == 0
    folder(adopted).chmod(0o755)
    assert not was_served(traced(adopted, HOOK, write_call(adopted, "a", "")))


def test_a_callers_variables_are_read_but_reach_no_program(adopted):
    spy = f'#!/bin/sh\nenv >> {adopted.folder}/seen\nexec {shutil.which("git")} "$@"\n'
    adopted.write({"../spy/git": spy, "a": "fine"})
    adopted.sh("chmod +x ../spy/git; git add a")
    adopted.env["PATH"] = f"{adopted.folder}/spy:{adopted.env['PATH']}"
    start(adopted)
    (adopted.folder / "seen").write_text("")
    log = adopted.folder / "elsewhere.log"
    assert was_served(traced(adopted, "pdks covenant check", CANARY="1", POLYDEUKES_TELEMETRY_PATH=str(log)))
    assert "passed" in log.read_text()
    hardening = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"}
    for command, code in [("rm -r $CANARY/a", 2), ("make", 0)]:
        call = write_call(adopted, "", "", tool_name="Bash", tool_input={"command": command})
        result = traced(adopted, HOOK, call, CANARY="vault", **hardening)
        assert was_served(result) and result.exit == code
    seen = (adopted.folder / "seen").read_text()
    assert "HOME=" in seen and "=safe.bareRepository" in seen and "CANARY" not in seen


@pytest.mark.parametrize(
    "setting",
    [
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.fsmonitor GIT_CONFIG_VALUE_0=false",
        "GIT_CONFIG_GLOBAL=/dev/null",
        "GIT_INDEX_FILE=$PWD/../index",
        "PATH=$PWD/../other:$PATH",
    ],
)
def test_a_call_that_needs_more_is_judged_without_it_and_recorded_once(adopted, setting):
    adopted.write({"../other/git": f'#!/bin/sh\nexec {shutil.which("git")} "$@"\n', "a": "TBD"})
    adopted.sh("chmod +x ../other/git; git add a; cp .git/index ..")
    start(adopted)
    result = traced(adopted, f"{setting} pdks covenant check")
    assert not was_served(result)
    assert (result.exit, result.rows) == (2, [("blocked", "tbd", "a")])


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"GIT_EDITOR": "vi", "GIT_SSH_COMMAND": "ssh", "GIT_PREFIX": ""}, False),
        ({"GIT_CONFIG_PARAMETERS": "'commit.gpgsign'='false' 'gc.auto'='0'"}, False),
        ({"GIT_CONFIG_PARAMETERS": "'gc.auto'='0' 'filter.x.clean'='run me'"}, True),
        ({"GIT_CONFIG_PARAMETERS": "'gc.auto"}, True),
        ({"GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"}, False),
        ({"GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "all"}, True),
        ({"GIT_WORK_TREE": "."}, True),
        ({"GIT_YET_TO_BE_INVENTED": "1"}, True),
    ],
)
def test_only_known_git_settings_are_idle(variables, expected):
    assert has_git_settings(variables) is expected


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs setpriv")
def test_a_confined_caller_borrows_no_rights(adopted):
    if "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
        pytest.skip("the tests are confined already")
    start(adopted)
    result = traced(adopted, f"setpriv --no-new-privs {HOOK}", write_call(adopted, "a", "TBD"))
    assert not was_served(result) and result.exit == 2


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_killed_or_stopped_resident_changes_no_verdict(adopted, number):
    resident = start(adopted)
    family = eventually(lambda: len(found := resident.children(recursive=True)) == 2 and [resident, *found])
    for process in family:
        process.send_signal(number)
    results = [adopted.run(HOOK, write_call(adopted, "a", text)) for text in ("TBD", "fine")]
    if number == signal.SIGSTOP:
        for process in family:
            process.resume()
    start(adopted)
    assert [result.exit for result in results] == [2, 0]
    assert adopted.rows() == results[0].rows + results[1].rows


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_worker_lost_halfway_is_no_pass(adopted, number):
    trap = f"[ ! -e {adopted.folder}/armed ] || {{ rm {adopted.folder}/armed; kill -{number} $PPID; }}"
    adopted.write({"../trap/git": f'#!/bin/sh\n{trap}\nexec {shutil.which("git")} "$@"\n', "a": "TBD"})
    adopted.sh("chmod +x ../trap/git; git add a")
    adopted.env["PATH"] = f"{adopted.folder}/trap:{adopted.env['PATH']}"
    start(adopted)
    result = adopted.run("touch ../armed; pdks covenant check")
    assert not (adopted.folder / "armed").exists()
    assert (result.exit, [row[0] for row in result.rows]) == (2, ["blocked"])


def test_a_runaway_rule_is_named(adopted):
    adopted.adopt({"disciplines": [{"id": "quoted", "forbid": r'"(\\.|[^"\\])*"!'}]})
    adopted.write({"a": '"' + "x" * 20_000_000 + '" "!'})
    adopted.sh("git add a")
    start(adopted)
    result = traced(adopted, "pdks covenant check")
    assert was_served(result) and "rule quoted on a took over 512 MiB" in result.err
    assert (result.exit, len(result.rows)) == (2, 1)


def test_a_large_payload_is_read_whole(adopted):
    start(adopted)
    result = adopted.run(HOOK, write_call(adopted, "a", "x" * (9 << 20) + "\nTBD"))
    assert result.rows == [("blocked", "tbd", "a")]


def test_calls_at_once_while_it_is_killed_lose_no_row(adopted):
    resident = start(adopted)

    def call(number):
        if number == 10:
            resident.kill()
        payload = write_call(adopted, f"f{number}", "TBD" if number % 2 else "fine")
        return adopted.run(HOOK, payload).exit

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(call, range(24))) == [0, 2] * 12
    rows = [(event, subject) for event, label, subject in adopted.rows() if label == "tbd"]
    assert sorted(rows) == sorted(("blocked" if n % 2 else "passed", f"f{n}") for n in range(24))


def test_it_ends_with_its_project(adopted):
    resident = start(adopted)
    family = [resident, *resident.children(recursive=True)]
    shutil.rmtree(adopted.root)
    eventually(lambda: all(map(has_ended, family)))
    assert os.listdir(folder(adopted)) == []


@pytest.fixture
def own_copy(adopted):
    """A second installation, which a test may change."""
    source, copy = Path(covenant.__file__).parent, adopted.folder / "copy"
    for name in ("covenant", "adapters", "hooks", "schema"):
        shutil.copytree(source.parent / name, copy / name)
    adopted.write({"../copy/pdks": f"#!{sys.executable}\nfrom covenant.launcher import launch\nlaunch()\n"})
    (copy / "pdks").chmod(0o755)
    return copy


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_another_installation_is_not_served(adopted, own_copy):
    start(adopted)
    assert not was_served(traced(adopted, f"{own_copy}/{HOOK}", write_call(adopted, "a", "")))


def test_a_changed_package_judges_the_very_next_call(adopted, own_copy):
    adopted.env["PATH"] = f"{own_copy}:{adopted.env['PATH']}"
    resident = start(adopted)
    with (own_copy / "covenant/cli/hook.py").open("a") as source:
        source.write("run = lambda host: say('upgraded\\n')\n")
    assert adopted.run(HOOK, write_call(adopted, "a", "")).out == "upgraded\n"
    eventually(lambda: has_ended(resident))


def test_it_ends_when_idle(adopted, own_copy):
    adopted.env["PATH"] = f"{own_copy}:{adopted.env['PATH']}"
    edit(own_copy / "covenant/resident/server.py", "30 * 60", "2")
    adopted.run(HOOK, write_call(adopted, "a", ""))
    assert list(folder(adopted).glob("**/lock"))
    eventually(lambda: not list(folder(adopted).glob("**/lock")))


SHELLS = [["dash"], ["bash", "--posix"], ["bash"], ["busybox", "sh"], ["ksh"]]


@pytest.fixture(params=[each for each in SHELLS if shutil.which(each[0])], ids=" ".join)
def shell(request):
    return request.param


def by_shell(project, shell, payload, **env):
    """The delegator's exit code and output. With the variable, any Python that starts says so."""
    command = [*shell, ".claude/hooks/covenant-pretooluse"]
    done = subprocess.run(command, input=payload, cwd=project.root, env=project.env | env, capture_output=True)
    return done.returncode, done.stdout, done.stderr


def test_every_shell_gets_the_same_answer_and_starts_no_python(adopted, shell):
    adopted.sh("pdks init claude-code")
    start(adopted)
    payloads = [write_call(adopted, "a", text).encode() for text in ("fine", "TBD \\c \\0101 %s é\t'\"$x")]
    payloads += [payloads[0].replace(b"fine", b"fi\0ne"), payloads[1].replace(b"TBD", b"TBD\xff"), b""]
    payloads.append(write_call(adopted, "a", "x\n" * (1 << 20) + "TBD").encode())
    for payload in payloads:
        served = by_shell(adopted, shell, payload, PYTHONPROFILEIMPORTTIME="1")
        assert served == by_shell(adopted, shell, payload, PDKS_RESIDENT="0")
    assert sorted(path.name for path in folder(adopted).glob("**/%1/*")) == ["bell", "lock"]


def test_every_shell_s_variables_arrive_as_they_are(shell):
    chance = random.Random(1)
    alphabet = [*"'\"\\$`! \n\t\x1b\x01a0=é", "\udcff", "\udc81", "\nexport X="]
    variables = {f"V{n}": "".join(chance.choices(alphabet, k=chance.randrange(8))) for n in range(300)}
    script = r"export UNSET; export -p; printf '\0/\0\0pdks'"
    request = read_request(subprocess.check_output([shutil.which(shell[0]), *shell[1:], "-c", script], env=variables))
    assert {name: value for name, value in request.variables.items() if name[0] in "VXU"} == variables


def test_a_call_that_is_handed_back_keeps_its_input(adopted, shell):
    adopted.sh("pdks init claude-code")
    start(adopted)
    payload = write_call(adopted, "a", "x\n" * (1 << 20) + "TBD").encode()
    code, _, err = by_shell(adopted, shell, payload, GIT_YET_TO_BE_INVENTED="1", PYTHONPROFILEIMPORTTIME="1")
    assert code == 2 and b"covenant.core.supervisor" in err
    assert adopted.rows() == [("blocked", "tbd", "a")]


def test_endless_input_is_refused(adopted):
    adopted.sh("pdks init claude-code")
    start(adopted)
    result = adopted.run(f"yes | {DELEGATOR}")
    assert result.exit == 2 and "64 MiB" in result.err


def test_all_three_git_hooks_are_served(adopted):
    adopted.sh("pdks init git; git add -A; git commit -qm wire --no-verify")
    adopted.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q --no-verify origin HEAD")
    start(adopted)
    result = adopted.run(f"echo fine > a; git add a; export {TRACED}; git commit -qm a && git push -q origin HEAD")
    assert result.exit == 0 and "import time" not in result.err
    result = adopted.run(f"echo TBD > a; git commit -qnam a; {TRACED} git push -q origin HEAD", CI="1")
    assert result.exit and result.rows == [("blocked", "tbd", "a")]


@pytest.mark.parametrize("option", ["--amend", "--allow-empty"])
def test_a_commit_with_nothing_staged_passes_a_rule_on_the_branch(adopted, option):
    adopted.adopt({"disciplines": [{"id": "no-wip", "enforce": "block", "branch": {"forbid": "^wip$"}}]})
    adopted.sh("pdks init git; git add -A; git commit -qm wire --no-verify")
    start(adopted)
    result = adopted.run(f"git commit -q {option} -m reworded")
    assert result.exit == 0 and result.rows == [("passed", "no-wip", "-")]


def test_a_range_is_served_with_the_same_verdict(adopted):
    adopted.commit({"a": "fine"})
    adopted.commit({"a": "TBD"})
    start(adopted)
    for span, code in [("HEAD~..HEAD", 2), ("HEAD~2...HEAD~", 0)]:
        command = f"pdks check --range {span}"
        assert was_served(traced(adopted, command))
        alone = adopted.run(command, PDKS_RESIDENT="0")
        assert alone.exit == code and adopted.run(command) == alone
    for span in ("..", "..."):  # What "$BASE..$HEAD" is when neither is set.
        result = adopted.run(f"pdks check --range {span}")
        assert result.exit == 2 and "BASE..HEAD" in result.err


def test_an_agent_may_not_write_where_it_lives(adopted):
    assert adopted.run(HOOK, write_call(adopted, folder(adopted) / "bell", "")).exit == 2


def test_doctor_reports_it(adopted):
    resident = start(adopted)
    checks = json.loads(adopted.run("pdks doctor --format json").out)["checks"]
    assert any(f"pid {resident.pid}" in check["message"] for check in checks)


def test_a_human_is_asked_in_their_own_terminal(adopted):
    adopted.write({"a": "TBD"})
    adopted.sh("git add a")
    start(adopted)
    terminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(['pdks', 'covenant', 'check'])))"
    command = [sys.executable, "-c", terminal]
    done = subprocess.run(command, input=b"let it pass\n", cwd=adopted.root, env=adopted.env, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert adopted.rows() == [("witnessed", "tbd", "a")]


@pytest.mark.parametrize(
    ("line", "row"), [("recording", ("blocked", "covenant-check", "-")), ("exit 0", ("passed", "tbd", "a"))]
)
def test_a_worker_lost_after_it_began_to_store_is_a_refusal_with_one_row(adopted, own_copy, line, row):
    add = "        os.write(self.writer"
    trap = f"        if b'{line}' in lines and os.path.exists('../armed'):\n            os._exit(1)\n"
    edit(own_copy / "covenant/resident/journal.py", add, trap + add)
    adopted.env["PATH"] = f"{own_copy}:{adopted.env['PATH']}"
    start(adopted)
    result = adopted.run(f"touch ../armed; rm -rf .git/pdks; {HOOK}", write_call(adopted, "a", "fine"))
    assert (result.exit, result.rows) == (2, [row])
    assert "[interrupted]" in result.err


def test_input_that_arrives_slowly_is_waited_for(adopted):
    adopted.sh("pdks init claude-code")
    start(adopted)
    call = write_call(adopted, "a", "TBD")
    adopted.write({"../first": call[:20], "../rest": call[20:]})
    result = adopted.run(f"{{ cat ../first; sleep 3; cat ../rest; }} | {TRACED} {DELEGATOR}")
    assert result.rows == [("blocked", "tbd", "a")] and "import time" not in result.err


def test_a_command_that_is_interrupted_refuses(adopted):
    trap = f"cd {adopted.folder}; if mv armed fired 2>/dev/null; then kill $(cat fired); sleep 5; fi; cd - >/dev/null"
    adopted.write({"../trap/git": f'#!/bin/sh\n{trap}\nexec {shutil.which("git")} "$@"\n', "a": "fine"})
    adopted.sh("chmod +x ../trap/git; git add a")
    adopted.env["PATH"] = f"{adopted.folder}/trap:{adopted.env['PATH']}"
    start(adopted)
    result = adopted.run("sh -c 'echo $$ > ../armed; exec pdks covenant check'")
    assert (result.exit, [row[0] for row in result.rows]) == (2, ["blocked"]) and "[interrupted]" in result.err
