"""A compiled policy. It is plain data, so that it can be cached and loaded without the compiler."""

import binascii
import functools
import json
import zlib
from typing import TypeVar

import msgspec
from msgspec import Struct

from covenant.core.patterns import Screen
from covenant.core.scopes import Scope
from covenant.core.verdict import Level, Stage
from covenant.rules.plan import RulePlan
from covenant.rules.subject import SubjectKind

T = TypeVar("T")


def stored(record: Struct) -> str:
    """As compressed text, since every call reads all rules, and a pack's repeat themselves for each language."""
    # msgspec's own codec refuses a lone surrogate, and the infinity that a predicate may compare to.
    as_json = json.dumps(msgspec.to_builtins(record), separators=(",", ":"))
    return binascii.b2a_base64(zlib.compress(as_json.encode()), newline=False).decode()


def _restored(text: str, kind: type[T]) -> T:
    return msgspec.convert(json.loads(zlib.decompress(binascii.a2b_base64(text))), kind)


class Example(Struct, frozen=True, omit_defaults=True):
    """A change to one file or to several, a command, a commit message, a branch, a read or a tool's name."""

    path: str | None = None
    pre: str | None = None
    post: str | None = None
    command: str | None = None
    files: list["Example"] = []
    message: str | None = None
    branch: str | None = None
    read: str | None = None
    tool: str | None = None


class RuleNotes(Struct, frozen=True):
    """What is known about a rule that judging does not use."""

    description: str  # Of a declaration, for `pdks explain`.
    summary: str  # Of a short rule, for that and for an agent's brief.
    written: dict[str, object]  # The rule's entry, less its examples.
    examples: dict[str, list[Example]]  # Under `breaks` and `passes`.
    needs_change_set: bool


class Rule(Struct, frozen=True, eq=False, dict=True, kw_only=True, array_like=True):
    """The fields decide whether the rule applies. The plan stays stored until it does."""

    label: str
    levels: dict[Stage, Level]  # For each stage at which the rule runs.
    git_level: Level  # `adapters.git.enforce` of the file that defines it.
    subject_kind: SubjectKind
    paths: Scope
    path_literal: str  # Text that every path in scope holds.
    screen: Screen | None  # If the lines that differ, or the commands run, lack it, the rule passes.
    needs_a_secret: bool = False  # If the lines that differ hold none, the rule passes.
    reads_text: bool
    reads_syntax: bool = False
    reads_history: bool
    runs_command: bool = False
    compares_lines: bool  # Text that stays the same cannot break it.
    only_additions: bool  # Nor can text that goes.
    defined_at: str
    defined_by_pack: bool = False
    inline_waivers: bool = False  # Whether the file that brings it in lets a comment waive it.
    source: str
    notes: str

    @property
    def level(self) -> Level:
        """As the config states it, which is the level of its first stage."""
        return next(iter(self.levels.values()))

    @property
    def judges_commits(self) -> bool:
        is_on_calls = self.subject_kind in (SubjectKind.CALL, SubjectKind.TOOL, SubjectKind.READ)
        return Stage.GIT in self.levels and not is_on_calls

    @functools.cached_property
    def plan(self) -> RulePlan:
        return _restored(self.source, RulePlan)

    @property
    def about(self) -> RuleNotes:
        return _restored(self.notes, RuleNotes)


class ProtectedEntry(Struct, frozen=True):
    name: str
    defined_at: str
    git_level: Level
    scope: Scope | None = None  # If the name is a pattern.
    git_only: bool = False
    is_policy: bool = False  # Whether it is one of the policy's own files.
    level: Level = Level.BLOCK
    why: str = ""


class Waiver(Struct, frozen=True):
    rule: str
    scope: Scope
    match: str | None
    reason: str
    expires: str | None  # The last day, as YYYY-MM-DD.
    defined_at: str
    required: list[list[str]]  # Wherever it fits, the path or the line holds one text of each list.


class Language(Struct, frozen=True, rename="camel"):
    production_glob: str | list[str]
    test_cmd: str


class Policy(Struct, frozen=True, eq=False, kw_only=True):
    config_path: str  # Relative to the policy's folder.
    rules: list[Rule]
    drafts: list[list[str]]  # Id and why.
    protected: list[ProtectedEntry]  # The listed entries, then the policy's own files.
    # Other names that a config or lock can have. One that is planted in a subfolder would govern it.
    lookalikes: list[ProtectedEntry]
    waivers: list[Waiver]
    languages: dict[str, Language]
    git_level: Level
    token: str  # Empty with no `witness` block.
    ttl_minutes: float
    log_path: str | None
    files: dict[str, bytes] = {}  # What it was compiled from.
    digest: str = ""
    folder: str = ""  # Where it lies, from the project that is judged: empty, or as "web/" or "../".

    @property
    def protected_paths(self) -> list[str]:
        """The entries that hold at every stage, the config file included."""
        return [entry.name for entry in self.protected if not entry.git_only]
