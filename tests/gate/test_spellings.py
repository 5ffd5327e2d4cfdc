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
