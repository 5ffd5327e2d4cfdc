"""Loading a policy, from the cache wherever its files are unchanged."""

import functools
import os
from collections.abc import Callable

from msgspec.structs import replace

from covenant.core import files
from covenant.core.errors import ConfigError, Failure
from covenant.policy.discovery import PACKS_FOLDER, config_name
from covenant.policy.model import Policy

Reader = Callable[[str], bytes | None]

_CACHED_POLICIES = 256  # A change can touch many folders that have a config of their own.


def disk_reader(root: str) -> Reader:
    def read(name: str) -> bytes | None:
        try:
            return files.read_bytes(os.path.join(root, name))
        except Failure:
            raise ConfigError("config-invalid", f"{name} is above the limit of 1 MiB") from None
        except OSError as error:
            raise ConfigError("config-invalid", f"{name} cannot be read: {error.strerror}") from None

    return read


def load_policy(read: Reader, cache: str | None = None, layer: str | None = None, *, partial: bool = False) -> Policy:
    """Raises ConfigError. `read` gives the project's files by relative name; `cache` is a folder."""
    inputs = _Inputs(read)
    name = config_name(inputs.read)
    index = f"{cache}/{files.digest(f'{_compiler_version()} {layer} {partial} {inputs.digest()}')}"
    policy = _cached(index, inputs) if cache else None
    if policy is None:
        from covenant.policy.compiler import compile_policy  # It loads PyYAML, jsonschema and pathspec.

        inputs = _Inputs(inputs.read)
        policy = compile_policy(name, inputs.read, layer, partial=partial)
        if cache and not os.environ.get(files.READ_ONLY_CACHE):
            _store(index, policy, inputs)
    return replace(policy, files=inputs.found(), digest=inputs.digest())


class _Inputs:
    """Reads each file once, so that what is digested is what was compiled."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self._seen: dict[str, bytes | None] = {}

    def read(self, name: str) -> bytes | None:
        if name not in self._seen:
            self._seen[name] = self._read(name)
        return self._seen[name]

    def found(self) -> dict[str, bytes]:
        return {name: data for name, data in self._seen.items() if data is not None}

    def digest(self) -> str:
        return files.digest(" ".join(f"{name} {files.digest(data)}" for name, data in sorted(self.found().items())))


@functools.cache
def _compiler_version() -> str:
    """Changes with any upgrade, or any edit of the compiler, a pack or the form of a plan."""
    package = os.path.dirname(os.path.dirname(PACKS_FOLDER))
    stamps = []
    folders = [f"{package}/policy", f"{package}/rules"]
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.is_file():
                status = entry.stat()
                stamps.append((status.st_mtime_ns, status.st_size))
            elif entry.name != "__pycache__":
                folders.append(entry.path)
    return str(sorted(stamps))


def _cached(index: str, inputs: _Inputs) -> Policy | None:
    """The index names the files that the config extends, and the policy is stored under the digest of them all."""
    for name in files.load_state(index, list[str]) or ():
        inputs.read(name)
    return files.load_state(f"{index}-{inputs.digest()}", Policy)


def _store(index: str, policy: Policy, inputs: _Inputs) -> None:
    files.save_state(f"{index}-{inputs.digest()}", policy)
    if len(inputs.found()) > 1:
        files.save_state(index, list(inputs.found()))
    files.prune(os.path.dirname(index), _CACHED_POLICIES)
