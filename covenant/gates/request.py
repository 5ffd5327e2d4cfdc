"""What `pdks covenant check` is asked to do."""

from __future__ import annotations


class Request:
    domain: str = "staged"  # Or worktree, range, diff, or input for an observation in JSON.
    range: str = ""
    stdin: bytes = b""
    enforce: str | None = None
    layer: str | None = None  # Absolute, as is `log_path`.
    log_path: str | None = None
    approved_by: str | None = None
    format: str = "text"

    def __init__(self, cwd: str, **options: object) -> None:
        self.cwd = cwd
        vars(self).update(options)
