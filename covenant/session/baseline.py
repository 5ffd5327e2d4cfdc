"""The baseline: protected files that changed between calls with no witnessed call to explain it."""

from __future__ import annotations

import time

from covenant.core import files
from covenant.session.images import changed_at
from covenant.session.watch import differences, scan, watched_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.judge.protection import Protection
    from covenant.session.watch import State
    from covenant.session.workspace import Workspace

# An approved write can wait at the host's permission prompt while other calls go by.
_EXCUSE_SECONDS = 15 * 60
_CLOCK_SLACK_SECONDS = 0.02


class Baseline:
    """Takes the state of the watched files, to be compared with the last one and then saved."""

    def __init__(self, workspace: Workspace, protection: Protection) -> None:
        self._file = f"{workspace.project.state}/baseline"
        self._saved = files.load_state(self._file)
        self._time = time.time()
        self._earlier: State = self._saved["files"] if self._saved else {}
        excuses = self._saved["excused"] if self._saved else {}
        self._excused = {path: until for path, until in excuses.items() if until > self._time}
        self._watched = watched_paths(workspace, workspace.project, protection)
        self._later = scan([*self._watched, *self._earlier], self._earlier)
        self.state = scan(self._watched, self._later) if len(self._later) > len(self._watched) else self._later

    @property
    def existed(self) -> bool:
        return self._saved is not None

    def unexplained(self) -> list[str]:
        if not self._saved or self._earlier == self._later:
            return []
        changed = [path for path in differences(self._earlier, self._later) if not self._only_newly_watched(path)]
        excuses = [excuse for excuse in self._excused if any(files.within(path, excuse) for path in changed)]
        for excuse in excuses:
            del self._excused[excuse]
        return [path for path in changed if not any(files.within(path, excuse) for excuse in excuses)]

    def _only_newly_watched(self, path: str) -> bool:
        """A new entry, or `git add`, brings old files into view."""
        return (
            path not in self._earlier and changed_at(self._later[path][0]) < self._saved["time"] - _CLOCK_SLACK_SECONDS
        )

    def excuse(self, paths: list[str]) -> None:
        self._excused |= dict.fromkeys(paths, self._time + _EXCUSE_SECONDS)

    def save(self) -> None:
        if not self._saved or (self._saved["files"], self._saved["excused"]) != (self.state, self._excused):
            files.save_state(self._file, {"files": self.state, "excused": self._excused, "time": self._time})
