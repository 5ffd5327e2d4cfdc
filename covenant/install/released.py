"""Knowing a hook script that an earlier release wrote and nobody has edited, which `init` may replace."""

import re

from covenant.core.files import digest

# What `init` fills in: the host of a delegator, and the folder of a commit hook.
_FILLED_IN = re.compile(rb"""(?<=`pdks init )[\w-]+|(?<="\$pdks" hook )[\w-]+|(?<=^folder=).*""", re.MULTILINE)
_DIGESTS = {
    "de0833e36fbaa7eefb003313afd1ba14",  # The delegator of 0.1.
    "587101c2e5c90110ed70c58063e23313",  # The commit hook of 0.1.
}


def is_earlier_form(found: bytes | None, script: bytes) -> bool:
    """Whether a file is what an earlier release wrote in place of this script, for the same host or folder."""
    if found is None or digest(_FILLED_IN.sub(b"", found)) not in _DIGESTS:
        return False
    return set(_FILLED_IN.findall(found)) == set(_FILLED_IN.findall(script))
