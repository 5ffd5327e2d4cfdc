import os
import re
import textwrap
import tomllib

import pytest
import yaml

from covenant.core.errors import Failure
from covenant.git.hooks import GATE_HOOKS

CONFIG = "polydeukes.config.yaml"
TAMPER = f"echo '#' >> {CONFIG}; git commit -qam tamper"
STRICT = {
    "disciplines": [
        {"id": "no-wip", "enforce": "block", "commitMessage": {"forbid": "WIP"}},
        {"id": "no-tbd", "enforce": "block", "forbid": "TBD", "in": "*.txt"},
    ]
}


@pytest.mark.parametrize("folder", [".git/hooks", "tools/git hooks"])
def test_the_hook_gates_commits(project, init, folder):
    project.write({"lib/a": ""})
    if folder != ".git/hooks":
        project.sh(f"git config core.hooksPath '{folder}'")
    init("git", "lib")
    project.sh("git add -A && git commit -qm adopt")
    refused = project.run(TAMPER)
    assert refused.exit and ("blocked", "self-mod", CONFIG) in refused.rows


def test_only_a_branch_from_before_adoption_goes_unchecked(project, init):
    project.commit()
    init("git")
    project.commit()
    assert project.run(f"git rm -q {CONFIG} && git commit -qm drop").exit
    result = project.run("git reset -q --hard && git switch -qc old HEAD~ && git commit -qm old --allow-empty")
    assert result.exit == 0 and "no policy" in result.err


def test_a_config_in_a_subfolder(project, init):
    project.commit({f"web app/{CONFIG}": "{}"})
    init("git", "web app")
    assert "protected" in project.run(f"cd 'web app'; {TAMPER}").err


def test_a_hook_that_git_would_skip_is_reported(project, init):
    init("git")
    project.sh("chmod -x .git/hooks/pre-commit")
    assert "chmod +x" in init("git")


@pytest.mark.parametrize("setup", ["rm -rf .git", "git config core.hooksPath /dev/null"])
def test_nowhere_to_put_the_hook(project, init, setup):
    project.sh(setup)
    with pytest.raises(Failure, match="nothing was written"):
        init("git")
    assert not (project.root / CONFIG).exists()


def test_the_starters_examples_load(project, init):
    init("git")
    starter = (project.root / CONFIG).read_text()
    project.write({CONFIG: re.sub(r"^# (?=  |\w+:$)", "", starter, flags=re.MULTILINE)})
    assert "no-debugger" in project.sh("pdks explain")


def push_to_origin(project):
    project.sh("git init -q --bare ../origin; git remote add origin ../origin")
    return project.run("git push -q origin HEAD")


@pytest.mark.parametrize("folder", [".", "web app"])
def test_messages_and_pushes_are_judged(project, init, folder):
    project.commit({f"{folder}/{CONFIG}": STRICT})
    init("git", folder)
    refused = project.run("git add -A; git commit -qm WIP")
    assert refused.exit and "no-wip" in refused.err
    project.commit({f"{folder}/a.txt": "TBD\n"})
    refused = push_to_origin(project)
    assert refused.exit and "no-tbd" in refused.err


def test_the_push_hook_still_lets_git_lfs_upload(project, init, stand_in):
    init("git")
    project.sh("git add -A; git commit -qm adopt; mkdir -p .git/lfs/objects")
    tools = stand_in("git-lfs", '[ "$1" = version ] || { echo "$1 $2"; cat; } >../uploaded')
    project.env["PATH"] += f":{tools}"
    assert push_to_origin(project).exit == 0
    assert (project.folder / "uploaded").read_text().startswith("pre-push origin\nHEAD ")


def printed_lines(report):
    """By the file that they are for."""
    lines = {}
    for file, block in re.findall(r"Add this.* (\S+):\n\n((?:    .*\n|\n)+)", report):
        lines[file] = textwrap.dedent(block)
    return lines


def add_lines(project, report):
    for file, lines in printed_lines(report).items():
        path = project.root / file
        first, _, rest = (path.read_text() if path.exists() else "#").partition("\n")
        path.write_text(f"{first}\n{lines}{rest}")


def install_hooks(project, script, folder=".git/hooks"):
    project.write({f"{folder}/{hook}": f"#!/bin/sh\n{script}\n" for hook in GATE_HOOKS})
    project.sh(f"chmod +x {folder}/*")


