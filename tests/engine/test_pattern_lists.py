"""A list of patterns, and a pattern in pieces."""

import pytest
from engine_kit import located, policy_of, short, verdict_of

from covenant.core.errors import ConfigError


def test_any_pattern_of_a_list_breaks_the_rule():
    config = short(forbid=["^one", ["two|three", " times$"]])
    text = "one\ntwo\ntwo times\nthree times\nnone\n"
    assert located(verdict_of(config, {"a": (None, text)})) == ["a:1", "a:3", "a:4"]


def test_keep_and_when_take_lists():
    config = short(keep=["one", "two"], when=["three", "four"])
    assert located(verdict_of(config, {"a": ("two\n", "five\n")})) == []
    assert len(located(verdict_of(config, {"a": ("two\n", "four\n")}))) == 1


@pytest.mark.parametrize(
    ("patterns", "fault"),
    [
        (["a", "(?m:b)"], "every pattern of a list"),
        (["(a)", r"(b)\1"], "refers to a group by number"),
        ([["a", "("]], "not a valid ECMAScript pattern"),
        ([["(?<name>a)", "(?<name>b)"]], "as a whole"),
        ([], "forbid"),
    ],
)
def test_a_list_that_cannot_work_is_refused(patterns, fault):
    with pytest.raises(ConfigError, match=fault):
        policy_of(short(forbid=patterns))
