"""A compiled policy. It is plain data, so that it can be cached and loaded without the compiler."""

import functools
from typing import Any

from msgspec import Struct

from covenant.core import jsontext
from covenant.core.scopes import Scope
from covenant.core.verdict import Level, Stage

Data = dict[str, Any]


class Rule(Struct, frozen=True, eq=False, dict=True, kw_only=True):
    """The fields decide whether the rule applies. The plan stays JSON text until it does."""

    label: str
    levels: dict[Stage, Level]  # For each stage at which the rule runs.
    git_level: Level  # `adapters.git.enforce` of the file that defines it.
    world: str  # "file", "call" or "any".
    paths: Scope
    path_literal: str  # Text that every path in scope holds.
    guard: list[str] | None  # A pattern. If the lines that differ, or the commands run, lack it, the rule passes.
    reads_text: bool
    reads_history: bool
    compares_lines: bool  # Text that stays the same cannot break it.
    only_additions: bool  # Nor can text that goes.
    defined_at: str
    defined_by_pack: bool = False
    source: str
    notes: str

    @functools.cached_property
    def plan(self) -> Data:
        plan: Data = jsontext.loads(self.source)
        return plan

    @property
    def about(self) -> Data:
        """`description`, `summary`, `examples` and `needs_change_set`, which judging does not use."""
        about: Data = jsontext.loads(self.notes)
        return about


class ProtectedEntry(Struct, frozen=True):
    name: str
    defined_at: str
    git_level: Level
    scope: Scope | None = None  # If the name is a pattern.
    git_only: bool = False
    is_policy: bool = False  # Whether it is one of the policy's own files.


class Waiver(Struct, frozen=True):
    rule: str
    scope: Scope
    match: str | None
    reason: str
    expires: str | None  # The last day, as YYYY-MM-DD.
    defined_at: str
    path_literal: str  # Text that every path in scope holds.
    line_literal: str  # Text that every line that matches holds.


class Policy(Struct, frozen=True, eq=False, kw_only=True):
    config_path: str  # Relative to the policy's folder.
    rules: list[Rule]
    drafts: list[list[str]]  # Id and why.
    protected: list[ProtectedEntry]  # The listed entries, then the policy's own files.
    # Other names that a config or lock can have. One that is planted in a subfolder would govern it.
    lookalikes: list[ProtectedEntry]
    waivers: list[Waiver]
    languages: dict[str, Data]
    git_level: Level
    token: str  # Empty with no `witness` block.
    ttl_minutes: float
    log_path: str | None
    masks: list[str]
    files: dict[str, bytes] = {}  # What it was compiled from.
    digest: str = ""
    folder: str = ""  # Where it lies, from the project that is judged: empty, or as "web/" or "../".

    @property
    def protected_paths(self) -> list[str]:
        """The entries that hold at every stage, the config file included."""
        return [entry.name for entry in self.protected if not entry.git_only]
