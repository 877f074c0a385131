"""Takes a wave across water: it boards transports, and they put it down near its goal."""

import numpy as np

from epochal.ai.geometry import (
    Position,
    Records,
    adjacent_to,
    marked_tiles,
    middle,
    nearest,
    position_of,
    tile_centre,
    window,
)
from epochal.ai.ground import GroundKind, is_walkable
from epochal.ai.memory import AttackWave
from epochal.ai.turn import Turn, ids, is_in
from epochal.sim.commands.schema import SimpleCommand, TargetCommand, UnloadCommand
from epochal.sim.kernel.enums import Task
from epochal.sim.maps.grids import dilated


def free_ferries(turn: Turn) -> Records:
    """The transports that are neither fetching nor carrying anybody."""
    ferries = turn.of(turn.own, turn.catalogue.is_ferry)
    is_called = is_in(ferries["id"], turn.army["target"][turn.army["task"] == Task.BOARD.value])
    return ferries.compress(~is_called & ~is_in(ferries["id"], turn.passengers["carrier"]))


def begin_crossing(turn: Turn, wave: AttackWave, army: Records, goal: Position) -> None:
    """Make the wave board the free transports. With none, it waits."""
    wave.goal = goal
    ferries = free_ferries(turn)
    if len(ferries) and turn.send(TargetCommand(do="board", units=ids(army), target=ids(ferries))):
        wave.phase, wave.phase_tick, wave.via = "board", turn.tick, None


def update_crossing(turn: Turn, wave: AttackWave, ashore: Records) -> bool:
    """Sail once all are aboard who fit, and march once they have landed. Returns whether the wave goes on."""
    aboard = turn.passengers.compress(is_in(turn.passengers["id"], wave.units))
    ferries = turn.own.compress(is_in(turn.own["id"], aboard["carrier"]))
    if wave.phase == "board":
        coming = ashore.compress(ashore["task"] == Task.BOARD.value)
        if len(coming) and turn.seconds_since(wave.phase_tick) < turn.ai.fighting.boarding_s * (1 + (not len(aboard))):
            return True
        if len(coming):
            turn.send(SimpleCommand(do="stop", units=ids(coming)))
        if len(aboard):
            # Those who are left at home go back to the reserve, and those abroad fight on.
            if len(ashore) and not turn.may_walk(middle(ashore), turn.home):
                turn.notes.waves.append(AttackWave(units=ids(ashore), phase_tick=turn.tick))
            wave.units, wave.phase, wave.phase_tick = ids(aboard), "sail", turn.tick
    if not len(aboard):
        wave.enter("march", turn.tick)
        return len(ashore) > 0
    if len(waiting := ferries.compress(ferries["task"] != Task.UNLOAD.value)):
        turn.send(UnloadCommand(do="unload", units=ids(waiting), to=tile_centre(_beach(turn, wave.goal or turn.home))))
    return True


def _beach(turn: Turn, goal: Position) -> Position:
    """The known shore of the goal's land that is nearest to it and out of the towers' range, or else the goal."""
    ground, area = turn.memory.ground, window(goal, 2 * turn.ai.fighting.staging_tiles)
    is_theirs = np.isin(turn.landmasses[area], turn.landmasses[window(goal, 1)]) & (turn.landmasses[area] != 0)
    is_shore = is_walkable(ground[area]) & adjacent_to(ground[area] == GroundKind.WATER.value)
    shores = turn.safe(marked_tiles(is_theirs & is_shore & ~dilated(turn.tower_cover[area], 2), area))
    return (
        position_of(nearest(shores, goal)[0])
        if len(shores) and ground[goal[::-1]] != GroundKind.UNKNOWN.value
        else goal
    )
