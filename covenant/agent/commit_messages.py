"""The message that a `git commit` would record. U+FFFD stands for a part that only shows when it runs."""

import os
import re
from collections.abc import Callable

from covenant.agent.disk_tree import DiskTree
from covenant.core.text import MAX_TEXT_BYTES
from covenant.shell.effects import CommandRun, Effects
from covenant.shell.options import Options
from covenant.shell.values import OR, UNKNOWN, known

AskGit = Callable[..., str]

_OPTIONS = """m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= date= cleanup= fixup= squash=
    trailer= S|gpg-sign? u|untracked-files? s|signoff no-signoff e|edit no-edit amend pathspec-from-file="""
_TRAILER = re.compile(r"([^\s:=]+)\s*[:=]?\s*(.*)", re.DOTALL)


def planned_message(run: CommandRun, effects: Effects, ask: AskGit, last_message: str | None) -> str:
    """`last_message` is that of HEAD, if the line has moved it."""
    if run.name not in ("git commit", "git merge"):
        return UNKNOWN
    options = Options([UNKNOWN if OR in arg else arg for arg in run.args], _OPTIONS)
    text = _body(run, options, effects, ask, last_message)
    if options.has("fixup", "squash"):
        kind = "fixup" if options.has("fixup") else "squash"
        text = f"{kind}! {UNKNOWN}\n\n{text}"
    lines = [line.rstrip() for line in text.split("\n")]
    if options.get("cleanup") == "strip":
        lines = [line for line in lines if not line.startswith("#")]
    text = "\n".join(lines).strip("\n")
    if not text and not (options.has("m") and options.has("allow-empty-message")):
        text = UNKNOWN
    paragraphs = [text, "\n".join(_trailers(run, options, ask))]

    opens_editor = options.has("e", "c") or not options.has("m", "F", "C", "no-edit")
    may_add_options = any(operand.startswith(UNKNOWN) for operand in options.operands[: options.after_dashes])
    if opens_editor or may_add_options:
        paragraphs.append(UNKNOWN)
    return "\n\n".join(filter(None, paragraphs))


def _body(run: CommandRun, options: Options, effects: Effects, ask: AskGit, last_message: str | None) -> str:
    if options.has("m"):
        return "\n\n".join(each.strip("\n") for each in options.all("m"))
    if options.has("F"):
        return _file_text(run, options.get("F"), effects)
    if not options.has("C", "c", "amend"):
        return ""
    revision = options.get("C") or options.get("c") or "HEAD"
    if last_message is not None and revision == "HEAD":
        return last_message
    if not known(revision) or (last_message is not None and revision.startswith(("HEAD", "@", "ORIG_HEAD"))):
        return UNKNOWN
    return ask("log", "-1", "--no-show-signature", "--format=%B", "--end-of-options", revision, "--")


def _file_text(run: CommandRun, name: str, effects: Effects) -> str:
    stream = run.input if name in ("-", "/dev/stdin") else run.files.get(name)
    if stream:
        text = stream.text()
        return UNKNOWN if OR in text else text
    path = os.path.normpath(os.path.join(run.cwd, name))
    may_change = [write.path for write in effects.writes if not write.removes] + [each for each, _ in effects.handed]
    if path in may_change:
        return UNKNOWN
    return (DiskTree().read(os.path.realpath(path), MAX_TEXT_BYTES) or b"").decode(errors="replace")


def _trailers(run: CommandRun, options: Options, ask: AskGit) -> list[str]:
    trailers = []
    switches = [name for name, _ in options.given if name in ("s", "no-signoff")]
    if switches[-1:] == ["s"] and run.name == "git commit":
        identity, bracket, _ = ask("var", "GIT_COMMITTER_IDENT").rpartition(">")
        trailers.append(f"Signed-off-by: {identity + bracket or UNKNOWN}")
    for given in options.all("trailer"):
        parts = _TRAILER.match(given.strip())
        if parts:
            key = ask("config", "--get", f"trailer.{parts[1]}.key").rstrip(": ") or parts[1]
            trailers.append(f"{key}: {parts[2]}")
    return trailers
