"""Reads `art.json`, which maps each type to model files. docs/epochal/how-to/original-models.md describes it."""

import json
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from epochal.data.errors import GameError, inside
from epochal.data.fields import Epoch, StrictModel
from epochal.data.schema import GameRules

FORMAT = 1
LIST_NAME = "art.json"
LIST_BYTES_MAX = 4 * 2**20
FOLDERS_DEEP_MAX = 4
"""The pipeline writes the list beside the tables, as in `EDITION/data/db`."""
FILE_BYTES_MAX = 64 * 2**20

RelativePath = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]


class ModelSource(StrictModel):
    """A model file, and any textures that replace its own."""

    model: RelativePath
    textures: list[RelativePath] = []
    """Indexed by a material's image number."""


class ExportedLook(ModelSource):
    """An entry of `art.json`: the model that a type uses from some epoch on."""

    epoch: Epoch = 0
    clips: dict[str, ModelSource] = {}
    """Clips that are in another file, or use other textures."""
    scale: float | None = Field(None, gt=0, le=1000)
    turn_degrees: float = 0
    faces_camera: bool = False


class _Document(StrictModel):
    format: int = Field(ge=1)
    types: dict[str, list[ExportedLook]]


def find_list(folder: Path) -> Path:
    """Returns the `art.json` nearest the top of the folder, so that a user's own overrides the pipeline's."""
    if not folder.is_dir():
        raise GameError(f"{folder} is not a folder; give the --out folder of `lastro pipeline run`")
    for depth in range(FOLDERS_DEEP_MAX + 1):
        if found := sorted(folder.glob("*/" * depth + LIST_NAME)):
            return found[0]
    raise GameError(
        f"{folder} contains no {LIST_NAME}; export the whole game with `lastro pipeline run GAME_FOLDER --out DIR`, "
        "and give that DIR"
    )


def read_list(file: Path, folder: Path, rules: GameRules) -> dict[str, list[ExportedLook]]:
    """Each type's looks, from the earliest epoch."""
    looks = {}
    with inside(str(file)):
        document = _parse(read_file(file, LIST_BYTES_MAX))
        for name, own in document.types.items():
            looks[rules.type_names.normalise(name)] = sorted(own, key=lambda look: look.epoch)
            sources = [source for look in own for source in (look, *look.clips.values())]
            for path in (path for source in sources for path in (source.model, *source.textures)):
                if not _is_inside(folder, path):
                    raise GameError(f"{name} names {path!r}, which is not inside {folder}; copy it there")
    return looks


def read_file(file: Path, bytes_max: int = FILE_BYTES_MAX) -> bytes:
    try:
        if not file.is_file():
            raise GameError("there is no such file")
        if (size := file.stat().st_size) > bytes_max:
            raise GameError(f"it has {size:,} bytes, which is over the limit of {bytes_max:,}")
        return file.read_bytes()
    except OSError as error:
        raise GameError(f"it cannot be read ({error.strerror})") from None


def _parse(data: bytes) -> _Document:
    try:
        tree = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GameError(f"it is not JSON ({error})") from None
    if isinstance(tree, dict) and isinstance(tree.get("format"), int) and tree["format"] > FORMAT:
        raise GameError(f"it has format {tree['format']}, and this Epochal reads {FORMAT}; update Epochal")
    try:
        return _Document.model_validate(tree)
    except ValidationError as error:
        first = error.errors()[0]
        raise GameError(str(GameError(first["msg"].lower(), first["loc"]))) from None


def _is_inside(folder: Path, path: str) -> bool:
    try:
        return (folder / path).resolve().is_relative_to(folder.resolve())
    except (OSError, RuntimeError, ValueError):  # Such as links that go round in a circle.
        return False
