import json
import os
import random
import shutil

import pytest

from covenant.core.resources import PACKAGE

MAKE = {"tool": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "make"}


def test_an_old_line_may_be_cut_and_then_pasted_once(pair):
    pair.script("echo x > src/debt")
    assert pair.project.agent_writes("src/b", "TBD old\n").exit == 0
    assert pair.notice() == ""
    pair.project.agent_writes("src/b", "")
    assert [pair.script(f"echo 'TBD old' > src/{name}").exit for name in "cd"] == [0, 2]


@pytest.mark.parametrize("later", ["true", "echo fine >> src/debt"])
def test_a_pasted_line_is_new_once_the_agent_puts_its_source_back(pair, later):
    pair.project.agent_writes("src/debt", "x\n")
    pair.project.agent_writes("src/b", "TBD old\n")
    assert pair.types("git checkout src/debt").exit == pair.script(later).exit == 0
    assert "src/b:1" in pair.stop().err


def test_but_not_if_the_human_does(pair):
    pair.script("echo x > src/debt; echo 'TBD old' > src/b")
    pair.human("git checkout src/debt")
    assert "src/b:1" in pair.notice()


def test_nor_if_a_merge_brings_a_teammates_equal_line(pair):
    pair.human("git switch -qc team")
    pair.project.commit({"src/debt": "TBD old\nx\nTBD old\n"})
    pair.human("git switch -q main")
    pair.script("echo x > src/debt; echo 'TBD old' > src/b; git add src; git commit -qm move")
    assert pair.types("git merge --no-edit team").exit == pair.stop().exit == 0
    assert pair.human("cat src/debt") == "TBD old\nx\n"


def test_a_humans_line_in_a_file_that_the_agent_has_repaired_is_only_shown(pair):
    pair.script("echo TBD >> src/a")
    pair.script("sed -i.bak s/TBD/done/ src/a; rm src/a.bak")
    pair.human("echo TBD >> src/a")
    assert "src/a:14" in pair.notice()


def test_a_line_stays_the_agents_when_it_edits_or_moves_it(pair):
    pair.script("echo 'TBD one' >> src/a")
    assert pair.script("sed s/one/two/ src/a > src/b; rm src/a").exit == 0
    assert "src/b:13" in pair.stop().err


def test_a_protected_change_between_calls_is_shown_unless_it_came_before_the_turn(pair):
    pair.types("ls")
    pair.human("echo 2 > .env")
    pair.types("ls")
    assert ".env" in pair.notice()
    pair.human("echo 3 > .env")
    pair.types("ls")
    assert pair.notice() == ""


def test_what_another_session_answered_for_holds_only_that_one(pair):
    pair.project.hook(**MAKE)
    pair.project.hook(**MAKE, session_id="other")
    pair.human("echo TBD >> src/a; echo 2 > .env")
    assert pair.project.hook(**MAKE, session_id="other", event="PostToolUse").exit == 2
    assert pair.stop(session_id="other").exit == 2
    pair.project.hook(event="Stop", session_id="other", stop_hook_active=True)
    assert pair.project.hook(**MAKE, event="PostToolUse").exit == 0
    assert "src/a:13" in pair.notice()


def test_a_check_that_failed_after_the_call_is_made_up_for(pair):
    pair.project.hook(**MAKE)
    pair.human("echo TBD >> src/a; mkdir -p x/ci; echo 2 > x/ci/job")
    pair.project.write({"../bin/git": "#!/bin/sh\nkill -9 $PPID\n"})
    pair.human("chmod +x ../bin/git")
    path = pair.project.env["PATH"]
    pair.project.env["PATH"] = f"{pair.project.folder}/bin:{path}"
    assert "could not be checked" in pair.project.hook(**MAKE, event="PostToolUse").out
    pair.project.env["PATH"] = path
    held = pair.stop()
    assert held.exit == 2 and "src/a:13" in held.err and "x/ci/job" in held.err


def test_a_call_that_never_ended_is_shown_and_one_that_was_interrupted_holds(pair):
    pair.project.hook(**MAKE)
    pair.human("echo TBD >> src/a")
    assert "src/a:13" in pair.notice()
    pair.project.hook(**MAKE)
    pair.human("echo TBD > src/b")
    assert pair.project.hook(event="Interrupt").exit == 0
    pair.human("echo TBD > src/mine")
    held = pair.stop()
    assert "src/b" in held.err and "src/mine" not in held.err


