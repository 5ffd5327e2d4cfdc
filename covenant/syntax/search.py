"""Searching many texts with many rules in one run of ast-grep, which parses each text once."""

import contextlib
import itertools
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from covenant.core.errors import Failure
from covenant.core.scratch import scratch_folder
from covenant.syntax import astgrep
from covenant.syntax.languages import GRAMMARS
from covenant.syntax.php import with_html_as_strings

# ast-grep passes over a file in silence if it has much more than this. It has no limit for its standard input.
_MAX_FILE_LINES = 199_000
_WORTH_A_THREAD = 16_000  # Characters that are parsed in the millisecond for which its idle threads sleep.
_PIPED = "STDIN"  # What it calls that text.
# A comment with the first would hide matches. The second is as long, so that offsets stay true.
SUPPRESSION, _DEFUSED = "ast-grep-ignore", "ast-grep-ign0re"


class Hit(Struct, frozen=True, order=True):
    start: int  # In characters.
    end: int
    message: str


class Search(Struct, eq=False):
    """A text, and what is to be found in it."""

    language: str
    text: str  # With no lone surrogate. It is dropped when the search is done.
    hits: dict[str, list[Hit]] = {}  # By rule: the JSON of an ast-grep rule that has no id or language yet.
    is_done: bool = False

    def __post_init__(self) -> None:
        if self.language == "php":
            self.text = with_html_as_strings(self.text)


# As much of SARIF as is needed. ast-grep's own JSON repeats the whole line for each match, even a minified one.
class _Region(Struct, rename="camel"):
    byte_offset: int
    byte_length: int


class _Artifact(Struct):
    uri: str


class _PhysicalLocation(Struct, rename="camel"):
    artifact_location: _Artifact
    region: _Region


class _SarifLocation(Struct, rename="camel"):
    physical_location: _PhysicalLocation


class _SarifMessage(Struct):
    text: str


class _SarifResult(Struct, rename="camel"):
    rule_id: str
    locations: list[_SarifLocation]
    message: _SarifMessage


class _SarifRun(Struct):
    results: list[_SarifResult] = []


class _SarifLog(Struct):
    runs: list[_SarifRun]


@contextlib.contextmanager
def carrying_out(searches: Sequence[Search]) -> Iterator[None]:
    """ast-grep works while the block does. After it, each search has its hits, in the order of its text."""
    files = {}
    with contextlib.ExitStack() as scans:
        for number, search in enumerate(searches):
            if len(search.text) > _MAX_FILE_LINES and search.text.count("\n") > _MAX_FILE_LINES:
                scans.enter_context(_scanning({_PIPED: search}, scans.enter_context(scratch_folder())))
            else:
                extension = GRAMMARS[search.language].extensions.split()[0]
                files[f"{number}.{extension}"] = search
        if files:
            folder = scans.enter_context(scratch_folder())
            for share in _shares(files):
                scans.enter_context(_scanning(share, folder))
        yield
    for search in searches:
        if not search.text.isascii():
            _count_characters(search)
        for hits in search.hits.values():
            hits.sort()
        search.text, search.is_done = "", True


def _shares(files: dict[str, Search]) -> list[dict[str, Search]]:
    """What each process searches. The two sides of an edit are done sooner by two processes than by two threads."""
    if len(files) == 2 and _needs_threads(files):
        return [{name: search} for name, search in files.items()]
    return [files]


def _needs_threads(searches: dict[str, Search]) -> bool:
    sizes = [len(search.text) for search in searches.values()]
    return sum(sizes) - max(sizes) >= _WORTH_A_THREAD


def _count_characters(search: Search) -> None:
    """ast-grep has counted bytes."""
    data = search.text.encode()
    offsets = {0}
    for hits in search.hits.values():
        for hit in hits:
            offsets |= {hit.start, hit.end}
    characters = {0: 0}
    for earlier, later in itertools.pairwise(sorted(offsets)):
        characters[later] = characters[earlier] + len(data[earlier:later].decode())
    for hits in search.hits.values():
        hits[:] = [Hit(characters[hit.start], characters[hit.end], hit.message) for hit in hits]


@contextlib.contextmanager
def _scanning(searches: dict[str, Search], folder: str) -> Iterator[None]:
    """ast-grep sees only copies, under names of our own and given one by one, so no ignore file applies."""
    wanted_in: dict[tuple[str, str], list[str]] = {}
    for name, search in searches.items():
        for rule in search.hits:
            wanted_in.setdefault((search.language, rule), []).append(name)
    documents = []
    for number, ((language, rule), names) in enumerate(wanted_in.items()):
        heading: dict[str, object] = {"id": str(number), "language": language}
        if _PIPED not in searches:
            heading["files"] = names
        documents.append(json.dumps(json.loads(rule) | heading, ensure_ascii=False))

    rules_file = f"{min(searches)}.rules"  # Another scan may share the folder.
    arguments = ["scan", f"--rule={rules_file}", "--format=sarif"]
    if not _needs_threads(searches):
        arguments.append("--threads=1")
    Path(folder, rules_file).write_bytes(_defused("\n---\n".join(documents)))
    for name, search in searches.items():
        Path(folder, name).write_bytes(_defused(search.text))
    if _PIPED in searches:
        scan = astgrep.started([*arguments, "--stdin"], folder, os.path.join(folder, _PIPED))
    else:
        scan = astgrep.started([*arguments, *searches], folder)
    with scan as process:
        yield
        done = astgrep.finish(process)
    if done.returncode:
        raise Failure("parser-failed", f"ast-grep failed: {astgrep.complaint(done)}")

    rules = [rule for _, rule in wanted_in]
    for run in msgspec.json.decode(done.stdout, type=_SarifLog).runs:
        for result in run.results:
            place = result.locations[0].physical_location
            start = place.region.byte_offset
            hit = Hit(start, start + place.region.byte_length, result.message.text)
            searches[place.artifact_location.uri].hits[rules[int(result.rule_id)]].append(hit)


def _defused(text: str) -> bytes:
    """Rules get the same treatment as texts, so that one can forbid these very comments."""
    return text.replace(SUPPRESSION, _DEFUSED).encode()
