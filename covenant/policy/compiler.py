"""From the files of a config to the plain data of a `Policy`. Only a run with a cold cache gets here."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from covenant.core.errors import ConfigError
from covenant.core.text import count
from covenant.core.verdict import RESERVED_LABELS, Level
from covenant.core.yaml12 import Document
from covenant.policy import entries
from covenant.policy.discovery import CONFIG_NAMES, LOCK_NAME, PACKS_FOLDER
from covenant.policy.entries import RULE_LISTS, Data
from covenant.policy.faults import Node, nearest
from covenant.policy.layers import MAX_CONFIG_BYTES, Layer, Reference, Unavailable, read_layer, read_layers
from covenant.policy.lock import read_lock
from covenant.policy.matching import excepting
from covenant.policy.model import Policy, ProtectedEntry, Rule, Waiver
from covenant.policy.shortcuts import add_shortcuts

Reader = Callable[[str], bytes | None]
Fetch = Callable[[Reference], bytes]


def compile_policy(
    name: str, read: Reader, layer: str | None = None, fetch: Fetch | None = None, *, partial: bool = False
) -> Policy:
    """`layer` names a file of further rules. Shared policies come from the lock file, unless `fetch` is given.

    With `partial`, an extended file that cannot be had is left out, and so is any rule or waiver that needs it.
    """
    faults: list[str] = []
    compiler = _Compiler(name, read, fetch, faults, partial)
    layers = read_layers(name, read(name) or b"", compiler.fetch, faults)
    extra = [_rules_only(layer, read, faults)] if layer else []
    data = compiler.compile(layers, [each for each in extra if each])
    if faults:
        details = sorted(dict.fromkeys(faults), key=_position)
        raise ConfigError("config-invalid", f"{name} is not valid ({count(len(details), 'fault')})", details)
    return data


def _position(fault: str) -> tuple[str, int]:
    file, _, line = fault.partition(": ")[0].rpartition(":")
    return file, int(line) if line.isdigit() else 0


def _rules_only(name: str, read: Reader, faults: list[str]) -> Layer | None:
    data = read(name)
    if data is None:
        raise ConfigError("config-missing", f"the config layer {name} does not exist")
    layer = read_layer(name, data, faults)
    for node in layer.root.children() if layer and isinstance(layer.root.value, dict) else ():
        if node.name not in ("$schema", "use", *RULE_LISTS):
            node.fault("a config layer holds only lists of rules")
    return layer


@functools.cache
def _packs() -> list[str]:
    return sorted(name.removesuffix(".yaml") for name in os.listdir(PACKS_FOLDER) if name.endswith(".yaml"))


def _pack(name: str, faults: list[str]) -> list[Node]:
    document = Document(Path(PACKS_FOLDER, f"{name}.yaml").read_text("utf-8"), MAX_CONFIG_BYTES)
    root = Node(f"pack {name}", document, faults)
    return [rule for section in RULE_LISTS for rule in root[section].children()]


class _Compiler:
    def __init__(self, name: str, read: Reader, fetch: Fetch | None, faults: list[str], partial: bool) -> None:
        self._partial = partial
        self._name, self._read, self._fetch, self._faults = name, read, fetch, faults
        self._own_files = [name]
        self._labels: dict[str, str] = {}
        self._languages: Data = {}
        self._rules: list[Rule] = []
        self._drafts: list[list[str]] = []

    def fetch(self, reference: Reference) -> bytes:
        try:
            return self._content(reference)
        except Unavailable:
            if self._partial:
                return b"{}"
            raise

    def _content(self, reference: Reference) -> bytes:
        """A file of the project is read as it stands. Any other comes from the lock."""
        self._own_files.append(reference.path if reference.in_project else LOCK_NAME)
        if reference.in_project:
            if (data := self._read(reference.path)) is None:
                raise Unavailable(f"{reference} does not exist")
            return data
        if self._fetch:
            return self._fetch(reference)
        locked = read_lock(self._read(LOCK_NAME))
        if reference not in locked:
            raise Unavailable(f"{LOCK_NAME} is stale: it lacks {reference}; run `pdks sync` and commit it")
        return locked[reference].content.encode()

    def compile(self, layers: list[Layer], extra: list[Layer]) -> Policy:
        """Each layer keeps its own level for git, so a repository cannot soften what it extends."""
        levels = [_git_level(layer) for layer in layers]
        own_level = levels[0] if levels else Level.BLOCK
        if layers and layers[0].root.at("adapters", "git", "enforce").value == Level.BLOCK:
            levels = [Level.BLOCK] * len(levels)
        for layer in layers:
            self._add_languages(layer)
        for layer, level in (*zip(layers, levels, strict=True), *((each, own_level) for each in extra)):
            self._add_rules(layer, level)
        protected = [entry for pair in zip(layers, levels, strict=True) for entry in _protected(*pair)]
        strictest = Level.BLOCK if Level.BLOCK in levels else Level.ADVISE
        own = list(dict.fromkeys(self._own_files))
        lookalikes = [name for name in (*CONFIG_NAMES, LOCK_NAME) if name not in own]
        witness = _first(layers, "witness") or {}
        return Policy(
            config_path=self._name,
            rules=self._rules,
            drafts=self._drafts,
            protected=protected + [ProtectedEntry(name, self._name, strictest, is_policy=True) for name in own],
            lookalikes=[ProtectedEntry(name, self._name, strictest) for name in lookalikes],
            waivers=[self._waiver(node) for each in layers for node in each.members("waivers")],
            languages=self._languages,
            git_level=own_level,
            token=str(witness.get("token", "")).strip(),
            ttl_minutes=_minutes(layers),
            log_path=(_first(layers[:1], "telemetry") or {}).get("logPath"),
            masks=[rule["forbid"].value for rule in _pack("secrets", self._faults) if "forbid" in rule],
        )

    def _waiver(self, node: Node) -> Waiver:
        return entries.waiver(node, [node["rule"].value] if self._partial else [*self._labels])

    def _add_languages(self, layer: Layer) -> None:
        for node in layer.root["languages"].children():
            language: Data = node.value if layer.sound(*node.path) else {"testCmd": ""}
            if self._languages.setdefault(node.name, language)["testCmd"] != language["testCmd"]:
                node.fault("another file of this policy gives this language a different testCmd")

    def _add_rules(self, layer: Layer, git_level: Level) -> None:
        for section in RULE_LISTS:
            for rule in layer.root[section].children():
                self._claim_id(rule)
                if not layer.sound(*rule.path):
                    continue
                if "draft" in rule:
                    self._add_draft(rule)
                else:
                    level = rule["enforce"].value
                    terms = {"label": rule["id"].value, "level": Level(level or Level.ADVISE), "declared": bool(level)}
                    self._add_rule(rule, terms | {"git_level": git_level}, [])
        used: list[str] = []
        for use in layer.members("use"):
            name = use["pack"].value or use.value
            if name not in _packs():
                use.unknown("pack", name, _packs())
            elif name in used:
                use.fault(f"the pack {name} is listed twice")
            else:
                self._add_pack(name, use, git_level)
            used.append(name)

    def _claim_id(self, rule: Node) -> None:
        label = rule["id"].value
        if not isinstance(label, str):
            return
        if label in RESERVED_LABELS or (label.partition("/")[0] in _packs() and "/" in label):
            rule["id"].fault(f"'{label}' is the label of a built-in judge or a pack")
        elif label in self._labels:
            rule["id"].fault(f"the id '{label}' is already used at {self._labels[label]}")
        self._labels.setdefault(label, rule.location)

    def _add_draft(self, rule: Node) -> None:
        for node in rule.children():
            if node.name in ("enforce", "in", "except", "when", "examples"):
                node.fault("a draft has only `id`, `why` and `draft`")
        if not rule["why"].value.strip():
            rule["why"].fault("must not be blank")
        self._drafts.append([rule["id"].value, rule["why"].value])

    def _add_pack(self, name: str, use: Node, git_level: Level) -> None:
        excepted = excepting(use["except"])
        for rule in _pack(name, self._faults):
            label = f"{name}/{rule['id'].value}"
            level = Level.ADVISE if Level.ADVISE in (use["enforce"].value, rule["enforce"].value) else Level.BLOCK
            self._labels.setdefault(label, use.location)
            self._add_rule(rule, {"label": label, "level": level, "declared": True, "git_level": git_level}, excepted)
            self._rules[-1] = replace(self._rules[-1], defined_at=use.location, defined_by_pack=True)

    def _add_rule(self, rule: Node, terms: Data, excepted: list[list[list[object]]]) -> None:
        earlier_faults = len(self._faults)
        body = entries.compile_body(rule, {name: each["testCmd"] for name, each in self._languages.items()})
        if self._partial and self._faults[earlier_faults:]:
            del self._faults[earlier_faults:]
            return
        guard = None if self._faults else add_shortcuts(body)
        self._rules.append(entries.stored_rule(rule, body, guard, terms, excepted))


def _first(layers: list[Layer], section: str) -> Data | None:
    values = (layer.root[section].value for layer in layers)
    return next((value for value in values if isinstance(value, dict)), None)


def _minutes(layers: list[Layer]) -> float:
    for node in (layer.root["witness"]["ttlMinutes"] for layer in layers):
        if isinstance(node.value, (int, float)):
            if not node.value < float("inf"):
                node.fault("must be a finite number")
            return node.value
    return 0


def _git_level(layer: Layer) -> Level:
    for node in layer.root["adapters"].children():
        name = node.name.lower()
        near = sorted(name) == sorted("git") or (len(name) <= 4 and nearest(name, ["git"], 0.66))
        if node.name != "git" and near:
            node.fault(f"unknown adapter '{node.name}'; did you mean 'git'?")
        elif node.name != "git" and isinstance(node.value, dict):
            _refuse_ignored_settings(node)
    return Level.ADVISE if layer.root["adapters"]["git"]["enforce"].value == Level.ADVISE else Level.BLOCK


def _refuse_ignored_settings(adapter: Node) -> None:
    """Other programs may keep their own settings here, but one of ours would silently do nothing."""
    for node in adapter.children():
        key = nearest(node.name, ("protectedPaths", "enforce", "use", "waivers", "witness", *RULE_LISTS), 0.88)
        if key == "enforce":
            node.fault("would be ignored here; set `enforce` on a rule, or under adapters.git")
        elif key:
            node.fault(f"would be ignored here; move it to the top level, as `{key}`, which holds for every agent")


def _protected(layer: Layer, git_level: Level) -> list[ProtectedEntry]:
    found = []
    for listed in (layer.root["protectedPaths"], layer.root.at("adapters", "git", "protectedPaths")):
        if isinstance(listed.value, list):
            found += entries.protected_entries(listed, git_only=len(listed.path) > 1, git_level=git_level)
    return found
