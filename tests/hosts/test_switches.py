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


def test_an_agent_may_edit_the_settings_of_vs_code_but_not_switch_its_hooks_off(project):
    project.adopt({}, {VSCODE: "{}", "off": '{"chat.useHooks": false}', "on": '{"editor.tabSize": 2}'})
    assert project.agent_writes(VSCODE, '{"editor.tabSize": 4}').exit == 0
    assert project.agent_runs(f"sh -c 'sort on > {VSCODE}'").exit == 0
    assert project.agent_writes(VSCODE, '{"chat.useHooks": false}').exit == 2
    project.write({"tidy.sh": f"cp off {VSCODE}"})
    result = project.agent_runs("sh tidy.sh")
    assert result.exit == 2 and VSCODE in result.err
