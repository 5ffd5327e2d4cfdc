"""The branches that a `git push` would reach, by git's rules for refspecs and upstreams."""

import functools
from collections.abc import Callable, Iterator

from msgspec import Struct

from covenant.shell.options import Options
from covenant.shell.values import UNKNOWN, known

_OPTIONS = """n|dry-run d|delete f|force force-with-lease? force-if-includes no-force no-force-with-lease mirror prune
    all|branches tags o|push-option= repo= receive-pack|exec= recurse-submodules= signed? u|set-upstream"""
_HEADS = "refs/heads/"
_USUAL_DEFAULTS = ("main", "master")


class PlannedPush(Struct, frozen=True):
    remote: str
    branch: str  # As the remote names it.
    is_default: bool
    deletes: bool
    forces: bool


class PushSettings:
    """A repository's config and refs, with what the line has added to them."""

    def __init__(
        self, ask: Callable[..., str], argv: tuple[str, ...], branch: str, new_branches: list[str], new_tags: list[str]
    ) -> None:
        self.branch = branch
        self._ask, self._argv = ask, argv
        self._new = [_HEADS + name for name in new_branches] + [f"refs/tags/{name}" for name in new_tags]

    @functools.cached_property
    def _config(self) -> list[tuple[str, str, str]]:
        stored = [row.partition("\n") for row in self._ask("config", "--list", "-z").split("\0")]
        given = Options(list(self._argv[1:]), "C= c= git-dir= work-tree=", stop_at_operand=True).all("c")
        return stored + [row.partition("=") for row in given]

    def values(self, key: str) -> list[str]:
        return [
            value if separator else "true" for name, separator, value in self._config if name.lower() == key.lower()
        ]

    def value(self, key: str) -> str:
        return "".join(self.values(key)[-1:])

    @functools.cached_property
    def _refs(self) -> dict[str, str]:
        """Each with the ref that it stands for, if it is symbolic."""
        rows = (row.partition(" ") for row in self._ask("for-each-ref", "--format=%(refname) %(symref)").split("\n"))
        return dict.fromkeys(self._new, "") | {name: target for name, _, target in rows}

    def below(self, prefix: str) -> list[str]:
        return [ref.removeprefix(prefix) for ref in self._refs if ref.startswith(prefix) and ref != f"{prefix}HEAD"]

    def is_tag(self, name: str) -> bool:
        return f"refs/tags/{name}" in self._refs and _HEADS + name not in self._refs

    def default_branches(self, remote: str) -> list[str]:
        """The network is not asked. Where the clone has not recorded the remote's HEAD, the usual names count."""
        for name in self._names_of(remote):
            head = self._refs.get(f"refs/remotes/{name}/HEAD")
            if head:
                return [head.removeprefix(f"refs/remotes/{name}/")]
        return list(_USUAL_DEFAULTS)

    def _names_of(self, remote: str) -> list[str]:
        """A remote may be given by its URL."""
        keys = [key for key, _, value in self._config if value == remote and key.endswith(".url")]
        return [remote, *(key.removeprefix("remote.").removesuffix(".url") for key in keys)]


def pushes_of(args: list[str], settings: PushSettings) -> list[PlannedPush]:
    options = Options(args, _OPTIONS)
    if options.has("n"):
        return []
    remote = options.operand(0) or options.get("repo") or _usual_remote(settings)
    mirrors = options.has("mirror") or settings.value(f"remote.{remote}.mirror") == "true"
    forces = mirrors or _is_on(options, "f", "no-force") or _is_on(options, "force-with-lease", "no-force-with-lease")
    leased = [each.partition(":")[0].removeprefix(_HEADS) for each in options.all("force-with-lease")]
    if all(leased) and leased and not (mirrors or options.has("f")):
        forces = False  # A lease that names its branch forces no other.
    if not options.operands and not settings.value(f"remote.{remote}.url"):
        forces = False  # There is nowhere to push to.
    defaults = settings.default_branches(remote)
    pushes = []
    for refspec in _refspecs(options, settings, remote, mirrors):
        prunes = mirrors or options.has("prune")
        for branch, deletes in _destinations(refspec.removeprefix("+"), settings, remote, prunes):
            is_forced = forces or refspec.startswith("+") or branch in leased
            pushes.append(PlannedPush(remote, branch, branch in defaults, deletes, is_forced))
    return pushes


def _is_on(options: Options, on: str, off: str) -> bool:
    return [name for name, _ in options.given if name in (on, off)][-1:] == [on]


def _usual_remote(settings: PushSettings) -> str:
    keys = (f"branch.{settings.branch}.pushRemote", "remote.pushDefault", f"branch.{settings.branch}.remote")
    return next(filter(None, map(settings.value, keys)), "origin")


def _refspecs(options: Options, settings: PushSettings, remote: str, mirrors: bool) -> list[str]:
    given = options.operands[1:]
    while "tag" in given[:-1]:
        del given[given.index("tag") : given.index("tag") + 2]
    if options.has("d"):
        return [f":{name}" for name in given]
    if options.operands[1:]:
        return given
    if mirrors or options.has("all"):
        return [f"{_HEADS}*"]
    if options.has("tags"):
        return []
    if not known(remote):
        return [UNKNOWN]  # It may hold refspecs too.
    by_default = {"nothing": [], "matching": [":"]}.get(settings.value("push.default"), [settings.branch])
    return settings.values(f"remote.{remote}.push") or list(filter(None, by_default))


def _destinations(refspec: str, settings: PushSettings, remote: str, prunes: bool) -> Iterator[tuple[str, bool]]:
    """Each branch of the remote, and whether it is deleted."""
    source, colon, destination = refspec.rpartition(":")
    local, theirs = settings.below(_HEADS), settings.below(f"refs/remotes/{remote}/")
    if refspec == ":":
        yield from ((name, False) for name in local if name in theirs)
    elif "*" in refspec:
        mapped = list(_matching(local, source or destination, destination))
        yield from ((name, False) for name in mapped)
        if prunes:
            yield from ((name, True) for name in _matching(theirs, destination, destination) if name not in mapped)
    elif not settings.is_tag(destination) and (destination.startswith(_HEADS) or not settings.is_tag(source)):
        if not colon:
            destination = _implied(destination, settings)
        if destination and not destination.removeprefix(_HEADS).startswith(("refs/", "tags/")):
            yield destination.removeprefix("refs/").removeprefix("heads/"), bool(colon) and not source


def _implied(source: str, settings: PushSettings) -> str:
    """Where a ref goes that is given alone."""
    if source in ("HEAD", "@"):
        return settings.branch
    if settings.value("push.default") in ("upstream", "tracking"):
        return settings.value(f"branch.{source.removeprefix(_HEADS)}.merge") or source
    return source


def _matching(branches: list[str], source: str, destination: str) -> Iterator[str]:
    start, _, end = source.partition("*")
    for branch in branches:
        ref = _HEADS + branch if start.startswith("refs/") else branch
        if ref.startswith(start) and ref.endswith(end):
            mapped = destination.replace("*", ref.removeprefix(start).removesuffix(end)).removeprefix(_HEADS)
            if not mapped.startswith("refs/"):
                yield mapped
