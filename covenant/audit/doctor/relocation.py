"""Turning each mention of a project's folders into the same place in a copy."""

import os
import re

from covenant.core.files import relative, within
from covenant.git.repository import Repository


class Relocation:
    """Every work tree of the repository becomes the copy, and its git directories become the copy's `.git`."""

    def __init__(self, repository: Repository, top: str) -> None:
        self._moves = dict.fromkeys(repository.work_trees(), top)
        self._moves[repository.common_dir] = f"{top}/.git"
        self._moves[repository.git_dir] = f"{top}/.git"
        self.originals = sorted(self._moves, key=len, reverse=True)  # The innermost first.
        choices = "|".join(map(re.escape, self.originals))
        self._mention = re.compile(rf"(?<![\w.~}})])({choices})(?![\w.-])")

    def of_path(self, path: str) -> str | None:
        """None for a path that leads outside the project, once its links are followed."""
        real = os.path.realpath(path)
        for original in self.originals:
            if within(real, original):
                return os.path.normpath(os.path.join(self._moves[original], relative(real, original)))
        return None

    def of_text(self, text: str) -> str:
        if not any(original in text for original in self.originals):
            return text
        return self._mention.sub(lambda found: self._moves[found[1]], text)

    def of_setting(self, value: str) -> str:
        """A variable's value may be a list of paths, which may reach the project through links."""
        parts = []
        for part in value.split(os.pathsep):
            moved = os.path.isabs(part) and self.of_path(part)
            parts.append(moved or self.of_text(part))
        return os.pathsep.join(parts)

    def leads_to_project(self, folder: str) -> bool:
        return any(within(original, folder) for original in self.originals)
