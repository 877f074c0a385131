"""The CEM model format. A file is a model and any trailing bytes. A model is `SSMF`, u16 major, u16 minor, and then:

    2.0    u32 counts: triangles in LOD 0, vertices, tags, materials, frames, children, LODs
           name, centre
           for each LOD: u32 count, triangles whose indices count from their material's first vertex
           for each material: name, u32 image, a range of triangles for each LOD, a range of vertices, texture name
           tag names
           for each frame: radius, vertices (position, normal, UV), tag positions, matrix by rows, box
           children

    1.3    u32 counts: frames, materials, points, triangles, groups, vertices, tags, children
           name, centre, an unexplained byte, an unexplained u32 for each point
           for each triangle, three corners: u32 vertex, UV, colour, four unexplained f32
           for each group: name, a list of triangles
           for each material: a list of triangles, u8 flag, and if that is 1, a name and a u32
           for each vertex: u32 point, an unexplained f32
           tag names
           for each frame: radius, points, a u16 normal code for each vertex, tag positions, matrix, box
           children

A child is a whole model, of either version. Counts are written from their lists. The centre, radius and box are kept.
The facts are from EE-modders/CEM-tool, coderbot16/cem, Protryon/empire_earth_next and homoklikus/OpenEE.
"""

import io
import struct
from typing import Any

import numpy as np
from construct import Construct, If, Int8ul, Int16ul, Int32ul, Rebuild, this

from lastro.originals.empire_earth.field_types import FLOAT, STRING, STRING_BYTES_MIN
from lastro.pipelines import BadInputError, Constant, Numbers, Opaque, Repeated, count_of, record
from lastro.pipelines.fields import opaque_column
from lastro.pipelines.layout.reading import reader_of

SIGNATURE = b"SSMF"
VERSION_2, VERSION_1 = (2, 0), (1, 3)
INDEX = "<u4"
VERTEX = np.dtype([("position", FLOAT, 3), ("normal", FLOAT, 3), ("uv", FLOAT, 2)])
RANGE = np.dtype([("first", INDEX), ("count", INDEX)])
CORNER = np.dtype([("vertex", INDEX), ("uv", FLOAT, 2), ("colour", FLOAT, 3), (opaque_column("unknown"), FLOAT, 4)])
V1_VERTEX = np.dtype([("point", INDEX), (opaque_column("unknown"), FLOAT)])
FRAME_BYTES_MIN = 92
MODEL_BYTES_MIN = 53
_VERSION = struct.Struct("<4sHH")


class _Model(Construct):  # type: ignore[misc]
    """Parses or builds a model of either version, as its header says."""

    def _parse(self, stream: Any, context: Any, path: str) -> Any:
        start = stream.tell()
        head = stream.read(_VERSION.size)
        stream.seek(start)
        version = _VERSION.unpack(head)[1:] if head.startswith(SIGNATURE) and len(head) == _VERSION.size else VERSION_2
        if version not in _VERSIONS:
            hint = ", which belongs to a later game" if version == (5, 0) else ""
            found = "version {}.{}".format(*version) + hint
            raise reader_of(stream).error(stream, "version 2.0 or 1.3", found, start + len(SIGNATURE))
        model = _VERSIONS[version]._parsereport(stream, context, path)
        if version == VERSION_2:
            # Nothing depends on this count, so a file can have it wrong.
            model._triangle_excess = model.triangle_count - _lod_0_triangle_count(model)
        return model

    def _build(self, model: Any, stream: io.BytesIO, context: Any, path: str) -> Any:
        if version_of(model) not in _VERSIONS:
            raise BadInputError("cannot be written: its version must be 2.0 or 1.3")
        return _VERSIONS[version_of(model)]._build(model, stream, context, path)


def version_of(model: Any) -> tuple[int, int]:
    return model["major"], model["minor"]


def _lod_0_triangle_count(model: Any) -> int:
    return len(model.lods[0]["triangles"]) if model.lods else 0


def _frame(**geometry: Construct) -> Construct:
    box = {"box_minimum": Numbers(FLOAT, 3), "box_maximum": Numbers(FLOAT, 3)}
    tags = Numbers(FLOAT, this._.tag_count, 3)
    return record(radius=Numbers(FLOAT), **geometry, tags=tags, matrix=Numbers(FLOAT, 4, 4), **box)


def _ending(frame: Construct) -> dict[str, Construct]:
    return {
        "tag_names": Repeated(this.tag_count, STRING, STRING_BYTES_MIN),
        "frames": Repeated(this.frame_count, frame, FRAME_BYTES_MIN),
        "children": Repeated(this.child_count, _Model(), MODEL_BYTES_MIN),
    }


_START = {"signature": Constant(SIGNATURE), "major": Int16ul, "minor": Int16ul}
_MATERIAL = record(
    name=STRING,
    image=Int32ul,
    triangle_ranges=Numbers(RANGE, this._.lod_count),
    first_vertex=Int32ul,
    vertex_count=Int32ul,
    texture_name=STRING,
)
_V2_MODEL = record(
    **_START,
    triangle_count=Rebuild(
        Int32ul, lambda model: (_lod_0_triangle_count(model) + model.get("_triangle_excess", 0)) % 2**32
    ),
    vertex_count=Rebuild(
        Int32ul, lambda model: len(model.frames[0]["vertices"]) if model.frames else model.vertex_count
    ),
    tag_count=count_of("tag_names"),
    material_count=count_of("materials"),
    frame_count=count_of("frames"),
    child_count=count_of("children"),
    lod_count=count_of("lods"),
    name=STRING,
    centre=Numbers(FLOAT, 3),
    lods=Repeated(this.lod_count, record(count=count_of("triangles"), triangles=Numbers(INDEX, this.count, 3)), 4),
    materials=Repeated(this.material_count, _MATERIAL, 2 * STRING_BYTES_MIN + 12),
    **_ending(_frame(vertices=Numbers(VERTEX, this._.vertex_count))),
)

_TRIANGLE_LIST = {"count": count_of("triangles"), "triangles": Numbers(INDEX, this.count)}
_V1_MATERIAL = record(
    **_TRIANGLE_LIST, flag=Int8ul, texture=If(this.flag == 1, record(name=STRING, number=Opaque(Int32ul)))
)
_V1_MODEL = record(
    **_START,
    frame_count=count_of("frames"),
    material_count=count_of("materials"),
    point_count=count_of("unknown_per_point"),
    triangle_count=count_of("triangles"),
    group_count=count_of("groups"),
    vertex_count=count_of("vertices"),
    tag_count=count_of("tag_names"),
    child_count=count_of("children"),
    name=STRING,
    centre=Numbers(FLOAT, 3),
    unknown_byte=Opaque(Int8ul),
    unknown_per_point=Opaque(Numbers(INDEX, this.point_count)),
    triangles=Numbers(CORNER, this.triangle_count, 3),
    groups=Repeated(this.group_count, record(name=STRING, **_TRIANGLE_LIST), STRING_BYTES_MIN + 4),
    materials=Repeated(this.material_count, _V1_MATERIAL, 5),
    vertices=Numbers(V1_VERTEX, this.vertex_count),
    **_ending(_frame(points=Numbers(FLOAT, this._.point_count, 3), normal_codes=Numbers("<u2", this._.vertex_count))),
)
_VERSIONS = {VERSION_2: _V2_MODEL, VERSION_1: _V1_MODEL}
FILE = record(model=_Model(), trailing=Opaque())
