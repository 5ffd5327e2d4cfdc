"""One thing that the doctor has looked at."""

from __future__ import annotations

from typing import NamedTuple

OK, WARNING, BROKEN = "ok", "warning", "broken"


class Check(NamedTuple):
    """Only a gate that is not working is `broken`. Whatever is not `ok` has a fix."""

    status: str
    subject: str
    message: str
    fix: str = ""
    details: tuple[str, ...] = ()
