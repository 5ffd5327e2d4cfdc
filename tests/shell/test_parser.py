"""The parser against shfmt, an independent one: both must find the same commands, words and nesting."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from covenant.core.errors import Failure
from covenant.shell.syntax import nodes
from covenant.shell.syntax.escapes import unescape
from covenant.shell.syntax.parser import parse

needs_shfmt = pytest.mark.skipif(not shutil.which("shfmt"), reason="shfmt is not installed")
MOST_SCRIPTS = None if os.environ.get("PDKS_RUN_ALL_SAMPLES") else 25
OUR_NESTING = {
    nodes.If: "if",
    nodes.Loop: "loop",
    nodes.For: "loop",
    nodes.CaseCommand: "case",
    nodes.Function: "function",
}
OUR_NESTING |= {nodes.Substitution: "$"}
THEIR_NESTING = {"IfClause": "if", "WhileClause": "loop", "ForClause": "loop", "CaseClause": "case"}
THEIR_NESTING |= {"FuncDecl": "function", "CmdSubst": "$", "ProcSubst": "$"}


def bare(text):
    """shfmt keeps escapes and the tabs of `<<-` in its text, so neither side's are compared."""
    return text.replace("\\\n", "").replace("\\", "").replace("\t", "").replace("\n", "")


def our_word(word):
    return bare("".join(part.text if isinstance(part, nodes.TextPart) else "$" for part in word))


def ours(node, nesting=()):
    if isinstance(node, nodes.Simple) and node.words:
        words = tuple(map(our_word, node.words))
        yield nesting, words[:1] if words[0] in ("export", "local", "declare", "typeset", "readonly", "let") else words
    if isinstance(node, nodes.Redirect):
        yield nesting, "redirect", our_word(node.target)
    nesting += (OUR_NESTING[type(node)],) if type(node) in OUR_NESTING else ()
    fields = [getattr(node, name) for name in getattr(node, "__struct_fields__", ())]
    for child in node if isinstance(node, (list, tuple)) else fields:
        yield from ours(child, nesting)


def their_part(part):
    if part["Type"] == "DblQuoted":
        return "".join(map(their_part, part.get("Parts", [])))
    if part["Type"] == "ExtGlob":
        return f"{'?*+@!'[part['Op'] - 122]}({part['Pattern']['Value']})"
    if part["Type"] == "SglQuoted" and part.get("Dollar"):
        return unescape(part.get("Value", "")).partition("\0")[0]
    return part.get("Value", "") if part["Type"] in ("Lit", "SglQuoted") else "$"


def their_word(word):
    return bare("".join(map(their_part, (word or {}).get("Parts", []))))


def theirs(node, nesting=()):
    if isinstance(node, dict):
        kind = node.get("Type")
        if kind == "CallExpr" and node.get("Args"):
            yield nesting, tuple(map(their_word, node["Args"]))
        if kind in ("DeclClause", "LetClause"):
            yield nesting, (node["Variant"]["Value"] if kind == "DeclClause" else "let",)
        for redirect in node.get("Redirs", ()):
            yield nesting, "redirect", their_word(redirect.get("Hdoc" if redirect["Op"] in (61, 62) else "Word"))
        nesting += (THEIR_NESTING[kind],) if kind in THEIR_NESTING else ()
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from theirs(child, nesting)


def disagreement(text):
    """What only one of the two found, or None if shfmt refuses the text."""
    done = subprocess.run(["shfmt", "-ln=bash", "--to-json"], input=text.encode(), capture_output=True)
    if done.returncode:
        return None
    mine, other = Counter(ours(parse(text))), Counter(theirs(json.loads(done.stdout)))
    return [*(mine - other), *(other - mine)]


def installed_scripts():
    for path in sorted(path for folder in ("/usr/bin", "/usr/sbin") for path in Path(folder).glob("*")):
        if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK) and path.stat().st_size < 20_000:
            text = path.read_text(errors="replace")
            if text.partition("\n")[0].rstrip().endswith(("/sh", "/bash")):
                yield text


@needs_shfmt
def test_agrees_with_shfmt_on_the_samples(samples):
    # shfmt takes `((a) )` for arithmetic and the word after `coproc` for a name.
    commands = [each for each in samples["writes"] + samples["harmless"] if not each.startswith(("((", "coproc"))]
    # On these quotes it differs from bash, against which the samples are checked.
    commands = [each for each in commands if not any(mark in each for mark in ('`echo \\"', '"#b', "\"${none:-'"))]
    assert disagreement("\n".join(commands)) == []


@needs_shfmt
def test_agrees_with_shfmt_on_installed_scripts():
    scripts = [text for text in installed_scripts() if "$(" in text][:MOST_SCRIPTS]
    assert [found for text in scripts if (found := disagreement(text))] == []


@pytest.mark.parametrize("fault", ["echo 'open", "if true; then", "fi", "a && && b", "(a", "a |", "case x in a", "${a"])
def test_commands_before_a_fault_are_kept(fault):
    script = parse(f"first\n{fault}")
    assert (len(script.commands), script.rest) == (1, fault)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("$(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("${a:-", "}"),
        ("if a; then ", "; fi"),
        ("$((", "))"),
        ("f() { ", ";}"),
    ],
)
def test_nesting_has_a_limit(opening, closing):
    assert not parse(opening * 90 + "a" + closing * 90).rest
    with pytest.raises(Failure) as raised:
        parse(opening * 201 + "a" + closing * 201)
    assert raised.value.code == "too-deep"
