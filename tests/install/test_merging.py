"""A bare `init` adds its lines to a hook manager's config, and changes none of the user's."""

import os

import pytest

from covenant.git.hooks import GATE_HOOKS
from covenant.install.merging import with_entry, with_script_lines

JOB = "pdks:\n  run: check\n"
KEYS = ["pre-commit", "commands"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# ours", "# ours\npre-commit:\n  commands:\n    pdks:\n      run: check\n"),
        ("pre-commit:\r\n", "pre-commit:\r\n  commands:\r\n    pdks:\r\n      run: check\r\n"),
        (
            "pre-commit: # fast\n    commands:\n        lint: {run: a}\n",
            "pre-commit: # fast\n    commands:\n        pdks:\n          run: check\n        lint: {run: a}\n",
        ),
        ("pre-commit:\n  jobs: []\n", "pre-commit:\n  commands:\n    pdks:\n      run: check\n  jobs: []\n"),
        ("pre-commit: {commands: {lint: {run: a}}}\n", None),
        ("pre-commit:\n  commands:\n    pdks: {run: other}\n", None),
        ("pre-commit: &both\n  commands:\npre-push: *both\n", None),
        ("pre-commit: [\n", None),
    ],
)
def test_an_entry_is_added_only_if_nothing_else_changes(old, new):
    assert with_entry("lefthook.yml", old, KEYS, JOB) == new


def test_yaml_goes_into_no_other_format():
    assert with_entry("lefthook.toml", "", KEYS, JOB) is None
    assert with_entry("lefthook.json", "{}", KEYS, JOB) is None


def test_a_script_keeps_its_start():
    start = '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\n'
    assert with_script_lines(f"{start}exec lint\n", "check\n") == f"{start}check\nexec lint\n"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".husky/pre-commit", "npx lint-staged\n"),
        (".pre-commit-config.yaml", "repos:\n# Ours.\n- repo: meta\n  hooks: []\nfail_fast: true\n"),
        (".pre-commit-config.yaml", "repos:\n  -   repo: meta\n"),
        ("lefthook.yml", "pre-commit:\n  commands:\n    lint:\n      run: make lint\n"),
        ("prek.toml", '[[repos]]\nrepo = "builtin"\n'),
    ],
)
def test_a_bare_init_wires_the_manager(project, init, file, text):
    folder = ".husky/_" if "husky" in file else ".git/hooks"
    project.write({file: text} | {f"{folder}/{hook}": "# lefthook hook-impl\n" for hook in GATE_HOOKS})
    project.sh(f"git config core.hooksPath {folder}")
    report = init(None)
    assert f"updated  {file}" in report and "not gated" not in report
    remaining = iter((project.root / file).read_text().splitlines())
    assert all(line in remaining for line in text.splitlines())
    assert not os.access(project.root / file, os.X_OK)
    assert "updated" not in init(None)


def test_lines_are_printed_where_they_cannot_be_added(project, init):
    project.write({"lefthook.json": "{}"})
    assert "Add this" in init(None)
    assert (project.root / "lefthook.json").read_text() == "{}"
