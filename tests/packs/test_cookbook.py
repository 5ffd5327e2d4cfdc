"""Each recipe of the cookbook, as printed, in a real repository."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/cookbook.md").read_text()
RECIPES = dict(re.findall(r"^## ([^\n]+)\n.*?^```yaml\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


@pytest.fixture
def cook(project):
    def adopt(title, files=None):
        project.adopt(RECIPES[title], files)
        return project

    return adopt


def blocked(result):
    labels = {label for event, label, _ in result.rows if event == "blocked"}
    assert result.exit == (2 if labels else 0), result.said
    return labels


def test_no_new_secrets(cook):
    project = cook("No new secrets")
    assert not blocked(project.check({".env.example": "PASSWORD=\n"}))
    result = project.check({".env": "PASSWORD=swordfish\n", "app.py": "key = 'AKIA" + "Q7LW2ZT5RK4HN6VD'\n"})
    assert blocked(result) == {"no-env-files", "secrets/cloud-key"}
    assert "swordfish" not in result.said


def test_tests_are_not_weakened(cook):
    add, tax = "def test_add():\n    assert add()\n", "def test_tax():\n    assert tax()\n"
    project = cook("Tests are not weakened", {"tests/test_cart.py": add + tax})
    result = project.check({"tests/test_cart.py": "@pytest.mark.skip\n" + add})
    assert blocked(result) == {"keep-tests", "honest-tests/python"}
    assert ("advised", "honest-tests/assertions", "tests/test_cart.py") in result.rows
    assert not blocked(project.check({"tests/test_cart.py": add, "tests/test_tax.py": tax}))


def test_merged_migrations_are_frozen(cook):
    project = cook("Merged migrations are frozen", {"db/migrations/1.sql": "one\n"})
    project.sh("git switch -qc topic")
    project.commit({"db/migrations/2.sql": "two\n"})
    assert not blocked(project.check({"db/migrations/2.sql": "second\n"}))
    assert blocked(project.check({"db/migrations/1.sql": "first\n"})) == {"frozen-migrations"}


def test_the_lock_file_follows_the_manifest(cook):
    project = cook("The lock file follows the manifest", {"pyproject.toml": 'name = "a"\n', "uv.lock": "1\n"})
    assert not blocked(project.check({"pyproject.toml": 'name = "b"\n'}))
    assert blocked(project.check({"pyproject.toml": 'dependencies = ["httpx[http2] >= 1"]\n'})) == {
        "lock-follows-manifest"
    }
    assert not blocked(project.check({"uv.lock": "2\n"}))


def test_infrastructure_needs_a_human(cook):
    project = cook("Infrastructure needs a human", {"infra/main.tf": "one\n"})
    assert blocked(project.agent_writes("infra/main.tf", "two\n")) == {"self-mod"}
    assert blocked(project.hook("Bash", {"command": "terraform apply"})) == {"humans-apply"}
    assert not blocked(project.hook("Bash", {"command": "terraform plan"}))
    project.commit({"infra/main.tf": "two\n"})
    assert blocked(project.run("pdks covenant check --range HEAD~1..HEAD")) == {"self-mod"}
    assert not blocked(project.run("pdks covenant check --range HEAD~1..HEAD --approved-by lead"))


def test_uv_rather_than_pip(cook):
    project = cook("uv rather than pip")
    assert blocked(project.hook("Bash", {"command": "python3 -m pip install httpx"})) == {"use-uv"}
    assert not blocked(project.hook("Bash", {"command": "uv add httpx"}))


def test_one_layer_never_imports_another(cook):
    project = cook("One layer never imports another", {"shop/domain/cart.py": "import shop.web\n"})
    assert not blocked(project.check({"shop/domain/cart.py": "import decimal\nimport shop.web\n"}))
    assert blocked(project.check({"shop/domain/tax.py": "from ..web import forms\n"})) == {"domain-ignores-web"}


def test_locales_agree(cook):
    old, new = {"cart": {"title": "a"}}, {"cart": {"title": "a", "total": "b"}}
    project = cook("Locales agree", {"locales/en.json": old, "locales/fr.json": old})
    project.sh("pdks test")
    result = project.check({"locales/en.json": new})
    assert blocked(result) == {"locales-agree"}
    assert "cart.total" in result.said and "locales/fr.json" in result.said
    assert not blocked(project.check({"locales/fr.json": new}))
