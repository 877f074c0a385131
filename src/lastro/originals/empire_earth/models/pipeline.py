"""The pipeline for CEM models. The exporters are slow to import, so they are imported only for an export."""

import re
from collections.abc import Iterable, Mapping

from lastro.originals.empire_earth.models import cem
from lastro.originals.empire_earth.models.parts import faults_of, root_part
from lastro.pipelines import File, Output, Pipeline

_NOT_A_MODEL = re.compile(rb"\s*[0-9A-Fa-f]{24}[\s\0]*")
"""The contents of the retail game's loose `amb_rock.cem`."""


class Cem(Pipeline):
    """CEM models 2.0 and 1.3, to glTF with their textures and clips."""

    name = "cem"
    patterns = ("*.cem",)
    signature = cem.SIGNATURE
    layout = cem.FILE

    def recognises(self, file: File) -> bool:
        return super().recognises(file) and (file.wrapper is not None or not _NOT_A_MODEL.fullmatch(file.head))

    def validate(self, file: File) -> Iterable[str]:
        return faults_of(file.value.model)

    def count(self, file: File) -> Mapping[str, int]:
        return {"models": 1}

    def export(self, file: File, out: Output) -> None:
        from lastro.originals.empire_earth.models.appearance import appearance_of
        from lastro.originals.empire_earth.models.gltf import as_glb
        from lastro.originals.empire_earth.models.thumbnail import thumbnail_of

        root = root_part(file, out.warn)
        appearance = appearance_of(file, root.frame_count, out.warn)
        out.write(".glb", as_glb(root, appearance))
        if picture := thumbnail_of(root, appearance):
            out.thumbnail(picture)
