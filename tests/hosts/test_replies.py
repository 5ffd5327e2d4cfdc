import json

import pytest

from covenant.hosts.events import guess_event
from covenant.hosts.replies import reply


def answer(host, name, fields=None, **texts):
    event = guess_event(json.dumps({"hook_event_name": name, **(fields or {})}).encode(), host, {})
    given = reply(event, **texts)
    return given.exit_code, json.loads(given.stdout or "null"), given.stderr


@pytest.mark.parametrize("name", ["PreToolUse", "PostToolUse", "Stop", "SessionStart", "ConfigChange", "Other"])
def test_a_pass_says_nothing(name):
    assert answer("claude-code", name) == (0, None, "")


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot", "grok"])
def test_a_denial_carries_its_reason_everywhere(host):
    expected = {"decision": "deny", "reason": "no", "permissionDecision": "deny", "permissionDecisionReason": "no"}
    assert answer(host, "PreToolUse", refusal="no") == (2, expected, "no\n")


def test_claude_code_gets_its_own_denial():
    nested = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no\n\nmind"}
    assert answer("claude-code", "PreToolUse", refusal="no", advice="mind")[:2] == (2, {"hookSpecificOutput": nested})


def test_advice_is_context_without_a_decision():
    nested = {"hookSpecificOutput": {"hookEventName": "PostToolUseFailure", "additionalContext": "mind"}}
    assert answer("claude-code", "PostToolUseFailure", advice="mind") == (0, nested, "")
    assert answer("copilot", "PostToolUseFailure", advice="mind")[1] == {**nested, "additionalContext": "mind"}


def test_only_a_first_refusal_holds_the_turn():
    held = {"decision": "block", "reason": "no", "systemMessage": "see"}
    assert answer("codex", "Stop", refusal="no", notice="see") == (2, held, "no\n")
    assert answer("codex", "Stop", {"stop_hook_active": True}, refusal="no") == (0, {"systemMessage": "no"}, "")
    assert answer("codex", "Stop", advice="mind") == (0, {"systemMessage": "mind"}, "")
    assert answer("codex", "SessionStart", refusal="no") == (0, {"systemMessage": "no"}, "")


def test_a_text_that_looks_like_a_placeholder_stays_text():
    assert answer("codex", "PreToolUse", refusal=r"@EVENT@ @X@ \1")[1]["reason"] == r"@EVENT@ @X@ \1"


def test_a_file_name_that_is_not_unicode_cannot_spoil_a_reply():
    assert answer("codex", "PreToolUse", refusal="caf\udce9")[1]["reason"] == "caf?"
