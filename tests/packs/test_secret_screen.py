"""The screen finds whatever the library would. Its wheel has no examples, so they are drawn from its own patterns."""

import random
import re
import runpy
import string
from pathlib import Path
from re import _compiler, _parser
from re import _constants as op

import pytest
from kingfisher_sdk import Rules, ScanInput, Scanner

from covenant.secrets import library
from covenant.secrets.formats import all_formats
from covenant.secrets.runs import long_runs
from covenant.secrets.screen import shapes
from covenant.secrets.search import confirmed, suspects
from covenant.secrets.selection import LEFT_OUT, TELLING_ALONE, short_id

INDEXER = runpy.run_path(str(Path(__file__).parents[2] / "bench/secret_index.py"))
BUILDER = runpy.run_path(str(Path(__file__).parents[2] / "hatch_build.py"))
PATHS = ["a.php", "a.tf", "nuget.config", "Bitwarden CLI/data.json"]
EXAMPLES_OF_EACH = 8


@pytest.fixture(scope="module")
def rules():
    return Rules(cache=False)


def drawn(nodes, chance, alphabets={}):  # noqa: B006
    text = ""
    for kind, value in nodes:
        if kind is op.LITERAL:
            text += chr(value)
        elif kind is op.SUBPATTERN:
            text += drawn(value[3], chance)
        elif kind is op.BRANCH:
            text += drawn(chance.choice(value[1]), chance)
        elif kind in (op.MAX_REPEAT, op.MIN_REPEAT):
            least, most, repeated = value
            times = chance.randint(least, min(most, least + (3 if most is op.MAXREPEAT and not least else 40)))
            text += "".join(drawn(repeated, chance) for _ in range(times))
        elif kind is not op.AT:
            if str((kind, value)) not in alphabets:
                one = _compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]))
                alphabets[str((kind, value))] = list(filter(one.fullmatch, string.printable[:-3]))
            text += chance.choice(alphabets[str((kind, value))])
    return text


def example(rule, rules, chance):
    """With an example of each format that it depends on."""
    own = drawn(_parser.parse(BUILDER["translated"](rule["pattern"])), chance)
    others = [example(rules.detail(each["rule_id"]), rules, chance) for each in rule["depends_on_rule"]]
    return " \n".join([*others, own])


@pytest.fixture(scope="module")
def found_by_library(rules):
    """Rows of a format, a path, a text and where in it the library sees that format."""
    chance, scanner, rows = random.Random(1), Scanner(rules, base64=False), []
    for listed in rules.metadata():
        if not listed["visible"] or short_id(listed["id"]) in LEFT_OUT:
            continue
        rule = rules.detail(listed["id"])
        path = next(path for path in PATHS if re.search(rule["path"] or "", path))
        for _ in range(EXAMPLES_OF_EACH):
            text = f"{'# ' * 99}\n{example(rule, rules, chance)} \n"
            for finding in scanner.scan_input(ScanInput(path=path, data=text.encode())):
                if finding.rule_id == rule["id"]:
                    rows.append((short_id(rule["id"]), path, text, finding.location["end_offset"]))
    return rows


def test_the_index_is_that_of_the_installed_library(rules):
    assert INDEXER["INDEX"].read_text() == INDEXER["index_text"](rules), "run bench/secret_index.py"


def test_every_named_format_exists(rules):
    assert {short_id(each["id"]) for each in rules.metadata()} >= LEFT_OUT | TELLING_ALONE


def test_nearly_every_format_has_an_example(rules, found_by_library):
    used = {short_id(each["id"]) for each in rules.metadata() if each["visible"]} - LEFT_OUT
    assert len(used - {name for name, *_ in found_by_library}) <= 8


def test_the_screen_loses_nothing(found_by_library):
    lost = []
    for name, path, text, end in found_by_library:
        data, whole = text.encode(), [(0, len(text))]
        seen = shapes(data, whole, long_runs(data, whole), path)
        if not any(each.format.id == name and each.match[0] < end <= each.match[1] for each in seen):
            lost.append((name, text[198:]))
    assert lost == []


def test_few_random_keys_are_taken_for_harmless(found_by_library):
    keys = [row for row in found_by_library if not row[0].startswith(("curl-", "stripe-"))]
    missed = [(name, text[198:]) for name, path, text, _ in keys if not confirmed(suspects(text, path), path)]
    assert len(missed) < len(keys) / 100, missed


def test_a_rule_alone_finds_what_it_finds_among_all(found_by_library):
    library_ids = {each.id: each.library_id for each in all_formats() if each.library_id}
    for name, path, text, end in found_by_library:
        if name in library_ids:
            findings = library._scanner(library_ids[name]).scan_input(ScanInput(path=path, data=text.encode()))
            assert end in [each.location["end_offset"] for each in findings], name