@pytest.mark.parametrize("folder", [".", "web app"])
def test_the_lines_for_another_hook_gate_and_leave_it_its_input(project, init, folder):
    project.commit({f"{folder}/{CONFIG}": STRICT})
    install_hooks(project, 'cat >"../ran-${0##*/}"')
    add_lines(project, init("git", folder))
    assert "not gated" not in init("git", folder)
    project.env["PATH"] = os.defpath
    assert "no-wip" in project.run("git add -A; git commit -qm WIP").err
    project.sh("git commit -qm fine")
    assert push_to_origin(project).exit == 0
    assert "refs/heads/main" in (project.folder / "ran-pre-push").read_text()
    project.commit({f"{folder}/a.txt": "TBD\n"})
    assert "no-tbd" in project.run("git push -q origin HEAD").err


@pytest.mark.parametrize("second", ["web b", "."])
@pytest.mark.parametrize(
    ("file", "parse"),
    [
        (".husky/pre-commit", str),
        (".pre-commit-config.yaml", yaml.safe_load),
        ("lefthook.yml", yaml.safe_load),
        ("prek.toml", tomllib.loads),
    ],
)
def test_a_manager_is_left_alone_and_given_lines_for_each_folder(project, init, file, parse, second):
    project.commit({f"a/{CONFIG}": "{}", f"{second}/{CONFIG}": "{}", file: "# one day: pdks covenant check\n"})
    report = init("git", "a")
    assert "Commits are not gated yet" in report and not os.listdir(project.root / ".git/hooks")
    given = str([parse(lines) for lines in printed_lines(report).values()])
    assert all(call in given for call in ("pdks covenant check", "pdks check --message", "pdks check --push"))
    add_lines(project, report)
    assert "no pre-commit hook from" in init("git", "a")

    folder = ".husky/_" if "husky" in file else ".git/hooks"
    install_hooks(project, ": lefthook hook-impl", folder)
    project.sh(f"git config core.hooksPath {folder}")
    report = init("git", second)
    assert "not gated yet" in report
    add_lines(project, report)
    assert "not gated" not in init("git", second) + init("git", "a")


def test_our_hook_for_another_folder_does_not_gate_this_one(project, init):
    project.commit({f"a/{CONFIG}": "{}", f"b/{CONFIG}": "{}"})
    init("git", "a")
    add_lines(project, init("git", "b"))
    assert "not gated" not in init("git", "a") + init("git", "b")
    assert "protected" in project.run(f"cd b; {TAMPER}").err


@pytest.mark.parametrize("theirs", [None, "hooks", "lefthook.yml"])
def test_a_global_hooks_path_leaves_other_repositories_alone(project, init, theirs):
    project.commit({CONFIG: STRICT})
    project.sh("mkdir ~/hooks; git config --global core.hooksPath '~/hooks'")
    if theirs == "hooks":
        install_hooks(project, "true", "../home/hooks")
    elif theirs:
        project.write({theirs: ""})
    report = init("git")
    assert "lefthook install" not in report
    add_lines(project, report)
    assert "protected" in project.run(TAMPER).err
    other = "git init -q ../other; cd ../other; git commit -qm WIP --allow-empty && git push -q ../project main:other"
    result = project.run(other)
    assert (result.exit, result.said) == (0, "")


def test_a_stale_hooks_path_is_named_and_not_created(project, init):
    project.adopt({})
    project.sh(f"git config core.hooksPath {project.folder}/Users/dev/shop/.git/hooks")
    with pytest.raises(Failure, match=r"core\.hooksPath.*does not exist"):
        init("git")
    assert not (project.folder / "Users").exists()
    assert "core.hooksPath" in project.run("pdks doctor").out


def test_a_hook_in_gits_config_counts_where_git_runs_it(project, init):
    project.adopt({})
    project.sh("git config hook.gate.command 'pdks check'; git config hook.gate.event pre-commit")
    is_run = project.run("git hook list pre-commit").exit == 0
    doctor = project.run("pdks doctor")
    assert ("hook.gate blocked" if is_run else "needs git 2.54") in doctor.out
    project.sh("git config hook.gate.enabled false")
    assert project.run("pdks doctor").exit == 2
    project.sh("git config --unset hook.gate.enabled")
    init("git")
    assert (project.root / ".git/hooks/pre-commit").exists() != is_run


def test_the_doctor_misses_a_rules_hook(project, init):
    project.adopt(STRICT, {"a.txt": ""})
    init("git")
    assert "0 warnings" in project.sh("pdks doctor")
    project.sh("rm .git/hooks/commit-msg .git/hooks/pre-push")
    assert re.search("(?s)no commit-msg hook.*no-wip.*no pre-push hook", project.sh("pdks doctor"))
