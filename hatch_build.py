"""A build step: puts Kingfisher's rules into the package, since the library takes seconds to give them.

The screen for secrets needs all the patterns, in Python's dialect. The library is later given one rule at a time.
"""

import json
import re
import tempfile
from pathlib import Path

import kingfisher_sdk
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "covenant/secrets"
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


def definitions(name, rules):
    """A rule and those that it depends on, without what would try a key online."""
    rule = rules.detail(name) | {"validation": None, "revocation": None}
    found = {name: rule}
    for needed in rule["depends_on_rule"]:
        found |= definitions(needed["rule_id"], rules)
    return found


def write_rules(folder):
    rules = kingfisher_sdk.Rules(cache=False)
    (folder / "patterns.json").write_text(patterns_text(rules))
    names = [each["id"] for each in rules.metadata() if each["visible"]]
    by_name = {name: {"rules": list(definitions(name, rules).values())} for name in names}
    (folder / "definitions.json").write_text(json.dumps({"credit": CREDIT} | by_name, ensure_ascii=False), "utf-8")


class SecretRules(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # The package is imported from the checkout.
            write_rules(Path(self.root, PACKAGE))
        else:
            write_rules(Path(self.scratch.name))
            build_data["force_include"][self.scratch.name] = PACKAGE

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
