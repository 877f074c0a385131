"""A thin layer over moderngl: it compiles shaders, owns GPU resources, and counts draw calls and triangles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from epochal.client.render.frustum import SUN
from epochal.client.render.quality import Quality
from epochal.client.render.sprites import Sprite
from epochal.client.world.effects import Condition
from epochal.client.world.ground_surface import LEVEL_FLIGHT_ALTITUDE
from epochal.client.world.scene import BEAM_SHARE, CRASH_S, SINKING_S, EntityAction, Medium
from epochal.sim.kernel.constants import OWNERS
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

Resource = TypeVar("Resource", bound=Any)
Attributes = Mapping[str, Sequence[str]]
"""For each vertex attribute of a shader, the consecutive record fields that fill it."""

SAMPLERS = ("image", "heights", "cover", "shadows", "terrain_map", "grain", "ripples", "frames")
"""A sampler's index here is its texture unit, in every shader."""
BLOCKS = ("View", "Mesh")
_SHARED_CONSTANTS = {
    "BEAM_SHARE": BEAM_SHARE,
    "CRASH_S": CRASH_S,
    "SINKING_S": SINKING_S,
    "LEVEL_FLIGHT_ALTITUDE": LEVEL_FLIGHT_ALTITUDE,
}
_SHARED_ENUMS = EntityAction, EntityKind, Medium, Sprite, Condition
_STAGES = ("VERTEX", "FRAGMENT")
_FORMATS = {"float32": "f4", "int32": "i4", "uint8": "u1", "uint16": "u2", "float16": "f2"}
_TEXTURE_FORMATS = {"float32": "f4", "uint8": "f1"}


@dataclass
class DrawCounts:
    """The draw calls and triangles of a frame."""

    draw_calls: int = 0
    triangles: int = 0
    """A point counts as two triangles."""


@dataclass(frozen=True)
class VertexInput:
    """A buffer of records, and the vertex attributes that they fill."""

    buffer: moderngl.Buffer
    record: np.dtype[Any]
    attributes: Attributes
    per_instance: bool = False

    def layout(self, program: moderngl.Program) -> tuple[Any, ...]:
        """Returns the buffer's entry for moderngl's `vertex_array`.

        Fields that the program does not read become padding.
        """
        assert self.record.fields is not None
        read = [name for name in self.attributes if program.get(name, None) is not None]
        parts, at = [], 0
        for fields in (self.attributes[name] for name in read):
            kind, offset = self.record.fields[fields[0]][:2]
            size = sum(self.record[field].itemsize for field in fields)
            parts += [f"{offset - at}x"] * (offset > at) + [f"{size // kind.base.itemsize}{_FORMATS[kind.base.name]}"]
            at = offset + size
        parts += [f"{self.record.itemsize - at}x"] * (self.record.itemsize > at)
        return (self.buffer, " ".join(parts) + "/i" * self.per_instance, *read) if read else ()


