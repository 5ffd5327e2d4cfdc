"""What the events of an agent's session share. Each part is built once, when an event first asks for it."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from covenant.agent.approval import SessionApprovals
from covenant.agent.snapshots import Store, locked
from covenant.agent.transcript import Transcript
from covenant.agent.trusted_policy import TrustedPolicy, governing_project
from covenant.agent.turn import Turn
from covenant.agent.undo import Undo
from covenant.agent.watched import Watched
from covenant.agent.work_trees import WorkTrees
from covenant.core import files
from covenant.core.errors import Failure
from covenant.core.files import folders_above
from covenant.core.verdict import Stage
from covenant.git import nested
from covenant.git.project import Project
from covenant.git.trees import Tree
from covenant.hosts.events import HookEvent
from covenant.hosts.model import EventKind
from covenant.judge.protection import Protection
from covenant.judge.rulebook import Rulebook
from covenant.policy.discovery import find_root
from covenant.policy.model import Policy

# The host names a session, never its agent. A call in this one is judged like any other, and nothing of it is kept.
PROBE_SESSION = "pdks-doctor-probe"


def project_of(event: HookEvent, root: str | None) -> Project:
    named = root or event.project_dir
    project = governing_project(named or os.getcwd())
    if not (named or find_root(project.root, project.root)) and find_root(event.cwd, None):
        return governing_project(event.cwd)
    return project


def note_file(project: Project, *key: str) -> str:
    """For a small fact that one event leaves for a later one."""
    return f"{project.state}/notes/{files.digest(' '.join(key))}"


def in_top_session(project: Project, event: HookEvent) -> HookEvent:
    """A subagent's subagent belongs to the human's session too. Its parent has passed here, to start it."""
    top = files.load_state(note_file(project, "session of", event.session_id), str) or event.session_id
    files.save_state(note_file(project, "session of", event.agent_id or ""), top)
    return replace(event, session_id=top)


class Session:
    def __init__(self, event: HookEvent, project: Project, log: str | None, runaway: Failure | None = None) -> None:
        """`runaway` is the rule that ended this event's first worker. No rule is judged after it."""
        self.event, self.project, self.runaway = event, project, runaway
        self.is_probe = event.session_id == PROBE_SESSION
        self.transcript = None
        if event.has_history and event.transcript_path:
            self.transcript = Transcript(event.transcript_path, event.agent_id, f"{project.state}/history")
        by_agent = event.kind in (EventKind.AFTER, EventKind.INTERRUPT)
        self.policy = TrustedPolicy(project, by_agent=by_agent, remember=not self.is_probe)
        self.approvals = SessionApprovals(event, project, self.transcript, self.policy, remember=not self.is_probe)
        # An agent's config must not be able to send the records elsewhere.
        self.log = project.log_path(next(iter(self.policy.trusted), None), log)
        self.turn = Turn(project, event.session_id)
        self.unchecked: list[str] = []  # Why something could not be checked, where that refuses nothing.
        self._stores: dict[str, Store] = {}

    @functools.cached_property
    def work_trees(self) -> WorkTrees:
        return WorkTrees(self.project)

    @functools.cached_property
    def rulebook(self) -> Rulebook:
        return self.project.rulebook(self.policy.policies, Stage.BEFORE)

    @functools.cached_property
    def protection(self) -> Protection:
        return Protection(self.rulebook, self.project.root)

    @functools.cached_property
    def watched(self) -> Watched:
        return Watched(self.work_trees, self.protection, self.log, may_ask_git=self.event.kind != EventKind.BEFORE)

    @functools.cached_property
    def undo(self) -> Undo:
        return Undo(self.project, self.event.session_id)

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        """A failure in here is told to the human, and must not hide what the other checks find."""
        try:
            yield
        except (Failure, OSError) as error:
            self.unchecked.append(str(error))

    def tree_now(self, store: Store) -> Tree:
        with locked(self.project):
            return Tree(store.git, store.take(self.watched).tree)

    def store(self, root: str) -> Store:
        if root not in self._stores:
            self._stores[root] = Store(self.project, self.work_trees.project_at(root))
        return self._stores[root]


def policies_below(project: Project, paths: Iterable[str]) -> list[Policy]:
    """Those in the folders between the root and these paths. Raises ConfigError."""
    return nested.policies_on_disk(project, folders_above(paths))
