"""From the files of a config to the plain data of a `Policy`. Only a run with a cold cache gets here."""

from collections.abc import Callable

from covenant.core.errors import ConfigError
from covenant.core.text import count
from covenant.core.verdict import Level
from covenant.policy import entries, settings
from covenant.policy.discovery import CONFIG_NAMES, LOCK_NAME
from covenant.policy.layers import Layer, Reference, Unavailable, read_layer, read_layers
from covenant.policy.lock import read_lock
from covenant.policy.model import Policy, ProtectedEntry, Waiver
from covenant.policy.rule_lists import RuleCollector
from covenant.policy.rules import RULE_LISTS

Reader = Callable[[str], bytes | None]
Fetch = Callable[[Reference], bytes]


def compile_policy(
    name: str, read: Reader, layer: str | None = None, fetch: Fetch | None = None, *, partial: bool = False
) -> Policy:
    """`layer` names a file of further rules. Shared policies come from the lock file, unless `fetch` is given.

    With `partial`, an extended file that cannot be had is left out, and so is any rule or waiver that needs it.
    """
    faults: list[str] = []
    extended = _ExtendedFiles(read, fetch, partial=partial)
    layers = read_layers(name, read(name) or b"", extended.content, faults)
    if not layers:
        raise _invalid(name, faults)
    levels = settings.git_levels(layers)
    languages = settings.languages(layers)
    token, ttl_minutes = settings.witness(layers)

    collector = RuleCollector({key: language.test_cmd for key, language in languages.items()}, faults, partial=partial)
    protected = []
    for each, level in zip(layers, levels, strict=True):
        settings.check_adapters(each)
        collector.add_layer(each, level, inline_waivers=settings.allows_inline_waivers(each, layers[0]))
        protected += settings.protected(each, level)
    further_rules = _rules_only(layer, read, faults) if layer else None
    if further_rules:
        collector.add_layer(further_rules, levels[0], inline_waivers=False)
    waivers = _waivers(layers, list(collector.labels), partial=partial)
    if faults:
        raise _invalid(name, faults)

    strictest = Level.BLOCK if Level.BLOCK in levels else Level.ADVISE
    own_files = dict.fromkeys([name, *extended.project_files])
    protected += [ProtectedEntry(file, name, strictest, is_policy=True) for file in own_files]
    other_names = [file for file in (*CONFIG_NAMES, LOCK_NAME) if file not in own_files]
    return Policy(
        config_path=name,
        rules=collector.rules,
        drafts=collector.drafts,
        protected=protected,
        lookalikes=[ProtectedEntry(file, name, strictest) for file in other_names],
        waivers=waivers,
        languages=languages,
        git_level=levels[0],
        token=token,
        ttl_minutes=ttl_minutes,
        log_path=layers[0].root.at("telemetry", "logPath").value,
    )


class _ExtendedFiles:
    """A file of the project is read as it stands. Any other comes from the lock."""

    def __init__(self, read: Reader, fetch: Fetch | None, *, partial: bool) -> None:
        self.project_files: list[str] = []  # Those that the policy depends on.
        self._read = read
        self._fetch = fetch
        self._partial = partial

    def content(self, reference: Reference) -> bytes:
        try:
            if reference.in_project:
                return self._from_project(reference.path)
            return self._from_outside(reference)
        except Unavailable:
            if self._partial:
                return b"{}"
            raise

    def _from_project(self, path: str) -> bytes:
        self.project_files.append(path)
        data = self._read(path)
        if data is None:
            raise Unavailable(f"{path} does not exist")
        return data

    def _from_outside(self, reference: Reference) -> bytes:
        self.project_files.append(LOCK_NAME)
        if self._fetch:
            return self._fetch(reference)
        locked = read_lock(self._read(LOCK_NAME))
        if reference not in locked:
            raise Unavailable(f"{LOCK_NAME} is stale: it lacks {reference}; run `pdks sync` and commit it")
        return locked[reference].content.encode()


def _rules_only(name: str, read: Reader, faults: list[str]) -> Layer | None:
    data = read(name)
    if data is None:
        raise ConfigError("config-missing", f"the config layer {name} does not exist")
    layer = read_layer(name, data, faults)
    if layer and isinstance(layer.root.value, dict):
        for node in layer.root.children():
            if node.name not in ("$schema", "use", *RULE_LISTS):
                node.fault("a config layer holds only lists of rules")
    return layer


def _waivers(layers: list[Layer], labels: list[str], *, partial: bool) -> list[Waiver]:
    waivers = []
    for layer in layers:
        for node in layer.members("waivers"):
            known = [node["rule"].value] if partial else labels  # Its rule may be in a file that was left out.
            waivers.append(entries.waiver(node, known))
    return waivers


def _invalid(name: str, faults: list[str]) -> ConfigError:
    details = sorted(dict.fromkeys(faults), key=_position)
    return ConfigError("config-invalid", f"{name} is not valid ({count(len(details), 'fault')})", details)


def _position(fault: str) -> tuple[str, int]:
    file, _, line = fault.partition(": ")[0].rpartition(":")
    if not line.isdigit():
        return file, 0
    return file, int(line)
