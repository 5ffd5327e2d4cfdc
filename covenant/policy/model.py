"""A compiled policy. It is plain data, so that it can be cached and loaded without the compiler."""

from __future__ import annotations

from covenant.core import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.core.scopes import Scope

    Data = dict[str, Any]


class Rule:
    """The fields decide whether the rule applies. The plan stays JSON text until it does."""

    label: str
    levels: dict[str, str]  # For each surface on which the rule runs.
    git_level: str  # `adapters.git.enforce` of the file that defines it.
    world: str  # "file", "call" or "any".
    paths: Scope
    path_literal: str  # Text that every path in scope holds.
    scope_is_tame: bool  # No path of ordinary length can make it stall.
    guard: list[str] | None  # A pattern. If the lines that differ, or the commands run, lack it, the rule passes.
    reads_text: bool
    reads_history: bool
    defined_at: str
    defined_by_pack: bool = False
    source: str
    notes: str
    _plan: Data | None = None

    def __init__(self, data: Data) -> None:
        self.__dict__ = data

    @property
    def plan(self) -> Data:
        if self._plan is None:
            self._plan = jsontext.loads(self.source)
        return self._plan

    @property
    def about(self) -> Data:
        """`description`, `summary`, `examples` and `needs_change_set`, which judging does not use."""
        about: Data = jsontext.loads(self.notes)
        return about


class Policy:
    config_path: str  # Relative to the project's root.
    drafts: list[list[str]]  # Id and why.
    protected: list[Data]  # The listed entries, then the policy's own files.
    lookalikes: list[Data]  # Other names that a config or lock can have; one planted in a subfolder would govern it.
    waivers: list[Data]
    languages: dict[str, Data]
    git_level: str
    token: str  # Empty with no `witness` block.
    ttl_minutes: float
    log_path: str | None
    masks: list[str]

    def __init__(self, data: Data, files: dict[str, bytes], digest: str) -> None:
        vars(self).update(data)
        self.rules = [Rule(rule) for rule in data["rules"]]
        self.files = files  # What it was compiled from.
        self.digest = digest

    @property
    def protected_paths(self) -> list[str]:
        """The entries that hold on every surface, the config file included."""
        return [entry["name"] for entry in self.protected if not entry["git_only"]]
