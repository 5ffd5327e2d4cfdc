"""An agent and a human work in one repository at random. Each line that breaks the rule is tagged with its author."""

import json
import os
import random
import re

import pytest

from covenant.claude_code import run_claude_code_hook

POLICY = {"disciplines": [{"id": "tag", "enforce": "block", "in": "src/", "forbid": r"(agent|human)\d+"}]}
BRANCHES = ["main", "one", "two"]
SEEDS = range(*map(int, os.environ.get("PDKS_TEST_SEEDS", "0:4").split(":")))
KEEP_BOTH_SIDES = """for file in $(git diff --name-only --diff-filter=U); do
    test -f $file && sed -i.bak -E '/^(<{7}|={7}|>{7})/d' $file; rm -f $file.bak; git add -A $file
done"""


def tags(author, text):
    return set(re.findall(rf"{author}\d+", text))


class Day:
    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.count, self.story, self.written_in_turn = 0, [], {}
        project.adopt(POLICY, {f"src/{name}": "".join(f"{name} {n}\n" for n in range(30)) for name in "abc"})
        project.sh("git branch one; git branch two")

    def hook(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(self.project.root), **fields}
        outcome = run_claude_code_hook(self.project.root, json.dumps(payload))
        self.story.append(f"  {event}: {outcome.exit_code} {outcome.stderr or outcome.stdout}")
        assert "could not" not in outcome.stdout, self.told
        assert not tags("human", outcome.stderr), self.told
        return outcome

    @property
    def told(self):
        return "\n".join(self.story)

    def act(self, author, script):
        self.story.append(f"{author}: {script}")
        if author == "human":
            self.project.run(script)
            for tag, name in self.places().items():  # The turn cannot follow a file that the human renames.
                if self.written_in_turn.get(tag, name) != name:
                    del self.written_in_turn[tag]
            return
        self.project.write({"../script": script})
        self.count += 1
        call = {"tool_name": "Bash", "tool_input": {"command": "sh ../script"}, "tool_use_id": str(self.count)}
        assert self.hook("PreToolUse", **call).exit_code == 0
        self.project.run("sh ../script")
        reported = tags("agent", self.hook("PostToolUse", **call).stderr)
        written = tags("agent", script) & tags("agent", self.project.run("cat src/*; git log -p --all -m").out)
        if "/d'" not in script:
            assert written <= reported, self.told
            self.written_in_turn |= {tag: re.search(r"src/\w+", script)[0] for tag in written}
        self.written_in_turn |= {tag: name for tag, name in self.places().items() if tag in self.written_in_turn}

    def places(self):
        files = (self.project.root / "src").iterdir()
        return {tag: f"src/{file.name}" for file in files for tag in tags("agent", file.read_text())}

    def some_file(self):
        return f"src/{self.random.choice(sorted(os.listdir(self.project.root / 'src')))}"

    def insertion(self, author):
        self.count += 1
        line = self.random.choice([f"{author}{self.count}"] * 2 + [f"fine {self.count}"])
        name, at = self.some_file(), self.random.randint(1, 29)
        return f"awk '1; NR == {at} {{ print \"{line}\" }}' {name} > ../new && cat ../new > {name}"

    def step(self, author):
        branch, pick = self.random.choice(BRANCHES), self.random.choice
        commit = f"git add -A && git commit -qm c{self.count}"
        scripts = [
            *[self.insertion(author) for _ in range(3)],
            f"{self.insertion(author)}; {commit}",
            f"{self.insertion(author)}; {commit}",
            f"{commit}; git switch -q {branch} && {self.insertion(author)} && {commit}x; git switch -q -",
            f"sed -i.bak '/{pick(['agent', 'human'])}.*{pick('0123456789')}$/d' {self.some_file()}; rm src/*.bak",
            f"git mv {self.some_file()} src/moved{self.count}",
            commit,
            "git stash -q",
            f"git stash {pick(['pop', 'apply'])} -q",
            f"git switch -q {branch}",
            f"{commit}; git switch -q {branch}",
            f"{commit}; git merge -q {branch}",
            f"{commit}; git merge -q --squash {branch} {pick(['', '&& git commit -qm squash'])}",
            f"{commit}; git cherry-pick {branch}",
            f"git rebase -q --autostash {branch}",
        ]
        self.act(author, pick(scripts))
        while self.project.run("git ls-files -u").out:
            self.act(pick([author, "human"]), KEEP_BOTH_SIDES)
            self.act(author, "git rebase --continue || git commit -qm resolved")
        self.project.run("git cherry-pick --quit; git rebase --quit")

    def edit(self):
        """With a file tool, which is judged beforehand."""
        name = self.some_file()
        self.count += 1
        text = (self.project.root / name).read_text() + f"edited {self.count}\n"
        self.story.append(f"agent: edits {name}")
        call = {"tool_name": "Write", "tool_input": {"file_path": str(self.project.root / name), "content": text}}
        assert self.hook("PreToolUse", **call).exit_code == 0
        self.project.write({name: text})

    def end_turn(self):
        standing = self.written_in_turn.keys() & self.places().keys()
        assert standing <= tags("agent", self.hook("Stop", stop_hook_active=False).stderr), self.told
        assert self.hook("Stop", stop_hook_active=True).exit_code == 0
        self.written_in_turn.clear()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_humans_line_is_blamed_and_no_agents_line_is_missed(project, monkeypatch, seed):
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    day = Day(project, seed)
    for _ in range(3):
        for _ in range(9):
            author = day.random.choice(["agent"] * 4 + ["human"] * 4 + ["tool"])
            day.edit() if author == "tool" else day.step(author)
        day.end_turn()