class Gpu:
    """Creates and releases a renderer's GPU resources, and makes its draw calls."""

    def __init__(self, context: moderngl.Context, quality: Quality) -> None:
        self.context, self.quality = context, quality
        self.counts = DrawCounts()
        self._owned: dict[int, Any] = {}
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}

    def own(self, resource: Resource) -> Resource:
        self._owned[id(resource)] = resource
        return resource

    def release(self, *resources: Any) -> None:
        for resource in resources:
            self._owned.pop(id(resource)).release()

    def release_all(self) -> None:
        self.release(*reversed(self._owned.values()))

    def program(self, name: str, *defines: str) -> moderngl.Program:
        """Compiles shaders/NAME.glsl, which contains both stages, with these preprocessor defines.

        Programs are cached.
        """
        if (key := (name, *defines)) not in self._programs:
            defined = [*defines, *["FINE"] * self.quality.is_fine]
            vertex, fragment = (_preamble([stage, *defined]) + _source(f"{name}.glsl") for stage in _STAGES)
            program = self._programs[key] = self.own(self.context.program(vertex, fragment))
            for member in program:
                if member in SAMPLERS:
                    program[member].value = SAMPLERS.index(member)  # type: ignore[union-attr]
                elif member in BLOCKS:
                    program[member].binding = BLOCKS.index(member)  # type: ignore[union-attr]
        return self._programs[key]

    def texture(self, texels: NDArray[Any], *, repeats: bool = False, mipmaps: bool = False) -> moderngl.Texture:
        """Uploads an array indexed by row, column and optionally channel."""
        height, width, channels = np.atleast_3d(texels).shape
        data, kind = np.ascontiguousarray(texels), _TEXTURE_FORMATS[texels.dtype.name]
        texture = self.own(self.context.texture((width, height), channels, data, dtype=kind))
        texture.repeat_x = texture.repeat_y = repeats
        if mipmaps:
            texture.build_mipmaps()
            if not self.quality.is_fine:
                texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
        return texture

    def buffer(self, data: NDArray[Any] | None = None) -> moderngl.Buffer:
        if data is None:
            return self.own(self.context.buffer(reserve=256, dynamic=True))
        return self.own(self.context.buffer(np.ascontiguousarray(data)))

    def input(self, name: str, rows: NDArray[Any]) -> VertexInput:
        """Uploads one vertex attribute from an array with a row for each vertex."""
        return VertexInput(self.buffer(rows), np.dtype([(name, rows.dtype, rows.shape[1])]), {name: [name]})

    def vertex_array(
        self, program: moderngl.Program, inputs: Sequence[VertexInput] = (), indices: moderngl.Buffer | None = None
    ) -> moderngl.VertexArray:
        layouts = [layout for each in inputs if (layout := each.layout(program))]
        return self.own(self.context.vertex_array(program, layouts, indices))

    def draw(
        self, vertex_array: moderngl.VertexArray, vertices: int, instances: int = 1, *, as_points: bool = False
    ) -> None:
        if vertices and instances:
            self.counts.draw_calls += 1
            self.counts.triangles += instances * (2 * vertices if as_points else vertices // 3)
            vertex_array.render(moderngl.POINTS if as_points else moderngl.TRIANGLES, vertices, instances=instances)


class StreamBuffer:
    """A vertex buffer that is refilled often. It is always drawn from offset 0, as OpenGL 3.3 has no base instance."""

    def __init__(self, gpu: Gpu, record: np.dtype[Any], attributes: Attributes, *, per_instance: bool = True) -> None:
        self._buffer = gpu.buffer()
        self.count = 0
        self.input = VertexInput(self._buffer, record, attributes, per_instance)

    def fill(self, records: Columns) -> None:
        self.count = len(records)
        if self.count:
            # Orphaning avoids a stall on a draw call that still reads the old data.
            self._buffer.orphan(records.nbytes)
            self._buffer.write(records.view(np.uint8))


def bind(**textures: moderngl.Texture) -> None:
    for name, texture in textures.items():
        texture.use(SAMPLERS.index(name))


def set_uniforms(program: moderngl.Program, **values: object) -> None:
    """Sets uniforms, skipping any that the shader's defines have left unused."""
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            uniform.value = value


def _preamble(defines: Sequence[str]) -> str:
    return "\n".join(
        [
            "#version 330 core",
            *(f"#define {switch}" for switch in defines),
            *(f"const uint {each.name} = {each.value}u;" for members in _SHARED_ENUMS for each in members),
            *(f"const float {name} = {value};" for name, value in _SHARED_CONSTANTS.items()),
            f"const int OWNERS = {OWNERS};",
            f"const vec3 SUN = vec3{tuple(SUN.tolist())};",
            "",
        ]
    )


def _source(name: str) -> str:
    text = (files(__package__) / "shaders" / name).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"$', lambda found: _source(found[1]), text, flags=re.MULTILINE)
