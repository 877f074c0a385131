"""Renders synthetic scenes with art of plain blocks, so that a pixel's colour shows what is there."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from epochal.client.art.model import AnimationClip, Mesh, Missile, Model
from epochal.client.render import context as contexts
from epochal.client.render.quality import LOW
from epochal.client.render.renderer import Renderer
from epochal.client.world.camera import Camera
from epochal.client.world.effects import EFFECT
from epochal.client.world.ground_surface import Ground
from epochal.client.world.scene import IN_SIGHT, SCENE_ENTITY, SHOT, EntityAction, Land, Overlay, Scene
from epochal.sim.kernel.enums import EntityKind, TerrainKind

SIZE = (400, 300)
NAMES = ["", "Soldier", "Hall", "Tree", "Banner", *(f"Soldier {number}" for number in range(250))]
SOLDIER, HALL, TREE, BANNER = range(1, 5)
BLUE, RED = 1, 2
NOTHING, NO_SHOTS, NO_OVERLAY = np.zeros(0, SCENE_ENTITY), np.zeros(0, SHOT), Overlay()
CORNERS = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1))), np.float32)
FACES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [1, 5, 7, 3]], np.int32)


def block(sides, color=(255, 255, 255, 255), copies=1):
    """It doubles in height as it walks or strikes, and falls flat as it dies."""
    frames = np.array([CORNERS * sides * [1, 1, tall] for tall in (1, 2, 1, 0.1)], np.float32)
    triangles = np.tile(FACES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), (copies, 1))
    stride = AnimationClip(0, 2, 1)
    clips = {
        EntityAction.IDLE: AnimationClip(0, 1, 1),
        EntityAction.WALK: stride,
        EntityAction.ATTACK: stride,
        EntityAction.DIE: AnimationClip(2, 2, 1),
    }
    return Mesh(frames, triangles, np.tile(np.array(color, np.uint8), (8, 1)), clips)


@cache
def model_of(name):
    if name == "Hall":
        return Model((replace(block((2, 2, 2)), clips={EntityAction.IDLE: AnimationClip(0, 1, 1)}),), 2)
    if name == "Banner":
        magenta_over_clear = np.array([[(255, 0, 255, 0)] * 8] * 4 + [[(255, 0, 255, 255)] * 8] * 4, np.uint8)
        positions = np.column_stack([np.full(8, 0.5), 0.9 - 0.8 * CORNERS[:, 2]]).astype(np.float32)
        mesh = replace(block((1, 1, 2), (255, 255, 255, 0)), texture=magenta_over_clear, uvs=positions)
        return Model((mesh,), 2)
    color = (0, 90, 0, 0) if name == "Tree" else (255, 255, 255, 255)
    return Model(tuple(block((0.5, 0.5, 0.8), color, copies) for copies in (40, 8, 1)), 0.8)


class BlockArt:
    def model(self, type_name, epoch, variant=0):
        return model_of(type_name)

    def variants(self, type_name):
        return 1

    def missile(self, type_name):
        return Missile.BEAM


def entities(count=1, **fields):
    made = np.zeros(count, SCENE_ENTITY)
    given = {"x": 16, "y": 16, "type": SOLDIER, "player": BLUE, "kind": EntityKind.UNIT, "radius": 0.4} | fields
    usual = {"id": 1 + np.arange(count), "health": 1, "progress": 1, "from_x": given["x"], "from_y": given["y"]}
    for field, value in (usual | given).items():
        made[field] = value
    return made


def shot(start, end, fired_s, lands_s, **fields):
    made = np.zeros(1, SHOT)
    (made["from_x"], made["from_y"]), (made["x"], made["y"]) = start, end
    for field, value in ({"fired_s": fired_s, "lands_s": lands_s, "type": SOLDIER} | fields).items():
        made[field] = value
    return made


def effect(kind, started_s, **fields):
    made = np.zeros(1, EFFECT)
    usual = dict.fromkeys(("x", "y", "from_x", "from_y", "source_y"), 16) | {"source_x": 14, "radius": 1, "progress": 1}
    for field, value in (usual | {"kind": kind, "started_s": started_s, "player": RED} | fields).items():
        made[field] = value
    return made


def building(**fields):
    return entities(type=HALL, kind=EntityKind.BUILDING, radius=1, **fields)


def blue(pixels):
    return (pixels[..., 2] > 2 * pixels[..., 0] + 30) & (pixels[..., 2] > 1.6 * pixels[..., 1])


def red(pixels):
    return pixels[..., 0] > 2.5 * pixels[..., 1] + 10


def changed(pixels, others):
    return np.abs(pixels - others).max(axis=-1) > 20


def middle(mask):
    return np.argwhere(mask).mean(axis=0)[::-1]


def top(mask):
    return np.argwhere(mask)[:, 0].min()


class RenderHarness:
    """A renderer, camera and offscreen target on a small map with a lake and a patch of shallows."""

    def __init__(self, context, quality=LOW, side=32):
        terrain = np.zeros((side, side), np.uint8)
        terrain[2:8, 2:8] = TerrainKind.WATER
        terrain[2:8, 24:30] = TerrainKind.SHALLOWS
        land = Land(terrain, np.zeros((side, side), np.float32), NAMES)
        self.camera = Camera(ground := Ground(land), SIZE)
        self.renderer = Renderer(context, BlockArt(), ground, land, quality)
        self.target, self.in_sight = contexts.offscreen(context, SIZE), np.full((side, side), IN_SIGHT, np.uint8)
        self.now_s = 0

    def render(self, seen=NOTHING, overlay=NO_OVERLAY, *, share=1, after_s=1, sites=NOTHING, **fields):
        """A scene some time after the last, drawn that share of the way to it."""
        scene = Scene(self.now_s, self.now_s + after_s, seen, sites, self.in_sight, NOTHING, NO_SHOTS)
        self.renderer.take(replace(scene, **fields))
        self.renderer.draw(self.target, self.camera, self.now_s + share * after_s, overlay)
        self.now_s += after_s
        assert self.target.ctx.error == "GL_NO_ERROR"
        return np.asarray(contexts.picture(self.target), int)

    def point(self, x, y, z=0):
        return np.array(self.camera.project(x, y, z)[:2])

    def at(self, pixels, *position):
        across, down = self.point(*position).astype(int)
        return pixels[down, across]
