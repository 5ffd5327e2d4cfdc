"""What `pdks covenant check` is asked to do."""

from enum import StrEnum

from msgspec import Struct

from covenant.check.push import PendingPush
from covenant.core.verdict import Level


class Domain(StrEnum):
    """Where the change comes from."""

    STAGED = "staged"
    WORKTREE = "worktree"
    RANGE = "range"
    ALL = "all"  # The work tree, as if all its files were new.
    MESSAGE = "message"  # The message of the commit that is being made.
    PUSH = "push"  # The commits that are about to leave.
    DIFF = "diff"
    INPUT = "input"  # An observation in JSON.


class CheckRequest(Struct, frozen=True):
    cwd: str
    domain: Domain = Domain.STAGED
    range: str = ""
    push: PendingPush = PendingPush()
    message_file: str = ""
    stdin: bytes = b""
    enforce: Level | None = None
    layer: str | None = None  # Absolute, as is `log_path`.
    log_path: str | None = None
    approved_by: str | None = None
    unattended: bool = False  # No person takes part, so nothing can be approved.
    format: str = "text"
    paths: tuple[str, ...] = ()  # Absolute. If any are given, only these are judged.
    rules: tuple[str, ...] = ()  # Likewise.
