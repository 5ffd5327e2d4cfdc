"""Where the package's data folders are."""

from __future__ import annotations

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def data_path(*parts: str) -> str:
    """A path below `adapters`, `docs`, `hooks` or `schema`: inside an installed wheel, beside a source checkout."""
    bundled = f"{PACKAGE}/_data"
    return os.path.join(bundled if os.path.isdir(bundled) else os.path.dirname(PACKAGE), *parts)


def host_names() -> list[str]:
    """A host is a folder under `adapters`."""
    return sorted(entry.name for entry in os.scandir(data_path("adapters")) if entry.is_dir())
