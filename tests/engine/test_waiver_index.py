"""The index offers every waiver that fits, and few others."""

import random

import pytest
from engine_kit import policy_of

from covenant.core.folding import EXACT, LOOSEST
from covenant.judge.waivers import WaiverIndex, waiver_fits

RULE = {"id": "r", "forbid": "TODO"}


def waivers_of(listed):
    return policy_of(
        {"disciplines": [RULE], "waivers": [{"rule": "r", "reason": "x"} | each for each in listed]}
    ).waivers


@pytest.mark.parametrize("folding", [EXACT, LOOSEST])
def test_it_finds_what_trying_every_waiver_finds(folding):
    chance = random.Random(1)
    globs = ["*", "a/", "*.py", "a/b*", "**/B1.py", "caf\u00e9/", "?1.py", ["a/", "c/*.py"], ["*", "!a/"], "[ab]1*"]
    parts = ["ab", "1", "(ab|C)", "(1|)", "b?", "c+", r"\d", "cafe", "(?i:aB)", "(?!ab)", r"\?", ".", "a|1"]
    listed = [{"in": chance.choice(globs), "match": "".join(chance.choices(parts, k=2))} for _ in range(200)]
    waivers = waivers_of(listed + [{"in": each} for each in globs])
    index = WaiverIndex(waivers)
    for _ in range(300):
        path = chance.choice(["", "a/", "A/", "c/", "cafe\u0301/"]) + chance.choice(["b1.py", "B1.py", "a1"])
        line = "".join(chance.choices(["ab", "AB", "1", "C", "c", " ", "cafe", "\u0301", "\udc80"], k=4))
        assert index.fitting(path, line, folding) == [
            each for each in waivers if waiver_fits(each, path, line, folding)
        ]


@pytest.mark.parametrize("match", [r"\bticket[- ]{}\b", r"(ticket|issue).{}\)", r"ticket {0}\)|issue {0}\)"])
def test_waivers_that_differ_in_a_short_text_are_told_apart(match):
    index = WaiverIndex(waivers_of([{"in": "*.py", "match": match.format(number)} for number in range(300)]))
    assert len(index._candidates("a.py", "# TODO(ticket 123)")) < 10
