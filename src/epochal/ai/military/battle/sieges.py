"""Orders for an army that has met towers."""

from epochal.ai.geometry import Records, beyond, middle, nearest, position_of, values_at
from epochal.ai.turn import TOWER_MARGIN_TILES, Turn, crowd_tiles, is_in, without


def outranging(turn: Turn, army: Records, towers: Records) -> Records:
    """The soldiers who can shoot at these towers from beyond their range."""
    catalogue = turn.catalogue
    is_able = (catalogue.range_tiles > catalogue.range_tiles[towers["type"]].max()) & catalogue.damage_per_s[
        :, towers["type"]
    ].all(axis=1)
    return turn.of(army, is_able)


def bombard(turn: Turn, army: Records, gunners: Records, towers: Records) -> None:
    """Shoot at the nearest tower from beyond its range, while the rest of the army waits behind the gunners."""
    tower = nearest(towers, middle(gunners))[0]
    turn.work("attack", gunners.compress(gunners["target"] != tower["id"]), int(tower["id"]))
    if len(escort := without(army, gunners)):
        tiles = int(turn.catalogue.range_tiles[tower["type"]]) + TOWER_MARGIN_TILES + crowd_tiles(turn, escort)
        post = beyond(position_of(tower), middle(gunners), -tiles)
        is_drawn_in = values_at(turn.tower_cover, escort) | is_in(escort["foe"], towers["id"])
        turn.direct("move", escort.compress(is_drawn_in | (escort["foe"] == 0)), post)


def leave_towers(turn: Turn, army: Records, towers: Records) -> Records:
    """Call back those who are in range of the towers, or on their way to attack one. Returns them."""
    exposed = army.compress(values_at(turn.tower_cover, army) | is_in(army["foe"], towers["id"]))
    if len(exposed):
        tower, clear = nearest(towers, middle(exposed))[0], without(army, exposed)
        tiles = int(turn.catalogue.range_tiles[tower["type"]]) + TOWER_MARGIN_TILES + crowd_tiles(turn, exposed)
        turn.direct("move", exposed, beyond(position_of(tower), middle(clear if len(clear) else exposed), -tiles))
    return exposed
