"""A JSON, YAML or TOML file as the programs that use it read it, with the line of each value."""

import bisect
import functools
import itertools
import json
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import tomli  # Unlike tomllib before Python 3.15, it reads TOML 1.1.

from covenant.core import jsontext
from covenant.core.text import MAX_TEXT_BYTES, with_lf
from covenant.core.yaml12 import Document, YamlError
from covenant.rules.documents import with_merges

KeyPath = Sequence[str | int]

# The programs that own these files allow comments and trailing commas.
_WITH_COMMENTS = re.compile(
    r"\.jsonc$|(^|/)([jt]sconfig[^/]*|\.?devcontainer|\.eslintrc|\.oxlintrc|api-extractor|turbo|typedoc)\.json$"
    r"|(^|/)\.(vscode|zed)/"
)
_STRING = r'("(?:\\.|[^"\\\n])*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])")
_TOML_KEY = re.compile(r"""(?:^|[\[.{,])[ \t]*("[^"]*"|'[^']*'|[\w-]+)(?=[ \t]*(]]|[]=.]))""")


class DataFile:
    """By the file's suffix, and as JSON if that is unknown. A YAML file can hold several documents."""

    def __init__(self, path: str, text: str) -> None:
        text = text.removeprefix("\ufeff")
        self.documents: list[object] = []
        self.error = ""  # Why it does not parse.
        self.error_line: int | None = None
        self.lines = with_lf(text).removesuffix("\n").split("\n")
        self._text = text
        self._suffix = PurePosixPath(path).suffix.lower()
        if _WITH_COMMENTS.search(path) and self._suffix not in (".yaml", ".yml", ".toml"):
            self._text = _TRAILING_COMMA.sub(_blanked, _COMMENT.sub(_blanked, text))
        try:
            self.documents = self._parse()
        except YamlError as error:
            self.error, self.error_line = error.problem, error.line
        except json.JSONDecodeError as error:
            self.error, self.error_line = error.msg, error.lineno
        except RecursionError:
            self.error = "it is nested too deeply"
        except ValueError as error:
            self.error, _, position = str(error).partition(" (at line ")
            self.error_line = int(position.partition(",")[0]) if position else None

    def _parse(self) -> list[object]:
        if self._suffix == ".toml":
            return [json.loads(json.dumps(tomli.loads(self._text), default=lambda moment: moment.isoformat()))]
        if self._suffix not in (".yaml", ".yml"):
            return [jsontext.loads(self._text)]
        for fault in self._as_yaml.faults:  # The others, such as a custom tag, are faults in a config alone.
            if fault.problem.startswith("duplicate key") and "'<<'" not in fault.problem:
                raise fault
        return [with_merges(document) for document in self._as_yaml.value] or [None]

    @functools.cached_property
    def _as_yaml(self) -> Document:
        return Document(self._text, MAX_TEXT_BYTES, is_json=self._suffix not in (".yaml", ".yml"), as_list=True)

    def line_of(self, document: int, path: KeyPath) -> int | None:
        if self._suffix == ".toml":
            return self._line_in_toml(path)
        try:
            return self._as_yaml.line_of((document, *path))
        except YamlError:  # Nearly all JSON is YAML too.
            return None

    def _line_in_toml(self, path: KeyPath) -> int | None:
        """Its parser keeps no positions, so each key is looked for after the one above it."""
        place = (1, 0)
        names: tuple[str, ...] = ()
        for key, following in itertools.pairwise([*path, None]):
            if not isinstance(key, str):
                continue
            names += (key,)
            places, earlier_items = self._toml_keys.get(key, []), 0
            if isinstance(following, int) and names in self._toml_keys:
                places, earlier_items = self._toml_keys[names], following
            index = bisect.bisect_right(places, place) + earlier_items
            if index >= len(places):
                return None
            place = places[index]
        return place[0]

    @functools.cached_property
    def _toml_keys(self) -> dict[str | tuple[str, ...], list[tuple[int, int]]]:
        """The line and column of each key by its name, and of each heading in a list of tables by all its names."""
        keys: dict[str | tuple[str, ...], list[tuple[int, int]]] = {}
        for number, line in enumerate(self.lines, 1):
            names = []
            for found in _TOML_KEY.finditer(line):
                names.append(found[1].strip("\"'"))
                keys.setdefault(names[-1], []).append((number, found.end()))
                if found[2] == "]]" and line.lstrip().startswith("[["):
                    keys.setdefault(tuple(names), []).append((number, found.end()))
        return keys


def _blanked(found: re.Match[str]) -> str:
    return found[1] or " " + "\n" * found[0].count("\n")
