"""Where the package and its data folders are."""

import os
import sys
import sysconfig
from collections.abc import Iterator

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def data_path(*parts: str) -> str:
    """A path below `adapters`, `docs`, `hooks` or `schema`: inside an installed wheel, beside a source checkout."""
    bundled = f"{PACKAGE}/_data"
    root = bundled if os.path.isdir(bundled) else os.path.dirname(PACKAGE)
    return os.path.join(root, *parts)


def host_names() -> list[str]:
    """A host is a folder under `adapters`."""
    return sorted(entry.name for entry in os.scandir(data_path("adapters")) if entry.is_dir())


def ast_grep_places() -> list[str]:
    """Where the program is looked for, up to the place that has it. A file put in an earlier one would be run."""
    places = []
    for folder in _script_folders():
        places.append(os.path.join(folder, "ast-grep"))
        if os.access(places[-1], os.X_OK):
            break
    return places


def _script_folders() -> Iterator[str]:
    yield os.path.dirname(sys.executable)
    yield sysconfig.get_path("scripts")
    yield sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))


def own_code() -> list[str]:
    """The places whose content a hook call runs or believes: the package, its programs, and the residents' folder."""
    places = [PACKAGE, f"{os.path.dirname(PACKAGE)}/_pdks_launcher.py", os.path.expanduser("~/.local/state/pdks")]
    places += ast_grep_places()
    if os.path.basename(sys.argv[0]) in ("pdks", "polydeukes"):
        places.append(os.path.abspath(sys.argv[0]))
    return places
