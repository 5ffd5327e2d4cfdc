"""A build step: puts the patterns of Kingfisher's rules into the package, in Python's dialect.

The screen for secrets needs them on every run, and the library takes seconds to give them.
"""

import json
import re
import tempfile
from pathlib import Path

import kingfisher_sdk
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PATTERNS = "covenant/secrets/patterns.json"
CREDIT = "Derived from Kingfisher (Apache-2.0), whose rules come from Betterleaks and Veles."

# The library wants a quote, a space or `;` after most keys. We take any character that cannot be part of one.
ENDINGS = [
    r"""(?:\\?['"\x60]|[\s;]|\\[nr]|$)""",
    r"""(?:(?:\\?(?:["'`]))|(?:[\x09-\x0D\x20;])|(?:\\(?:[NRnr]))|\z)""",
    r"""(?:(?:\\?(?:["'`]))|(?:[\x09-\x0D\x20;])|(?:\\(?:[nr]))|\z)""",
]
ANY_ENDING = r"(?![\w(+=-]|[./]\w)"


def for_the_screen(pattern):
    for ending in ENDINGS:
        pattern = pattern.replace(ending, ANY_ENDING)
    for separators in ("[_. -]", "[ _-]"):  # Between the words of a name, which would else have no greatest length.
        pattern = pattern.replace(f"{separators}*", f"{separators}{{0,3}}")
    return translated(pattern)


def translated(pattern):
    """From Rust's dialect to Python's."""
    pattern = pattern.replace("[:alnum:]", "a-zA-Z0-9").replace(r"\z", r"\Z")
    return scope_flags(re.sub(r"\(\?P<\w+>", "(", pattern))


def scope_flags(pattern):
    """In Rust, `(?i)` holds from where it stands to the end of its group. Python needs `(?i:…)` in each branch."""
    written = ""
    flags = [[]]  # For each open group, the flags that were switched on in it.
    for token in re.findall(r"\\.|\[\^?(?:\\.|[^\]])+\]|\(\?[isx]\)|.", pattern, re.DOTALL):
        if re.fullmatch(r"\(\?[isx]\)", token):
            flags[-1].append(f"(?{token[2]}:")
            written += flags[-1][-1]
        elif token == "(":
            flags.append([])
            written += token
        elif token == ")":
            written += ")" * len(flags.pop()) + token
        elif token == "|":
            written += ")" * len(flags[-1]) + token + "".join(flags[-1])
        else:
            written += token
    return written + ")" * len(flags[0])


def patterns_text(rules):
    names = [each["id"] for each in rules.metadata() if each["visible"]]
    patterns = {name: for_the_screen(rules.detail(name)["pattern"]) for name in names}
    return json.dumps({"credit": CREDIT, "patterns": patterns}, indent=0)


class SecretPatterns(BuildHookInterface):
    def initialize(self, version, build_data):
        text = patterns_text(kingfisher_sdk.Rules(cache=False))
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # The package is imported from the checkout.
            Path(self.root, PATTERNS).write_text(text)
        else:
            file = Path(self.scratch.name, "patterns.json")
            file.write_text(text)
            build_data["force_include"][str(file)] = PATTERNS

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
