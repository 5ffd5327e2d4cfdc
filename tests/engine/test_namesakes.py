import pytest

from covenant.rules.namesakes import Namesakes


@pytest.mark.parametrize(
    ("name", "other_side", "expected"),
    [
        ("test_sum", "def test_sum():", True),
        ("test_sum", "def test_sums():", False),
        ("test_sum", "def old_test_sum():", False),
        ("'adds a b'", 'it("adds b a"); it("adds a b")', True),
        ("'adds a b'", 'it("adds a b c")', False),
        ("'a b'", "b", False),
        ("'+'", 'it("+")', True),
        ("'+'", 'it("++")', False),
    ],
)
def test_a_name_is_found_whole_and_between_any_quotes(name, other_side, expected):
    assert Namesakes("", other_side).is_on_both_sides(name) is expected
