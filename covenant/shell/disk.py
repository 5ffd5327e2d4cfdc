"""All that the analysis may ask of the world. Paths are absolute, and no answer raises."""

import os
from typing import Protocol

FILE, FOLDER, LINK = "file", "folder", "link"


class Disk(Protocol):
    def status(self, path: str) -> os.stat_result | None:
        """As `lstat`."""

    def link_target(self, path: str) -> str:
        """The text of a symbolic link."""

    def entries(self, path: str) -> dict[str, str]:
        """The names in a folder, each with FILE, FOLDER or LINK."""

    def read(self, path: str, limit: int) -> bytes | None:
        """The content of a regular file of at most `limit` bytes."""

    def git(self, cwd: str, *args: str) -> bytes | None:
        """The output of a git command that only reads, in English; None if it failed."""
