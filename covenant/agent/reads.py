"""The files whose content a call is given, or would print."""

import functools
import glob
import os
import re
import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from covenant.agent.disk_tree import effects_of
from covenant.agent.work_trees import WorkTrees
from covenant.core.errors import Failure
from covenant.core.files import within
from covenant.core.observation import FileRead, History, Record
from covenant.hosts.calls import Action, Reading, Searching, ShellArguments, ToolCall, recognise
from covenant.hosts.catalog import DEFAULT_HOST, hosts
from covenant.hosts.edits import Edit
from covenant.hosts.mentions import in_powershell
from covenant.hosts.targets import from_url, is_path, reachable
from covenant.shell.effects import Effects, Read

# To copy a guide or to take its checksum is not to have read it.
_VIEWERS = {*"cat bat tac nl head tail less more sed awk grep egrep rg jq yq".split(), "git show"}
_POWERSHELL_READER = re.compile(r"(?i)(?:^|[(=])\s*(?:get-content|gc|cat|type|more|select-string|sls)\s|::ReadAll")


def of_tool(tool: str, call: ToolCall, cwd: str) -> list[Read]:
    if call.action is Action.FOREIGN_SHELL and isinstance(call.arguments, ShellArguments):
        return _of_powershell(call.arguments.command, cwd)
    reading = call.reading
    if reading is None:
        return []
    names = [from_url(name) for name in reading.paths if is_path(name)]
    paths = [path for name in filter(is_path, names) for path in reachable(name, cwd, call.quirks)]
    if not isinstance(reading, Searching):
        return [Read(path, os.path.realpath(path), False, tool) for path in paths]
    found = []
    for line in _as_ripgrep(reading, paths, cwd):
        found += effects_of(shlex.join(line), cwd).reads
    return [replace(read, program=tool) for read in found]


def of_moves(tool: str, edits: list[Edit]) -> list[Read]:
    moves = [(os.path.realpath(edit.path), os.path.realpath(edit.moves_to)) for edit in edits if edit.moves_to]
    return [Read(real, real, False, tool, new_real=new_real) for real, new_real in moves]


def _as_ripgrep(search: Searching, paths: list[str], cwd: str) -> Iterator[list[str]]:
    """Some of these tools ignore case, some split a list of globs, and some take a path where a glob may stand."""
    start = ["rg", "--hidden", "--ignore-case", "--regexp", search.pattern, "--glob=!.git"]
    start += [f"--glob=!{each}" for each in search.excluded] + [f"--type={each}" for each in search.types]
    named = [each for each in search.globs if os.path.exists(os.path.join(cwd, each)) and not paths]
    if named:
        yield [*start, "--", *named]
    globs = []
    for listed in search.globs:
        if listed not in named:
            globs += listed.split() if "{" in listed else listed.replace(",", " ").split()
    if globs or not named:
        yield [*start, *(f"--glob={each.removeprefix(cwd)}" for each in globs), "--", *(paths or ["."])]


def of_command(effects: Effects) -> list[Read]:
    """A word that is given to an unknown program counts only if it names something."""
    guesses = {path for path, _ in effects.handed}
    return [read for read in effects.reads if read.path not in guesses or os.path.exists(read.real)]


def _of_powershell(command: str, cwd: str) -> list[Read]:
    statements = [each for each in re.split(r"[;|&\n]", command) if _POWERSHELL_READER.search(each)]
    paths = [path for statement in statements for path in in_powershell(statement, cwd)]
    return [Read(path, os.path.realpath(path), False, "PowerShell") for path in paths if os.path.isfile(path)]


def in_project(reads: list[Read], work_trees: WorkTrees) -> list[FileRead]:
    found = []
    for read in reads:
        for path, real in _files_of(read, work_trees.roots):
            is_shown = functools.partial(_is_shown, read, real)
            names = dict.fromkeys(map(work_trees.spell, (path, real)))
            new_path = read.new_real and work_trees.spell(_renamed(read, real))
            if new_path.startswith("/"):
                new_path = ""
            found += [FileRead(name, read.program, is_shown, new_path) for name in names if name[0] != "/"]
    return found


def at_home(reads: list[Read], place: str) -> list[FileRead]:
    """Of the file or folder `place`, such as `~/.ssh`. It may be a link, as managers of dotfiles make them."""
    named = os.path.normpath(os.path.expanduser(place))
    real_place = os.path.realpath(named)
    found = []
    for read in reads:
        for path, real in _files_of(read, [real_place]):
            is_shown = functools.partial(_is_shown, read, real)
            rests = {name.removeprefix(top) for name, top in ((path, named), (real, real_place)) if within(name, top)}
            new_path = ""
            if read.new_real and within(_renamed(read, real), real_place):
                new_path = place.rstrip("/") + _renamed(read, real).removeprefix(real_place)
            found += [FileRead(place.rstrip("/") + rest, read.program, is_shown, new_path) for rest in rests]
    return found


def _renamed(read: Read, real: str) -> str:
    """Where a file ends up that is moved, itself or with its folder."""
    return read.new_real + real.removeprefix(read.real)


def _is_shown(read: Read, real: str) -> bool:
    return read.shows is None or read.shows(real)


def _files_of(read: Read, roots: list[str]) -> Iterator[tuple[str, str]]:
    """Each as it is named, and with links resolved. Of a folder, only what lies below one of the roots is listed."""
    if not read.recursive:
        if not os.path.isdir(read.real):
            yield read.path, read.real
        return
    folders = [root for root in roots if within(root, read.real)]
    if not folders and any(within(read.real, root) for root in roots):
        folders = [read.real]
    for top in folders:
        if os.path.isfile(top):
            yield top, top
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            yield from ((f"{folder}/{name}", f"{folder}/{name}") for name in names)


def in_history(history: History, root: str) -> list[str]:
    """The real paths of the files that the session's successful calls have shown to the agent."""

    def add(kept: list[str], calls: list[Record]) -> list[str]:
        paths = [path for call in calls if call.get("succeeded") for path in _shown_by(call, root)]
        return list(dict.fromkeys(kept + paths))

    return history.fold("toolCalls", f"files read in {root}", add)


def _shown_by(record: Record, root: str) -> list[str]:
    tool, cwd = str(record.get("name")), record.get("cwd") or root
    try:
        _, call = recognise(tool, record.get("args"), [hosts()[DEFAULT_HOST]])
        if type(call.reading) is Reading:
            return [path for read in of_tool(tool, call, cwd) for path in (read.path, read.real)]
        if isinstance(call.arguments, ShellArguments):
            return _shown_by_command(call.arguments.command, cwd)
    except Failure:  # A call that cannot be understood proves nothing.
        pass
    return []


def _shown_by_command(command: str, cwd: str) -> list[str]:
    """The disk is no longer as it was then, so only the line's own words are followed."""
    from covenant.shell.analysis import analyse  # It loads a model of every program.

    if not any(viewer in command for viewer in _VIEWERS):
        return []
    effects = analyse(command, cwd, None, os.environ)
    runs_a_viewer = any(run.name in _VIEWERS for run in effects.commands)
    paths: list[str] = []
    for read in effects.reads:
        if read.program in _VIEWERS or (read.program == "a redirect" and runs_a_viewer):
            paths += filter(is_path, [read.path])
    paths += [match for path in paths for match in glob.glob(path)]
    return paths + [os.path.realpath(path) for path in paths]
