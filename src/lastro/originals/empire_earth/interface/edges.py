"""Converts a table row's edges to the form that `lastro.ui.rectangles` resolves."""

from lastro.originals.empire_earth.interface.codes import UNKNOWN
from lastro.originals.empire_earth.tables.rows import TableRow
from lastro.ui.rectangles import EDGES, MODES, Edges

SCREENS = {f"{width}x{height}": (width, height) for width, height in ((800, 600), (1024, 768), (1600, 1200))}
_MODES_BY_CODE = dict(enumerate(MODES))


def edges_of(row: TableRow) -> Edges:
    codes = {edge: row[f"{edge}_mode"] for edge in EDGES}
    return {
        edge: {"mode": _MODES_BY_CODE.get(code, UNKNOWN), "mode_code": code, "value": row[edge]}
        for edge, code in codes.items()
    }
