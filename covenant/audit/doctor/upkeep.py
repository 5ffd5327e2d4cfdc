"""What has gone dead or stale in a policy. None of it stops a gate, so each is a warning."""

import os
from collections.abc import Iterator

from covenant.agent.folders import walk
from covenant.audit.doctor.diagnosis import Diagnosis, Health
from covenant.audit.records import LogRecords
from covenant.core import scopes, watchdog
from covenant.core.errors import ConfigError
from covenant.core.files import nearest_existing
from covenant.core.observation import Change, side_on_disk
from covenant.core.text import MAX_TEXT_BYTES, decode, with_lf
from covenant.core.verdict import Event, Level, Stage
from covenant.git.observations import DiskObservation
from covenant.git.process import fields
from covenant.git.project import Project
from covenant.hosts.settings import guarded_paths, installed_paths
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.protection import ProtectedPlace
from covenant.judge.rulebook import EntryInForce, Rulebook
from covenant.judge.waivers import has_expired, names_in_waivers
from covenant.policy.compiler import compile_policy
from covenant.policy.discovery import LOCK_NAME
from covenant.policy.layers import Reference
from covenant.policy.loader import disk_reader
from covenant.policy.lock import read_lock
from covenant.policy.model import Policy, Rule, Waiver

_MAX_WALKED = 200_000
_SYNC = "Run `pdks sync`, and commit the lock file."


def check_upkeep(records: LogRecords, policy: Policy) -> Iterator[Diagnosis]:
    watchdog.progress("looking for dead entries in the policy")
    project = records.project
    paths = _files(project)
    yield from _stale_lock(project, policy)
    yield from _dead_rules(project, policy, paths)
    yield from _dead_entries(project, policy, paths)
    yield from _dead_waivers(records, policy, paths)
    yield from _unwritable_log(records)


def _files(project: Project) -> list[str]:
    """Ignored files too, since an agent can write them, but of an ignored folder only its name."""
    if project.repository is None:
        return [project.relative(path) for path in walk(project.root, _MAX_WALKED, frozenset({".git"}))]
    ignored = fields(project.git.run("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory"))
    return DiskObservation(project, Stage.GIT).paths() + project.inside(ignored)


def _stale_lock(project: Project, policy: Policy) -> Iterator[Diagnosis]:
    """Without the network, so a branch that has moved in another repository is not seen."""
    if LOCK_NAME not in policy.files:
        if os.path.exists(f"{project.root}/{LOCK_NAME}"):
            yield Diagnosis(
                Health.WARNING, "lock", f"{LOCK_NAME} is stale: the config extends nothing in it", "Delete it."
            )
        return
    locked = read_lock(policy.files[LOCK_NAME])
    used = set()

    def fetch(reference: Reference) -> bytes:
        used.add(reference)
        return locked[reference].content.encode()

    compile_policy(policy.config_path, policy.files.get, fetch=fetch)
    for reference, entry in locked.items():
        if reference not in used:
            yield Diagnosis(
                Health.WARNING, "lock", f"{LOCK_NAME} is stale: the config no longer extends {reference}", _SYNC
            )
        elif not reference.origin and _local_text(project, reference) not in (None, entry.content):
            yield Diagnosis(Health.WARNING, "lock", f"{LOCK_NAME} is stale: {reference} has changed since", _SYNC)


def _local_text(project: Project, reference: Reference) -> str | None:
    """None where this machine lacks the file, which is what the lock is for."""
    try:
        data = disk_reader(project.root)(os.path.expanduser(reference.path))
    except ConfigError:
        return None
    if data is None:
        return None
    return with_lf(decode(data) or "")


def _in_scope(project: Project, rule: Rule, paths: list[str]) -> list[str]:
    watchdog.watch(rule.label)
    admitted = scopes.admitted(rule.paths, paths, project.folding())
    watchdog.rest()
    return admitted


def _dead_rules(project: Project, policy: Policy, paths: list[str]) -> Iterator[Diagnosis]:
    """A pack has rules for languages that the project need not use."""
    for rule in policy.rules:
        if rule.subject_kind.takes_files and not rule.defined_by_pack and not _in_scope(project, rule, paths):
            message = f"the rule {rule.label} ({rule.defined_at}) matches no file"
            yield Diagnosis(Health.WARNING, "rule", message, "Correct its scope, or remove it.")


def _dead_entries(project: Project, policy: Policy, paths: list[str]) -> Iterator[Diagnosis]:
    """The gate's own files are worth protecting before they exist."""
    own = [".git/hooks/pre-commit", ".git/config", *guarded_paths(), *installed_paths()]
    for data in policy.protected:
        entry = ProtectedPlace(EntryInForce(data, "", Level.BLOCK), project.root, project.folding())
        if entry.is_outside and entry.scope:
            continue  # Only a walk of the whole disk could tell.
        if not (os.path.lexists(entry.place(project.root)) or any(map(entry.covers, [*own, *paths]))):
            message = f"the protected entry {entry.name} ({entry.defined_at}) matches no file"
            yield Diagnosis(
                Health.WARNING, "protected", message, "Correct it, or remove it unless the path is yet to come."
            )


def _dead_waivers(records: LogRecords, policy: Policy, paths: list[str]) -> Iterator[Diagnosis]:
    decisions = records.decisions() if policy.waivers else ()
    waived = {(each.rule, each.note) for one in decisions for each in one.findings if each.event == Event.WITNESSED}
    for waiver in policy.waivers:
        name = f"the waiver for {waiver.rule} ({waiver.defined_at})"
        rules = [rule for rule in policy.rules if waiver.rule in names_in_waivers(rule.label)]
        if has_expired(waiver):
            yield Diagnosis(
                Health.WARNING, "waiver", f"{name} expired on {waiver.expires}", "Remove it, or give it a new date."
            )
        elif not any(
            (rule.label, waiver.reason) in waived or _covers_text(records.project, rule, waiver, paths)
            for rule in rules
        ):
            message = f"{name} is unused: it covers no text in the project, and no recorded finding"
            yield Diagnosis(Health.WARNING, "waiver", message, "Remove it, or correct its `in` and `match`.")


def _covers_text(project: Project, rule: Rule, waiver: Waiver, paths: list[str]) -> bool:
    """Whether the waiver would be needed if the files were written today."""
    if not rule.reads_text:
        return False
    rulebook = Rulebook.of_rule(rule, Level.BLOCK, waivers=[waiver])
    for path in scopes.admitted(waiver.scope, _in_scope(project, rule, paths), project.folding()):
        full = f"{project.root}/{path}"
        if os.path.isfile(full) and os.access(full, os.R_OK) and os.path.getsize(full) <= MAX_TEXT_BYTES:
            created = DiskObservation(project, Stage.GIT, [Change.between(path, None, side_on_disk(full))])
            if decide(judge(rulebook, created)).findings(Event.WITNESSED):
                return True
    return False


def _unwritable_log(records: LogRecords) -> Iterator[Diagnosis]:
    """A failed write changes no verdict, so nothing else would tell."""
    log = records.log
    nearest = nearest_existing(log)
    if nearest == log:
        is_in_the_way = os.path.islink(log) or os.path.isdir(log)
    else:
        is_in_the_way = not os.path.isdir(nearest)
    if is_in_the_way or not os.access(nearest, os.W_OK):
        message = f"{records.project.relative(log)} cannot be written, so nothing is recorded"
        yield Diagnosis(
            Health.WARNING, "log", message, "Make it a writable file that is not a link, or set telemetry.logPath."
        )
