"""A host as its `adapters/NAME/host.json` describes it. Only a new edit format needs code."""

import os
import re
from enum import StrEnum

import msgspec

JsonObject = dict[str, object]

# `true` asks for a field, `false` for its absence, and a list for one of its values.
Signature = dict[str, bool | list[object]]


class EventKind(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    STOP = "stop"
    START = "start"
    SETTINGS = "settings"
    INTERRUPT = "interrupt"
    OTHER = "other"


class Trait(StrEnum):
    HISTORY = "history"  # The transcript proves a human.
    LATE_ADVICE = "late-advice"  # Advice waits for the event after the call.
    TEXT_ARGUMENTS = "text-arguments"  # A tool's arguments may be one string.
    PATCH_HEREDOC = "patch-heredoc"  # A patch sent through the shell is announced twice.
    REPEATS_HOOKS = "repeats-hooks"  # Equal commands in two files are not merged.


class CallFormat(StrEnum):
    WRITE = "write"
    REPLACE = "replace"
    BATCH = "batch"
    MULTI_FILE = "multi-file"
    DELETE = "delete"
    NOTEBOOK = "notebook"
    PATCH = "patch"
    OPAQUE = "opaque"
    SHELL = "shell"
    FOREIGN_SHELL = "foreign-shell"
    UNFORESEEN = "unforeseen"  # It may write anything, which only the check afterwards can show.
    READ = "read"
    SEARCH = "search"
    NONE = "none"

    @property
    def only_reads(self) -> bool:
        return self in (CallFormat.READ, CallFormat.SEARCH)


class Quirk(StrEnum):
    """A way in which an editing tool departs from a plain write, or a plain search and replace."""

    DECODE_PATH = "decode-path"
    SEARCH_PATH = "search-path"
    FOLD_QUOTES = "fold-quotes"
    DELETE_LINE_END = "delete-line-end"
    EMPTY_OVERWRITES = "empty-overwrites"
    SPREAD_CRLF = "spread-crlf"
    KEEP_FINAL_NEWLINE = "keep-final-newline"


class _HostData(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, since it would otherwise leave a host ungated."""


class CallShape(_HostData, frozen=True):
    format: CallFormat
    args: dict[str, str] = {}  # Our name for each argument, to the host's.
    quirks: frozenset[Quirk] = frozenset()
    when: Signature = {}  # The arguments that mark this shape, if the tool has several.
    background: list[Signature] = []  # Those with which the call leaves a job running.


class McpNaming(_HostData, frozen=True):
    prefix: str
    separator: str  # Between the server's name and the tool's. Empty where the name has no server in it.


class ReplyForms(_HostData, frozen=True):
    """What goes on standard output, with `@TEXT@` and `@EVENT@` still to be filled in."""

    denial: JsonObject  # Stops a call that has not run.
    block: JsonObject  # Objects at any other event.
    context: JsonObject  # Tells the model.
    notice: JsonObject  # Tells the human.
    ask: JsonObject | None = None  # Makes the host prompt its user. A host that would run the call has none.
    hold: JsonObject | None = None  # At the end of a turn, in place of `block`.
    silence: str = ""  # What is printed when there is nothing to say.
    block_exit_code: int = 2  # A host can discard the output that comes with 2, except before a call.
    max_characters: int | None = None


class HostSettings(_HostData, frozen=True):
    files: list[str]  # Protected from agents.
    keys: list[str]  # Those in the files that can disarm the gate.
    switches: dict[str, list[object]] = {}  # For a key, the values that turn hooks off.
    borrowed_files: list[str] = []  # Another host's, which this one obeys too.
    trust_files: list[str] = []
    home_variables: dict[str, str] = {}
    types: JsonObject = {}  # A sample value for each key whose wrong type makes the host ignore the file.
    disabled_list: str | None = None
    comments: bool = False
    known_events: list[str] = []  # If any are given, another name makes the host ignore the file.
    follows_links: bool = True
    editor_files: dict[str, list[str]] = {}  # Open to agents, but for the keys that turn hooks off when false.

    def relocated(self, name: str) -> list[str]:
        """Where a file of the user's is when the environment moves the host's folder."""
        paths = []
        for variable, usual in self.home_variables.items():
            moved = os.environ.get(variable)
            if moved and name.startswith(usual):
                paths.append(os.path.abspath(moved + name.removeprefix(usual)))
        return paths


class TimeoutKey(_HostData, frozen=True):
    key: str
    per_second: int
    limits: dict[str, int] = {}  # In seconds, for the events at which the host warns of a longer one.


class HookRegistration(_HostData, frozen=True):
    file: str
    delegator: str
    timeout: TimeoutKey
    next_steps: list[str] = []  # What a user must do before the host runs the hooks.
    reminders: list[str] = []
    signs: list[str] = []  # Beside `file`, the paths that show that a project uses this host.
    private_copy: str | None = None
    follows: str | None = None  # The host whose registration this one runs too.
    own_file: bool = False  # The file holds nothing but our hooks.
    flat: bool = False  # Matcher and handler are one object.
    login_shell: bool = False
    command_key: str = "command"
    enter: str = ""  # What a command starts with.
    skeleton: JsonObject = {}
    handler: JsonObject = {}  # Further keys of every handler,
    before: JsonObject = {}  # and of the one before a call.
    documents: dict[str, str] = {}

    @property
    def files(self) -> list[str]:
        if self.private_copy:
            return [self.file, self.private_copy]
        return [self.file]


class Sender(_HostData, frozen=True, kw_only=True):
    """What it takes to read a host's payloads and to answer them."""

    title: str
    signatures: list[Signature]  # What marks a payload as this host's.
    events: dict[str, EventKind]
    tools: dict[str, list[CallShape]]
    mcp: McpNaming
    replies: ReplyForms
    name: str = ""  # That of its folder.
    wired_as: str | None = None  # The host whose registration it runs, if it has none of its own.
    spellings: dict[str, str] = {}  # The host's name for a field of the payload, to Claude Code's.
    unnamed_events: dict[str, Signature] = {}
    exceptions: dict[EventKind, list[Signature]] = {}  # Payloads of another kind than their event's name says.
    unclosed_events: list[str] = []  # They come before a call, and no event comes after it.
    event_log: str | None = None  # Where it writes down who answered a prompt, if no payload says.
    aliases: dict[str, list[str]] = {}  # The host's tools behind each of Claude Code's names.
    project_variable: str | None = None  # It names the project's folder.
    traits: frozenset[Trait] = frozenset()

    @property
    def writing_tools(self) -> list[str]:
        return [name for name, shapes in self.tools.items() if not all(shape.format.only_reads for shape in shapes)]

    @property
    def before_event(self) -> str:
        return next(name for name, kind in self.events.items() if kind is EventKind.BEFORE)


class Host(Sender, frozen=True, kw_only=True):
    """A sender with a registration of its own."""

    settings: HostSettings
    registration: HookRegistration
    probe: JsonObject  # The payload with which `pdks doctor` tries the hook.


def fits(fields: JsonObject, signature: Signature) -> bool:
    for key, wanted in signature.items():
        if isinstance(wanted, bool):
            if (key in fields) != wanted:
                return False
        elif fields.get(key) not in wanted:
            return False
    return True


def fits_any(fields: JsonObject, signatures: list[Signature]) -> bool:
    return any(fits(fields, signature) for signature in signatures)


def filled(form: JsonObject, **values: str) -> JsonObject:
    """A form with each `@NAME@` in its texts replaced. What is put in is not searched again."""
    result: JsonObject = {}
    for key, member in form.items():
        if isinstance(member, dict):
            result[key] = filled(member, **values)
        elif isinstance(member, str):
            result[key] = re.sub("@([A-Z]+)@", lambda found: values[found[1].lower()], member)
        else:
            result[key] = member
    return result
