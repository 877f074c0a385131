"""Plans the wall: a minimum cut between the town and the enemies' capitals, on the ground as it is known now.

What already stands is an obstacle like any other. So after a breach, or when a felled tree opens a way round, the
same plan gives just the pieces that close it.
"""

from math import isqrt

import numpy as np
from scipy import ndimage

from epochal.ai.economy.expansion import citizens_wanted
from epochal.ai.geometry import Place, beside, disc, distance, place_of, spots, window
from epochal.ai.memory import Gate
from epochal.ai.military.min_cut import minimum_cut
from epochal.ai.perception import Ground, is_walkable
from epochal.ai.turn import Turn
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.distances import walk
from epochal.sim.maps.grids import TENTHS, Mask, patches


def review_wall(turn: Turn, capitals: list[Place]) -> None:
    """Plans again if the enemy would find a way in, or its own people no way out, once all is built."""
    ground, notes, numbers = turn.memory.ground, turn.notes, turn.ai.walls
    # Buildings are no wall, and what is unknown may be open.
    passable = (ground <= Ground.FARM.value) | (ground == Ground.BUILDING.value)
    town = disc(ground.shape, turn.home, numbers.core_tiles)
    enemy = np.zeros_like(town)
    for capital in capitals:
        enemy |= disc(ground.shape, capital, distance(capital, turn.home) * numbers.enemy_percent // 100)
    planned = _marked(ground, notes.wall)
    if _joined(passable & ~planned, town, enemy):
        cut = minimum_cut(passable, _costs(turn, passable), town, enemy)
        planned = np.zeros_like(town) if cut is None else cut
    elif _joined(_passable_to_friends(turn, passable & ~planned), town, enemy):
        return
    is_mending = turn.memory.inside.any()
    if not _plan_gates(turn, passable, planned, town, enemy) or planned.sum() > turn.level.wall_pieces_max:
        planned[:], notes.gates = False, notes.gates if is_mending else []
    elif planned.any() or notes.gates:
        turn.memory.inside = _side_of(passable & ~planned, town)
    notes.wall = [place_of(each) for each in spots(planned)]


def gate_run(turn: Turn, gate: Gate) -> list[Place]:
    """The straight pieces that a gate needs, at right angles to the way through it."""
    length, (x, y), (across, down) = turn.view.rules.construction.gate_run_tiles, gate.place, gate.inwards
    return [(x + abs(down) * step, y + abs(across) * step) for step in range(-(length // 2), length - length // 2)]


def _marked(like: np.ndarray, places: list[Place]) -> Mask:
    mask = np.zeros(like.shape, bool)
    mask[[y for _, y in places], [x for x, _ in places]] = True
    return mask


def _side_of(passable: Mask, places: Mask) -> Mask:
    labels = patches(passable)
    is_chosen = np.zeros(labels.max() + 1, bool)
    is_chosen[labels[places & passable]] = True
    return np.asarray(is_chosen.take(labels))


def _joined(passable: Mask, first: Mask, second: Mask) -> bool:
    labels = patches(passable)
    return bool(np.isin(labels[second & passable], labels[first & passable], kind="table").any())


def _passable_to_friends(turn: Turn, passable: Mask) -> Mask:
    ground = turn.memory.ground
    return np.asarray(
        passable | (ground == Ground.GATE.value) | _marked(ground, [each.place for each in turn.notes.gates])
    )


def _costs(turn: Turn, passable: Mask) -> Integers:
    numbers, area = turn.ai.walls, window(turn.home, turn.ai.walls.reach_tiles)
    ground = turn.memory.ground[area]
    home = turn.home[0] - area[1].start, turn.home[1] - area[0].start
    is_own_wall = (ground == Ground.WALL.value) | (ground == Ground.GATE.value)
    walk_tiles = walk(passable[area] | is_own_wall, [[(home[1], home[0])]])[0] // TENTHS
    is_open = ground == Ground.OPEN.value
    town_tiles = isqrt(numbers.town_tiles**2 * max(citizens_wanted(turn) // max(turn.level.citizens, 1), 1))
    local = numbers.piece_cost + walk_tiles // numbers.tiles_per_cost
    local += numbers.town_cost * disc(ground.shape, home, town_tiles)
    local += numbers.narrow_cost * ~_has_room_for_gate(turn, is_open)
    costs = np.zeros(passable.shape, np.int64)
    costs[area] = local * (is_open & (walk_tiles <= numbers.reach_tiles))
    return costs


def _has_room_for_gate(turn: Turn, is_open: Mask) -> Mask:
    """Whether a tile lies in a straight run of open ground both across and down."""
    length = turn.view.rules.construction.gate_run_tiles
    across, down = (ndimage.binary_opening(is_open, np.ones(shape)) for shape in ((1, length), (length, 1)))
    return np.asarray(across & down)


def _plan_gates(turn: Turn, passable: Mask, planned: Mask, town: Mask, enemy: Mask) -> bool:
    """Adds gates to the notes, and their straight runs to `planned`. False if the wall would shut its people in."""
    notes, numbers, ground = turn.notes, turn.ai.walls, turn.memory.ground
    notes.gates = [each for each in notes.gates if ground[each.place[::-1]] == Ground.GATE]
    is_unbuilt = passable & ~planned
    inside, outside = _side_of(is_unbuilt, town), _side_of(is_unbuilt, enemy)
    if (inside & outside).any():
        return False
    has_exit = _joined(_passable_to_friends(turn, is_unbuilt), town, enemy)
    for gate, extra in _gate_choices(turn, planned, inside, outside, enemy):
        is_apart = all(distance(gate.place, each.place) >= numbers.gate_gap_tiles for each in notes.gates)
        if has_exit and not (is_apart and len(notes.gates) < numbers.gates_max):
            continue
        run = _marked(ground, extra)
        if _leads_through(turn, gate, is_unbuilt & ~run & ~planned, town, enemy):
            planned |= run
            notes.gates.append(gate)
            has_exit = True
    return has_exit


def _gate_choices(
    turn: Turn, planned: Mask, inside: Mask, outside: Mask, enemy: Mask
) -> list[tuple[Gate, list[Place]]]:
    """Each with the pieces that its straight run adds. The best is on the way to the enemy and adds few."""
    ground, (width, height) = turn.memory.ground, turn.view.size
    is_wall = planned | (ground == Ground.WALL.value)
    choices = []
    for x, y in map(place_of, spots(is_wall & beside(inside) & beside(outside))):
        for across, down in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            gate = Gate(place=(x, y), inwards=(across, down))
            run, front, back = gate_run(turn, gate), (y - down, x - across), (y + down, x + across)
            if not all(0 <= x < width and 0 <= y < height for x, y in (*run, front[::-1], back[::-1])):
                continue
            extra = [each for each in run if not is_wall[each[::-1]]]
            if inside[back] and outside[front] and all(ground[each[::-1]] == Ground.OPEN for each in extra):
                choices.append((gate, extra))
    if not choices:
        return []
    far_end = spots(enemy)
    goal = int(far_end["x"].sum()) // len(far_end), int(far_end["y"].sum()) // len(far_end)

    def cost(choice: tuple[Gate, list[Place]]) -> int:
        place = choice[0].place
        return distance(turn.home, place) + distance(place, goal) + len(choice[1]) * turn.ai.walls.gate_piece_tiles

    return sorted(choices, key=cost)


def _leads_through(turn: Turn, gate: Gate, passable: Mask, town: Mask, enemy: Mask) -> bool:
    ground = turn.memory.ground
    walkable = passable & (is_walkable(ground) | (ground == Ground.UNKNOWN.value))
    return _joined(walkable | _marked(ground, [gate.place]), town, enemy)
