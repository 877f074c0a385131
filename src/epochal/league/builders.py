"""The opponents who build in their enemy's town."""

from collections.abc import Iterator
from typing import ClassVar

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.economy import expansion
from epochal.ai.geometry import (
    Position,
    Records,
    adjacent_to,
    disc,
    distance,
    distances,
    marked_tiles,
    middle,
    nearest,
    position_of,
    tile_centre,
    towards,
    window,
    within,
)
from epochal.ai.ground import GroundKind
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, ids, is_in
from epochal.data.ai import AiOpening
from epochal.league.opponent import Opponent
from epochal.sim.commands.schema import BuildCommand
from epochal.sim.kernel.enums import EntityRole, Task


class ForwardBuilder(Opponent):
    """Keeps a crew of citizens beside the enemy's town, and plays an ordinary game at home."""

    CREW = 5
    DISTANCE_TILES = 9

    def __init__(self) -> None:
        super().__init__()
        self._crew: list[int] = []
        self._crews_sent = 0

    def building_type(self, turn: Turn) -> int:
        raise NotImplementedError

    def plots(self, turn: Turn, town: Position, start: Position) -> list[Position]:
        """Where it would build next, best first."""
        raise NotImplementedError

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        super().attack(turn, reserve, is_outmatched=is_outmatched)
        number = self.building_type(turn)
        crew = turn.citizens.compress(is_in(turn.citizens["id"], self._crew))
        can_pay = number and affordable(turn.view.stock(), turn.catalogue.price(number), 1)
        if not len(crew) and can_pay and len(turn.citizens) >= self.CREW * (1 + 3 * self._crews_sent):
            crew, self._crews_sent = nearest(turn.free_citizens, enemy_direction(turn), self.CREW), self._crews_sent + 1
            turn.go("move", crew, self._post(turn))
        self._crew = ids(turn.take(crew))
        if len(crew) and number and not (crew["task"] == Task.BUILD.value).any():
            self._build(turn, crew, number, can_pay=bool(can_pay))

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        yield from expansion.request_capital(turn)
        if self._crew and (number := self.building_type(turn)):
            yield PurchaseRequest(
                turn.catalogue.price(number),
                lambda _: 0,
                planned=int(len(turn.citizens) > 3 * self.CREW),
                is_steady=True,
                is_saved_for=True,
            )
        yield from super().purchases(turn, is_outmatched=is_outmatched)

    def _post(self, turn: Turn) -> Position:
        """Beside the enemy's town, on a side that the seed picks."""
        (x, y), (home_x, home_y) = enemy_direction(turn), turn.home
        side = turn.view.random_below(3, self._crews_sent) - 1
        return towards((x, y), (home_x + side * (home_y - y), home_y + side * (x - home_x)), self.DISTANCE_TILES)

    def _build(self, turn: Turn, crew: Records, number: int, *, can_pay: bool) -> None:
        centre, town = middle(crew), enemy_direction(turn)
        if distance(centre, town) > self.DISTANCE_TILES + 3:
            turn.direct("move", crew, self._post(turn))
        elif len(
            unfinished := within(turn.buildings.compress(turn.buildings["finished"] == 0), centre, self.DISTANCE_TILES)
        ):
            turn.work("repair", crew, int(unfinished["id"][0]))
        elif not can_pay:
            self._crew = []
        else:
            self.lay(turn, crew, number, self.plots(turn, town, centre))

    def lay(self, turn: Turn, crew: Records, number: int, plots: list[Position]) -> None:
        name = turn.catalogue.names[number]
        if not any(
            turn.send(BuildCommand(do="build", units=ids(crew), type=name, at=tile_centre(each))) for each in plots
        ):
            self._crew = []


class TowerRush(ForwardBuilder):
    """Walks its five first citizens to the enemy, and builds towers ever nearer to the town."""

    level: ClassVar[dict[str, int]] = {"citizens": 60, "home_towers": 0, "wave_soldiers": 8, "army_percent": 50}
    PLOTS_TRIED = 6

    def building_type(self, turn: Turn) -> int:
        return turn.catalogue.building(EntityRole.TOWER)

    def plots(self, turn: Turn, town: Position, start: Position) -> list[Position]:
        reach = int(turn.catalogue.range_tiles[self.building_type(turn)])
        built = within(turn.own_towers, town, 2 * self.DISTANCE_TILES)
        ideal = towards(town, start, max(int(distances(built, town).min()) - reach + 1, 2)) if len(built) else start
        area = window(ideal, reach)
        tiles = turn.beyond_towers(marked_tiles(turn.memory.ground[area] == GroundKind.OPEN.value, area))
        return [position_of(each) for each in nearest(tiles, ideal, self.PLOTS_TRIED)]


class WallIn(ForwardBuilder):
    """Builds a wall round the enemy's town, out of the range of its towers, as soon as it can build walls."""

    level: ClassVar[dict[str, int]] = {"citizens": 60, "home_towers": 1, "wave_soldiers": 12, "wall_pieces_max": 0}
    opening = AiOpening(barracks_citizens=10, soldiers=4, town_percent=100, saving_percent=150)
    CREW = 3
    DISTANCE_TILES = 11

    def building_type(self, turn: Turn) -> int:
        return turn.catalogue.building(EntityRole.WALL)

    def plots(self, turn: Turn, town: Position, start: Position) -> list[Position]:
        ground = turn.memory.ground
        inside = disc(ground.shape, town, self.DISTANCE_TILES)
        ring = marked_tiles(adjacent_to(inside) & ~inside & (ground == GroundKind.OPEN.value))
        return [position_of(each) for each in nearest(turn.beyond_towers(ring), start, 2 * self.CREW)]

    def lay(self, turn: Turn, crew: Records, number: int, plots: list[Position]) -> None:
        """Each builder takes a piece of its own."""
        for index in range(len(crew)):
            super().lay(turn, crew[index : index + 1], number, plots[index :: len(crew)])


class TowerCreep(TowerRush):
    """As `TowerRush`, but starts out of its enemy's sight, so that each tower is built under cover of the last."""

    DISTANCE_TILES = 13
