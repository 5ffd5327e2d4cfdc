"""`pdks init HOST`: the delegator, its registration, and the documents that the host's model reads."""

import copy
import json
import re

from covenant.hosts.catalog import hosts
from covenant.hosts.model import Host, JsonObject
from covenant.hosts.registrations import DELEGATOR_SECONDS, RegisteredHook, our_hooks
from covenant.install.commands import EVERY_TOOL, command, followers, generated_group
from covenant.install.finding import remember_pdks, search_script
from covenant.install.json_layout import laid_out
from covenant.install.plan import EXECUTABLE, InstallPlan, refuse, template
from covenant.install.released import is_earlier_command, is_earlier_document


class SettingsFile:
    """One of a host's JSON files, in which we change nothing but what we wrote."""

    def __init__(self, plan: InstallPlan, host: Host, name: str) -> None:
        self.plan, self.host, self.name = plan, host, name
        try:
            self._text = (plan.read(name) or b"").decode("utf-8-sig")
            self.document = json.loads(self._text) if self._text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise refuse(f"{name} is not plain JSON, so the hooks cannot be added to it ({error})") from None
        events = self.document.get("hooks", {}) if isinstance(self.document, dict) else None
        if not isinstance(events, dict) or not all(isinstance(events.get(event, []), list) for event in host.events):
            raise refuse(f"{name} must hold an object whose `hooks` maps each event to a list")
        self._original = copy.deepcopy(self.document)

    def ours(self, event: str) -> list[RegisteredHook]:
        return our_hooks(self.host, self.document, event)

    def register(self, event: str, group: JsonObject) -> None:
        """In a file that is ours alone, another command is the user's choice, and stays the only one."""
        registration = self.host.registration
        self.document = {**registration.skeleton, **self.document}
        groups = self.document.setdefault("hooks", {}).setdefault(event, [])
        is_taken = registration.own_file and groups
        if not is_taken and not self.ours(event):
            groups.append(group)
        self._renew(event, group)
        if group.get("matcher") == EVERY_TOOL:
            self._widen(event)

    def _renew(self, event: str, group: JsonObject) -> None:
        for hook in self.ours(event):
            if is_earlier_command(hook.command):
                hook.handler[self.host.registration.command_key] = command(self.host, self.host.events[event])
                if "matcher" in group and hook.is_alone:
                    hook.group["matcher"] = group["matcher"]

    def _widen(self, event: str) -> None:
        """A group that is ours alone gets every tool. One that holds the user's hooks too stays as it is."""
        hooks = self.ours(event)
        if any(hook.reaches_every_tool for hook in hooks):
            return
        for hook in hooks[:1]:
            if hook.is_alone:
                hook.group["matcher"] = EVERY_TOOL

    def save(self) -> None:
        if self.document == self._original:
            self.plan.keep(self.name)
            return
        indent = re.search(r"^[ \t]+", self._text, re.MULTILINE)
        text = laid_out(self.document, indent[0] if indent else "  ") + "\n"
        self.plan.write(self.name, text.encode(errors="backslashreplace"))


def wire_agent(plan: InstallPlan, host: Host) -> None:
    remember_pdks(plan)
    registration = host.registration
    leader = _leader(plan, host)
    if leader and any(is_earlier_command(hook.command) for hook in leader.ours(leader.host.before_event)):
        wire_agent(plan, leader.host)
        leader = _leader(plan, host)
    settings = SettingsFile(plan, host, registration.file)
    if not leader:
        script = template(
            "hooks", "delegator.sh", host=host.name, seconds=str(DELEGATOR_SECONDS), find_pdks=search_script()
        )
        plan.renew(registration.delegator, script)
        plan.create(registration.delegator, script, EXECUTABLE)
    for event in host.events:
        settings.register(event, generated_group(host, event))
    if leader:
        _follow(settings, leader)
    settings.save()
    if registration.private_copy:
        _copy_privately(settings, registration.private_copy)
    for other in followers(host):
        if plan.read(other.registration.file) is not None:
            follower = SettingsFile(plan, other, other.registration.file)
            _follow(follower, settings)
            follower.save()
    for name, source in registration.documents.items():
        document = template("adapters", host.name, source)
        if is_earlier_document(plan.read(name)):
            plan.write(name, document.encode())
        else:
            plan.create(name, document)
    if plan.is_empty:  # An earlier run in this clone has said them.
        plan.reminders += registration.next_steps
    else:
        plan.next_steps += registration.next_steps
    plan.reminders += registration.reminders


def _copy_privately(shared: SettingsFile, name: str) -> None:
    """The commands are the same in both files, which is what makes the host run each once."""
    private = SettingsFile(shared.plan, shared.host, name)
    for event in shared.host.events:
        hook = shared.ours(event)[0]
        private.register(event, {**hook.group, "hooks": [hook.handler]})
    private.save()
    shared.plan.ignore(name)
    git = shared.plan.repository
    if git:  # A branch from before adoption lacks the ignore line, and would commit the file.
        shared.plan.ignore(f"**/{name}", f"{git.common_dir}/info/exclude")


def _leader(plan: InstallPlan, host: Host) -> SettingsFile | None:
    """The settings of another host that this one also runs, if they are wired."""
    other = hosts().get(host.registration.follows or "")
    if other is None or plan.read(other.registration.delegator) is None:
        return None
    settings = SettingsFile(plan, other, other.registration.file)
    return settings if settings.ours(other.before_event) else None


def _follow(follower: SettingsFile, leader: SettingsFile) -> None:
    """A host that reads both files runs the hook once only if command and matcher are the same in each."""
    for event, kind in follower.host.events.items():
        for model in leader.ours(event[0].upper() + event[1:])[:1]:
            for hook in follower.ours(event):
                if hook.command in (command(follower.host, kind), model.command) or is_earlier_command(hook.command):
                    hook.handler[follower.host.registration.command_key] = model.command
                    hook.group.pop("matcher", None)
                    if "matcher" in model.group:
                        hook.group["matcher"] = model.group["matcher"]
