"""Reads and poses a binary glTF: a 12-byte header, a JSON chunk, and a binary chunk of numbers and images.

pygltflib takes 0.6 ms for each accessor, and a model with hundreds is read in the middle of a game, so this module
parses the JSON itself. A malformed file raises one of `MALFORMED_ERRORS`.
"""

import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from epochal.data.errors import GameError

Reals = NDArray[np.float64]

MALFORMED_ERRORS = LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RecursionError, struct.error
HEADER = struct.Struct("<4sIII4s")
"""Signature, version and length, then the length and kind of the first chunk."""
CHUNK_HEADER_BYTES = 8
COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
TRIANGLES_MODE = 4
AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
GAMMA = 2.2

NODES_MAX = 1000
PRIMITIVES_MAX = 256
TARGETS_MAX = 512
KEYS_MAX = 4096
VERTICES_MAX = 30_000
TRIANGLES_MAX = 20_000


class SampleTimes(NamedTuple):
    """Times in a clip. With no clip, the model is at rest."""

    clip: str | None = None
    times_s: Reals = np.zeros(1)


@dataclass(frozen=True)
class GltfPrimitive:
    """The triangles of one material in one node."""

    triangles: NDArray[np.int32]
    uvs: Reals
    color: tuple[int, ...]
    """As in `Mesh.colors`."""
    image_number: int
    image: bytes | None
    is_opaque: bool


