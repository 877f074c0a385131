"""Splits a serialiser's output into runs of bytes, one for each field."""

from dataclasses import dataclass
from itertools import groupby

from lastro.binary.wire.emulation.memory import MemoryCell
from lastro.binary.wire.emulation.tagged_values import ImportedPart, SignOf
from lastro.binary.wire.inference.layout_hypothesis import LayoutHypothesis
from lastro.binary.wire.inference.wire_bytes import UNWRITTEN, ByteOrigin

WIDTHS = 1, 2, 4, 8
_VECTOR_BYTES = 16


@dataclass
class ByteRun:
    """Consecutive output bytes that make up one field."""

    position: int
    cells: list[MemoryCell]
    origins: list[ByteOrigin]
    extension: int = 0
    """How many bytes of zeros or of the sign follow, where a member is sent as a wider number."""
    is_signed: bool = False

    @property
    def sources(self) -> list[int]:
        return [origin for origin in self.origins if isinstance(origin, int)]


def split_runs(
    hypothesis: LayoutHypothesis, cells: list[MemoryCell], origins: list[ByteOrigin], start: int
) -> list[ByteRun]:
    """Splits the bytes by the stores that wrote them, but joins the several stores that copy one long block."""
    runs: list[ByteRun] = []
    for position, (cell, origin) in enumerate(zip(cells, origins, strict=True), start):
        if not runs or not _continues(hypothesis, runs[-1], cell, origin):
            runs.append(ByteRun(position, [], []))
        runs[-1].cells.append(cell)
        runs[-1].origins.append(origin)
    return [
        run
        for _, store_step in groupby(runs, lambda run: run.cells[0].store_step)
        for run in _as_number(list(store_step))
    ]


def _as_number(runs: list[ByteRun]) -> list[ByteRun]:
    """Joins the runs of one store, if it writes a widened member or a partly computed number."""
    first, cells = runs[0], [cell for run in runs for cell in run.cells]
    if len(runs) == 1 or len(cells) not in WIDTHS or any(cell.tag == UNWRITTEN for cell in cells):
        return runs
    size, top = len(first.origins), first.origins[-1]
    is_member = isinstance(top, int) and [cell.tag for cell in first.cells] == list(range(top + 1 - size, top + 1))
    if is_member and size in WIDTHS:
        if all(isinstance(cell.tag, SignOf) and top in cell.tag for cell in cells[size:]):
            return [ByteRun(first.position, first.cells, first.origins, len(cells) - size, is_signed=True)]
        if all(cell.tag is None and not cell.number for cell in cells[size:]):
            return [ByteRun(first.position, first.cells, first.origins, len(cells) - size)]
    computed = [cell for run in runs if run.origins[0] is None for cell in run.cells]
    # Eight bytes that were merely stored at once may be two fields.
    if computed and (len(cells) <= 4 or cells[0].is_one_write):
        return [ByteRun(first.position, [computed[0]] * len(cells), [None] * len(cells))]
    return runs


def _continues(hypothesis: LayoutHypothesis, run: ByteRun, cell: MemoryCell, origin: ByteOrigin) -> bool:
    last, last_origin, is_same_store = run.cells[-1], run.origins[-1], run.cells[-1].store_step == cell.store_step
    if isinstance(origin, ImportedPart):
        return is_same_store and origin == last_origin
    if not isinstance(origin, int) or not isinstance(last_origin, int):
        is_alike = type(origin) is type(last_origin) and (cell.tag == UNWRITTEN) == (last.tag == UNWRITTEN)
        return is_same_store and is_alike and (origin is None or len(run.origins) < 8)
    direction = origin - last_origin
    is_flag = origin != cell.tag or last_origin != last.tag
    if is_flag or abs(direction) != 1 or run.origins[0] != origin - direction * len(run.origins):
        return False
    if is_same_store and cell.is_one_write:
        return True
    controls = [each.control for each in hypothesis.controlled_parts() if each.control.kind == "number"]
    if any((origin in control.locations()) != (last_origin in control.locations()) for control in controls):
        return False
    if is_same_store:
        return direction == 1 or len(run.origins) < 8
    if direction == 1 and len(run.origins) >= _VECTOR_BYTES and not last.is_one_write:
        return (origin, _VECTOR_BYTES) in hypothesis.loads
    # A number that was loaded whole and stored a byte at a time.
    low, high = sorted((run.sources[0], origin))
    is_bytewise = len({each.store_step for each in run.cells}) == len(run.cells)
    wholes = [(high - back, size) for size in (2, 4) for back in range(high - low, size)]
    return (
        is_bytewise
        and not hypothesis.loads.isdisjoint(wholes)
        and (max(origin, last_origin), 1) not in hypothesis.loads
    )
