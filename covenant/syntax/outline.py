"""The tree that ast-grep makes of a pattern."""

import re
from typing import Literal

from msgspec import Struct

from covenant.syntax import astgrep

_ROW = re.compile(r"( *)(?:(\w+): )?(MISSING )?(\S.*?) \((\d+),(\d+)\)-\((\d+),(\d+)\)")


class TreeNode(Struct, frozen=True, eq=False):
    kind: str
    field: str | None  # What it is to its parent.
    start: int  # In bytes.
    end: int
    is_missing: bool
    children: list["TreeNode"] = []


def outline(code: bytes, language: str, form: Literal["ast", "cst"]) -> list[TreeNode]:
    """The nodes, parents first. The concrete tree has punctuation and keywords too."""
    done = astgrep.run(["run", f"--lang={language}", f"--pattern={code.decode()}", f"--debug-query={form}", "--stdin"])
    line_starts = [0] + [newline.end() for newline in re.finditer(b"\n", code)]
    nodes = []
    latest: dict[int, TreeNode] = {}  # By depth.
    for row in filter(None, map(_ROW.fullmatch, done.stderr.decode(errors="replace").split("\n"))):
        start = line_starts[int(row[5])] + int(row[6])
        end = line_starts[int(row[7])] + int(row[8])
        depth = len(row[1]) // 2
        node = latest[depth] = TreeNode(row[4], row[2], start, end, bool(row[3]))
        if depth - 1 in latest:
            latest[depth - 1].children.append(node)
        nodes.append(node)
    return nodes


def is_first_of_its_kind(node: TreeNode, tree: list[TreeNode]) -> bool:
    """Only that one can be picked out by a pattern's `selector`."""
    first = next(other for other in tree if other.kind == node.kind)
    return (first.start, first.end) == (node.start, node.end)
