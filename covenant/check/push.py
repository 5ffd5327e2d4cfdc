"""What a push is about to send, as git or a hook manager tells it."""

import os

from msgspec import Struct

from covenant.core.errors import Failure
from covenant.git.commits import as_lines
from covenant.git.domains import GitChange
from covenant.git.repository import Repository
from covenant.git.unpublished import beyond, is_null, refs_in


class Update(Struct, frozen=True):
    """One ref that the push moves."""

    local: str
    remote_ref: str
    remote_commit: str  # Empty or all zeros for a new one.


class PendingPush(Struct, frozen=True):
    remote: str = ""
    updates: tuple[Update, ...] = ()


class Outgoing(Struct, frozen=True):
    change: GitChange  # What no remote has. The commits of a fork's upstream are not the pusher's work.
    history: list[str]  # What this remote lacks, as `git rev-list` takes it. A secret in any of that would leak.


def read_push(remote: str, lines: bytes | None) -> PendingPush:
    """`lines` are those that git gives its hook, or None at a terminal, where the current branch is meant."""
    if lines:
        return PendingPush(remote, tuple(map(_update, os.fsdecode(lines).strip().splitlines())))
    # pre-commit and prek read those lines themselves, and pass on the first that sends anything.
    local = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if local:
        update = Update(
            local, os.environ.get("PRE_COMMIT_REMOTE_BRANCH", ""), os.environ.get("PRE_COMMIT_FROM_REF", "")
        )
        return PendingPush(remote or os.environ.get("PRE_COMMIT_REMOTE_NAME", ""), (update,))
    if lines is None:
        return PendingPush(remote, (Update("HEAD", "", ""),))
    return PendingPush(remote)


def _update(line: str) -> Update:
    words = line.rsplit(" ", 3)  # The first is as the user typed it, such as `HEAD@{1 day ago}`.
    if len(words) != 4:
        raise Failure("bad-input", "--push reads git's pre-push lines: LOCAL-REF COMMIT REMOTE-REF COMMIT")
    return Update(*words[1:])


def outgoing(repository: Repository, push: PendingPush) -> list[Outgoing]:
    """For each ref that sends commits. One that two refs share counts for the first, and a branch before a tag."""
    # Notes are git's own commits, whose files are no part of the project.
    sending = [
        each for each in push.updates if not is_null(each.local) and not each.remote_ref.startswith("refs/notes/")
    ]
    if not sending:
        return []
    tracked = refs_in(repository, "refs/remotes")
    anywhere = [ref.commit for ref in tracked]
    there = [ref.commit for ref in tracked if ref.name.startswith(f"refs/remotes/{push.remote}/")]
    if not there:  # It was never fetched, or is given by its URL, so what it has is not known.
        there = list(anywhere)
    for update in push.updates:
        # A forced push can replace a commit that was never fetched.
        replaced = update.remote_commit.strip("0") and repository.commit(update.remote_commit)
        if replaced:
            there.append(replaced)
            anywhere.append(replaced)

    branches = _tips(repository, [each for each in sending if not each.remote_ref.startswith("refs/tags/")])
    tags = _tips(repository, [each for each in sending if each.remote_ref.startswith("refs/tags/")])
    if tags:  # A project can have thousands, nearly all on commits that are judged anyway.
        revisions = [*tags.values(), *(f"^{commit}" for commit in {*there, *branches.values()})]
        unsent = set(repository.run("rev-list", "--stdin", stdin=as_lines(revisions)).decode().split())
        tags = {update: tip for update, tip in tags.items() if tip in unsent}

    found = []
    for update, tip in (branches | tags).items():
        change = beyond(repository, tip, anywhere)
        change.branches = []
        if update.remote_ref.startswith("refs/heads/"):
            change.branches = [update.remote_ref.removeprefix("refs/heads/")]
        found.append(Outgoing(change, [tip, *(f"^{commit}" for commit in dict.fromkeys(there))]))
        there.append(tip)
        anywhere.append(tip)
    return found


def _tips(repository: Repository, updates: list[Update]) -> dict[Update, str]:
    """Their commits. A tag on a file or a tree has none."""
    tips = {}
    for update in updates:
        tip = repository.commit(update.local)
        if tip:
            tips[update] = tip
        elif repository.ask("cat-file", "-t", "--end-of-options", update.local) is None:
            raise Failure("bad-range", f"git cannot resolve {update.local}, which is to be pushed")
    return tips
