"""Makes one mesh of a look's files: in Epochal's axes, with a clip for each action, but not yet to scale."""

from dataclasses import dataclass
from itertools import accumulate
from math import cos, radians, sin
from pathlib import Path
from typing import NamedTuple

import numpy as np

from epochal.client.art.exported.art_list import Look, Source, read_file
from epochal.client.art.exported.gltf import Glb, Moments, Reals, Surface
from epochal.client.art.exported.texture_atlas import Paint, pack
from epochal.client.art.model import Clip, Mesh
from epochal.client.world.scene import Action
from epochal.data.errors import GameError, inside

CLIP_NAMES = {
    Action.IDLE: ("idle", "idle_2", "all"),
    Action.WALK: ("move",),
    Action.WORK: ("chop", "build", "mine_or_convert", "farm", "forage", "attack"),
    Action.ATTACK: ("attack",),
    Action.DIE: ("dying", "corpse"),
}
"""The first that a model has is played."""
CLIP_FRAMES_MAX = 16
CLIP_DURATION_S_MIN, CLIP_DURATION_S_MAX = 0.1, 30.0
FROM_GLTF = np.array([[0, 0, -1], [1, 0, 0], [0, 1, 0]])
"""Forward is -Z, right is X and up is Y. Our axes are left-handed, so this also reverses each triangle's winding."""


@dataclass(frozen=True, eq=False)
class _Body:
    """One file, in one set of textures."""

    glb: Glb
    surfaces: list[Surface]
    paints: list[Paint]

    @property
    def vertex_count(self) -> int:
        return sum(len(each.texture_places) for each in self.surfaces)


class _Take(NamedTuple):
    body: _Body
    frames: Reals
    duration_s: float


def read_mesh(folder: Path, look: Look) -> Mesh:
    takes = _takes(folder, look)
    bodies = list(dict.fromkeys(take.body for take in takes.values()))
    surfaces = [each for body in bodies for each in body.surfaces]
    counts = [len(each.texture_places) for each in surfaces]
    triangles = [each.triangles + first for each, first in zip(surfaces, accumulate(counts, initial=0), strict=False)]
    texture, places = pack(
        [each for body in bodies for each in body.paints], [each.texture_places for each in surfaces]
    )
    firsts = accumulate((len(take.frames) for take in takes.values()), initial=0)
    frames = (
        np.concatenate([_among(bodies, take) for take in takes.values()]) @ (_turn(look.turn_degrees) @ FROM_GLTF).T
    )
    return Mesh(
        frames=frames.astype(np.float32),
        triangles=np.concatenate(triangles)[:, ::-1].astype(np.int32, order="C"),
        colors=np.repeat(np.array([each.color for each in surfaces], np.uint8), counts, axis=0),
        clips={
            action: Clip(first, len(take.frames), take.duration_s)
            for (action, take), first in zip(takes.items(), firsts, strict=False)
        },
        texture=texture,
        texture_places=places.astype(np.float32),
    )


def _takes(folder: Path, look: Look) -> dict[Action, _Take]:
    """IDLE comes first."""
    bodies: dict[tuple[str, ...], _Body] = {}

    def body_of(source: Source) -> _Body:
        key = source.model, *source.textures
        if key not in bodies:
            bodies[key] = _read_body(folder, source)
        return bodies[key]

    takes = {Action.IDLE: _Take(body_of(look), body_of(look).glb.pose(Moments()), 1.0)}
    for action, names in CLIP_NAMES.items():
        for name in names:
            body = body_of(look.clips.get(name, look))
            # A file in which nothing moves has no clips, and may still be named for one, as a wreck is.
            if len(body.glb.key_times_s(name)) or name in look.clips:
                takes[action] = _take(body, name, loops=action is not Action.DIE)
                break
    return takes


def _read_body(folder: Path, source: Source) -> _Body:
    with inside(source.model):
        glb = Glb(read_file(folder / source.model))
        surfaces = glb.surfaces()
    if not source.textures:
        return _Body(glb, surfaces, [Paint(each.image, each.is_opaque) for each in surfaces])
    is_listed = range(len(source.textures)).__contains__
    paths = [source.textures[each.image_number if is_listed(each.image_number) else 0] for each in surfaces]
    paints = {}
    for path in dict.fromkeys(paths):
        with inside(path):
            paints[path] = Paint(read_file(folder / path), is_opaque=False)
    return _Body(glb, surfaces, [paints[path] for path in paths])


def _take(body: _Body, clip: str, *, loops: bool) -> _Take:
    keys_s = body.glb.key_times_s(clip)
    if len(keys_s) < 2:
        return _Take(body, body.glb.pose(Moments(clip, keys_s) if len(keys_s) else Moments()), 1.0)
    # No key leads back to the first, so a loop lasts one step longer than its keys.
    duration_s = (keys_s[-1] - keys_s[0]) * (len(keys_s) / (len(keys_s) - 1) if loops else 1)
    if not np.isfinite(duration_s):
        raise GameError(f"its clip {clip} has times that are not numbers")
    times_s = keys_s[0] + np.linspace(0, duration_s, min(len(keys_s), CLIP_FRAMES_MAX), endpoint=not loops)
    frames = body.glb.pose(Moments(clip, times_s))
    return _Take(body, frames, float(np.clip(duration_s, CLIP_DURATION_S_MIN, CLIP_DURATION_S_MAX)))


def _among(bodies: list[_Body], take: _Take) -> Reals:
    """A mesh has the vertices of every body. Those that take no part in a clip shrink to a point."""
    parts = [
        take.frames if body is take.body else np.zeros((len(take.frames), body.vertex_count, 3)) for body in bodies
    ]
    return np.concatenate(parts, axis=1)


def _turn(degrees: float) -> Reals:
    angle = radians(degrees)
    return np.array([[cos(angle), -sin(angle), 0], [sin(angle), cos(angle), 0], [0, 0, 1]])
