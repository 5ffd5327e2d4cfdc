"""Keeping the snapshots' objects small.

Each call stores its changed files, and the listings of their folders, whole. Packed, the versions of one differ by
what changed. Nothing is dropped, so a parallel hook still finds every object.
"""

import contextlib
import glob
import os

from covenant.core import files
from covenant.git.repository import Repository

LARGE_BYTES = 16 << 20  # A pack above this is never rewritten, so that no call waits long.
_LOOSE_BYTES = 1 << 20
_EVERY_OBJECT = ("--revs", "--local", "--keep-unreachable", "--pack-loose-unreachable")


def compact(git: Repository, objects: str, options: list[str]) -> None:
    """Once the loose objects outweigh the packed ones. The caller holds the lock."""
    loose, packs = _sizes(objects, "[0-9a-f][0-9a-f]/*"), _sizes(objects, "pack/*.pack")
    small = {name: size for name, size in packs.items() if size <= LARGE_BYTES}
    if sum(loose.values()) <= _LOOSE_BYTES + sum(small.values()):
        return
    kept = [f"--keep-pack={os.path.basename(name)}" for name in packs if name not in small]
    # Each thread would keep a whole version of its own.
    packing = ("pack-objects", "--quiet", "--delta-base-offset", "--threads=1", *_EVERY_OBJECT, *kept)
    made = git.start("-c", "pack.packSizeLimit=0", *options, *packing, f"{objects}/pack/pack").finish()
    if not made:
        return
    for name in small.keys() - {f"pack/pack-{made.decode().strip()}.pack"}:
        for ending in ("idx", "pack", "rev"):
            files.remove(f"{objects}/{name.removesuffix('pack')}{ending}")
    git.start("prune-packed", "--quiet").finish()


def _sizes(folder: str, pattern: str) -> dict[str, int]:
    sizes = {}
    for name in glob.glob(pattern, root_dir=folder):
        with contextlib.suppress(OSError):  # A parallel hook's draft can go.
            sizes[name] = os.stat(f"{folder}/{name}").st_size
    return sizes
