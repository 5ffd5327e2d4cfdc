"""The parts of a config that are no rules: adapters, languages, protected paths, the witness and the log."""

import math

import msgspec

from covenant.core.verdict import Level
from covenant.policy.entries import protected_entries
from covenant.policy.faults import Node, nearest
from covenant.policy.layers import Layer
from covenant.policy.model import Language, ProtectedEntry
from covenant.policy.rules import RULE_LISTS

_OWN_SETTINGS = ("protectedPaths", "enforce", "use", "waivers", "witness", *RULE_LISTS)


def git_levels(layers: list[Layer]) -> list[Level]:
    """Each layer keeps its own level for git, so a repository can harden what it extends, but not soften it."""
    declared = [layer.root.at("adapters", "git", "enforce").value for layer in layers]
    if declared[:1] == [Level.BLOCK]:
        return [Level.BLOCK] * len(layers)
    return [Level.ADVISE if level == Level.ADVISE else Level.BLOCK for level in declared]


def check_adapters(layer: Layer) -> None:
    """Other programs may keep their settings here, but a misspelt `git` or a setting of ours would do nothing."""
    for adapter in layer.root["adapters"].children():
        if adapter.name == "git":
            continue
        name = adapter.name.lower()
        if sorted(name) == sorted("git") or (len(name) <= 4 and nearest(name, ["git"], 0.66)):
            adapter.fault(f"unknown adapter '{adapter.name}'; did you mean 'git'?")
            continue
        for node in adapter.children():
            key = nearest(node.name, _OWN_SETTINGS, 0.88)
            if key == "enforce":
                node.fault("would be ignored here; set `enforce` on a rule, or under adapters.git")
            elif key:
                node.fault(f"would be ignored here; move it to the top level, as `{key}`, which holds for every agent")


def languages(layers: list[Layer]) -> dict[str, Language]:
    found: dict[str, Language] = {}
    for layer in layers:
        for node in layer.root["languages"].children():
            language = Language(production_glob="", test_cmd="")  # A faulty one still has a name that rules may use.
            if layer.sound(*node.path):
                language = msgspec.convert(node.value, Language)
            if found.setdefault(node.name, language).test_cmd != language.test_cmd:
                node.fault("another file of this policy gives this language a different testCmd")
    return found


def protected(layer: Layer, git_level: Level) -> list[ProtectedEntry]:
    everywhere = layer.root["protectedPaths"]
    for_git = layer.root.at("adapters", "git", "protectedPaths")
    return [
        *protected_entries(everywhere, git_only=False, git_level=git_level),
        *protected_entries(for_git, git_only=True, git_level=git_level),
    ]


def allows_inline_waivers(layer: Layer, own: Layer) -> bool:
    """Each file decides for its own rules. The project can forbid them for all, and allow them for no other's."""
    return layer.root["inlineWaivers"].value is True and own.root["inlineWaivers"].value is not False


def witness(layers: list[Layer]) -> tuple[str, float]:
    """The token and its minutes, from the first file that has them."""
    for layer in layers:
        node = layer.root["witness"]
        if node.value and layer.sound("witness", "token") and layer.sound("witness", "ttlMinutes"):
            return node["token"].value.strip(), _minutes(node["ttlMinutes"])
    return "", 0


def _minutes(node: Node) -> float:
    minutes: float = node.value
    if not minutes < math.inf:
        node.fault("must be a finite number")
    return minutes
