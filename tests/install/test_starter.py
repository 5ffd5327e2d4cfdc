"""The starter leaves humans alone, and what it does not list is kept from agents all the same."""

import pytest

CONFIG = "polydeukes.config.yaml"


@pytest.mark.parametrize(
    ("path", "is_open"),
    [
        (".github/workflows/ci.yml", True),
        ("lefthook.yml", True),
        ("lefthook-local.yml", True),
        (".config/lefthook-local.toml", True),
        (".claude/settings.json", True),
        (".github/workflows/pdks.yml", False),
        (CONFIG, False),
    ],
)
def test_what_a_human_may_change(project, init, path, is_open):
    project.write({"lefthook.yml": ""})
    init("git")
    project.commit()
    assert (project.check({path: "{}\n"}).exit == 0) == is_open
    answer = project.agent_writes(path, "{ }\n")
    assert answer.exit == 2 or '"ask"' in answer.out


@pytest.mark.parametrize(
    ("setup", "path"),
    [
        ("", ".git/hooks/pre-commit"),
        ("mkdir .githooks; git config core.hooksPath .githooks", ".githooks/helper.sh"),
        ("mkdir scripts; git config core.hooksPath scripts", "scripts/pre-push"),
        ("mkdir ~/h; git config --global core.hooksPath '~/h'", "../home/h/commit-msg"),
        (
            "git config core.hooksPath .husky/_; git worktree add -q ../side; mkdir -p ../side/.husky/_",
            "../side/.husky/_/h",
        ),
        ("mkdir -p .git/pdks/bin", ".git/pdks/bin/pdks"),
        ("", ".git/config"),
        ("", "../home/.gitconfig"),
        ("mv ~/.gitconfig ~/dotfile; ln -s dotfile ~/.gitconfig", "../home/dotfile"),
        ("git config include.path ../../more", "../more"),
    ],
)
def test_hooks_and_their_settings_are_kept_from_agents(project, setup, path):
    write = f"printf '[hook \"pdks\"]\\nenabled = false\\n' >> {path}"
    project.adopt({}, {"unseen.sh": write})
    project.sh(setup)
    assert project.hook("Bash", {"command": write}).exit == 2
    assert project.agent_runs("sh unseen.sh # in ../side").exit == 2


def test_ordinary_git_work_raises_no_alarm(project):
    project.adopt({}, {".githooks/pre-commit": "true\n"})
    project.sh("git config core.hooksPath .githooks; git init -q --bare ../origin; git switch -qc other")
    project.commit({".githooks/pre-commit": ": other\n"})
    for command in (
        "git switch -q main",
        "git config user.name Ada; git config --global pull.rebase true; git init -q",
        "git remote add origin ../origin; git push -qu origin main; cat .git/config; ls .git/hooks",
        "git worktree add -q ../side",
        "git worktree remove ../side",
        "git merge -q other; git gc -q",
    ):
        result = project.agent_runs(command)
        assert (result.exit, result.err) == (0, ""), command


def test_a_hooks_folder_with_other_work_in_it_stays_open(project):
    project.adopt({}, {"scripts/build.sh": ""})
    project.sh("git config core.hooksPath scripts")
    assert project.agent_runs("echo make > scripts/build.sh").exit == 0
