"""Asking Kingfisher's scanner whether a shape is a key. Its validator, which tries a key online, is never made."""

import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from covenant.core.scratch import scratch_folder
from covenant.secrets.screen import COMPANION_REACH, Shape

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LINE_REACH = 200
_DEFINITIONS = Path(__file__).with_name("definitions.json")  # Made from the library when the package is built.


def confirms(shape: Shape, data: bytes, path: str) -> bool:
    from kingfisher_sdk import ScanInput  # Slow to load, and rarely needed.

    start, end = shape.match
    reach = COMPANION_REACH if shape.format.beside else _LINE_REACH
    before = data[max(start - reach, 0) : start]
    if shape.follows_escape:
        before += b"\n"
    # The line break ends the key for patterns that know too few endings.
    excerpt = before + data[start:end] + b"\n" + data[end : end + reach]
    # The library leaves out whole folders and kinds of file by name, and we excuse no path.
    name = os.path.basename(path) if shape.format.path else "text"
    for finding in _scanner(shape.format.library_id).scan_input(ScanInput(path=name, data=excerpt)):
        place = finding.location
        overlaps = place["start_offset"] < len(before) + end - start and place["end_offset"] > len(before)
        if overlaps and finding.rule_id == shape.format.library_id:
            return True
    return False


@functools.cache
def _scanner(library_id: str) -> "Scanner":
    """For one rule, which compiles in milliseconds. All of them would take seconds, or a cache that must be trusted."""
    from kingfisher_sdk import Rules, Scanner

    definitions = msgspec.json.decode(_DEFINITIONS.read_bytes(), type=dict[str, msgspec.Raw])
    with scratch_folder() as folder:
        file = Path(folder, "rule.yaml")
        file.write_bytes(definitions[library_id])
        return Scanner(Rules([file], builtins=False, cache=False), base64=False)
