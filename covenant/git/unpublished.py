"""The commits that are new to a remote or to every other branch, and the one change that they come to."""

from msgspec import Struct

from covenant.core.errors import Failure
from covenant.git.commits import as_lines
from covenant.git.domains import GitChange, merged_cleanly, of_merge, resolve_end
from covenant.git.repository import Repository
from covenant.git.trees import Tree, diff_trees


class Ref(Struct, frozen=True):
    """A local or a remote-tracking branch."""

    name: str
    commit: str

    @property
    def branch(self) -> str:
        """Without the remote."""
        return self.name.split("/", 3 if self.name.startswith("refs/remotes/") else 2)[-1]


def is_null(revision: str) -> bool:
    """How git and the forges name the commit of a branch that does not exist."""
    return len(revision) in (40, 64) and not revision.strip("0")


def refs_in(repository: Repository, *folders: str) -> list[Ref]:
    listed = repository.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *folders)
    rows = [line.split() for line in listed.decode(errors="replace").splitlines()]
    return [Ref(*row) for row in rows if len(row) == 2]


def on_no_other_branch(repository: Repository, head: str) -> GitChange:
    """For a branch's first push, which has no base."""
    tip = resolve_end(repository, head)
    if repository.commit(tip) is None:
        raise Failure("bad-range", f"{head} is no commit, so it needs a base")
    refs = refs_in(repository, "refs/heads", "refs/remotes")
    own = _own_branch(repository, head, tip, refs)
    return beyond(repository, tip, [ref.commit for ref in refs if ref.branch != own])


def _own_branch(repository: Repository, head: str, tip: str, refs: list[Ref]) -> str | None:
    """CI often names only a commit, and has checked out no branch."""
    at_tip = {ref.name: ref.branch for ref in refs if ref.commit == tip}
    for name in (head, "HEAD"):
        full_name = (
            repository.ask("rev-parse", "--verify", "-q", "--symbolic-full-name", "--end-of-options", name) or ""
        )
        if full_name in at_tip or full_name.startswith("refs/tags/"):
            return at_tip.get(full_name)
    branches = set(at_tip.values())
    if len(branches) != 1 or repository.ask("tag", "--points-at", tip):
        return None
    return branches.pop()


def beyond(repository: Repository, tip: str, known: list[str]) -> GitChange:
    """What a commit adds to those that are known. Where it joins several of them, it is judged as their merge."""
    revisions = [tip, *(f"^{commit}" for commit in dict.fromkeys(known))]
    listed = repository.run("rev-list", "--boundary", "--stdin", stdin=as_lines(revisions)).decode().split()
    bases = [line[1:] for line in listed if line.startswith("-")]
    if not listed:
        bases = [tip]
    elif not bases:
        bases = [repository.empty_tree()]
    elif len(bases) > 1:
        independent = repository.run("merge-base", "--independent", *bases).decode().split()
        bases = repository.run("rev-list", "--no-walk=sorted", *independent).decode().split()

    post = Tree(repository, tip)
    git_change = of_merge([GitChange("range", base, post, diff_trees(repository, base, tip)) for base in bases])
    by_git = {result for other in bases[1:] for result in merged_cleanly(repository, bases[0], other)}
    git_change.set_aside(lambda entry: entry.result in by_git)
    git_change.revisions = revisions
    return git_change
