import pytest
from engine_kit import added_only, policy_of, short, verdict_of

from covenant.core.errors import ConfigError


def test_fix_replaces_the_stock_advice():
    verdict = verdict_of(short(forbid="x", fix="Write\n  {key}.\n"), {"a": (None, "x")})
    assert [finding.fix for finding in verdict.findings()] == ["Write {key}."]


def test_a_declaration_takes_a_fix():
    config = added_only()
    config["disciplines"][0]["fix"] = "Add nothing."
    assert [finding.fix for finding in verdict_of(config, {"a": (None, "x")}).findings()] == ["Add nothing."]


@pytest.mark.parametrize("without", [["force-push"], "force-push", ["git-safety/force-push"]])
def test_a_pack_without_a_rule(without):
    whole = {rule.label for rule in policy_of({"use": ["git-safety"]}).rules}
    rest = {rule.label for rule in policy_of({"use": [{"pack": "git-safety", "without": without}]}).rules}
    assert whole - rest == {"git-safety/force-push"}


def test_a_rule_that_the_pack_lacks_is_a_fault():
    with pytest.raises(ConfigError, match=r"yaml:4: .*did you mean 'force-push'"):
        policy_of("use:\n- pack: git-safety\n  without:\n  - forcepush\n")
