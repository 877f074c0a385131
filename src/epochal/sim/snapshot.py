"""The state as named arrays, for saving, hashing and comparing. They cover the slots in use and the map's own tiles."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from epochal.data.schema import Rules
from epochal.sim.kernel.records import view
from epochal.sim.kernel.world import Counters
from epochal.sim.python_state import Books
from epochal.sim.state import Columns, State


def arrays_of(state: State) -> dict[str, Columns]:
    """Views, not copies. The counters come first, because they size the rest."""
    world, counters = state.world, state.counters
    slots = counters.slots_used + 1
    arrays = {
        "counters": np.frombuffer(memoryview(counters), np.dtype(Counters)),
        "players": view(world.players),
        "fields": view(world.fields),
        "entities": state.entities[:slots],
        "awake": view(world.awake)[:slots],
        "legs": view(world.legs)[:slots],
        "free_ids": view(world.free_ids)[: counters.free_count],
        "queued": view(world.queued)[1 : counters.queued_used + 1],
        "shots": view(world.shots)[: counters.shot_count],
        "requests": view(world.requests)[: counters.request_count],
        "open_to": state.grid(world.open_to),
        "occupant": state.grid(world.occupant),
        "height": state.grid(world.height),
    }
    arrays |= {f"sight_{side}": state.grid(world.sight, side) for side in range(1, len(state.books.players))}
    return arrays | {
        f"arrows_{number}": state.grid(world.arrows, number) for number, field in enumerate(world.fields) if field.group
    }


def state_hash(state: State, more: Iterable[Columns] = ()) -> str:
    """With any state that is kept outside the simulation. The letter case of the user's names is no part of it."""
    books = np.frombuffer(state.books.model_dump_json().casefold().encode(), np.uint8)
    return digest([books, *arrays_of(state).values(), *more])


def digest(arrays: Iterable[Columns]) -> str:
    """Field by field, because the padding between fields is not state, and NumPy does not keep it."""
    hashed = hashlib.sha256()
    for array in arrays:
        for _, column in columns_of(array):
            hashed.update(column.tobytes())
    return hashed.hexdigest()[:16]


def columns_of(array: Columns, prefix: str = "") -> Iterator[tuple[str, Columns]]:
    """Each plain field of an array of records, by dotted name. A plain array is its own one column."""
    if array.dtype.names is None:
        yield prefix.removeprefix("."), array
    for field in array.dtype.names or ():
        yield from columns_of(array[field], f"{prefix}.{field}")


def restore(rules: Rules, books: Books, saved: Mapping[str, Columns]) -> State:
    """Fields are matched by name, so one that a later version adds to a record starts from 0."""
    state = State(rules, books)
    for names in (["counters"], ["fields"], None):
        arrays = arrays_of(state)
        for name in names or arrays:
            copy_fields(arrays[name], saved[name])
    return state


def copy_fields(target: Columns, source: Columns) -> None:
    if target.shape != source.shape:
        raise ValueError(f"an array is {source.shape} where {target.shape} is needed")
    columns = dict(columns_of(target))
    for name, column in columns_of(source):
        columns[name][...] = column
