"""Turns rows of `dbgraphics` into the paths of their exports. See docs/epochal/how-to/original-models.md."""

from typing import Any

from lastro.originals.empire_earth.art.epochs import Restyling
from lastro.originals.empire_earth.models.looks import Use, texture_file, uses_in_row
from lastro.originals.empire_earth.rules.matching import Matches
from lastro.originals.empire_earth.tables.rows import Row, live_rows, warn_of
from lastro.originals.empire_earth.textures.pipeline import png_suffix
from lastro.pipelines import File, Output
from lastro.pipelines.entries import portable

Look = dict[str, Any]


def looks_by_type(file: File, out: Output) -> dict[str, list[Look]]:
    matches = Matches(file, out)
    restyling = Restyling(file, matches.epochs)
    graphics = {each.name: restyling.graphics_of(row) for each, row in matches.types.items()}
    wanted = {position for by_epoch in graphics.values() for position in by_epoch.values()}
    rows = live_rows(file, "dbgraphics", out, without_it="no type has a model") if wanted else {}
    looks = {position: _look(rows[position]) for position in sorted(wanted & rows.keys())}
    lacking = [rows[position] for position, look in looks.items() if not look]
    warn_of(out, "graphics have no readable model, so art.json leaves them out", lacking)
    listed = {
        name: [{"epoch": epoch, **looks[position]} for epoch, position in by_epoch.items() if looks.get(position)]
        for name, by_epoch in graphics.items()
    }
    return {name: own for name, own in listed.items() if own}


def _look(row: Row) -> Look:
    main, *slots = uses_in_row(row.table, row.position, row.file.code_page)
    look = _exports(row.file, main)
    in_slots = {use.clip.name: _exports(row.file, use) for use in slots if use.clip}
    elsewhere = {clip: exports for clip, exports in in_slots.items() if exports and exports != look}
    return look | {"clips": elsewhere} if look and elsewhere else look


def _exports(file: File, use: Use) -> Look:
    """Rows that share a model may differ in texture, and its export holds only one, so the PNGs are named too."""
    paths = use.model, f"models/{use.model}", f"models/{use.model.rpartition('/')[2]}"
    model = file.related(*dict.fromkeys(paths)) if use.model else None
    if not model or not model.pipeline:
        return {}
    look: Look = {"model": portable(f"{model.name}.glb")}
    if use.texture and (found := texture_file(model, use.texture)):
        texture, images = found
        look["textures"] = [portable(texture.name + png_suffix(number, len(images))) for number in range(len(images))]
    return look
