"""Writes a model as binary glTF.

Every file has the same structure, so that a client can draw them all in one way. A part is a node with a mesh, and a
material is a primitive with positions, normals, UVs and indices. Morph target n is frame n + 1. Every clip has the same
channels.
"""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pygltflib as gltf

from lastro.originals.empire_earth.models.appearance import AnimationClip, Appearance
from lastro.originals.empire_earth.models.parts import MeshSurface, ModelPart
from lastro.originals.empire_earth.models.poses import Pose, poses_of
from lastro.originals.empire_earth.models.submeshes import PLAYER_COLOUR
from lastro.pipelines.export_folder import as_png

MOTIONS = ("turret", "orbital_cw", "orbital_ccw", "wheel")
"""The name prefixes of the child parts that the game's engine moves."""
_TYPES = {1: gltf.SCALAR, 2: gltf.VEC2, 3: gltf.VEC3, 4: gltf.VEC4}
_COMPONENTS = {"f": gltf.FLOAT, "H": gltf.UNSIGNED_SHORT, "I": gltf.UNSIGNED_INT}


class _Track(NamedTuple):
    node: int
    path: str
    interpolation: str
    values: np.ndarray
    """One value for each frame of its part."""


def as_glb(root: ModelPart, appearance: Appearance) -> bytes:
    return _Builder(appearance).build(root)


