"""Questions to git about the repository that a command works in.

Revisions and pathspecs are the only text of the command that reaches git, and never where an option could stand.
"""

import os

from covenant.shell.effects import Write
from covenant.shell.invocation import Invocation
from covenant.shell.machine import GitStep
from covenant.shell.overlay import join
from covenant.shell.state import LIKELY
from covenant.shell.values import UNKNOWN, known

"""What git commands earlier on the line did. It is applied to git's answers only when a later one asks."""

_QUERY_COST = 2000
_MAX_PATHSPECS = 2000
_MAX_STEPS = 50
UNTRACKED = ("??", "!!")


class GitView:
    """Paths that come back are absolute. A question that git cannot answer gives no paths and marks the call."""

    def __init__(self, call: Invocation, cwd: str = "") -> None:
        self.call = call
        self.cwd = cwd or call.real(".")
        self.history = list(call.shell.git_steps)

    def remember(self, event: str = "", args: list[str] | None = None, stashed: list[Write] | None = None) -> None:
        """The command changes the repository. An `event` also changes what later ones are told."""
        self.call.has_side_effects()
        self.call.state.status = LIKELY
        if event and len(self.history) < _MAX_STEPS:
            self.call.shell.git_steps = [*self.history, GitStep(event, self.cwd, args or [], stashed or [])]

    def did(self, event: str) -> bool:
        return any(step.event == event for step in self.history)

    def ask(self, *args: str) -> str | None:
        overlay = self.call.overlay
        if overlay.disk is None or not known(self.cwd) or not all(map(known, args)) or len(args) > _MAX_PATHSPECS:
            return None
        overlay.budget.spend(_QUERY_COST)
        output = overlay.disk.git(self.cwd, *args)
        if output is None:
            return None
        return os.fsdecode(output)

    @property
    def root(self) -> str:
        roots = self.call.shell.git_roots
        if self.cwd not in roots:
            roots[self.cwd] = (self.ask("rev-parse", "--show-toplevel") or UNKNOWN).rstrip("\n")
        return roots[self.cwd]

    def commit(self, name: str) -> str | None:
        """The id of the commit or tree that a name stands for."""
        if name == "-":
            name = "@{-1}"
        found = self.ask("rev-parse", "--verify", "-q", "--end-of-options", name) or ""
        return found.strip("^\n") or None

    def _fields(self, args: list[str], pathspecs: list[str]) -> list[str]:
        output = self.ask(*args, "--", *pathspecs)
        if output is None:
            self.call.unknown(pathspecs, f"what {self.call.name} would touch is not known")
        return (output or "").split("\0")[:-1]

    def paths(self, args: list[str], pathspecs: list[str]) -> list[str]:
        return [join(self.root, name) for name in self._fields(args, pathspecs)]

    def tracked(self, pathspecs: list[str]) -> list[str]:
        return self.paths(["ls-files", "-z", "--full-name"], pathspecs)

    def between(self, old: str, new: str, pathspecs: list[str]) -> list[str]:
        return self.paths(
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--end-of-options", old, new], pathspecs
        )

    def status(self, pathspecs: list[str], ignored: bool = False) -> dict[str, str]:
        """The two letters of `git status --porcelain` for each path, as the line has left them."""
        args = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", "-uall"]
        if ignored:
            args.append("--ignored=matching")
        letters = {join(self.root, field[3:]): field[:2] for field in self._fields(args, pathspecs)}
        for step in self.history:
            if GitView(self.call, step.cwd).root == self.root:
                self._replay(step, letters, pathspecs)
        return letters

    def _replay(self, step: GitStep, letters: dict[str, str], pathspecs: list[str]) -> None:
        """Change the letters as an earlier command would have."""
        tracked = [path for path, code in letters.items() if code not in UNTRACKED]
        if step.event in ("add", "add-tracked"):
            there = GitView(self.call, step.cwd)
            for path in set(there.paths(["ls-files", "-zcmo", "--exclude-standard", "--full-name"], step.args)):
                if letters.get(path, "??") != "??":
                    letters[path] = "M "
                elif path in letters and step.event == "add":
                    letters[path] = "A "
        elif step.event in ("commit", "commit-all"):
            for path in tracked:
                if step.event == "commit-all" or letters[path] not in (" M", " D", "MM", "AM"):
                    del letters[path]
        elif step.event == "rewind":
            letters |= dict.fromkeys(self.between(step.args[0], "HEAD", pathspecs), "MM")
        elif step.event == "unstage":
            letters |= dict.fromkeys(tracked, "MM")

    def modified(self, pathspecs: list[str], staged_too: bool = True) -> list[str]:
        """Tracked files with work that no commit holds."""
        letters = self.status(pathspecs)
        return [path for path, code in letters.items() if code != "??" and (staged_too or code[1] != " ")]

    def differing(self, revision: str, pathspecs: list[str]) -> list[str]:
        """The files that would change if the work tree took them from that revision."""
        explicit = {".", ":/"}.isdisjoint(pathspecs)
        commit = self.commit(revision)
        if commit is None or (explicit and self.did("move") and revision != "HEAD"):
            self.call.unknown(pathspecs, f"what {revision} holds is not known")
            if explicit:
                return self.tracked(pathspecs)
            return self.modified(pathspecs)
        return list(dict.fromkeys(self.between(commit, "HEAD", pathspecs) + self.modified(pathspecs)))

    def file_named(self, operand: str) -> str:
        """The path that `PATH` or `REVISION:PATH` stands for."""
        _, colon, path = operand.rpartition(":")
        if colon and not path.startswith(("./", "../")):
            return join(self.root, path)
        return path
