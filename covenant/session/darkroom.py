"""From what files held to how they have changed."""

from __future__ import annotations

import os

from covenant.core.observation import BINARY, UNKNOWN, Change, kind_of_change
from covenant.git.blobs import Blobs
from covenant.git.process import fields
from covenant.session.images import disk_side, image_of_bytes, signature, take_image

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Side
    from covenant.git.repository import Repository
    from covenant.session.images import Image


class Darkroom:
    """Turns images, by absolute path, into changes against the disk as it is now."""

    def __init__(self, repository: Repository | None, images: dict[str, Image]) -> None:
        self._repository = repository
        paths = [path for path, image in images.items() if image and "blob" in image]
        self._blobs = Blobs(repository) if repository and paths else None
        self._filtered = _filtered(repository, paths) if repository and paths else set()

    def change(self, path: str, name: str, image: Image) -> tuple[Change, str] | None:
        """The change since the image, with the digest of its result. None if the file is as it was."""
        then, now = self._develop(path, image), take_image(path)
        digest = now["digest"] if now else ""
        if (then["digest"] if then else "") in (digest, signature(path)):
            return None
        kind = kind_of_change(then is not None, now is not None)
        return Change(name, kind, lambda: (_side(self._develop(path, image)), disk_side(path))), digest

    def _develop(self, path: str, image: Image) -> Image:
        if not (image and "blob" in image and self._repository and self._blobs):
            return image
        if path in self._filtered:
            name = f"--path={path[len(self._repository.top) + 1 :]}"
            data = self._repository.start("cat-file", "--filters", name, image["blob"]).finish()
        else:
            data = self._blobs.find(image["blob"])
        return {"digest": image["blob"]} if data is None else image_of_bytes(data)

    def close(self) -> None:
        if self._blobs:
            self._blobs.close()


def _side(image: Image) -> Side:
    return None if image is None else image.get("text", BINARY if "binary" in image else UNKNOWN)


def _filtered(repository: Repository, paths: list[str]) -> set[str]:
    """The files that differ on disk from their blobs by more than line endings."""
    asked = repository.start("check-attr", "-z", "--stdin", "filter", "working-tree-encoding")
    rows = fields(asked.finish(os.fsencode("\0".join(paths))) or b"")
    return {path for path, value in zip(rows[::3], rows[2::3], strict=True) if value != "unspecified"}
