"""Telling from its text whether a hook, or a hook manager's config, runs pdks."""

import contextlib
import json
import os
import re
import shlex

# How a hook calls the original Polydeukes, whose commands have the same names.
THROUGH_NODE = r"(node_modules/\.bin/|\b(npx|bunx|yarn|pnpm|npm) +((exec|dlx|run|-[\w-]*) +)*)(pdks|polydeukes)\b"

_CHECK = re.compile(r"[^#]*\b(?:covenant|pdks\W?|polydeukes|judge) check\b(.*)")
_PUBLISHED = re.compile(r"[^#]*\bid\W+pdks(-[\w-]+)?(?![\w-])")
_FOLDER = re.compile(r"""(?:\bcd\s+|^folder=|^\s*root:\s*)((?:'[^']*'|"[^"]*"|\\.|[^\s;&|)'"])+)""")
_QUOTED_VALUE = re.compile(r'\s*(?:entry|run)\s*[:=]\s*(".*")\s*')


def calls_pdks(text: bytes | None, hook: str) -> bool:
    """Whether it runs the check that belongs to this hook."""
    return bool(_checked_folders(text, hook))


def gates(text: bytes | None, hook: str, folder: str) -> bool:
    """Whether it does so in this folder, which is named from the repository's top."""
    return folder in _checked_folders(text, hook)


def _checked_folders(text: bytes | None, hook: str) -> list[str]:
    lines = [line for line in os.fsdecode(text or b"").splitlines() if not line.lstrip().startswith("#")]
    checked = []
    current = "."
    ids = 0
    for line in map(_unquoted, lines):
        here = _folder_named(line)
        check = _CHECK.match(line)
        published = _PUBLISHED.match(line)
        if check:
            if _hook_of(check[1]) == hook and not re.search(THROUGH_NODE, line):
                checked.append(here or current)
        elif published:
            ids += _hook_of(published[1] or "") == hook
        elif here and _only_changes_folder(line):
            current = here
    if ids > len(checked):  # A manager's hook that has an id and no command is the published one, run at the top.
        checked.append(".")
    return checked


def _hook_of(rest: str) -> str:
    """From the options of a check, or the end of an id."""
    if re.search(r"--message\b|-commit-msg$", rest):
        return "commit-msg"
    if re.search(r"--push\b|-pre-push$", rest):
        return "pre-push"
    return "pre-commit"


def _unquoted(line: str) -> str:
    """A command in double quotes reads the same in YAML, TOML and JSON."""
    quoted = _QUOTED_VALUE.fullmatch(line)
    with contextlib.suppress(ValueError):
        if quoted:
            return str(json.loads(quoted[1]))
    return line


def _folder_named(line: str) -> str | None:
    """The last one that the line enters, unless a variable names it."""
    names = _FOLDER.findall(_unwrapped(line))
    literal = [name for name in names if "$" not in name or name.startswith("'")]
    if not literal:
        return None
    return os.path.normpath("".join(_words(literal[-1])))


def _only_changes_folder(line: str) -> bool:
    rest = _FOLDER.sub("", line).partition("|| exit")[0]
    return not re.search(r"[;&|]", rest)


def _unwrapped(line: str) -> str:
    """The script of an `sh -c`, or else the line."""
    rest = line.partition("sh -c ")[2]
    words = _words(rest) or _words(rest.rstrip('"'))
    return words[0] if words else line


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return []
