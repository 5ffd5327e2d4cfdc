"""What an agent's git commands would commit, push and destroy. Where it can, git itself gives the right answer."""

import pytest

from covenant.agent.disk_tree import effects_of
from covenant.agent.git_line import GitLine
from covenant.agent.lost_work import lost_work
from covenant.agent.work_trees import WorkTrees
from covenant.git.project import Project
from covenant.git.repository import find_repository


@pytest.fixture
def repo(project, monkeypatch):
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    project.adopt({"use": ["git-safety"]}, {"src/a": "a\n", "src/b": "b\n", ".gitignore": "out\n.polydeukes\n"})
    return project


def line_of(repo, command):
    return GitLine(effects_of(command, str(repo.root)), find_repository(str(repo.root)))


MESSAGES = [
    "git commit -m one -m 'two  ' --message=three",
    "git commit -m \"$(cat <<'EOF'\n\nfeat: a\n\nbody\nEOF\n)\"",
    "git commit -F - <<EOF\nfrom a heredoc\nEOF",
    "printf 'piped\\n' | git commit -F-",
    "git commit -F /dev/stdin <<< 'from a string'",
    "git -C src commit -F ../../stored",
    "echo fresh > ../stored && git commit --file=../stored",
    "git commit -sm signed --trailer Refs=12 --trailer 'Acked-by: B'",
    "git commit -m first && git commit --amend --no-edit",
    "git commit -C HEAD~3",
    "git commit --amend --no-edit",
    "git commit --cleanup=strip -m kept -m '# dropped'",
    "git commit --allow-empty-message -m ''",
]


def test_messages_are_those_that_git_records(repo):
    repo.write({"../stored": "on disk\n"})
    for command in MESSAGES:
        command = command.replace(" commit ", " commit --allow-empty ")
        planned = line_of(repo, command).messages[-1]
        repo.sh(command)
        assert (planned.text, planned.is_whole) == (repo.sh("git log -1 --format=%B").strip("\n"), True), command


def test_the_message_of_a_merge_counts_unless_git_drops_it(repo):
    repo.sh("git branch behind; git switch -qc apart; git commit -qm a --allow-empty; git switch -q main")
    repo.commit()
    judged = ["git merge -m text apart", "git switch apart && git merge -s ort main -m text"]
    dropped = ["git merge apart", "git merge --squash -m text apart", "git switch behind && git merge -m text main"]
    assert [line for line in judged + dropped if line_of(repo, line).messages] == judged
    assert [each.text for each in line_of(repo, judged[0]).messages] == ["text"]


def test_an_unknown_part_of_a_message_never_blocks(repo):
    wording = {"require": "^fix: ", "forbid": r"WIP|[^\x00-\x7f]"}
    repo.adopt({"disciplines": [{"id": "r", "enforce": "block", "commitMessage": wording}]})
    passes = ['git commit -m "$(./say)"', './say > m; git commit -F m; git commit -m "$(./kind): a"', "git commit"]
    passes += ["git commit --fixup HEAD", "git commit --dry-run -m x", "git init -q t && cd t && git commit -m x"]
    breaks = ['git commit -m "WIP $(date)"', "git add . && git commit -am x"]
    assert [repo.hook("Bash", {"command": each}).exit for each in passes + breaks] == [0] * 6 + [2] * 2


BRANCHES = {
    "git commit": ["main"],
    "git switch -c new && git commit": ["new"],
    "git commit; git checkout -qb new; git commit; git checkout -; git revert HEAD": ["main", "new", "main"],
    "git checkout topic && git commit": ["topic"],
    "git checkout topic -- src && git checkout src/a && git commit": ["main"],
    "git checkout v1 && git commit": [],
    "git branch -m new && git commit": ["new"],
    "git branch new && git checkout new && git commit": ["new"],
    "git switch $(./name) && git commit": None,
    "gh pr checkout 7 && git commit": None,
    "gh issue develop 7 --checkout && git commit": None,
    "gh issue develop 7 && git commit": ["main"],
    "git rebase topic && git commit; git rebase --onto v1 main topic && git commit": ["main", "topic"],
    "git commit && git push origin $(git branch --show-current)": ["main", "main"],
    'git push origin "$(git -C ../linked rev-parse --abbrev-ref HEAD)"': ["side"],
    "git switch topic && git push origin $(git branch --show-current)": None,
    "was=$(git branch --show-current); git switch topic; git switch $was; git commit": ["main"],
    "git -C ../linked commit; git commit": ["side", "main"],
    "cd ../linked/src && git switch -c new && cd - && git commit": ["main"],
    "git worktree add -b new ../w && cd ../w && git commit": ["new"],
    "git clone ../origin && cd origin && git commit": [],
    "git merge topic; git pull; git cherry-pick -n topic; git push --dry-run; git commit --help": [],
    "git push": ["main"],
    "git switch topic && git push -u origin HEAD": ["topic"],
    "git switch topic && git -c push.default=upstream push": ["main"],
    "git -c remote.origin.push=HEAD:review push": ["review"],
    "git push origin topic:main side v1 HEAD:refs/for/x": ["main", "side"],
    "git tag v2 && git push origin v2 tag v3 && git push --tags && git push -d origin topic": [],
    "git push --all": ["main", "side", "topic"],
    "git push origin 'refs/heads/t*:refs/heads/me/t*'": ["me/topic"],
}


