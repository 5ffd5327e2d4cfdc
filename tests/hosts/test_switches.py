"""Settings that keep a host from running the hook, although the registration is whole."""

import pytest

from covenant.install.probes import disarmed

VSCODE = ".vscode/settings.json"


@pytest.mark.parametrize(
    ("text", "is_off"),
    [
        ('{"chat.useHooks": false,}', True),
        ('{"chat.hookFilesLocations": {".github/hooks" : false}}', True),
        ('{"chat.useHooks": true}', False),
        ('{\n// "chat.useHooks": false\n"a": "//"}', False),
    ],
)
def test_the_switches_of_vs_code(project, text, is_off):
    project.write({VSCODE: text})
    assert any(VSCODE in reason for reason in disarmed("copilot", str(project.root))) == is_off


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("sed s/postToolUseFailure/onFailure/ .cursor/hooks.json > h; mv h .cursor/hooks.json", "unknown event"),
        ("mv .cursor kept; ln -s kept .cursor", "symbolic link"),
    ],
)
def test_a_file_that_cursor_does_not_load(project, change, cause):
    project.sh("pdks init cursor")
    assert disarmed("cursor", str(project.root)) == []
    project.sh(change)
    assert cause in disarmed("cursor", str(project.root))[0]