class Glb:
    """A parsed .glb file."""

    def __init__(self, data: bytes) -> None:
        signature, version, length, json_bytes, _ = HEADER.unpack_from(data.ljust(HEADER.size))
        if (signature, version) != (b"glTF", 2):
            raise GameError("it is not a binary glTF of version 2")
        if length > len(data):
            raise GameError(f"it is truncated, at {len(data):,} of {length:,} bytes")
        self._document: Any = json.loads(data[HEADER.size : HEADER.size + json_bytes])
        self._blob = memoryview(data)[HEADER.size + json_bytes + CHUNK_HEADER_BYTES :]
        if needed := self._document.get("extensionsRequired"):
            raise GameError(f"it needs the glTF extension {needed[0]!s:.60}, which Epochal does not support")
        self._clips = {each.get("name"): each for each in self._document.get("animations", [])}
        self._parents = self._find_parents()
        self._primitives = [(node, each) for node in self._parents for each in self._mesh(node).get("primitives", [])]
        self._check_size()

    def key_times_s(self, clip: str) -> Reals:
        """Returns the times of a clip's keyframes, or an empty array if there is no such clip."""
        accessors = {each["input"] for each in self._clips.get(clip, {}).get("samplers", [])}
        _limit("samplers in a clip", len(accessors), NODES_MAX)
        return np.unique(np.concatenate([np.zeros(0), *map(self._keys, accessors)]))

    def surfaces(self) -> list[GltfPrimitive]:
        matrices = self._matrices({}, SampleTimes())
        return [self._surface(each, np.linalg.det(matrices[node][0]) < 0) for node, each in self._primitives]

    def pose(self, times: SampleTimes) -> Reals:
        """Returns vertex positions by time, vertex and axis. The vertices are those of `surfaces`, in order."""
        channels = self._clips[times.clip]["channels"] if times.clip else []
        samplers = {
            (each["target"]["node"], each["target"]["path"]): self._clips[times.clip]["samplers"][each["sampler"]]
            for each in channels
        }
        matrices, posed = self._matrices(samplers, times), []
        for node, primitive in self._primitives:
            points = np.tile(self._array(primitive["attributes"]["POSITION"]).astype(float), (len(times.times_s), 1, 1))
            if (node, "weights") in samplers:
                weights = self._sample(samplers[node, "weights"], times)
                for target in np.flatnonzero(weights.any(axis=0)):
                    points += weights[:, target, None, None] * self._array(primitive["targets"][target]["POSITION"])
            posed.append(points @ matrices[node][:, :3, :3].mT + matrices[node][:, None, :3, 3])
        return np.concatenate(posed, axis=1)

    def _find_parents(self) -> dict[int, int | None]:
        """Returns the parent of each node in the scene, with parents before their children."""
        parents: dict[int, int | None] = {}
        waiting = [(root, None) for root in self._document["scenes"][self._document.get("scene", 0)]["nodes"]]
        for node, parent in waiting:
            if node in parents:
                raise GameError(f"its node {node} is in the scene twice")
            parents[node] = parent
            waiting += [(child, node) for child in self._document["nodes"][node].get("children", [])]
            _limit("nodes", len(waiting), NODES_MAX)
        return parents

    def _mesh(self, node: int) -> Any:
        number = self._document["nodes"][node].get("mesh")
        return {} if number is None else self._document["meshes"][number]

    def _check_size(self) -> None:
        primitives = [each for _, each in self._primitives]
        _limit("primitives", len(primitives), PRIMITIVES_MAX)
        if not primitives or any(each.get("mode", TRIANGLES_MODE) != TRIANGLES_MODE for each in primitives):
            raise GameError("it is not made of triangles")
        _limit("morph targets", max(len(each.get("targets", ())) for each in primitives), TARGETS_MAX)
        _limit("vertices", sum(len(self._array(each["attributes"]["POSITION"])) for each in primitives), VERTICES_MAX)
        _limit("triangles", sum(len(self._triangles(each)) for each in primitives), TRIANGLES_MAX)

    def _triangles(self, primitive: Any) -> NDArray[Any]:
        if "indices" in primitive:
            return self._array(primitive["indices"]).reshape(-1, 3)
        return np.arange(len(self._array(primitive["attributes"]["POSITION"]))).reshape(-1, 3)

    def _surface(self, primitive: Any, is_mirrored: bool) -> GltfPrimitive:
        attributes, triangles = primitive["attributes"], self._triangles(primitive)
        count = len(self._array(attributes["POSITION"]))
        if triangles.dtype.kind == "f" or triangles.max() >= count:
            raise GameError("a triangle refers to a vertex that does not exist")
        positions = self._array(attributes["TEXCOORD_0"]) if "TEXCOORD_0" in attributes else np.zeros((count, 2))
        material = self._document["materials"][primitive["material"]] if "material" in primitive else {}
        paint, extras = material.get("pbrMetallicRoughness", {}), material.get("extras", {})
        red, green, blue = np.clip(paint.get("baseColorFactor", (1, 1, 1))[:3], 0, 1) ** (1 / GAMMA)
        color = (1, 1, 1, 1) if extras.get("player_color") else (red, green, blue, 0)
        return GltfPrimitive(
            triangles[:, :: -1 if is_mirrored else 1].astype(np.int32),
            positions.astype(float).reshape(count, 2),
            tuple(round(255 * each) for each in color),
            int(extras.get("image", 0)),
            self._image(paint["baseColorTexture"]["index"]) if "baseColorTexture" in paint else None,
            material.get("alphaMode", "OPAQUE") == "OPAQUE",
        )

    def _image(self, texture: int) -> bytes:
        image = self._document["images"][self._document["textures"][texture]["source"]]
        if "bufferView" not in image:
            raise GameError("one of its images is not embedded in the file")
        return bytes(self._view(image["bufferView"]))

    def _matrices(self, samplers: dict[tuple[int, str], Any], times: SampleTimes) -> dict[int, Reals]:
        """Returns each node's transform to scene space, at each time."""
        matrices: dict[int, Reals] = {}
        for number in self._drawn_nodes():
            node, parent = self._document["nodes"][number], self._parents[number]
            translation, rotation, scale = (
                self._sample(samplers[number, path], times, is_rotation=path == "rotation")
                if (number, path) in samplers
                else np.array([node.get(path, at_rest)], float)
                for path, at_rest in AT_REST.items()
            )
            local = np.tile(np.eye(4), (len(times.times_s), 1, 1))
            local[:, :3, :3], local[:, :3, 3] = Rotation.from_quat(rotation).as_matrix() * scale[:, None], translation
            if "matrix" in node:
                local[:] = np.reshape(node["matrix"], (4, 4)).T
            matrices[number] = local if parent is None else matrices[parent] @ local
        return matrices

    def _drawn_nodes(self) -> Iterator[int]:
        """Most nodes are tag points, which need no matrix."""
        nodes = self._document["nodes"]
        return (each for each in self._parents if "mesh" in nodes[each] or nodes[each].get("children"))

    def _sample(self, sampler: Any, times: SampleTimes, *, is_rotation: bool = False) -> Reals:
        keys = self._keys(sampler["input"])
        values = self._array(sampler["output"]).reshape(len(keys), -1)
        if sampler.get("interpolation") == "CUBICSPLINE":
            _, values, _ = np.split(values, 3, axis=1)  # Tangents are dropped, so it is sampled linearly.
        _limit("morph targets", values.shape[1], TARGETS_MAX)
        # Rounded, so that a time just before a keyframe counts as that keyframe.
        before, share = np.divmod(np.interp(times.times_s, keys, np.arange(len(keys))).round(3), 1)
        start, end = values[before.astype(int)], values[np.minimum(before.astype(int) + 1, len(keys) - 1)]
        if is_rotation:
            end = end * np.copysign(1, (start * end).sum(axis=1, keepdims=True))
        blend = 0 if sampler.get("interpolation") == "STEP" else share[:, None]
        return np.asarray(start + (end - start) * blend, float)

    def _keys(self, accessor: int) -> Reals:
        keys = self._array(accessor)[:, 0]
        _limit("keys in a clip", len(keys), KEYS_MAX)
        return keys.astype(float)

    def _array(self, number: int) -> NDArray[Any]:
        accessor = self._document["accessors"][number]
        if "sparse" in accessor:
            raise GameError("it has sparse accessors, which Epochal does not read")
        component, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        view, count, offset = accessor["bufferView"], accessor["count"], accessor.get("byteOffset", 0)
        stride = self._document["bufferViews"][view].get("byteStride") or width * component.itemsize
        data = self._view(view)
        # NumPy checks this too, but in numbers that can overflow.
        if min(count - 1, offset, stride) < 0 or offset + (count - 1) * stride + width * component.itemsize > len(data):
            raise GameError(f"its accessor {number} reaches outside its buffer view")
        return np.ndarray((count, width), component, data, offset, strides=(stride, component.itemsize))

    def _view(self, number: int) -> memoryview:
        view = self._document["bufferViews"][number]
        return self._blob[view.get("byteOffset", 0) :][: view["byteLength"]]


def _limit(what: str, count: int, most: int) -> None:
    if count > most:
        raise GameError(f"it has {count:,} {what}, which is over the limit of {most:,}")
