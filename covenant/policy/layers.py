"""Reading a config and the files that it extends, as documents whose shape has been checked."""

import posixpath
import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from covenant.core.text import decode
from covenant.core.yaml12 import Document, YamlError
from covenant.policy.faults import Node
from covenant.policy.shape import check_shape

MAX_CONFIG_BYTES = 1 << 20
_MAX_LAYERS = 64


class Reference(Struct, frozen=True):
    """A policy file: in a git repository, or, with no `origin`, at a path from the project's root."""

    origin: str
    rev: str
    path: str

    @property
    def in_project(self) -> bool:
        return not self.origin and not self.path.startswith(("/", "../", "~"))

    def __str__(self) -> str:
        if not self.origin:
            return self.path
        return f"{without_login(self.origin)}@{self.rev}:{self.path}"


def without_login(text: str) -> str:
    """For showing a URL, which can hold a token."""
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


class Unavailable(Exception):
    """An extended file cannot be had. The message says why, and what to do."""


class Layer(Struct, frozen=True):
    root: Node
    spoiled: set[tuple[str | int, ...]]

    def sound(self, *path: str | int) -> bool:
        """Whether this section, or this member of one, has the shape that the schema describes."""
        return not any(path[:length] in self.spoiled for length in (1, 2))

    def members(self, section: str) -> list[Node]:
        return [node for node in self.root[section].children() if self.sound(*node.path)]


def read_layer(name: str, data: bytes, faults: list[str]) -> Layer | None:
    if len(data) > MAX_CONFIG_BYTES:
        faults.append(f"{name}:1: the file is above the limit of 1 MiB")
        return None
    text = decode(data)
    try:
        if text is None:
            raise YamlError(1, "the file is binary; save it as UTF-8 text")
        document = Document(text, MAX_CONFIG_BYTES, is_json=name.endswith(".json"))
    except YamlError as error:
        faults.append(f"{name}:{error.line}: {error.problem}")
        return None
    faults += [f"{name}:{fault.line}: {fault.problem}" for fault in document.faults]
    root = Node(name, document, faults)
    return Layer(root, check_shape(root))


def read_layers(name: str, data: bytes, fetch: Callable[[Reference], bytes], faults: list[str]) -> list[Layer]:
    """The config, then each file that it extends, directly or not, once."""
    queue = [(Reference("", "", name), data)]
    layers = []
    for reference, content in queue:
        layer = read_layer(str(reference), content, faults)
        if layer is None:
            continue
        layers.append(layer)
        for node in layer.members("extends"):
            extended = _resolve(node, reference)
            if any(extended == seen for seen, _ in queue):
                continue
            try:
                if len(queue) > _MAX_LAYERS:
                    raise Unavailable(f"a policy extends at most {_MAX_LAYERS} files")
                queue.append((extended, fetch(extended)))
            except Unavailable as error:
                node.fault(without_login(str(error)))
    return layers


def _resolve(node: Node, parent: Reference) -> Reference:
    if "from" in node:
        return Reference(node["from"].value, node["rev"].value, posixpath.normpath(node["path"].value))
    path = node["path"].value or node.value
    if not path.startswith("~"):
        path = posixpath.join(posixpath.dirname(parent.path), path)
    return replace(parent, path=posixpath.normpath(path))
