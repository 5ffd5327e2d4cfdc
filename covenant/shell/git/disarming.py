"""The settings of git that keep its hooks from running, or point it at another work tree."""

DISARMING_KEYS = ("core.hookspath", "core.worktree", "core.bare", "include.", "includeif.", "hook.")
DISARMING_SECTIONS = frozenset(key.partition(".")[0] for key in DISARMING_KEYS)


def disarms(key: str, value: str) -> bool:
    """Whether git with this setting may commit without running the gate."""
    key = key.lower()
    if key == "core.bare":  # Every repository has this key, and only true takes the work tree away.
        return value.lower() not in ("false", "no", "off", "0")
    return key.startswith(DISARMING_KEYS)
