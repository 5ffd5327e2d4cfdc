"""What was not read has not passed, and what need not be read refuses nothing."""

import pytest

FORBID = {"id": "tbd", "enforce": "block", "in": "data/", "forbid": "TBD"}
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 27\n"


def test_an_lfs_pointer_is_skipped_but_a_file_that_only_starts_like_one_is_read(project):
    project.adopt({"disciplines": [FORBID]})
    rows = project.check({"data/a": POINTER, "data/b": POINTER + "TBD\n"}).rows
    assert sorted(rows) == [("blocked", "tbd", "data/b"), ("skipped", "tbd", "data/a")]


@pytest.mark.parametrize(
    "command", ["pdks covenant check", "echo {} | pdks covenant check", "pdks covenant check --worktree --format json"]
)
def test_a_check_with_nothing_to_judge_says_so(project, command):
    project.adopt({})
    result = project.run(command)
    assert result.exit == 0 and result.err.startswith("pdks: nothing was judged") and result.err.count("\n") == 1


def test_text_above_the_limit_refuses_only_a_rule_that_needs_it(project):
    project.sh("mkdir data old; yes 'insert into t;' | head -c 68000000 > data/big; git config core.compression 1")
    keep = {"id": "rows", "enforce": "block", "in": "data/", "keep": "insert"}
    project.adopt({"use": ["secrets"], "disciplines": [FORBID]})
    project.write({"../keep.json": {"disciplines": [keep]}})

    def after(step, options=""):
        return project.run(f"git reset -q --hard; {step}; git add -A; pdks covenant check {options}")

    both = "--config-layer ../keep.json"
    assert after("chmod +x data/big", both).exit == 0
    assert after("git mv data/big data/moved", both).exit == 0
    assert after("git rm -q data/big").exit == 0
    assert "(rule rows)" in project.run(f"pdks covenant check {both}").err
    assert ("blocked", "tbd", "data/big") in after("echo TBD > data/big").rows
