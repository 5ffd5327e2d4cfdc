import pytest

from covenant.approvals.contents import Content
from covenant.core.marks import line_mark


@pytest.mark.parametrize(("line", "copies"), [("f()", 3), ("f() f()", 1), ("()", 0), ("", 1)])
def test_a_line_has_as_many_copies_however_often_that_is_asked(line, copies):
    content = Content("f()\n\tf() \r\ng(f())\n\nf() f()\nf()")
    assert {content.lines_with(line_mark(line), line) for _ in range(10)} == {copies}
    assert content.lines_with(line_mark(line), "[masked]") == copies
