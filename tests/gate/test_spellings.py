"""Where git says that the file system ignores case or composes accents, so do protected entries and scopes."""

import unicodedata

import pytest

POLICY = {
    "protectedPaths": [".git/hooks", "vault", "*.pem", "café"],
    "disciplines": [{"id": "tbd", "enforce": "block", "in": ["src/", "résumé/"], "except": "src/old", "forbid": "TBD"}],
}


def decomposed(path):
    return unicodedata.normalize("NFD", path)


@pytest.mark.parametrize(
    ("setting", "path"),
    [
        ("ignorecase", ".git/Hooks/pre-commit"),
        ("ignorecase", "Vault/a"),
        ("ignorecase", "key.PEM"),
        ("ignorecase", "SRC/a"),
        ("ignorecase", "Polydeukes.Config.yaml"),
        ("ignorecase", ".Claude/settings.json"),
        ("precomposeUnicode", decomposed("café/a")),
        ("precomposeUnicode", decomposed("résumé/a")),
    ],
)
def test_another_spelling_is_the_same_file_once_git_says_so(project, setting, path):
    project.adopt(POLICY)
    call = {"file_path": str(project.root / path), "content": "TBD\n"}
    assert project.hook("Write", call).exit == 0
    project.sh(f"git config core.{setting} true")
    assert project.hook("Write", call).exit == 2


def test_a_commit_is_judged_alike_however_many_files_it_has(project):
    project.adopt(POLICY)
    project.sh("git config core.ignorecase true")
    others = {f"docs/{number}": "" for number in range(20)}
    result = project.check({"VAULT/a": "", "Src/a": "TBD\n", "Src/OLD/a": "TBD\n", **others})
    assert sorted(result.rows) == [("blocked", "self-mod", "vault"), ("blocked", "tbd", "Src/a")]


def test_a_range_of_letters_still_asks_about_case(project):
    project.adopt({"disciplines": [{"id": "tbd", "enforce": "block", "in": "src/[A-Z]*", "forbid": "TBD"}]})
    project.sh("git config core.ignorecase true")
    assert project.check({"src/lower": "TBD\n", "src/Upper": "TBD\n"}).rows == [("blocked", "tbd", "src/Upper")]


@pytest.mark.parametrize(
    ("rule", "change", "exact", "folded"),
    [
        ({"in": "src/", "changesWith": "changes.md"}, {"src/a": "", "CHANGES.md": ""}, 2, 0),
        ({"in": "src/", "changesWith": "docs/{stem}.md"}, {"src/cart.py": "", "Docs/Cart.md": ""}, 2, 0),
        ({"sameKeys": "lang/*.json"}, {"lang/en.json": '{"a": 1}', "Lang/fr.json": "{}"}, 0, 2),
        ({"in": "old/", "require": "licence"}, {"Old/a": None, "old/b": "text\n"}, 2, 0),
    ],
)
def test_so_is_a_file_that_a_rule_looks_for(project, rule, change, exact, folded):
    project.adopt({"disciplines": [{"id": "r", "enforce": "block", **rule}]}, {"Old/a": "text\n"})
    assert project.check(change).exit == exact
    assert project.run("git config core.ignorecase true; pdks check").exit == folded


def test_a_receipt_does_not_cover_a_later_change_under_another_spelling(project):
    rule = {"id": "tested", "enforce": "block", "in": "src/", "requireReceipt": "sh"}
    project.adopt({"languages": {"sh": {"productionGlob": "src/**", "testCmd": "true"}}, "disciplines": [rule]})
    project.sh("git config core.ignorecase true; pdks verify")
    assert project.check({"SRC/a": "1\n"}).exit == 2