@pytest.fixture
def cloned(repo):
    repo.sh("git init -q --bare ../origin && git remote add origin ../origin && git push -qu origin main && git tag v1")
    repo.sh("git branch -q --track topic origin/main && git worktree add -q -b side ../linked")
    return repo


def test_branches(cloned):
    assert {command: line_of(cloned, command).branches() for command in BRANCHES} == BRANCHES


def test_the_default_branch_is_the_remotes(cloned):
    def is_refused(command):
        return ("blocked", "git-safety/default-branch", "-") in cloned.hook("Bash", {"command": command}).rows

    assert is_refused("git push --force-with-lease")
    assert is_refused('cd "$(./where)" && git push origin :master')
    cloned.sh("git push -q origin topic && git remote set-head origin topic")
    assert is_refused("git push ../origin :topic")
    assert is_refused("git branch -D topic; git push --force-with-lease=topic origin main:topic")
    assert not is_refused("git push --force-with-lease=main origin main topic")


def lost_by(repo, command):
    root = str(repo.root)
    return sorted(lost_work(effects_of(command, root), WorkTrees(Project(root, find_repository(root)))))


LOSSES = {
    "git reset --hard": ["src/a", "src/b"],
    "git checkout .": ["src/a"],
    "git restore -SW src/b": ["src/b"],
    "git checkout -f": ["src/a", "src/b"],
    "git clean -fdx": ["notes/n"],
    "git rm -rf src": ["src/a", "src/b"],
    "rm -rf src notes": ["notes/n", "src/a"],
    "rm -rf ../project": ["notes/n", "src/a"],
    "find notes -type f -delete": ["notes/n"],
    "git commit -am x && git reset --hard && git clean -fd": ["notes/n"],
    "git stash && git stash drop": ["src/a", "src/b"],
    "rm -r notes; git add -A; git commit -m x": ["notes/n"],
    "git add -A && git commit -m x && rm -rf src notes": [],
    "git stash -u && git reset --hard && git clean -fd && git stash pop": [],
    "mv notes/n kept && rm -r notes": [],
    "git rm src/a; git mv src lib; mv notes docs": [],
    "rm -rf out; git clean -fdX; git reset; git restore --staged .; git rm --cached src/a; rmdir notes": [],
    "git switch -c new; git checkout main; git stash clear; tar czf n.tgz notes; gzip notes/n": [],
}


def test_what_a_humans_work_tree_would_lose(repo):
    assert not any(lost_by(repo, command) for command in LOSSES)
    repo.write({"src/a": "edited\n", "src/b": "staged\n", "notes/n": "new\n", "out/x": "built\n"})
    repo.sh("git add src/b")
    assert {command: lost_by(repo, command) for command in LOSSES} == LOSSES


def test_an_agent_may_discard_its_own_work_of_any_turn(repo):
    repo.agent_writes("src/a", "one\r\n")
    repo.agent_runs("echo two >> src/a; seq 3 > made; git add src/a; mkdir d; seq 4 > d/t; mv d/t d/moved")
    repo.hook(event="Stop", stop_hook_active=False)
    repo.agent_writes("made", "three\n")
    everything = "git reset --hard; git clean -fd"
    assert lost_by(repo, everything) == []

    repo.write({"src/b": "human\n", "made": "three\nhuman\n", "notes": "mine\n"})
    repo.agent_writes("src/b", "human\nagent\n")
    repo.agent_runs("mv notes renamed")
    assert lost_by(repo, everything) == ["made", "renamed", "src/b"]
    result = repo.hook("Bash", {"command": everything}, tool_use_id="x")
    assert ("asked", "git-safety/lost-work", "-") in result.rows and "renamed" in result.out


def test_a_stash_belongs_to_whoever_made_its_content(repo):
    repo.write({"src/a": "human\n", "notes": "mine\n"})
    repo.agent_runs("git stash -u")
    repo.agent_writes("src/b", "agent\n")
    repo.agent_runs("git stash")
    humans = ["notes (in stash@{1})", "src/a (in stash@{1})"]
    assert lost_by(repo, "git stash drop") == lost_by(repo, "git stash apply 1 && git stash drop 1") == []
    for command in ("git stash clear", "git stash drop stash@{1}", "git stash drop; git stash drop"):
        assert lost_by(repo, command) == humans
    repo.agent_runs("git stash apply 1")
    assert lost_by(repo, "git stash clear") == []
    assert lost_by(repo, "git checkout . && rm notes") == ["notes", "src/a"]


def test_the_conflict_of_an_agents_merge_is_its_own(repo):
    repo.sh("git switch -qc t; echo t | tee src/a src/c; git add -A; git commit -qm t; git switch -q main")
    repo.commit({"src/a": "m\n"})
    repo.agent_runs("git merge t")
    assert lost_by(repo, "git reset --hard") == []