def test_text_that_is_too_large_is_said_twice_and_hides_nothing_else(pair):
    result = pair.script("yes | head -c 70000000 > src/big; echo TBD >> src/a")
    assert result.exit == 2 and "src/big is too large" in json.loads(result.out)["systemMessage"]
    assert "src/big is too large" in pair.stop().out


def test_pictures_are_not_copied_and_no_copy_outlives_the_turn(pair):
    pair.project.write({"picture": b"\0" + os.urandom(2 << 20), ".env": "secret"})
    pair.script("echo fine >> src/a")
    state = pair.project.root / ".git/pdks"
    assert sum(path.stat().st_size for path in state.rglob("*")) < 1 << 20
    assert not [path for path in state.glob("*/snapshots/**/*") if path.stat().st_mode & 0o077]
    assert pair.notice() == ""
    assert not [*state.glob("*/snapshots"), *state.glob("*/turns")]


def test_the_package_is_compared_by_content(pair):
    site = pair.project.folder / "site"
    for name in ("covenant", "adapters", "schema"):
        shutil.copytree(f"{PACKAGE}/../{name}", site / name)
    pair.project.write({"../bin/pdks": '#!/bin/sh\nexec python -c "from covenant.cli.main import main; main()" "$@"\n'})
    pair.human("chmod +x ../bin/pdks")
    pair.project.env |= {"PATH": f"{site.parent}/bin:{pair.project.env['PATH']}", "PYTHONPATH": str(site)}
    housekeeping = "cd ../site; rm -rf covenant/*/__pycache__; ln covenant/api.py api; cp -R covenant c; rm -r covenant"
    assert pair.script(f"{housekeeping}; mv c covenant").said == ""
    assert "covenant/api.py" in pair.script("echo >> ../site/covenant/api.py").err


def test_a_call_that_has_run_is_not_called_refused(pair):
    result = pair.script("git config core.hooksPath .husky/_")
    assert "core.hooksPath" in result.err and "refused" not in result.said + pair.human("pdks why")


@pytest.mark.parametrize("write", [lambda pair: pair.project.agent_writes("../second/src/a", "TBD"), None])
def test_a_finding_is_logged_under_its_own_work_tree(pair, write):
    pair.human("git worktree add -q ../second")
    pair.project.write({"../gen": "echo TBD >> ../second/src/a"})
    assert (write(pair) if write else pair.types("sh ../gen ../second")).exit == 2
    decision = json.loads(pair.human("tail -1 .polydeukes/roi.log.decisions"))
    assert decision["root"] == str(pair.project.folder / "second")


def test_a_policy_in_a_folder_below_judges_a_scripts_writes(pair):
    nested = {"protectedPaths": ["keys"], "disciplines": [{"id": "web", "enforce": "block", "forbid": "alert"}]}
    pair.project.commit({"web/polydeukes.config.yaml": nested, "web/keys": "1"})
    said = pair.script("echo alert > web/page; echo 2 > web/keys").err
    assert "web/page:1" in said and "web/keys" in said
    assert "web/page:1" in pair.stop().err


def test_many_uncommitted_files_survive_staging_and_a_sparse_checkout(pair):
    pair.project.write({f"src/many/{number}": f"TBD {number}\n" for number in range(250)})
    assert pair.script("git add src/many/1; git commit -qm one").said == ""
    assert pair.script("git sparse-checkout set src").said == ""
    assert pair.script("git add src/many/2; echo 'TBD own' >> src/many/3").err.count("block tbd") == 1


def test_a_command_that_removes_many_files_is_still_judged_by_their_names(pair):
    pair.project.commit({f"a/{number}": "" for number in range(150)})
    assert ("blocked", "frozen", "db/1") in pair.types("rm -r a db").rows


def test_a_snapshot_that_is_lost_or_cannot_be_made_hides_no_protected_write(pair):
    pair.script("echo fine >> src/a")
    assert "deps.lock" in pair.script("rm -r .git/pdks/*/snapshots; echo 2 > deps.lock").err
    assert "could not check" in pair.stop().out
    pair.project.hook(event="Stop", stop_hook_active=True)
    pair.human("echo 'src/a filter=f' > .gitattributes; git config filter.f.clean false")
    pair.human("git config filter.f.required true")
    assert "deps.lock" in pair.script("echo 3 > deps.lock").err
    assert "filter" in pair.notice()


