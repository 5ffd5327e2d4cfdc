"""Where the package and its data folders are."""

import os
import sys

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def data_path(*parts: str) -> str:
    """A path below `adapters`, `docs`, `hooks` or `schema`: inside an installed wheel, beside a source checkout."""
    bundled = f"{PACKAGE}/_data"
    root = bundled if os.path.isdir(bundled) else os.path.dirname(PACKAGE)
    return os.path.join(root, *parts)


def host_names() -> list[str]:
    """A host is a folder under `adapters`."""
    return sorted(entry.name for entry in os.scandir(data_path("adapters")) if entry.is_dir())


def own_code() -> list[str]:
    """The places whose content a hook call runs or believes: the package, its programs, and the residents' folder."""
    places = [PACKAGE, f"{os.path.dirname(PACKAGE)}/_pdks_launcher.py", os.path.expanduser("~/.local/state/pdks")]
    places.append(f"{os.path.dirname(sys.executable)}/ast-grep")
    if os.path.basename(sys.argv[0]) in ("pdks", "polydeukes"):
        places.append(os.path.abspath(sys.argv[0]))
    return places
