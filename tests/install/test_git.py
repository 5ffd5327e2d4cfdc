import re
import textwrap
import tomllib

import pytest
import yaml

from covenant.core.errors import Failure

CONFIG = "polydeukes.config.yaml"
TAMPER = f"echo '#' >> {CONFIG}; git commit -qam tamper"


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


def test_the_hook_needs_pdks_and_finds_it_from_a_linked_work_tree(project, init, stand_in):
    init("git")
    project.commit()
    project.sh("git worktree add -q ../linked")
    commit = "cd ../linked && git commit -qm next --allow-empty"
    result = project.run(commit, PATH=stand_in())
    assert result.exit and "not installed" in result.err
    path = stand_in(project.root / ".venv/bin/pdks", 'echo "$@"')
    assert project.run(commit, PATH=path).err == "covenant check\n"


@pytest.mark.parametrize(
    ("file", "parse"),
    [
        (".git/hooks/pre-commit", str),
        (".husky/pre-commit", str),
        (".pre-commit-config.yaml", yaml.safe_load),
        ("lefthook.yml", yaml.safe_load),
        ("prek.toml", tomllib.loads),
    ],
)
def test_another_hook_is_left_alone_and_the_lines_are_given(project, init, file, parse):
    project.write({file: "# one day: pdks covenant check\n"})
    report = init("git")
    assert re.search(f"not gated yet.*{file}", report)
    assert (project.root / file).read_text().startswith("# one day")
    assert (project.root / ".git/hooks/pre-commit").exists() == file.startswith(".git/")
    lines = textwrap.dedent("".join(re.findall("^    .*\n", report, re.MULTILINE)))
    assert "pdks covenant check" in str(parse(lines))
    project.write({".git/hooks/pre-commit": "manager", file: lines})
    project.sh("chmod +x .git/hooks/pre-commit")
    assert "not gated" not in init("git")
    assert project.check().exit == 0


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


@pytest.mark.parametrize("second", ["web b", "."])
@pytest.mark.parametrize("file", [".git/hooks/pre-commit", "lefthook.yml", "prek.toml", ".pre-commit-config.yaml"])
def test_a_hook_for_another_folder_does_not_gate_this_one(project, init, file, second):
    def add_lines(report):
        lines = textwrap.dedent("".join(re.findall("^    .*\n", report, re.MULTILINE)))
        first, _, rest = (project.root / file).read_text().partition("\n")
        (project.root / file).write_text(f"{first}\n{lines}{rest}")

    project.commit({f"a/{CONFIG}": "{}", f"{second}/{CONFIG}": "{}"})
    if not file.startswith(".git/"):
        project.write({file: "#\n", ".git/hooks/pre-commit": "manager"})
    add_lines(init("git", "a"))
    report = init("git", second)
    assert "not gated yet" in report
    add_lines(report)
    assert "not gated" not in init("git", second) + init("git", "a")
    if file.startswith(".git/"):
        assert "protected" in project.run(f"cd '{second}'; {TAMPER}").err
