import pytest
from sandbox import CONFIG, PROMPT, at_terminal

WITNESS = {"witness": {"token": "go ahead", "ttlMinutes": 1}, "protectedPaths": ["vault"]}


@pytest.fixture
def refused(project):
    project.adopt(WITNESS)
    assert project.check({"vault/a": "", "vault/b": ""}).exit == 2
    return project


@pytest.mark.parametrize(("answer", "code"), [(" go ahead \n", 0), ("go\n", 2), ("\n", 2), ("\x04", 2), ("\x03", 2)])
def test_one_prompt_says_what_is_approved_and_only_the_token_opens(refused, answer, code):
    exit_code, screen = at_terminal(refused, "exec pdks covenant check 2>/dev/null </dev/null", answer)
    assert (exit_code, screen.count(PROMPT)) == (code, 1)
    assert "vault/a" in screen.partition(PROMPT)[0] and "'go ahead'" in screen
    assert refused.rows()[-1][0] == ("blocked" if code else "witnessed")


@pytest.mark.parametrize(
    ("options", "env"), [("--worktree", {}), ("", {"CI": "1"}), ("", {"CLAUDECODE": "1"}), ("", {"GEMINI_CLI": "1"})]
)
def test_there_is_no_prompt_for_automation_or_other_domains(refused, options, env):
    code, screen = at_terminal(refused, f"pdks covenant check {options}", "go ahead\n", **env)
    assert code == 2 and PROMPT not in screen


@pytest.mark.parametrize("token", ["go ahead", "new words"])
def test_either_policys_token_counts_inside_git_commit(refused, token):
    refused.sh("pdks init git")
    refused.write({CONFIG: {"witness": {"token": "new words", "ttlMinutes": 1}}})
    assert at_terminal(refused, "git commit -qam edit", f"{token}\n")[0] == 0


def test_a_clean_run_prints_one_line_on_a_terminal_and_nothing_elsewhere(project):
    project.adopt({"disciplines": [{"id": "r", "forbid": "x"}]})
    assert project.check({"a": b"\0\xff"}).said == ""
    code, screen = at_terminal(project, "pdks covenant check")
    assert (code, screen.count("\n")) == (0, 1)
    assert "1 rule could not be judged" in screen


def test_colour_is_ours_alone(project):
    project.adopt({"disciplines": [{"id": "r", "enforce": "block", "forbid": "x"}]})
    project.check({"a\x1b[2J": "x\x1b]0;title\x07\x9b\u202e\n"})
    screen = at_terminal(project, "pdks covenant check")[1]
    assert "\x1b[1;31mblock" in screen and r"x\x1b]0;title\x07\x9b\u202e" in screen and "\x1b[2J" not in screen
    assert "\x1b" not in at_terminal(project, "pdks covenant check", NO_COLOR="1")[1].replace("\r\x1b[K", "")


def test_progress_shows_once_a_run_passes_a_second(project):
    project.adopt({})
    project.sh("git config filter.slow.clean 'sleep 1.6; cat'; echo 'a filter=slow' > .gitattributes; echo 1 > a")
    assert "reading the change" in at_terminal(project, "pdks covenant check --worktree")[1]
