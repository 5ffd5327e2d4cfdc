"""Each agent host's hook: whether its settings let it run, and what it does with a probe."""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from covenant.agent.session import PROBE_SESSION
from covenant.audit.doctor.diagnosis import Diagnosis, Health
from covenant.audit.doctor.probing import ProbeAnswer, ProbedGate, prove, run_hook
from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.git.project import Project
from covenant.hosts.catalog import hosts
from covenant.hosts.model import Host
from covenant.hosts.registrations import DELEGATOR_SECONDS
from covenant.hosts.settings import parse
from covenant.install.probes import RegisteredCommand, disarmed, probe, registrations, wired_hosts
from covenant.policy.model import Policy
from covenant.rules.subject import SubjectKind
from covenant.runner.sealing import seal

_SECONDS = DELEGATOR_SECONDS + 5


def check_agents(project: Project, *, probing: bool) -> list[Diagnosis]:
    """A host runs a command once, however many of its files name it. One that is switched off runs none."""
    root = project.root
    wired = wired_hosts(root)
    checks: list[Diagnosis] = []
    for name, host in hosts().items():
        if name in wired or _names_pdks(root, host):
            checks += _settings(root, name)
    switched_off = {check.subject for check in checks}
    registered = registrations(root)
    first_of_each: dict[tuple[str, str], RegisteredCommand] = {}
    for each in registered:
        if each.host not in switched_off:
            first_of_each.setdefault((each.host, each.command), each)
    live = first_of_each.values()
    if live and probing:
        sealed = seal(project)
        with ThreadPoolExecutor(4) as pool:
            checks += pool.map(prove, [_gate(root, each, sealed) for each in live])
    for each in live:
        checks += _gaps(root, each, registered)
    if live and not project.can_keep_state:
        message = f"{project.relative(project.state)} cannot be written, so no agent's call is checked afterwards"
        checks.append(
            Diagnosis(Health.BROKEN, "state", message, "Make that folder writable for the user who runs the agent.")
        )
    return sorted(checks, key=lambda check: check.subject)


def check_reach(project: Project, policy: Policy) -> Iterator[Diagnosis]:
    """A rule about reading or about tools needs a matcher that lets those calls reach the hook."""
    for each in {each.file: each for each in registrations(project.root)}.values():
        missed = {SubjectKind.READ: each.misses_readers, SubjectKind.TOOL: each.misses_tools}
        labels = ", ".join(rule.label for rule in policy.rules if missed.get(rule.subject_kind))
        if labels:
            message = f"the matcher in {each.file} leaves out tools that a rule is about: {labels}"
            fix = f"Run `pdks init {each.host}`, or set the matcher of the pdks hook before a call to `.*`."
            yield Diagnosis(Health.WARNING, each.host, message, fix)


def _gaps(root: str, registration: RegisteredCommand, registered: list[RegisteredCommand]) -> Iterator[Diagnosis]:
    host, fix = registration.host, f"Run `pdks init {registration.host}`."
    if registration.missing_events:
        missing = ", ".join(registration.missing_events)
        yield Diagnosis(Health.WARNING, host, f"{registration.file} registers no pdks hook for {missing}", fix)
    delegator = hosts()[host].registration.delegator
    copy = hosts()[host].registration.private_copy
    if copy and not any(each.file == copy for each in registered):
        yield Diagnosis(
            Health.WARNING, host, f"{copy} has no pdks hook, so a client started in a subfolder is not gated", fix
        )
    if delegator in registration.command and not os.path.exists(f"{root}/{delegator}"):
        yield Diagnosis(Health.WARNING, host, f"{delegator} is missing, so nothing would stop a hook that hangs", fix)


def _names_pdks(root: str, host: Host) -> bool:
    """A registration that no longer parses still shows that the host was wired."""
    try:
        texts = [read_bytes(f"{root}/{name}") or b"" for name in host.registration.files]
    except (OSError, Failure):
        return True
    return any(word in text for text in texts for word in (b"covenant-pretooluse", b"pdks hook"))


def _settings(root: str, host: str) -> Iterator[Diagnosis]:
    for cause in disarmed(host, root):
        fix = f"Correct that in the file; `pdks init {host}` adds a hook that is missing. Then start a new session."
        yield Diagnosis(Health.BROKEN, host, cause.removeprefix(f"{root}/"), fix)


def _gate(root: str, registration: RegisteredCommand, sealed: list[str]) -> ProbedGate:
    host = hosts()[registration.host]

    unprotected = os.path.join(tempfile.gettempdir(), f"pdks-{os.urandom(8).hex()}")

    def send(path: str | None) -> ProbeAnswer:
        call = probe(
            registration.host,
            root,
            path or unprotected,
            PROBE_SESSION,
        )
        env = {**os.environ, **_settings_env(root, host), **call.env}
        return run_hook([*sealed, "/bin/sh", "-c", registration.command], root, env, call.payload, _SECONDS)

    fix = (
        f"Check that the host can find pdks on PATH. Else remove the pdks entries from {registration.file}, "
        f"delete {host.registration.delegator} and run `pdks init {registration.host}`."
    )
    return ProbedGate(registration.host, f"the hook in {registration.file}", send, _refuses, fix)


def _refuses(answer: ProbeAnswer) -> bool:
    """The one form that stops a call on every host: exit 2, a reason, and no other verdict on standard output."""
    return answer.code == 2 and bool(answer.err.strip()) and (not answer.out.strip() or '"deny"' in answer.out)


def _settings_env(root: str, host: Host) -> dict[str, str]:
    """What a host whose settings have `env` adds to its hooks' environment. The project's files override the user's."""
    if "env.PATH" not in host.settings.keys:
        return {}
    env = {}
    for name in sorted(host.settings.files, key=lambda name: not name.startswith("~")):
        try:
            data = read_bytes(os.path.join(root, os.path.expanduser(name)))
            values = parse(host, name, data or b"").get("env")
        except (ValueError, OSError, Failure):
            continue
        if not isinstance(values, dict):
            continue
        for key, value in values.items():
            if "=" not in key and "\0" not in f"{key}{value}":
                env[key] = str(value)
    return env
