"""What a call's command shows of itself, together with the scripts that it names."""

import functools
import os
import re

from msgspec import Struct

from covenant.agent.disk_tree import effects_of
from covenant.agent.observations import disk_side
from covenant.core import files
from covenant.shell.effects import Effects

_FILE_NAME = re.compile(r"[\w.+-]+")
_SHELLS = ("sh", "bash", "zsh", "dash")
_MERGING = ("git merge", "git pull", "git rebase", "git cherry-pick", "git stash", "git am", "git apply")
_MAX_SCRIPT_BYTES = 64 << 10


class CallText(Struct, dict=True):
    command: str
    cwd: str
    mentions: list[str]  # The paths that a tool is given.

    @functools.cached_property
    def _effects(self) -> Effects:
        return effects_of(self.command, self.cwd)

    def unnamed(self, paths: list[str]) -> list[str]:
        """Those of these absolute paths that the call gives no sign of writing."""
        scripts = [_script(run.cwd, word) for run in self._effects.commands for word in run.argv[:2]]
        words = set(_FILE_NAME.findall("\n".join([self.command, *self.mentions, *scripts])))
        written = {write.real for write in self._effects.writes}
        unwritten = [path for path in paths if written.isdisjoint(files.ancestors(path))]
        return [path for path in unwritten if os.path.basename(path) not in words]

    def surely_merges_nothing(self) -> bool:
        """Whether all that the call runs is in plain sight, and no command of it brings in a commit or a stash."""
        line = self._effects
        shells = [run for run in line.commands if run.name in _SHELLS and len(run.argv) > 1]
        scripts = [effects_of(_script(run.cwd, run.argv[1]), run.cwd) for run in shells]
        if len(line.unknown) > len(scripts) or any(script.unknown or not script.commands for script in scripts):
            return False
        names = {run.name for effects in (line, *scripts) for run in effects.commands}
        return "git commit" in names and names.isdisjoint(_MERGING)


def _script(folder: str, word: str) -> str:
    path = os.path.join(folder, word)
    is_small = os.path.isfile(path) and os.path.getsize(path) <= _MAX_SCRIPT_BYTES
    text = disk_side(os.path.realpath(path)) if is_small else ""
    return text if isinstance(text, str) else ""
