"""The paths that may be meant by arguments, or by text, given to something whose effect is not known."""

import re
from collections.abc import Callable, Iterator

from covenant.shell.values import OR

# Options and variables that by wide convention name a file to read or leave alone, or hold prose.
_INPUTS = """config config-file config-path configuration conf rcfile settings env env-file envfile env-path dotenv
    dotenv-path dotenv-file var-file input input-file from source schema template ignore ignore-path identity
    identity-file private-key key-file ssh-key omit skip message msg title body body-file description comment prompt
    search pythonpath node-path"""
# A bare word after one of these names a task, as in `npm test`, even if a folder has the same name.
_TASK_RUNNERS = "make gmake just task npm pnpm yarn cargo go gradle gradlew mvn mvnw rake mix dotnet composer"
_CODE_OPTIONS = ("-c", "-e", "--eval", "--command", "--exec", "eval")
_SEPARATORS = dict.fromkeys(map(ord, "\"'`;&|<>(){}[],=:\\" + OR), " ")
_MAX_WORDS = 20_000
_NAME_WITH_SPACES = re.compile(r"([^\s.]+ ){1,3}\S+\.\w{1,5}")
_NOT_READ = re.compile("exclude|ignore|omit|skip|(message|msg|title|body|description|comment|prompt|search)$")


def is_sentence(text: str, exists: Callable[[str], object]) -> bool:
    """Whether an argument with blanks in it is prose or a command, and not the name of a file."""
    if " " not in text or exists(text):
        return False
    folder, _, name = text.rpartition("/")
    if " " in folder and not exists(folder):
        return True
    return " " in name and not _NAME_WITH_SPACES.fullmatch(name)


def input_paths(args: list[str]) -> Iterator[str]:
    """The values of the options that name a file to read, which `paths_in_arguments` leaves out."""
    for previous, arg in zip(["", *args], args, strict=False):
        option, equals, value = arg.partition("=")
        if not equals:
            option, value = previous, arg
        if option.startswith("--") and names_an_input(option) and not _NOT_READ.search(option):
            yield value


def names_an_input(option: str) -> bool:
    name = option.lstrip("-").lower().replace("_", "-")
    if name.endswith(("-env-file", "-config", "-config-file", "-config-path")):
        return True
    return name in _INPUTS.split() or any(word in name for word in ("exclude", "ignorepattern", "ignore-pattern"))


def paths_in_arguments(program: str, args: list[str], glob: Callable[[str], list[str]]) -> Iterator[str]:
    runs_tasks = program in _TASK_RUNNERS.split()
    for previous, arg in zip(["", *args], args, strict=False):
        name, equals, value = arg.partition("=")
        if equals and names_an_input(name):
            continue
        if not equals and previous.startswith("--") and names_an_input(previous):
            continue
        if runs_tasks and not any(char in arg for char in "/.="):
            continue
        if " " in arg and (previous in _CODE_OPTIONS or name in _CODE_OPTIONS):
            yield from words_in_text(arg)
        if not arg.startswith("-"):
            yield from _spellings(arg, glob)
        elif not arg.startswith("--") and len(arg) > 2:
            yield arg[2:]
        if equals:
            yield from _spellings(value, glob)


def _spellings(arg: str, glob: Callable[[str], list[str]]) -> Iterator[str]:
    """Programs take lists, `HOST:CONTAINER` pairs and globs of their own."""
    if arg.endswith((":ro", ",readonly")):
        return
    yield arg
    if "://" in arg or " " in arg or len(arg) > 1024:
        return
    if "," in arg or ":" in arg:
        yield from arg.replace(":", ",").split(",")
    if "*" in arg and "/" in arg.lstrip("*/"):
        yield from glob(arg)


def words_in_text(text: str) -> list[str]:
    """Both with quotes as separators and without them, since `.e"nv"` is one word to a shell."""
    joined = text.replace('"', "").replace("'", "").replace("\\", "")
    words = list(dict.fromkeys(f"{text} {joined}".translate(_SEPARATORS).split()))
    if len(words) > _MAX_WORDS:
        words.sort(key=lambda word: "/" not in word and "." not in word)
    return words[:_MAX_WORDS]
