import json
import os

import pytest

from covenant.core.errors import Failure
from covenant.hosts.edits import predict
from covenant.hosts.events import read_event

UNKNOWN = "unknown"


@pytest.fixture
def outcome(tmp_path):
    """What each file would hold after a call, given the files before it."""

    def outcome(files, tool, **given):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if content is not None:
                (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        payload = {"cwd": str(tmp_path), "tool_name": tool, "tool_input": given}
        outcome.edits = predict(read_event(json.dumps(payload).encode(), "claude-code", {}))
        return {os.path.relpath(edit.path, tmp_path): edit.post if edit.known else UNKNOWN for edit in outcome.edits}

    return outcome


@pytest.mark.parametrize(
    ("tool", "before", "old", "new", "after"),
    [
        ("Edit", "red fox\n", "red", r"\g<0>$1", "\\g<0>$1 fox\n"),
        ("Edit", "red red\n", "red", "tan", UNKNOWN),
        ("Edit", "red\n", "blue", "tan", UNKNOWN),
        ("Edit", None, "red", "tan", UNKNOWN),
        ("Edit", None, "", "tan", "tan"),
        ("Edit", "\t\n", "", "tan", "tan"),
        ("Edit", "red\n", "", "tan", UNKNOWN),
        ("Edit", "red fox\nowl\n", " fox", "", "redowl\n"),
        ("Edit", "red\r\nfox\r\n", "red\nfox", "tan\nowl", "tan\r\nowl\r\n"),
        ("Edit", "red\nfox\r\nowl\n", "red", "tan", "tan\nfox\r\nowl\n"),
        ("Edit", "a “red” fox", '"red"', '("tan") \'n', "a (“tan”) 'n fox"),
        ("Edit", "fox’s den", "fox's", "'owl's'", "‘owl’s’ den"),
        ("Edit", "\ufeffred\n".encode("utf-16-le"), "red", "tan", "tan\n"),
        ("Edit", b"red\0\xff", "red", "tan", UNKNOWN),
        ("replace", "red\r\nfox\n", "red", "tan", "tan\r\nfox\r\n"),
        ("replace", "red\n", "red\n", "tan", "tan\n"),
        ("replace", "red   fox\n", "red fox", "tan", UNKNOWN),
        ("search_replace", "red\n", "", "tan", "tan"),
        ("search_replace", "red fox\nowl\n", " fox", "", "red\nowl\n"),
        ("search_replace", "“red”", '"red"', "tan", UNKNOWN),
    ],
)
def test_replacing(outcome, tool, before, old, new, after):
    assert outcome({"f": before}, tool, file_path="f", old_string=old, new_string=new) == {"f": after}


def test_replacing_everywhere(outcome):
    given = {"file_path": "f", "old_string": "o", "new_string": "0"}
    assert outcome({"f": "foo"}, "Edit", **given, replace_all=True) == {"f": "f00"}
    assert outcome({"f": "foo"}, "replace", **given, allow_multiple=True) == {"f": "f00"}


def test_a_batch_applies_in_order_or_not_at_all(outcome):
    steps = [{"old_string": "1", "new_string": "2"}, {"old_string": "2", "new_string": "3"}]
    assert outcome({"f": "1"}, "MultiEdit", file_path="f", edits=steps) == {"f": "3"}
    assert outcome({"f": "1"}, "MultiEdit", file_path="f", edits=steps[::-1]) == {"f": UNKNOWN}


def test_writing(outcome):
    assert outcome({"f": "a\r\n"}, "Write", file_path="f", content="b\n") == {"f": "b\n"}
    assert outcome.edits[0].pre == "a\r\n"
    assert outcome({}, "write_file", file_path="f", content="b\n") == {"f": "b\r\n"}
    assert outcome({}, "create", path="new/g", file_text="b") == {"new/g": "b"}
    assert outcome.edits[0].pre is None
    assert outcome({}, "hashline_edit", file_path="f", edits=[]) == {"f": UNKNOWN}


def test_a_huge_file_is_not_read(outcome, tmp_path):
    with open(tmp_path / "f", "wb") as file:
        file.truncate(65 * 2**20)
    assert outcome({}, "Write", file_path="f", content="") == {"f": UNKNOWN}


@pytest.mark.parametrize(("path", "cause"), [("lib", "folder"), ("a\0b", "cannot be a path")])
def test_impossible_targets(outcome, path, cause):
    with pytest.raises(Failure, match=cause):
        outcome({"lib/f": ""}, "Write", file_path=path, content="")


@pytest.mark.parametrize(
    ("given", "sides"),
    [
        ({"cell_id": "top", "new_source": "n"}, ("a\nb", "n")),
        ({"cell_id": "cell-1", "new_source": "n"}, ("c", "n")),
        ({"cell_id": "top", "new_source": "n", "edit_mode": "insert"}, ("", "n")),
        ({"cell_id": "top", "edit_mode": "delete"}, ("a\nb", "")),
        ({"cell_id": "gone", "new_source": "n"}, (None, None)),
    ],
)
def test_notebook_cells(outcome, given, sides):
    notebook = json.dumps({"cells": [{"id": "top", "source": ["a\n", "b"]}, {"source": "c"}]})
    outcome({"n.ipynb": notebook}, "NotebookEdit", notebook_path="n.ipynb", **given)
    (edit,) = outcome.edits
    assert ((edit.pre, edit.post), edit.known, edit.whole) == (sides, sides[0] is not None, False)


@pytest.mark.parametrize(
    ("path", "reached"),
    [("key", "ops/deep/key"), ("deep/key", "ops/deep/key"), ("@ops/deep/key", "ops/deep/key"), ("%6Fps/x", "ops/x")],
)
def test_every_path_that_gemini_could_mean(outcome, path, reached):
    found = outcome({"ops/deep/key": "a"}, "replace", file_path=path, old_string="a", new_string="b")
    assert found == {path: UNKNOWN, reached: UNKNOWN}


def test_dots_after_a_link_have_two_readings(outcome, tmp_path):
    (tmp_path / "link").symlink_to("ops/deep")
    assert outcome({"ops/deep/a": ""}, "Write", file_path="link/../f", content="") == {"f": UNKNOWN, "ops/f": UNKNOWN}


FILES = {"a": "one\ntwo\nthree\ntwo\n", "b": "  “bee”  \r\nend", "c": "sea\n"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*** Add File: n\n+1\n+\n*** Delete File: c", {"n": "1\n\n", "c": None}),
        ("*** Add File: c\n+over", {"c": "over\n"}),
        ("*** Update File: a\n@@\n-two\n+2", {"a": "one\n2\nthree\ntwo\n"}),
        ("*** Update File: a\n@@ three\n-two\n+2", {"a": "one\ntwo\nthree\n2\n"}),
        ("*** Update File: a\n@@\n-two\n+2\n*** End of File", {"a": "one\ntwo\nthree\n2\n"}),
        ("*** Update File: a\n-one\n@@\n three\n+3", {"a": "two\nthree\n3\ntwo\n"}),
        ("*** Update File: c\n@@\n+more", {"c": "sea\nmore\n"}),
        ("*** Update File: c\n@@\n-sea\n+see\n\n*** Delete File: a", {"c": "see\n", "a": None}),
        ('*** Update File: b\n@@\n-"bee"\n+B', {"b": "B\r\nend\r\n"}),
        ('*** Update File: b\n@@\n "bee"\n-end', {"b": "  “bee”  \r\n"}),
        ("*** Update File: c\n*** Move to: d/e\n@@\n-sea\n+see", {"c": None, "d/e": "see\n"}),
        ("*** Add File: n\n+1\n*** Update File: n\n@@\n-1\n+2", {"n": "2\n"}),
        ("*** Update File: c\n*** Move to: d\n@@\n-absent\n+x", {"c": UNKNOWN, "d": UNKNOWN}),
        ("*** Update File: c\n@@\n sea\n *** Delete File: a", {"c": UNKNOWN, "a": UNKNOWN}),
        ("*** Add File: n\nno plus", {"n": UNKNOWN}),
    ],
)
def test_patches(outcome, body, expected):
    assert outcome(FILES, "apply_patch", command=f"*** Begin Patch\n{body}\n*** End Patch\n") == expected


def test_a_patch_that_names_no_file_is_refused(outcome):
    with pytest.raises(Failure, match="names no file"):
        outcome({}, "apply_patch", patch="--- a\n+++ b\n")
