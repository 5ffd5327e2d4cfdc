"""`rsync` and `scp`, for their local side."""

from covenant.shell.disk import FOLDER
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.programs import copies
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN, split_lines

_SPEC = """a|archive r|recursive d|dirs R|relative n|dry-run list-only e|rsh= f|filter= exclude= include= exclude-from=
    include-from= files-from= delete|del|delete-before|delete-during|delete-delay|delete-after delete-excluded
    remove-source-files ignore-existing existing backup backup-dir= suffix= log-file> write-batch> chmod= chown=
    T|temp-dir= B|block-size= bwlimit= timeout= port= info= out-format= max-size= min-size= link-dest= compare-dest=
    partial partial-dir= rsync-path= password-file="""


def _is_remote(name: str) -> bool:
    return ":" in name.partition("/")[0]


@program("scp")
def scp(call: Invocation) -> None:
    options = call.options("c= F= i= J= l= o= P= S=")
    call.unknown([], "scp reaches another machine")
    call.read((name for name in options.operands[:-1] if not _is_remote(name)), recursive=True)
    for source, target in copies.pairs(call, options):
        if _is_remote(target):
            continue
        if _is_remote(source):
            remote_name = basename(source.partition(":")[2])
            call.replace(target.replace(basename(source), remote_name))
        else:
            copies.copy_tree(call, source, target)


@program("rsync")
def rsync(call: Invocation) -> None:
    options = call.options(_SPEC)
    if options.has("n", "list-only") or len(options.operands) < 2:
        return
    *sources, target = options.operands
    if options.has("files-from"):
        listed = split_lines(call.open(options.get("files-from")).text())
        sources = [f"{sources[0]}/./{name}" for name in listed]
    if any(map(_is_remote, options.operands)):
        call.unknown([], "rsync reaches another machine")
    transfer = _Transfer(call, options, target)
    for source in sources:
        transfer.send(source, alone=len(sources) == 1)
    transfer.delete_extras()


class _Transfer:
    def __init__(self, call: Invocation, options: Options, target: str) -> None:
        self.call = call
        self.options = options
        self.target = target
        self.rules = [rule for name, value in options.given for rule in _rules(call, name, value)]
        self.sent: set[str] = set()
        self.folders: list[str] = []

    def _excluded(self, path: str, kind: str | None) -> bool:
        for wanted, pattern in self.rules:
            if _rule_matches(pattern, path, kind):
                return not wanted
        return False

    def send(self, source: str, alone: bool) -> None:
        relative = self.options.has("R", "files-from")
        name = _name_at_target(source, relative)
        prefix = f"{name}/" if name else ""
        kind = self.call.kind(source, follow=False)
        if name and self._excluded(name, kind):
            return
        if kind == FOLDER:
            self._send_folder(source, prefix)
        elif alone and not (relative or self.target.endswith("/") or self.call.is_folder(self.target)):
            self._send_file(source, self.target)
        else:
            self._send_file(source, f"{self.target}/{name or UNKNOWN}")
        if kind is None and self.options.has("delete"):
            self.folders.append(prefix)

    def _send_folder(self, source: str, prefix: str) -> None:
        if not self.options.has("a", "r", "d"):
            return
        self.folders.append(prefix)
        for path, kind in list(self.call.overlay.walk(self.call.real(source), self._excluded, prefix)):
            self.sent.add(path)
            if kind != FOLDER:
                self._send_file(f"{source}/{path.removeprefix(prefix)}", f"{self.target}/{path}")

    def _send_file(self, source: str, target: str) -> None:
        call = self.call
        skipping = "ignore-existing" if call.kind(target, follow=False) else "existing"
        if self.options.has(skipping):
            return
        if not _is_remote(target):
            call.replace(target, call.overlay.copy_of(call.real(source, follow=False)))
        if not _is_remote(source):
            call.read([source])
            if self.options.has("remove-source-files"):
                call.remove(source)

    def delete_extras(self) -> None:
        if not self.options.has("delete", "delete-excluded") or _is_remote(self.target):
            return
        spared = None if self.options.has("delete-excluded") else self._excluded
        for prefix in self.folders:
            real = self.call.real(f"{self.target}/{prefix}")
            for path, kind in list(self.call.overlay.walk(real, spared, prefix)):
                if path not in self.sent and kind != FOLDER:
                    self.call.remove(f"{self.target}/{path}")


def _name_at_target(source: str, relative: bool) -> str:
    """Empty where the content of a folder is sent, and not the folder."""
    if relative:
        name = source.rpartition("/./")[2]
    else:
        name = source.rpartition(":")[2].rpartition("/")[2]
    if name == ".":
        return ""
    return name.strip("/")


def _rules(call: Invocation, option: str, value: str) -> list[tuple[bool, str]]:
    """Whether to include, and what."""
    if option in ("exclude-from", "include-from"):
        return [(option == "include-from", line) for line in split_lines(call.open(value).text())]
    if option == "f":
        action, _, value = value.partition(" ")
        option = {"+": "include", "-": "exclude"}.get(action, action)
    if option in ("include", "exclude"):
        return [(option == "include", value)]
    return []


def _rule_matches(pattern: str, path: str, kind: str | None) -> bool:
    if pattern.endswith("/***"):
        return _rule_matches(pattern[:-4], path, kind) or _rule_matches(pattern[:-1], path, kind)
    if pattern.endswith("/") and kind != FOLDER:
        return False
    bare, names = pattern.strip("/"), path.split("/")
    starts = range(len(names)) if "**" in bare else [len(names) - 1 - bare.count("/")]
    tails = ["/".join(names[start:]) for start in starts if start == 0 or (start > 0 and not pattern.startswith("/"))]
    return any(matches(bare, tail) for tail in tails)
