"""Finds the exported model and textures for each type, from `dbgraphics`.

See docs/epochal/how-to/original-models.md.
"""

from typing import Any

from lastro.originals.empire_earth.art.epoch_graphics import EpochGraphics
from lastro.originals.empire_earth.models.appearance import ModelReference, references_in_row, texture_file
from lastro.originals.empire_earth.rules.matching import RowMatches
from lastro.originals.empire_earth.tables.rows import TableRow, live_rows, warn_with_examples
from lastro.originals.empire_earth.textures.pipeline import png_suffix
from lastro.pipelines import File, Output
from lastro.pipelines.entries import portable_name

ArtEntry = dict[str, Any]
ONE_SIDED_SECTIONS = "buildings", "sites"
ONE_SIDED = {"turn_degrees": 270, "faces_camera": True}
"""The game's camera never turns, so what stands still is modelled only as seen from the corner between +X and -Y.

The turn brings that corner to Epochal's camera. The `faces_camera` of `dbobjects` is not used, since its meaning is not
known, and some trees lack it.
"""


def entries_by_type(file: File, out: Output) -> dict[str, list[ArtEntry]]:
    matches = RowMatches(file, out)
    epoch_graphics = EpochGraphics(file, matches.epochs)
    graphics = {each.name: epoch_graphics.graphics_of(row) for each, row in matches.types.items()}
    wanted = {position for by_epoch in graphics.values() for position in by_epoch.values()}
    rows = live_rows(file, "dbgraphics", out, without_it="no type has a model") if wanted else {}
    entries = {position: _entry(rows[position]) for position in sorted(wanted & rows.keys())}
    missing = [rows[position] for position, entry in entries.items() if not entry]
    warn_with_examples(out, "graphics have no readable model, so art.json leaves them out", missing)
    facing = {each.name: ONE_SIDED if each.section in ONE_SIDED_SECTIONS else {} for each in matches.types}
    listed = {
        name: [{"epoch": epoch, **entries[at], **facing[name]} for epoch, at in by_epoch.items() if entries.get(at)]
        for name, by_epoch in graphics.items()
    }
    return {name: own for name, own in listed.items() if own}


def _entry(row: TableRow) -> ArtEntry:
    main, *slots = references_in_row(row.table, row.position, row.file.code_page)
    entry = _exports(row.file, main)
    in_slots = {reference.clip.name: _exports(row.file, reference) for reference in slots if reference.clip}
    elsewhere = {clip: exports for clip, exports in in_slots.items() if exports and exports != entry}
    return entry | {"clips": elsewhere} if entry and elsewhere else entry


def _exports(file: File, reference: ModelReference) -> ArtEntry:
    """The paths of a model's exports. Its glTF has one texture, but rows may use others, so PNGs are listed too."""
    paths = reference.model, f"models/{reference.model}", f"models/{reference.model.rpartition('/')[2]}"
    model = file.related(*dict.fromkeys(paths)) if reference.model else None
    if not model or not model.pipeline:
        return {}
    entry: ArtEntry = {"model": portable_name(f"{model.name}.glb")}
    if reference.texture and (found := texture_file(model, reference.texture)):
        texture, images = found
        entry["textures"] = [
            portable_name(texture.name + png_suffix(number, len(images))) for number in range(len(images))
        ]
    return entry
