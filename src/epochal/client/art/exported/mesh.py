"""Combines a look's glTF files into one mesh, in Epochal's axes and with a clip for each action, but not yet scaled."""

from dataclasses import dataclass
from itertools import accumulate
from math import cos, radians, sin
from pathlib import Path
from typing import NamedTuple

import numpy as np

from epochal.client.art.exported.art_list import ExportedLook, ModelSource, read_file
from epochal.client.art.exported.gltf import Glb, GltfPrimitive, Reals, SampleTimes
from epochal.client.art.exported.texture_atlas import AtlasImage, pack
from epochal.client.art.model import AnimationClip, Mesh
from epochal.client.world.scene import EntityAction
from epochal.data.errors import GameError, inside

CLIP_NAMES = {
    EntityAction.IDLE: ("idle", "idle_2", "all"),
    EntityAction.WALK: ("move",),
    EntityAction.WORK: ("chop", "build", "mine_or_convert", "farm", "forage", "attack"),
    EntityAction.ATTACK: ("attack",),
    EntityAction.DIE: ("dying", "corpse"),
}
"""The first that a model has is played."""
CLIP_FRAMES_MAX = 16
CLIP_DURATION_S_MIN, CLIP_DURATION_S_MAX = 0.1, 30.0
FROM_GLTF = np.array([[0, 0, -1], [1, 0, 0], [0, 1, 0]])
"""Forward is -Z, right is X and up is Y. Our axes are left-handed, so this also reverses each triangle's winding."""


@dataclass(frozen=True, eq=False)
class _ModelFile:
    """A model file with one set of textures."""

    glb: Glb
    surfaces: list[GltfPrimitive]
    images: list[AtlasImage]

    @property
    def vertex_count(self) -> int:
        return sum(len(each.uvs) for each in self.surfaces)


class _SampledClip(NamedTuple):
    file: _ModelFile
    frames: Reals
    duration_s: float


def read_mesh(folder: Path, look: ExportedLook) -> Mesh:
    sampled_clips = _sample_clips(folder, look)
    files = list(dict.fromkeys(sampled.file for sampled in sampled_clips.values()))
    surfaces = [each for file in files for each in file.surfaces]
    counts = [len(each.uvs) for each in surfaces]
    triangles = [each.triangles + first for each, first in zip(surfaces, accumulate(counts, initial=0), strict=False)]
    texture, positions = pack([each for file in files for each in file.images], [each.uvs for each in surfaces])
    firsts = accumulate((len(sampled.frames) for sampled in sampled_clips.values()), initial=0)
    frames = (
        np.concatenate([_pad_to_all_files(files, sampled) for sampled in sampled_clips.values()])
        @ (_turn(look.turn_degrees) @ FROM_GLTF).T
    )
    return Mesh(
        frames=frames.astype(np.float32),
        triangles=np.concatenate(triangles)[:, ::-1].astype(np.int32, order="C"),
        colors=np.repeat(np.array([each.color for each in surfaces], np.uint8), counts, axis=0),
        clips={
            action: AnimationClip(first, len(sampled.frames), sampled.duration_s)
            for (action, sampled), first in zip(sampled_clips.items(), firsts, strict=False)
        },
        texture=texture,
        uvs=positions.astype(np.float32),
        faces_camera=look.faces_camera,
    )


def _sample_clips(folder: Path, look: ExportedLook) -> dict[EntityAction, _SampledClip]:
    """Returns a sampled clip for each action that the model has, with IDLE first."""
    files: dict[tuple[str, ...], _ModelFile] = {}

    def file_of(source: ModelSource) -> _ModelFile:
        key = source.model, *source.textures
        if key not in files:
            files[key] = _read_model_file(folder, source)
        return files[key]

    sampled_clips = {EntityAction.IDLE: _SampledClip(file_of(look), file_of(look).glb.pose(SampleTimes()), 1.0)}
    for action, names in CLIP_NAMES.items():
        for name in names:
            file = file_of(look.clips.get(name, look))
            # A file in which nothing moves has no clips, and may still be named for one, as a wreck is.
            if len(file.glb.key_times_s(name)) or name in look.clips:
                sampled_clips[action] = _sample_clip(file, name, loops=action is not EntityAction.DIE)
                break
    return sampled_clips


def _read_model_file(folder: Path, source: ModelSource) -> _ModelFile:
    with inside(source.model):
        glb = Glb(read_file(folder / source.model))
        surfaces = glb.surfaces()
    if not source.textures:
        return _ModelFile(glb, surfaces, [AtlasImage(each.image, each.is_opaque) for each in surfaces])
    is_listed = range(len(source.textures)).__contains__
    paths = [source.textures[each.image_number if is_listed(each.image_number) else 0] for each in surfaces]
    images = {}
    for path in dict.fromkeys(paths):
        with inside(path):
            images[path] = AtlasImage(read_file(folder / path), is_opaque=False)
    return _ModelFile(glb, surfaces, [images[path] for path in paths])


def _sample_clip(file: _ModelFile, clip: str, *, loops: bool) -> _SampledClip:
    keys_s = file.glb.key_times_s(clip)
    if len(keys_s) < 2:
        return _SampledClip(file, file.glb.pose(SampleTimes(clip, keys_s) if len(keys_s) else SampleTimes()), 1.0)
    # No key leads back to the first, so a loop lasts one step longer than its keys.
    duration_s = (keys_s[-1] - keys_s[0]) * (len(keys_s) / (len(keys_s) - 1) if loops else 1)
    if not np.isfinite(duration_s):
        raise GameError(f"its clip {clip} has times that are not numbers")
    times_s = keys_s[0] + np.linspace(0, duration_s, min(len(keys_s), CLIP_FRAMES_MAX), endpoint=not loops)
    frames = file.glb.pose(SampleTimes(clip, times_s))
    return _SampledClip(file, frames, float(np.clip(duration_s, CLIP_DURATION_S_MIN, CLIP_DURATION_S_MAX)))


def _pad_to_all_files(files: list[_ModelFile], sampled: _SampledClip) -> Reals:
    """Pads a clip's frames to the vertices of every file. Those of the other files collapse to a point."""
    parts = [
        sampled.frames if file is sampled.file else np.zeros((len(sampled.frames), file.vertex_count, 3))
        for file in files
    ]
    return np.concatenate(parts, axis=1)


def _turn(degrees: float) -> Reals:
    angle = radians(degrees)
    return np.array([[cos(angle), -sin(angle), 0], [sin(angle), cos(angle), 0], [0, 0, 1]])