def test_a_long_turn_keeps_only_what_differs_and_still_knows_its_lines(pair):
    noise = random.Random(1).randbytes(500_000).hex("\n", 40)
    pair.project.write({"src/a": f"{noise}\n"})
    pair.script("echo TBD >> src/a")
    for number in range(8):
        pair.script(f"echo {number} >> src/a")
    kept = [path for path in (pair.project.root / ".git/pdks").rglob("*") if "objects" in path.parts and path.is_file()]
    assert sum(path.stat().st_size for path in kept) < 3_000_000  # Ten whole versions take twice that.
    assert not any(path.stat().st_mode & 0o077 for path in kept)
    assert "TBD" in pair.stop().said


def test_beside_a_job_only_the_files_that_a_call_names_hold_the_turn(pair):
    pair.types("make watch", run_in_background=True)
    pair.project.hook(**MAKE)
    pair.human("echo TBD > src/generated")
    pair.project.hook(**MAKE, event="PostToolUse")
    pair.script("echo TBD >> src/a")
    held = pair.stop()
    assert "src/a:13" in held.err and "src/generated" not in held.err and "src/generated" in held.out


def test_a_call_with_no_closing_event_holds_the_turn_for_the_files_that_it_names(pair):
    pair.project.write({"../gen": "echo TBD >> src/a"})
    pair.project.hook("Bash", {"command": "sh ../gen"})
    pair.human("sh ../gen; echo TBD > src/mine")
    held = pair.stop()
    assert "src/a:13" in held.err and "src/mine" not in held.err


def test_a_call_with_no_opening_event_is_said_to_be_unchecked_and_looked_at_in_the_end(pair):
    pair.human("echo TBD > src/earlier")
    pair.types("ls")
    pair.human("echo TBD >> src/a")
    assert pair.project.hook(**MAKE, event="PostToolUseFailure").said == ""
    assert "could not check" in pair.project.hook(**MAKE, event="PostToolUse").out
    notice = pair.notice()
    assert "src/a:13" in notice and "src/earlier" not in notice


def test_such_a_call_brings_up_no_file_that_was_deleted_before_the_turn(pair):
    pair.project.commit({"src/old/t": "test_one\n", "src/new/t": "test_two\n"})
    pair.human("rm src/old/t")
    pair.types("ls")
    pair.human("rm src/new/t")
    pair.project.hook(**MAKE, event="PostToolUse")
    notice = pair.notice()
    assert "src/new/t:1" in notice and "src/old" not in notice


def test_nor_an_old_line_in_a_project_outside_git(pair):
    pair.human("rm -rf .git")
    pair.types("ls")
    pair.human("echo fine >> src/debt")
    pair.project.hook(**MAKE, event="PostToolUse")
    assert pair.notice() == ""


def test_a_closing_event_that_comes_twice_says_nothing(pair):
    events = ("PreToolUse", "PostToolUse", "PostToolUse")
    assert [pair.project.hook(**MAKE, event=event).said for event in events] == ["", "", ""]


@pytest.mark.parametrize(("command", "extra"), [("sleep 0 &", {}), ("sleep 0", {"run_in_background": True})])
def test_a_finding_beside_a_job_that_only_reads_is_shown(pair, command, extra):
    pair.human("echo TBD > src/earlier")
    pair.types(command, **extra)
    pair.human("echo TBD >> src/a; echo fine >> src/earlier")
    notice = pair.notice()
    assert "src/a:13" in notice and "src/earlier" not in notice


def test_a_finding_between_calls_is_shown_in_a_file_that_no_call_touched(pair):
    pair.human("echo TBD > src/earlier")
    pair.script("true")
    pair.human("echo TBD >> src/a; echo 1 > src/.env")
    notice = pair.notice()
    assert "src/a:13" in notice and "src/.env" in notice and "src/earlier" not in notice


def test_another_sessions_protected_change_is_shown(pair):
    pair.project.hook(**MAKE)
    pair.other_session("echo 2 > deps.lock")
    assert pair.project.hook(**MAKE, event="PostToolUse").exit == 0
    assert "deps.lock" in pair.notice()


def test_the_folder_may_be_renamed_during_a_call(pair):
    pair.human("echo 1 > .env")
    pair.project.hook(**MAKE)
    pair.project.root = pair.project.root.rename(pair.project.folder / "renamed")
    pair.human("echo TBD >> src/a")
    said = pair.project.hook(**MAKE, event="PostToolUse").err
    assert "src/a:13" in said and ".env" not in said
