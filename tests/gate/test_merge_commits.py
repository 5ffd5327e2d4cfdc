"""The commit that ends a merge answers only for what the resolver added."""

import pytest

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def merging(project):
    """Both sides have edited `a` and `vault/k` far apart, and `c` conflicts."""
    rule = {"id": "tbd", "enforce": "block", "forbid": "TBD"}
    config = {"use": ["conflict-markers"], "protectedPaths": ["vault"], "disciplines": [rule]}
    project.adopt(config, {"a": LINES, "vault/k": LINES, "c": "base\n"})
    project.sh("git switch -qc up")
    project.commit({"a": "TBD theirs\n" + LINES, "vault/k": "theirs\n" + LINES, "c": "TBD up\n"})
    project.sh("git switch -q main")
    project.commit({"a": LINES + "ours\n", "vault/k": LINES + "ours\n", "c": "mine\n"})
    assert project.run("git merge up").exit == 1
    return project


def test_what_either_side_or_git_made_passes(merging):
    assert merging.check({"c": "mine\nTBD up\n"}).exit == 0


def test_the_resolvers_own_line_is_found_and_no_other(merging):
    result = merging.check({"c": "TBD up\nTBD later\n"})
    assert "c:2: block tbd" in result.err and result.err.count("block tbd") == 1


def test_the_resolver_cannot_slip_into_a_protected_file(merging):
    result = merging.check({"c": "mine\n", "vault/k": "theirs\n" + LINES + "ours\nmore\n"})
    assert ("blocked", "self-mod", "vault") in result.rows


def test_markers_that_git_wrote_are_still_found(merging):
    assert "conflict-markers" in merging.check().err
