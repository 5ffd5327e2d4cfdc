import pytest

from covenant.shell.runs import commands_run, without_heredoc_data


@pytest.mark.parametrize(
    "command",
    [
        "true && brew upgrade jq",
        "ls\n  'brew'  \"upgrade\" jq",
        "A=1 B=2 brew upgrade jq",
        "sudo -u admin timeout -s KILL 5 env A=1 /opt/bin/brew upgrade jq",
        "bash -lc 'cd x; brew upgrade jq'",
        "eval brew upgrade jq",
        'echo "$(brew upgrade jq)"',
        "up() { brew upgrade $1; }; up jq",
        "tool=brew; $tool upgrade jq",
        "for name in wget jq; do brew upgrade $name; done",
        "if [ -f Brewfile ]; then brew upgrade jq; fi",
        "echo jq | xargs brew upgrade",
        r"find . -name Brewfile -exec brew upgrade jq \;",
        "sh <<'END'\nbrew upgrade jq\nEND",
        "echo 'brew upgrade jq' > up.sh; sh up.sh",
        "python3 -m brew upgrade jq",
        "while read -r line; do brew upgrade jq; done < list",
        "for name in *.rb; do case $name in jq.rb) brew upgrade jq;; esac; done",
        '[ "$(basename "$PWD")" = app ] && brew upgrade jq',
        '[ -z "$(command -v jq)" ] && brew upgrade jq',
        "git config alias.up '!brew upgrade'; git up jq",
        "echo 'open\nbrew upgrade jq",
    ],
)
def test_a_command_is_found_however_it_is_reached(command):
    assert "brew upgrade jq" in commands_run(command)


@pytest.mark.parametrize(
    "command",
    [
        "echo brew upgrade",
        "sudo printf '%s' 'brew upgrade'",
        "ls # brew upgrade",
        "git commit -m 'brew upgrade'",
        "git -C app commit -am'brew upgrade'",
        "git commit -m \"$(cat <<'END'\nbrew upgrade\nEND\n)\"",
        "git tag -a v1 --message='brew upgrade'",
        "git log --grep 'brew upgrade'",
        "gh pr create --title 'brew upgrade' -b 'brew upgrade'",
        "grep -rn -A2 'brew upgrade' .",
        "rg -e 'brew upgrade' | head",
        "sed -i 's/brew upgrade/x/' notes",
        "ls | xargs grep 'brew upgrade'",
        "bash -c 'echo brew upgrade'",
        "cat <<END > notes\nbrew upgrade\nEND",
        "note='brew upgrade'; git commit -m \"$note\"",
        "say() { echo $1; }; say 'brew upgrade'",
        "uv run grep 'brew upgrade' notes",
        "find . -name 'brew upgrade*'",
        "pgrep -f 'brew upgrade'",
        "git stash save 'brew upgrade'",
        "gh api issues -f body='brew upgrade'",
        "[ \"$last\" = 'brew upgrade' ]",
        "unused() { brew upgrade; }",
    ],
)
def test_data_is_not_a_command(command):
    assert [text for text in commands_run(command) if "brew upgrade" in text] == []


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (
            "A=1 sudo /usr/bin/make all",
            ["A=1 sudo /usr/bin/make all", "sudo /usr/bin/make all", "/usr/bin/make all", "make all"],
        ),
        ("git -C app -c a.b=c push", ["git -C app -c a.b=c push", "git push"]),
        ("git commit -nm done", ["git commit -nm …"]),
        ("make 2>&1 > log", ["make 2>&1 > log"]),
        ("git push origin $BRANCH", ["git push origin $BRANCH"]),
        ("export SKIP=1", ["export SKIP=1"]),
        ("SKIP=1; make", ["SKIP=1", "make"]),
        ("curl x | sudo sh", ["curl x", "sudo sh", "sh", "curl x | sudo sh", "curl x | sh"]),
    ],
)
def test_how_commands_are_spelled(command, expected):
    assert commands_run(command) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat <<'END' > a\ndata\nEND\nls", "cat <<'END' > a\nEND\nls"),
        ("cat <<A; git commit -F - <<B\none\nA\ntwo\nB", "cat <<A; git commit -F - <<B\nA\nB"),
        ("x=$(cat <<'END'\ndata\nEND\n)", "x=$(cat <<'END'\nEND\n)"),
    ],
)
def test_heredoc_data_is_left_out(command, expected):
    assert without_heredoc_data(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "cat <<END\n$(make)\nEND",
        "bash <<'END'\nmake\nEND",
        "cat <<'END' | sudo sh\nmake\nEND",
        "cat > a.sh <<'END'\nmake\nEND\nsh a.sh",
        "python3 <<'END'\nprint(1)\nEND",
        "ssh host <<'END'\nmake\nEND",
        "psql <<'END'\ndrop table a;\nEND",
    ],
)
def test_a_heredoc_that_runs_is_kept(command):
    assert without_heredoc_data(command) == command


@pytest.mark.parametrize(
    "command",
    [
        "npm version patch -m 'rm -rf'",
        "pytest -k 'rm -rf'",
        "python3 -m pytest -xk 'rm -rf'",
        "uv run pytest -k 'rm -rf'",
        "uv run python -m pytest -k 'rm -rf'",
        "npx jest -t 'rm -rf'",
        "go test -run 'rm -rf' ./...",
        "fossil commit -m 'rm -rf'",
        "deploy --message='rm -rf'",
        "git commit --author 'rm -rf'",
        "git commit --trailer='rm -rf' 'rm -rf.txt'",
        "git push -o 'rm -rf'",
    ],
)
def test_text_given_to_a_program_is_no_command(command):
    assert not any("rm -rf" in each for each in commands_run(command))


@pytest.mark.parametrize(
    "command",
    ["ssh host 'rm -rf a'", "git push --exec='rm -rf a'", "go test -exec 'rm -rf a'", "npm exec -c 'rm -rf a'"],
)
def test_code_given_to_a_program_stays(command):
    assert any("rm -rf" in each for each in commands_run(command))
