"""Plans the wall: a minimum cut between the town and the enemies' capitals, on the ground as it is currently known.

Existing wall is an obstacle like any other. So after a breach, or when a felled tree opens a way round, the same
planning gives just the pieces that close the gap.
"""

from math import isqrt

import numpy as np
from scipy import ndimage

from epochal.ai.economy.expansion import citizens_wanted
from epochal.ai.geometry import Position, adjacent_to, disc, distance, marked_tiles, position_of, window
from epochal.ai.ground import LAND_GROUND, GroundKind, is_walkable
from epochal.ai.memory import PlannedGate
from epochal.ai.military.defence.min_cut import minimum_cut
from epochal.ai.turn import Turn
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import are_in, set_of
from epochal.sim.maps.distances import walking_distances
from epochal.sim.maps.grids import TENTHS, Mask, label_components


def review_wall(turn: Turn, capitals: list[Position]) -> None:
    """Plan again if, with all planned pieces built, the enemy would have a way in or its own units no way out."""
    ground, notes, settings = turn.memory.ground, turn.notes, turn.ai.walls
    # Buildings do not count as wall, and unknown ground may be open.
    passable = are_in(ground, LAND_GROUND & ~set_of(GroundKind.WALL, GroundKind.GATE))
    town = disc(ground.shape, turn.home, settings.core_tiles)
    enemy = np.zeros_like(town)
    for capital in capitals:
        enemy |= disc(ground.shape, capital, distance(capital, turn.home) * settings.enemy_percent // 100)
    planned = _mask_of(ground, notes.wall)
    if _are_connected(passable & ~planned, town, enemy):
        cut = minimum_cut(passable, _costs(turn, passable), town, enemy)
        planned = np.zeros_like(town) if cut is None else cut
    elif _are_connected(_passable_to_friends(turn, passable & ~planned), town, enemy):
        return
    is_repair = turn.memory.inside.any()
    if not _plan_gates(turn, passable, planned, town, enemy) or planned.sum() > turn.level.wall_pieces_max:
        planned[:], notes.gates = False, notes.gates if is_repair else []
    elif planned.any() or notes.gates:
        turn.memory.inside = _side_of(passable & ~planned, town)
    notes.wall = [position_of(each) for each in marked_tiles(planned)]


def gate_run(turn: Turn, gate: PlannedGate) -> list[Position]:
    """The straight pieces that a gate needs, at right angles to the way through it."""
    length, (x, y), (across, down) = turn.view.rules.construction.gate_run_tiles, gate.position, gate.inwards
    return [(x + abs(down) * step, y + abs(across) * step) for step in range(-(length // 2), length - length // 2)]


def _mask_of(like: np.ndarray, positions: list[Position]) -> Mask:
    mask = np.zeros(like.shape, bool)
    mask[[y for _, y in positions], [x for x, _ in positions]] = True
    return mask


def _side_of(passable: Mask, positions: Mask) -> Mask:
    labels = label_components(passable)
    is_chosen = np.zeros(labels.max() + 1, bool)
    is_chosen[labels[positions & passable]] = True
    return np.asarray(is_chosen.take(labels))


def _are_connected(passable: Mask, first: Mask, second: Mask) -> bool:
    labels = label_components(passable)
    return bool(np.isin(labels[second & passable], labels[first & passable], kind="table").any())


def _passable_to_friends(turn: Turn, passable: Mask) -> Mask:
    ground = turn.memory.ground
    return np.asarray(
        passable | (ground == GroundKind.GATE.value) | _mask_of(ground, [each.position for each in turn.notes.gates])
    )


def _costs(turn: Turn, passable: Mask) -> Integers:
    settings, area = turn.ai.walls, window(turn.home, turn.ai.walls.reach_tiles)
    ground = turn.memory.ground[area]
    home = turn.home[0] - area[1].start, turn.home[1] - area[0].start
    is_own_wall = (ground == GroundKind.WALL.value) | (ground == GroundKind.GATE.value)
    walk_tiles = walking_distances(passable[area] | is_own_wall, [[(home[1], home[0])]])[0] // TENTHS
    is_open = ground == GroundKind.OPEN.value
    town_tiles = isqrt(settings.town_tiles**2 * max(citizens_wanted(turn) // max(turn.level.citizens, 1), 1))
    local = settings.piece_cost + walk_tiles // settings.tiles_per_cost
    local += settings.town_cost * disc(ground.shape, home, town_tiles)
    local += settings.narrow_cost * ~_has_room_for_gate(turn, is_open)
    costs = np.zeros(passable.shape, np.int64)
    costs[area] = local * (is_open & (walk_tiles <= settings.reach_tiles))
    return costs


def _has_room_for_gate(turn: Turn, is_open: Mask) -> Mask:
    """Whether a tile lies in a straight run of open ground both across and down."""
    length = turn.view.rules.construction.gate_run_tiles
    across, down = (ndimage.binary_opening(is_open, np.ones(shape)) for shape in ((1, length), (length, 1)))
    return np.asarray(across & down)


def _plan_gates(turn: Turn, passable: Mask, planned: Mask, town: Mask, enemy: Mask) -> bool:
    """Add gates to the notes, and their straight runs to `planned`.

    Returns False if the wall would shut its units in.
    """
    notes, settings, ground = turn.notes, turn.ai.walls, turn.memory.ground
    notes.gates = [each for each in notes.gates if ground[each.position[::-1]] == GroundKind.GATE]
    is_unbuilt = passable & ~planned
    inside, outside = _side_of(is_unbuilt, town), _side_of(is_unbuilt, enemy)
    if (inside & outside).any():
        return False
    has_exit = _are_connected(_passable_to_friends(turn, is_unbuilt), town, enemy)
    for gate, extra in _gate_choices(turn, planned, inside, outside, enemy):
        is_apart = all(distance(gate.position, each.position) >= settings.gate_gap_tiles for each in notes.gates)
        if has_exit and not (is_apart and len(notes.gates) < settings.gates_max):
            continue
        run = _mask_of(ground, extra)
        if _leads_through(turn, gate, is_unbuilt & ~run & ~planned, town, enemy):
            planned |= run
            notes.gates.append(gate)
            has_exit = True
    return has_exit


def _gate_choices(
    turn: Turn, planned: Mask, inside: Mask, outside: Mask, enemy: Mask
) -> list[tuple[PlannedGate, list[Position]]]:
    """The possible gates, each with the pieces that its straight run adds.

    The best is towards the enemy and adds few.
    """
    ground, (width, height) = turn.memory.ground, turn.view.size
    is_wall = planned | (ground == GroundKind.WALL.value)
    choices = []
    for x, y in map(position_of, marked_tiles(is_wall & adjacent_to(inside) & adjacent_to(outside))):
        for across, down in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            gate = PlannedGate(position=(x, y), inwards=(across, down))
            run, front, back = gate_run(turn, gate), (y - down, x - across), (y + down, x + across)
            if not all(0 <= x < width and 0 <= y < height for x, y in (*run, front[::-1], back[::-1])):
                continue
            extra = [each for each in run if not is_wall[each[::-1]]]
            if inside[back] and outside[front] and all(ground[each[::-1]] == GroundKind.OPEN for each in extra):
                choices.append((gate, extra))
    if not choices:
        return []
    far_end = marked_tiles(enemy)
    goal = int(far_end["x"].sum()) // len(far_end), int(far_end["y"].sum()) // len(far_end)

    def cost(choice: tuple[PlannedGate, list[Position]]) -> int:
        position = choice[0].position
        return (
            distance(turn.home, position) + distance(position, goal) + len(choice[1]) * turn.ai.walls.gate_piece_tiles
        )

    return sorted(choices, key=cost)


def _leads_through(turn: Turn, gate: PlannedGate, passable: Mask, town: Mask, enemy: Mask) -> bool:
    ground = turn.memory.ground
    walkable = passable & (is_walkable(ground) | (ground == GroundKind.UNKNOWN.value))
    return _are_connected(walkable | _mask_of(ground, [gate.position]), town, enemy)
