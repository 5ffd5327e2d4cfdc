"""`pdks test`: each rule against its own examples. Nothing is written."""

import functools
import os
import time
from collections.abc import Sequence

from msgspec.structs import replace

from covenant.agent.calls import CallObservation
from covenant.agent.disk_tree import effects_of
from covenant.agent.git_line import GitLine
from covenant.agent.lost_work import may_discard
from covenant.agent.work_trees import WorkTrees
from covenant.check.narrowing import only_rules
from covenant.check.user_commands import allowed_here
from covenant.core.observation import Change, CommitMessage, History
from covenant.core.scopes import Clause, Scope
from covenant.core.scratch import scratch_folder
from covenant.core.text import count, printable, shorten
from covenant.core.verdict import Level
from covenant.git.project import Project
from covenant.git.trees import SCRATCH_OPTIONS, Tree, stage_everything
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.masking import Mask
from covenant.judge.protection import Protection
from covenant.judge.rulebook import Rulebook
from covenant.policy.loader import disk_reader, load_policy
from covenant.policy.model import Example, Policy, Rule
from covenant.runner.running import run_commands
from covenant.shell.effects import Read


class _ExampleObservation(CallObservation):
    """The example is the whole change, made by the main agent in a session in which nothing has happened yet.

    What a command would lose does not depend on the clone: there is a human's work everywhere, and `main` is the
    remote's default branch.
    """

    def __init__(self, project: Project, rulebook: Rulebook, example: Example) -> None:
        super().__init__(WorkTrees(project), Protection(rulebook, project.root), project.root)
        files = [example, *example.files]
        self.changes = [Change.between(os.path.normpath(each.path), each.pre, each.post) for each in files if each.path]
        self.tool = example.tool
        if example.command:
            self.tool = "Bash"
            self.add_command(example.command, effects_of(example.command, project.root))
        if example.read:
            self.tool = "Read"
            path = os.path.normpath(os.path.join(project.root, os.path.expanduser(example.read)))
            self.tool_reads = lambda: [Read(path, path, False, "Read")]
        self.unjudged.clear()
        self.changed_paths = [change.path for change in self.changes]
        self.git_line = GitLine(self.effects, None)
        self.actor = {}
        self.base = "HEAD"
        self._example = example
        self.history = History(time.time() * 1000, {"toolCalls": [], "userMessages": []})

    def messages(self) -> list[CommitMessage]:
        return [CommitMessage(self._example.message.strip("\n"))] if self._example.message else super().messages()

    def branches(self) -> list[str] | None:
        return [self._example.branch] if self._example.branch else super().branches()

    def edits_by_hand(self, path: str, generator: str, generated: Clause) -> bool:
        return not self._example.command or super().edits_by_hand(path, generator, generated)

    def lost_work(self) -> list[str]:
        return ["whatever it reaches" for run in self.effects.commands if may_discard(run)]

    def has_file_in(self, clause: Clause) -> bool:
        return True

    def ignored(self, paths: set[str]) -> set[str]:
        """A pack's example may name a file, such as `.env`, that this project happens to ignore."""
        return set()

    def in_branch(self, branch: str, path: str) -> bool:
        return True

    def untested(self, language: str, command: str, scope: Scope) -> list[str]:
        return ["an example has no receipt"]


def run_examples(project: Project, only: Sequence[str] = ()) -> tuple[int, str]:
    policy = load_policy(disk_reader(project.root))
    if only:
        [policy] = only_rules([policy], only)
    lines = []
    total = 0
    for rule in policy.rules:
        for expected, examples in rule.about.examples.items():
            for number, example in enumerate(examples, 1):
                total += 1
                got, reason = _try(project, policy, rule, example)
                if got != expected:
                    subject = Mask().hide([_title(example)])[0]
                    which = f"{rule.label}: example {number} of `{expected}` ({shorten(subject, 120)})"
                    lines.append(f"{rule.defined_at}: {which} {reason}")
    untried = sum(not any(rule.about.examples.values()) for rule in policy.rules)
    summary = f"{count(total, 'example')}: {total - len(lines)} agree, {len(lines)} disagree"
    if untried:
        summary += f"; {count(untried, 'rule')} without examples"
    exit_code = 2 if lines else 0
    return exit_code, "".join(f"{printable(line)}\n" for line in (*lines, summary))


def _title(example: Example) -> str:
    names = [example.path, example.command, example.message, example.branch, example.read, example.tool]
    names += [each.path for each in example.files]
    return ", ".join(filter(None, names))


def _try(project: Project, policy: Policy, rule: Rule, example: Example) -> tuple[str, str]:
    rulebook = Rulebook.of_rule(rule, Level.BLOCK)
    observation = _ExampleObservation(project, rulebook, example)
    if rule.runs_command:
        with scratch_folder() as scratch:
            content = functools.partial(_work_tree_with, observation, scratch)
            run_commands(observation, [replace(policy, rules=[rule])], content, allowed_here)
        if not all(request.is_answered for request in observation.command_requests.values()):
            return "error", "was not run, since no human has approved the rule's command yet"
    verdict = decide(judge(rulebook, observation))
    refusals = verdict.refusals()
    if refusals and all(finding.code == "rule-broken" for finding in refusals):
        return "breaks", f"breaks the rule: {refusals[0].message}"
    if refusals:
        return "error", f"fails: {refusals[0].message}"
    if verdict.passed or verdict.findings():
        return "passes", "passes the rule"
    if verdict.rulings:
        return "passes", "is skipped by the rule"
    return "passes", "is outside the rule's scope"


def _work_tree_with(example: _ExampleObservation, scratch: str) -> Tree:
    staged = stage_everything(example.project.git, scratch)
    for change in example.changes:
        path, post = example.project.prefix + change.path, change.sides()[1]
        if isinstance(post, str):
            blob = staged.run("hash-object", "-w", "--stdin", stdin=post.encode(errors="replace")).decode().strip()
            staged.run(*SCRATCH_OPTIONS, "update-index", "--add", "--replace", "--cacheinfo", "100644", blob, path)
        else:
            staged.run(*SCRATCH_OPTIONS, "update-index", "--force-remove", "--", path)
    return Tree(staged)
