"""Questions to git about the repository that a command works in.

Revisions and pathspecs are the only text of the command that reaches git, and never where an option could stand.
"""

from __future__ import annotations

import os

from covenant.shell.overlay import join
from covenant.shell.state import LIKELY
from covenant.shell.values import UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.effects import Write
    from covenant.shell.invocation import Invocation

History = list[tuple[str, "GitView", list[str]]]
"""What git commands earlier on the line did. It is applied to git's answers only when a later one asks."""

_QUERY_COST = 2000
_MAX_PATHSPECS = 2000


class GitView:
    """Paths that come back are absolute. A question that git cannot answer gives no paths and marks the call."""

    def __init__(self, call: Invocation) -> None:
        self.call, self.cwd = call, call.real(".")
        self.history: History = list(call.shell.git or ())
        self.stashed: list[Write] = []  # What this command put away, which a later `git stash pop` undoes.
        self._root: str | None = None

    def remember(self, event: str, args: list[str] | None = None) -> None:
        shell = self.call.shell
        shell.effects.side_effects, self.call.state.status = True, LIKELY
        if event and len(self.history) < 50:
            shell.git = [*self.history, (event, self, args or [])]

    def did(self, *events: str) -> bool:
        return any(event in events for event, _, _ in self.history)

    def ask(self, *args: str) -> str | None:
        overlay = self.call.overlay
        if overlay.disk is None or not known(self.cwd) or not all(map(known, args)) or len(args) > _MAX_PATHSPECS:
            return None
        overlay.budget.spend(_QUERY_COST)
        output = overlay.disk.git(self.cwd, *args)
        return None if output is None else os.fsdecode(output)

    @property
    def root(self) -> str:
        if self._root is None:
            self._root = (self.ask("rev-parse", "--show-toplevel") or UNKNOWN).rstrip("\n")
        return self._root

    def commit(self, name: str) -> str | None:
        """The id of the commit or tree that a name stands for."""
        name = "@{-1}" if name == "-" else name
        return (self.ask("rev-parse", "--verify", "-q", "--end-of-options", name) or "").strip("^\n") or None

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
        fields = self._fields(args + ["--ignored=matching"] * ignored, pathspecs)
        letters = {join(self.root, field[3:]): field[:2] for field in fields}
        for event, earlier, details in self.history:
            if earlier.root == self.root:
                letters = earlier._replay(event, details, letters, self, pathspecs)
        return letters

    def _replay(
        self, event: str, details: list[str], letters: dict[str, str], asker: GitView, pathspecs: list[str]
    ) -> dict[str, str]:
        if event in ("add", "add-tracked"):
            added = self.paths(["ls-files", "-zcmo", "--exclude-standard", "--full-name"], details)
            staged = [path for path in added if path in letters and (event == "add" or letters[path] != "??")]
            return letters | {path: "A " if letters[path] == "??" else "M " for path in staged}
        if event in ("commit", "commit-all"):
            kept = ("??", "!!") if event == "commit-all" else ("??", "!!", " M", " D", "MM", "AM")
            return {path: code for path, code in letters.items() if code in kept}
        if event == "rewind":
            return letters | dict.fromkeys(asker.between(details[0], "HEAD", pathspecs), "MM")
        if event == "unstage":
            return {path: code if code in ("??", "!!") else "MM" for path, code in letters.items()}
        return letters

    def modified(self, pathspecs: list[str], staged_too: bool = True) -> list[str]:
        """Tracked files with work that no commit holds."""
        letters = self.status(pathspecs)
        return [path for path, code in letters.items() if code != "??" and (staged_too or code[1] != " ")]

    def differing(self, revision: str, pathspecs: list[str]) -> list[str]:
        """The files that would change if the work tree took them from that revision."""
        explicit = not {".", ":/"}.intersection(pathspecs)
        commit = self.commit(revision)
        if commit is None or (explicit and self.did("move") and revision != "HEAD"):
            self.call.unknown(pathspecs, f"what {revision} holds is not known")
            return self.tracked(pathspecs) if explicit else self.modified(pathspecs)
        return list(dict.fromkeys(self.between(commit, "HEAD", pathspecs) + self.modified(pathspecs)))
