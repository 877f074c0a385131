"""Divides the bytes of a wire into the runs that make one field each."""

from dataclasses import dataclass
from itertools import groupby

from lastro.binary.wire.emulation.memory import Cell
from lastro.binary.wire.emulation.values import SignOf
from lastro.binary.wire.inference.shapes import Shape
from lastro.binary.wire.inference.wire_bytes import UNWRITTEN, Key

WIDTHS = 1, 2, 4, 8
_VECTOR_BYTES = 16


@dataclass
class Run:
    """Bytes of the wire that make one field."""

    position: int
    cells: list[Cell]
    keys: list[Key]
    extension: int = 0
    """How many bytes of zeros or of the sign follow, where a member is sent as a wider number."""
    is_signed: bool = False

    @property
    def sources(self) -> list[int]:
        return [key for key in self.keys if isinstance(key, int)]


def split_runs(shape: Shape, cells: list[Cell], keys: list[Key], start: int) -> list[Run]:
    """By the pieces in which the code moved them, except that a long block is moved in several."""
    runs: list[Run] = []
    for position, (cell, key) in enumerate(zip(cells, keys, strict=True), start):
        if not runs or not _continues(shape, runs[-1], cell, key):
            runs.append(Run(position, [], []))
        runs[-1].cells.append(cell)
        runs[-1].keys.append(key)
    return [run for _, piece in groupby(runs, lambda run: run.cells[0].piece) for run in _as_number(list(piece))]


def _as_number(runs: list[Run]) -> list[Run]:
    """The runs of one piece as one, if it is a widened member or a number that is partly computed."""
    first, cells = runs[0], [cell for run in runs for cell in run.cells]
    if len(runs) == 1 or len(cells) not in WIDTHS or any(cell.tag == UNWRITTEN for cell in cells):
        return runs
    size, top = len(first.keys), first.keys[-1]
    is_member = isinstance(top, int) and [cell.tag for cell in first.cells] == list(range(top + 1 - size, top + 1))
    if is_member and size in WIDTHS:
        if all(isinstance(cell.tag, SignOf) and top in cell.tag for cell in cells[size:]):
            return [Run(first.position, first.cells, first.keys, len(cells) - size, is_signed=True)]
        if all(cell.tag is None and not cell.number for cell in cells[size:]):
            return [Run(first.position, first.cells, first.keys, len(cells) - size)]
    computed = [cell for run in runs if run.keys[0] is None for cell in run.cells]
    # Eight bytes that were merely stored at once may be two fields.
    if computed and (len(cells) <= 4 or cells[0].is_whole):
        return [Run(first.position, [computed[0]] * len(cells), [None] * len(cells))]
    return runs


def _continues(shape: Shape, run: Run, cell: Cell, key: Key) -> bool:
    last, last_key, is_same_piece = run.cells[-1], run.keys[-1], run.cells[-1].piece == cell.piece
    if not isinstance(key, int) or not isinstance(last_key, int):
        is_alike = type(key) is type(last_key) and (cell.tag == UNWRITTEN) == (last.tag == UNWRITTEN)
        return is_same_piece and is_alike and (key is None or len(run.keys) < 8)
    direction = key - last_key
    is_flag = key != cell.tag or last_key != last.tag
    if is_flag or abs(direction) != 1 or run.keys[0] != key - direction * len(run.keys):
        return False
    if is_same_piece and cell.is_whole:
        return True
    knobs = [each.knob for each in shape.switched() if each.knob.kind == "number"]
    if any((key in knob.places()) != (last_key in knob.places()) for knob in knobs):
        return False
    if is_same_piece:
        return direction == 1 or len(run.keys) < 8
    if direction == 1 and len(run.keys) >= _VECTOR_BYTES and not last.is_whole:
        return (key, _VECTOR_BYTES) in shape.loads
    # A number that was loaded whole and stored a byte at a time.
    low, high = sorted((run.sources[0], key))
    is_bytewise = len({each.piece for each in run.cells}) == len(run.cells)
    wholes = [(high - back, size) for size in (2, 4) for back in range(high - low, size)]
    return is_bytewise and not shape.loads.isdisjoint(wholes) and (max(key, last_key), 1) not in shape.loads
