"""Gathering the rules, drafts and packs of all the files of a policy."""

import functools
from pathlib import Path

from msgspec.structs import replace

from covenant.core.verdict import RESERVED_LABELS, Level, mildest
from covenant.core.yaml12 import Document
from covenant.policy.discovery import PACKS_FOLDER
from covenant.policy.faults import Node
from covenant.policy.layers import MAX_CONFIG_BYTES, Layer
from covenant.policy.matching import excepting
from covenant.policy.model import Rule
from covenant.policy.rules import RULE_LISTS, RuleTerms, compile_body, finished_rule


@functools.cache
def _pack_names() -> list[str]:
    return sorted(path.stem for path in Path(PACKS_FOLDER).glob("*.yaml"))


def _pack(name: str, faults: list[str]) -> Node:
    document = Document(Path(PACKS_FOLDER, f"{name}.yaml").read_text("utf-8"), MAX_CONFIG_BYTES)
    return Node(f"pack {name}", document, faults)


def _listed_rules(root: Node) -> list[Node]:
    rules = []
    for section in RULE_LISTS:
        rules += root[section].children()
    return rules


def _left_out(pack: str, without: Node, ids: list[str]) -> set[str]:
    """A rule goes by its id, or by the label that its findings show."""
    left_out = set()
    for node in without.one_or_many():
        name = node.value.removeprefix(f"{pack}/")
        if name not in ids:
            node.unknown("rule", name, ids)
        left_out.add(name)
    return left_out


class RuleCollector:
    """With `partial`, a rule that does not compile is left out, and its faults with it."""

    def __init__(self, test_commands: dict[str, str], faults: list[str], *, partial: bool) -> None:
        self.rules: list[Rule] = []
        self.drafts: list[list[str]] = []
        self.labels: dict[str, str] = {}  # Each with the place that defines it.
        self._test_commands = test_commands
        self._faults = faults
        self._partial = partial

    def add_layer(self, layer: Layer, git_level: Level, *, inline_waivers: bool) -> None:
        of_file = RuleTerms(label="", level=None, git_level=git_level, defined_at="", inline_waivers=inline_waivers)
        for rule in _listed_rules(layer.root):
            self._claim_id(rule)
            if not layer.sound(*rule.path):
                continue
            if "draft" in rule:
                self._add_draft(rule)
                continue
            level = Level(rule["enforce"].value) if "enforce" in rule else None
            self._add_rule(rule, replace(of_file, label=rule["id"].value, level=level, defined_at=rule.location))
        used = []
        for use in layer.members("use"):
            name = use["pack"].value or use.value
            if name not in _pack_names():
                use.unknown("pack", name, _pack_names())
            elif name in used:
                use.fault(f"the pack {name} is listed twice")
            else:
                self._add_pack(name, use, of_file)
            used.append(name)

    def _claim_id(self, rule: Node) -> None:
        label = rule["id"].value
        if not isinstance(label, str):
            return
        pack, slash, _ = label.partition("/")
        if label in RESERVED_LABELS or (slash and pack in _pack_names()):
            rule["id"].fault(f"'{label}' is the label of a built-in judge or a pack")
        elif label in self.labels:
            rule["id"].fault(f"the id '{label}' is already used at {self.labels[label]}")
        self.labels.setdefault(label, rule.location)

    def _add_draft(self, rule: Node) -> None:
        for node in rule.children():
            if node.name not in ("id", "why", "draft"):
                node.fault("a draft has only `id`, `why` and `draft`")
        if not rule["why"].value.strip():
            rule["why"].fault("must not be blank")
        self.drafts.append([rule["id"].value, rule["why"].value])

    def _add_pack(self, name: str, use: Node, of_file: RuleTerms) -> None:
        """`use` can replace the pack's own level. A rule that states a milder one keeps it."""
        pack = _pack(name, self._faults)
        pack_level = Level(use["enforce"].value or pack["enforce"].value or Level.BLOCK)
        of_pack = replace(of_file, defined_at=use.location, from_pack=True, excepted=excepting(use["except"]))
        rules = _listed_rules(pack)
        left_out = _left_out(name, use["without"], [rule["id"].value for rule in rules])
        for rule in rules:
            level = mildest((pack_level, Level(rule["enforce"].value or Level.BLOCK)))
            terms = replace(of_pack, label=f"{name}/{rule['id'].value}", level=level)
            self.labels.setdefault(terms.label, use.location)
            if rule["id"].value not in left_out:
                self._add_rule(rule, terms)

    def _add_rule(self, rule: Node, terms: RuleTerms) -> None:
        earlier_faults = len(self._faults)
        body = compile_body(rule, self._test_commands)
        if self._partial:
            is_faulty = len(self._faults) > earlier_faults
            del self._faults[earlier_faults:]
            if is_faulty:
                return
        if not self._faults:
            self.rules.append(finished_rule(rule, body, terms))
