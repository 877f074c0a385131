"""Finds a model's texture and animation clips, which are in the `dbgraphics` table and not in the model's file.

A row names a model and a texture. Each of its 14 slots has a range of frames, and may name another model or texture.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from lastro.originals.empire_earth.models.submeshes import Warn
from lastro.originals.empire_earth.tables.table import DataTable, related_table
from lastro.originals.empire_earth.textures.image_conversion import as_image
from lastro.originals.empire_earth.textures.pipeline import Texture
from lastro.pipelines import BadInputError, File
from lastro.pipelines.entries import portable_name
from lastro.pipelines.json_values import to_nul

CLIP_NAMES = {
    7: "idle",
    8: "idle_2",
    13: "move",
    0: "attack",
    4: "dying",
    5: "corpse",
    1: "build",
    2: "carry",
    3: "chop",
    6: "farm",
    9: "mine_or_convert",
    10: "forage",
    11: "battle_cry",
    12: "slot_12",
}
"""The name of each slot's clip, in export order. glTF viewers play the first."""
FRAME_MS_DEFAULT = 100


@dataclass(frozen=True)
class AnimationClip:
    """A named range of frames, with its timing."""

    name: str
    first_frame: int
    last_frame: int
    frame_ms: int = FRAME_MS_DEFAULT
    loops: bool = True
    hold_ms: int = 0
    texture: str | None = None
    """The slot's own texture, if it has one."""


@dataclass(frozen=True)
class Appearance:
    """A model's animation clips and texture. `images` are the texture's images."""

    clips: list[AnimationClip]
    texture: str | None = None
    images: list[Image] = field(default_factory=list)

    def image_number(self, wanted: int) -> int | None:
        return None if not self.images else wanted if wanted < len(self.images) else 0


class ModelReference(NamedTuple):
    """One use of a model in a row of `dbgraphics`: as the main model, in a clip's slot or as the shadow."""

    model: str
    texture: str
    clip: AnimationClip | None = None


def appearance_of(file: File, frame_count: int, warn: Warn) -> Appearance:
    """Of the rows that use a model, takes the first texture that exists and the first clip of each name."""
    table = related_table(file, "dbgraphics")
    references = _references_by_basename(table, file.code_page).get(file.basename, []) if table else []
    references = [each for each in references if _refers_to(each.model, file)]
    clips = _clips(references, frame_count)
    textures = list(dict.fromkeys(each.texture for each in references if each.texture))
    for texture in textures:
        if images := _images(file, texture):
            return Appearance(clips, texture, images)
    if textures:
        warn(f"its texture {textures[0]} is missing or unreadable, so the model is exported without a texture")
    return Appearance(clips)


def _clips(references: list[ModelReference], frame_count: int) -> list[AnimationClip]:
    last = frame_count - 1
    named = {each.clip.name: each.clip for each in reversed(references) if each.clip}
    clips = [named[name] for name in CLIP_NAMES.values() if name in named] or [AnimationClip("all", 0, last)]
    return [
        replace(each, first_frame=min(each.first_frame, last), last_frame=min(each.last_frame, last)) for each in clips
    ]


def _refers_to(path: str, file: File) -> bool:
    """Whether a path in the table means this file. The base name is enough, unless the path finds another file."""
    if f"/{file.name}".endswith(f"/{path}"):
        return True
    other = file.related(path, f"models/{path}")
    return other is None or other.name == file.name


def texture_file(file: File, path: str) -> tuple[File, list[list[Any]]] | None:
    """Finds the texture for a path in the table. Returns it with its pictures, by image and mip level."""
    stem = path.removesuffix(".sst").removesuffix(".tga")
    basename = stem.rpartition("/")[2]
    stems = dict.fromkeys([stem, f"textures/{stem}", f"textures/{basename}", basename])
    endings = [".sst"] if path.endswith(".sst") else [".tga", ".sst"]
    found = file.related(*(each + ending for ending in endings for each in stems))
    return (found, found.pipeline.pictures(found.value)) if found and isinstance(found.pipeline, Texture) else None


def _images(file: File, path: str) -> list[Image]:
    _, pictures = texture_file(file, path) or (None, [])
    try:
        return [as_image(levels[0]) for levels in pictures]
    except BadInputError:
        return []


@lru_cache(2)
def _references_by_basename(table: DataTable, code_page: str) -> dict[str, list[ModelReference]]:
    found = defaultdict(list)
    for position in np.flatnonzero(table.live()).tolist():
        for reference in (each for each in references_in_row(table, position, code_page) if each.model):
            found[reference.model.rpartition("/")[2]].append(reference)
    return found


def references_in_row(table: DataTable, position: int, code_page: str) -> list[ModelReference]:
    """The models that a row uses, its main model first. Each path ends in `.cem`, or is empty."""
    texts = table.texts[position].items()
    paths = {name: portable_name(to_nul(text).decode(code_page, "surrogateescape").strip()) for name, text in texts}
    references = _references(paths, table.rows[position])
    return [
        reference._replace(model=reference.model and reference.model.removesuffix(".cem") + ".cem")
        for reference in references
    ]


def _references(paths: dict[str, str], row: Any) -> Iterator[ModelReference]:
    yield ModelReference(paths["model"], paths["texture"])
    for slot in CLIP_NAMES:
        model, texture = paths[f"slot_{slot}_model"], paths[f"slot_{slot}_texture"]
        yield ModelReference(model or paths["model"], texture or paths["texture"], _clip(row, slot, texture))
    yield ModelReference(paths["shadow_model"], paths["shadow_texture"])


def _clip(row: Any, slot: int, texture: str) -> AnimationClip | None:
    names = "first_frame", "last_frame", "frame_ms", "loops", "hold_ms"
    first, last, frame_ms, loops, hold_ms = (int(row[f"anim_{slot}_{name}"]) for name in names)
    if not 0 <= first <= last or (last == 0 and frame_ms <= 0):
        return None
    frame_ms = frame_ms if frame_ms > 0 else FRAME_MS_DEFAULT
    return AnimationClip(CLIP_NAMES[slot], first, last, frame_ms, bool(loops), hold_ms, texture or None)
