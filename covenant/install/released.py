"""Knowing a hook, command or workflow that an earlier release wrote and nobody has edited: `init` may replace it."""

import json
import re

from covenant.core.files import digest

# What `init` fills in: the host of a delegator, and the folder of a commit hook.
_FILLED_IN = re.compile(rb"""(?<=`pdks init )[\w-]+|(?<="\$pdks" hook )[\w-]+|(?<=^folder=).*""", re.MULTILINE)
_SCRIPT_DIGESTS = {
    "de0833e36fbaa7eefb003313afd1ba14",  # The delegator of 0.1.
    "587101c2e5c90110ed70c58063e23313",  # The commit hook of 0.1.
}
_WORKFLOW_FILLED_IN = re.compile(rb"(?<=vars\.PDKS_SOURCE) \|\| '[^'\n]*'|(?<=working-directory: ).*")
_WORKFLOW_DIGEST = "185cf3c41423e80453ef713fc189e56e"
# The registrations of 0.1 that have changed since.
_COMMAND_DIGESTS = {
    "78a5148e62922bb8f23020d28fc0dc1e",  # Claude Code, before a call,
    "f4f99398ddd0002c1b51f9748ecd7878",  # and at other events.
    "bea593a06c2a869e7f88bfd9929ad6e8",  # Codex.
    "402d5a486b8bc36d7d6bbea8e3be3ba5",  # Copilot.
    "332b62b8641b1bfeb871d9dd89b4f5f5",  # Gemini.
    "3ddf0045c29644d5c68dbc04382082f5",  # Grok.
}
_SKILL_DIGEST = "11f4389539bc29a95fb3e68593692a03"


def is_earlier_document(found: bytes | None) -> bool:
    return found is not None and digest(found) == _SKILL_DIGEST


def is_earlier_workflow(found: bytes | None, folder: str) -> bool:
    if found is None or digest(_WORKFLOW_FILLED_IN.sub(b"", found)) != _WORKFLOW_DIGEST:
        return False
    return f"working-directory: {json.dumps(folder)}\n".encode() in found


def is_earlier_command(command: str) -> bool:
    return digest(command) in _COMMAND_DIGESTS


def is_earlier_form(found: bytes | None, script: bytes) -> bool:
    """Whether a file is what an earlier release wrote in place of this script, for the same host or folder."""
    if found is None or digest(_FILLED_IN.sub(b"", found)) not in _SCRIPT_DIGESTS:
        return False
    return set(_FILLED_IN.findall(found)) == set(_FILLED_IN.findall(script))
