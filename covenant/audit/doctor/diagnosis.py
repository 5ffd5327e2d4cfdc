"""What the doctor has to say."""

from enum import StrEnum

import msgspec


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    BROKEN = "broken"  # Only for a gate that is not working.


class Diagnosis(msgspec.Struct, frozen=True):
    """Of one thing that was looked at. Whatever is not `ok` has a fix."""

    status: Health
    subject: str
    message: str
    fix: str = ""
    details: tuple[str, ...] = ()


class Examination(msgspec.Struct, frozen=True):
    healthy: bool
    checks: list[Diagnosis]