class _Builder:
    def __init__(self, appearance: Appearance) -> None:
        self._appearance = appearance
        self._document = gltf.GLTF2(asset=gltf.Asset(generator="Lastro"), scene=0, buffers=[gltf.Buffer()])
        self._blob = bytearray()
        self._tracks: list[_Track] = []
        self._materials: dict[tuple[str, int], int] = {}
        self._textures: dict[int, int] = {}

    def build(self, root: ModelPart) -> bytes:
        extras = {"frame_count": root.frame_count, "texture": self._appearance.texture}
        self._document.scenes = [gltf.Scene(nodes=[self._part(root)], extras=extras)]
        self._document.animations = [self._animation(clip) for clip in self._appearance.clips if self._tracks]
        if not self._blob:
            # pygltflib always writes a buffer, and glTF allows no empty one.
            self._view(bytes(4))
        self._document.set_binary_blob(self._blob)
        return b"".join(self._document.save_to_bytes())

    def _part(self, part: ModelPart) -> int:
        motion = next((each for each in MOTIONS if part.name.lower().startswith(each)), None)
        pose, *inner = poses_of(part.matrices)
        # The game blends vertices between frames, but not matrices.
        outer = index = self._node(part.name, pose, gltf.ANIM_STEP, {"kind": "part", "motion": motion})
        if inner:
            index = self._node(f"{part.name} shear", inner[0], gltf.ANIM_STEP, {"kind": "shear"})
            self._document.nodes[outer].children = [index]
        node = self._document.nodes[index]
        node.mesh = self._mesh(part, index) if part.surfaces else None
        tags = [self._node(name, {"translation": at}, gltf.ANIM_LINEAR, {"kind": "tag"}) for name, at in part.tags]
        node.children = [*tags, *map(self._part, part.children)]
        return outer

    def _node(self, name: str, pose: Pose, interpolation: str, extras: dict[str, Any]) -> int:
        at_rest = {path: values[0].tolist() for path, values in pose.items()}
        index = _add(self._document.nodes, gltf.Node(name=name, extras=extras, **at_rest))
        self._tracks += [_Track(index, path, interpolation, each) for path, each in pose.items() if _varies(each)]
        return index

    def _mesh(self, part: ModelPart, node: int) -> int:
        is_moving = any(_varies(each.positions) or _varies(each.normals) for each in part.surfaces)
        frame_count = len(part.matrices) if is_moving else 1
        primitives = [self._primitive(each, frame_count) for each in part.surfaces]
        mesh = gltf.Mesh(name=part.name, primitives=primitives, weights=[0.0] * (frame_count - 1))
        if is_moving:
            mesh.extras = {"targetNames": [f"frame_{each}" for each in range(1, frame_count)]}
            self._tracks.append(_Track(node, "weights", gltf.ANIM_LINEAR, np.eye(frame_count, dtype="f")[:, 1:]))
        return _add(self._document.meshes, mesh)

    def _primitive(self, surface: MeshSurface, frame_count: int) -> Any:
        positions = self._accessors(_as_targets(surface.positions[:frame_count]), gltf.ARRAY_BUFFER, has_bounds=True)
        normals = self._accessors(_as_targets(surface.normals[:frame_count]), gltf.ARRAY_BUFFER)
        base, *targets = ({"POSITION": at, "NORMAL": normal} for at, normal in zip(positions, normals, strict=True))
        indices = surface.triangles.reshape(1, -1, 1).astype("H" if len(surface.uvs) < 2**16 else "I")
        return gltf.Primitive(
            attributes=gltf.Attributes(**base, TEXCOORD_0=self._accessors(surface.uvs[None], gltf.ARRAY_BUFFER)[0]),
            indices=self._accessors(indices, gltf.ELEMENT_ARRAY_BUFFER)[0],
            material=self._material(surface),
            targets=targets,
        )

    def _material(self, surface: MeshSurface) -> int:
        number = self._appearance.image_number(surface.image)
        if (surface.name, surface.image) not in self._materials:
            paint = gltf.PbrMetallicRoughness(baseColorFactor=[*surface.tint, 1.0], metallicFactor=0.0)
            extras = {"player_color": surface.name == PLAYER_COLOUR, "image": surface.image}
            material = gltf.Material(name=surface.name, pbrMetallicRoughness=paint, extras=extras)
            if number is not None:
                paint.baseColorTexture = gltf.TextureInfo(index=self._texture(number))
                material.alphaMode = gltf.MASK if _has_cutouts(self._appearance.images[number]) else gltf.OPAQUE
            self._materials[surface.name, surface.image] = _add(self._document.materials, material)
        return self._materials[surface.name, surface.image]

    def _texture(self, number: int) -> int:
        if number not in self._textures:
            view = self._view(as_png(self._appearance.images[number]))
            image = gltf.Image(name=f"{self._appearance.texture} {number}", mimeType=gltf.IMAGEPNG, bufferView=view)
            texture = gltf.Texture(source=_add(self._document.images, image))
            self._textures[number] = _add(self._document.textures, texture)
        return self._textures[number]

    def _animation(self, clip: AnimationClip) -> Any:
        frames = np.arange(clip.first_frame, clip.last_frame + 1)
        seconds = ((frames - clip.first_frame) * clip.frame_ms / 1000).astype("f")
        (times,) = self._accessors(seconds.reshape(1, -1, 1), has_bounds=True)
        extras = asdict(clip)
        animation = gltf.Animation(name=extras.pop("name"), extras=extras)
        for track in self._tracks:
            values = track.values[np.minimum(frames, len(track.values) - 1)]
            (output,) = self._accessors(values.reshape(1, -1, 1) if track.path == "weights" else values[None])
            sampler = gltf.AnimationSampler(input=times, output=output, interpolation=track.interpolation)
            target = gltf.AnimationChannelTarget(node=track.node, path=track.path)
            animation.channels.append(gltf.AnimationChannel(sampler=_add(animation.samplers, sampler), target=target))
        return animation

    def _accessors(self, arrays: np.ndarray, target: int | None = None, *, has_bounds: bool = False) -> list[int]:
        """Adds an accessor for each array along the first axis. They share one buffer view."""
        _, count, width = arrays.shape
        stride = width * arrays.itemsize
        view = self._view(arrays.tobytes(), target, stride if target == gltf.ARRAY_BUFFER else None)
        shared = {"bufferView": view, "componentType": _COMPONENTS[arrays.dtype.char], "type": _TYPES[width]}
        # As dictionaries, which pygltflib writes much faster than its own class. There can be thousands.
        accessors = [{**shared, "count": count, "byteOffset": each * count * stride} for each in range(len(arrays))]
        if has_bounds:
            for accessor, low, high in zip(accessors, arrays.min(1).tolist(), arrays.max(1).tolist(), strict=True):
                accessor.update(min=low, max=high)
        return [_add(self._document.accessors, each) for each in accessors]

    def _view(self, data: bytes, target: int | None = None, stride: int | None = None) -> int:
        span = {"buffer": 0, "byteOffset": len(self._blob), "byteLength": len(data)}
        self._blob += data
        return _add(self._document.bufferViews, gltf.BufferView(**span, target=target, byteStride=stride))


def _add(items: list[Any], item: Any) -> int:
    items.append(item)
    return len(items) - 1


def _varies(frames: np.ndarray) -> bool:
    return bool((frames != frames[0]).any())


def _as_targets(frames: np.ndarray) -> np.ndarray:
    return np.concatenate([frames[:1], frames[1:] - frames[0]])


def _has_cutouts(image: Any) -> bool:
    """Whether alpha cuts out part of an image. Alpha that would hide all of it is assumed to mean something else."""
    low, high = image.getchannel("A").getextrema() if image.mode == "RGBA" else (255, 255)
    return bool(low < 128 <= high)
