import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covenant.git.project import locate
from covenant.install.in_use import targets_in_use
from covenant.install.json_layout import laid_out


@pytest.mark.parametrize(
    ("setup", "others"),
    [
        ("touch AGENTS.md; git remote add origin https://forge.example/github.com/a", []),
        ("touch CLAUDE.md; mkdir .gemini", ["claude-code", "gemini"]),
        ("git remote add origin git@github.com:a/b", ["github"]),
        ("mkdir -p .github/workflows", ["github"]),
        ("mkdir .github; touch .github/copilot-instructions.md", ["copilot"]),
    ],
)
def test_only_what_the_project_uses_is_wired(project, setup, others):
    project.sh(setup)
    assert targets_in_use(locate(str(project.root))) == ["git", *others]


def test_one_command_wires_and_proves_a_project(project):
    project.commit({"CLAUDE.md": "", ".github/workflows/ci.yml": ""})
    assert project.sh("pdks init").count("blocked the forbidden probe") == 2
    project.sh("git add -A; git commit -qm adopt; git init -q --bare ../origin; git push -q ../origin main")
    assert "created" not in project.sh("pdks init")


def test_the_hooks_of_polydeukes_are_named(project, init):
    script = ".claude/hooks/covenant-pretooluse.mjs"
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"node {script}"}]}]}
    project.write(
        {script: "", ".claude/settings.json": {"hooks": hooks}, "lefthook.yml": "run: npx pdks covenant check"}
    )
    named = f"{script}, its entry in .claude/settings.json, its entry in lefthook.yml"
    assert named in init("claude-code")
    assert named in project.run("pdks doctor").out


def test_a_hook_that_runs_polydeukes_does_not_count_as_wired(project, init):
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nnpx polydeukes covenant check\n"})
    assert "Commits are not gated yet: there is another hook" in init("git")


def test_a_list_stays_on_its_line_while_it_fits():
    assert laid_out({"a": ["x" * 68], "b": {}}, "  ") == f'{{\n  "a": ["{"x" * 68}"],\n  "b": {{}}\n}}'
    assert laid_out({"a": ["x" * 69], "b": []}, "  ").count("\n") == 5


@given(
    st.recursive(st.none() | st.integers() | st.text(), lambda each: st.lists(each) | st.dictionaries(st.text(), each))
)
def test_the_layout_changes_no_value(value):
    assert json.loads(laid_out(value, "\t")) == value


def test_with_a_hook_manager_the_last_word_is_that_commits_are_not_gated_yet(project):
    project.commit({"CLAUDE.md": "", ".pre-commit-config.yaml": "repos: []\n"})  # No line can be added to it.
    report = project.sh("pdks init")
    assert "prints to .pre-commit-config.yaml, and run `pre-commit install" in report
    assert "Commits are not gated yet" in report.partition("but commits are not gated")[2]


def test_it_ends_with_the_one_next_step(project):
    project.commit({"CLAUDE.md": ""})
    step = "Next: Read polydeukes.config.yaml, and commit it with the other new files."
    assert project.sh("pdks init").endswith(f"0 warnings.\n\n{step}\n")
    assert "each other clone" in project.sh("pdks init claude-code")


@pytest.mark.parametrize(("file", "is_told"), [("README.md", True), ("CLAUDE.md", False)])
def test_the_first_run_says_how_to_add_an_agent_if_it_found_none(project, file, is_told):
    project.commit({file: ""})
    assert ("No coding agent was found" in project.sh("pdks init")) == is_told
    assert "No coding agent" not in project.sh("pdks init")


def test_a_host_that_must_be_trusted_is_named_once_in_a_clone(project):
    project.sh("mkdir .codex")
    steps = project.sh("pdks init").partition("Still to do:\n")[2].splitlines()
    assert [step.split()[1] for step in steps] == ["Start", "Read"]
    assert project.sh("pdks init").endswith("0 warnings.\n")
    project.commit()
    assert "Next: Start `codex`" in project.sh("git clone -q . ../mate; cd ../mate; pdks init")
