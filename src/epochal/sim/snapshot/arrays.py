"""The state as named arrays, for saving, hashing and comparing.

The arrays cover only the slots in use and the map's own tiles. Their names are part of the save format.
"""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np

from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.world import Counters, SearchTask
from epochal.sim.pathfinding.paused_search import is_search_paused
from epochal.sim.state import Columns, GameState


def arrays_of(state: GameState) -> dict[str, Columns]:
    """Views of the state's memory, not copies. The counters come first, because they give the sizes of the rest."""
    world, counters = state.world, state.counters
    slots = counters.slots_used + 1
    arrays = {
        "counters": np.frombuffer(memoryview(counters), np.dtype(Counters)),
        "players": as_array(world.players),
        "fields": as_array(world.fields),
        "entities": state.entities[:slots],
        **{name: table[:slots] for name, table in state.side_tables.items()},
        "legs": as_array(world.waypoints)[:slots],
        "free_ids": as_array(world.free_ids)[: counters.free_count],
        "queued": as_array(world.queued)[1 : counters.queued_used + 1],
        "shots": as_array(world.shots)[: counters.shot_count],
        "requests": as_array(world.path_requests)[: counters.request_count],
        "terrain": state.grid(world.terrain),
        "height": state.grid(world.height),
    }
    arrays |= {f"sight_{each}": state.grid(world.sight, each) for each in range(1, len(state.python_state.players))}
    if is_search_paused(world):
        arrays |= {
            "search": search_task_of(state),
            "search_sources": as_array(world.search_sources)[: world.long_search.task.source_count],
            "search_open": state.grid(world.frozen_open),
        }
    if world.long_search.task.group:
        arrays["search_crowds"] = state.grid(world.bucket_queue.crowds)
    return arrays | {
        f"arrows_{number}": state.grid(world.flow_vectors, number)
        for number, field in enumerate(world.fields)
        if field.group
    }


def search_task_of(state: GameState) -> Columns:
    return np.frombuffer(memoryview(state.world.long_search.task), np.dtype(SearchTask))


def state_hash(state: GameState, more: Iterable[Columns] = ()) -> str:
    """A hash of the state and of `more`, which is state kept outside the simulation.

    It ignores letter case in names.
    """
    python_state = np.frombuffer(state.python_state.model_dump_json().casefold().encode(), np.uint8)
    return digest([python_state, *arrays_of(state).values(), *more])


def digest(arrays: Iterable[Columns]) -> str:
    """Hash arrays field by field, because the padding between fields is not state, and NumPy does not preserve it."""
    hashed = hashlib.sha256()
    for array in arrays:
        for _, column in columns_of(array):
            hashed.update(column.tobytes())
    return hashed.hexdigest()[:16]


def columns_of(array: Columns, prefix: str = "") -> Iterator[tuple[str, Columns]]:
    """Each scalar field of an array of records, by dotted name. An array of scalars is a single column."""
    if array.dtype.names is None:
        yield prefix.removeprefix("."), array
    for field in array.dtype.names or ():
        yield from columns_of(array[field], f"{prefix}.{field}")


def copy_fields(target: Columns, source: Columns) -> None:
    """Fields are matched by name, so one that the source lacks stays as it is."""
    if target.shape != source.shape:
        raise ValueError(f"an array is {source.shape} where {target.shape} is needed")
    columns = dict(columns_of(target))
    for name, column in columns_of(source):
        if name not in columns or column.dtype.kind not in ("biuf" if columns[name].dtype.kind == "f" else "biu"):
            raise ValueError(f"an array has the unknown field {name!r:.40}, or one of the wrong type")
        # A flag's byte may be anything, and compiled code needs 0 or 1.
        columns[name][...] = column.astype(np.uint8) != 0 if column.dtype.kind == "b" else column
