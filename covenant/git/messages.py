"""Commit messages: those of a range, and the one that git is about to record."""

import os
import re

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.core.observation import CommitMessage
from covenant.git.commits import commits_of
from covenant.git.repository import Repository

_SCISSORS = re.compile(rb"^\S+ -{24} >8 -{24}$", re.MULTILINE)


def messages_of(repository: Repository, revisions: list[str]) -> list[CommitMessage]:
    """Oldest first, for revisions as `git rev-list` takes them. A tree among them has none."""
    return [CommitMessage(commit.message, commit.id) for commit in commits_of(repository, revisions)]


def drafted_message(repository: Repository, path: str) -> CommitMessage:
    """What git will make of the file that it hands to a commit-msg hook."""
    draft = read_bytes(path)
    if draft is None:
        raise Failure("bad-input", f"{path} does not exist; give the file that holds the commit message")
    mode = repository.ask("config", "commit.cleanup") or "default"
    was_edited = os.environ.get("GIT_EDITOR") != ":"  # So git tells its hooks that no editor was opened.
    if was_edited:
        draft = _SCISSORS.split(draft)[0]
    strips_comments = mode == "strip" or (mode == "default" and was_edited)
    cleaned = repository.run("stripspace", *["--strip-comments"] * strips_comments, stdin=draft)
    return CommitMessage(cleaned.decode(errors="replace").strip("\n"))
