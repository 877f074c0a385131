"""Writes exports safely: never outside the output folder, never over an input, and never over a user's edit."""

import hashlib
import io
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lastro.core import fast_json
from lastro.core.atomic import atomic_write
from lastro.core.csv_files import as_csv
from lastro.core.errors import BadInputError
from lastro.pipelines.entries import portable_name

if TYPE_CHECKING:
    from PIL.Image import Image

THUMBNAIL_PIXELS = 96
THUMBNAIL_SUFFIX = ".thumbnail.png"


class Output:
    """Writes one file's exports. Each is named by adding a suffix to the file's name."""

    def __init__(self, folder: Path, stem: str, inputs: Collection[Path], earlier: Mapping[str, str]) -> None:
        self._folder = folder
        self.stem = stem
        self._inputs = inputs
        self._earlier = earlier
        self.written: dict[str, str] = {}
        """The digest of each export, by its path in the folder."""
        self.warnings: list[str] = []

    def write(self, suffix: str, data: bytes) -> None:
        name = portable_name(self.stem + suffix)
        path = self._folder / name
        if not path.resolve().is_relative_to(self._folder) or path.resolve() in self._inputs:
            raise BadInputError(f"its export {name} would replace an input or leave the folder; choose another --out")
        digest = _digest(data)
        if (present := _digest_of(path)) != digest:
            if present not in (None, self._earlier.get(name), self.written.get(name)):
                self._keep_edited(path)
            with atomic_write(path) as file:
                file.write(data)
        self.written[name] = digest

    def json(self, suffix: str, document: Any) -> None:
        self.write(suffix, fast_json.dumps_indented(document))

    def csv(self, suffix: str, rows: Iterable[Sequence[Any]]) -> None:
        self.write(suffix, as_csv(rows))

    def png(self, suffix: str, picture: "Image") -> None:
        self.write(suffix, as_png(picture))

    def thumbnail(self, picture: "Image") -> None:
        """Write a small copy of the picture for the index page."""
        small = picture.copy()
        small.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
        self.png(THUMBNAIL_SUFFIX, small)

    def warn(self, warning: str) -> None:
        self.warnings.append(warning)

    def _keep_edited(self, path: Path) -> None:
        names = (path.with_name(f"{path.stem}.edited-{number}{path.suffix}") for number in count(1))
        kept = path.rename(_unused(names))
        self.warn(f"{path.name} has been edited since it was exported, so it is kept as {kept.name}")


def write_with_backup(path: Path, data: bytes, inputs: Sequence[Path]) -> dict[str, Any]:
    """Write a file that the user named. A different file at that path is first copied to a `.bak` file."""
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise BadInputError("is an input, and inputs are never changed; choose another --out", file=path)
    kept = None
    with atomic_write(path) as file:
        file.write(data)
        if _digest_of(path) not in (None, _digest(data)):
            kept = _unused(path.with_name(f"{path.name}.{number}.bak") for number in count(1))
            shutil.copyfile(path, kept)
    return {"out": str(path), "size": len(data), "kept": kept and str(kept)}


def _unused(paths: Iterable[Path]) -> Path:
    return next(path for path in paths if not path.exists())


def as_png(picture: "Image") -> bytes:
    data = io.BytesIO()
    # The default level takes three times as long, for a file that is a tenth smaller.
    picture.save(data, "PNG", compress_level=2)
    return data.getvalue()


def remove_exports(folder: Path, exports: Mapping[str, str]) -> None:
    """Delete the exports that have not been edited since they were written."""
    for name, digest in exports.items():
        path = folder / portable_name(name)
        if path.resolve().is_relative_to(folder) and _digest_of(path) == digest:
            path.unlink()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest_of(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.is_file() else None
