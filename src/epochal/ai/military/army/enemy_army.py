"""The estimate of the enemy's army, most of which it does not see. It is in the seconds of work that the army cost."""

from epochal.ai.geometry import Records, nearest, within
from epochal.ai.military.battle.contact import without_harmless_aircraft
from epochal.ai.scouting import enemy_direction, is_enemy_homeless
from epochal.ai.turn import Turn, is_in
from epochal.sim.kernel.constants import INT32_MAX, TICKS_PER_S
from epochal.sim.kernel.enums import EntityRole

SOLDIERS_TO_JUDGE_BY = 2
GROWN_PERCENT = 85
BEHIND_AN_ATTACK_PERCENT = 130
"""A large attack shows most of an army."""


def update_estimate(turn: Turn) -> None:
    """It takes the enemy's economy to be like its own, takes off those that it sees die, and looks where it can.

    The estimate fades, so that it never waits for ever for an army that may not exist.
    """
    notes, citizens = turn.notes, min(len(turn.citizens), turn.ai.recruiting.enemy_citizens_max)
    is_homeless = is_enemy_homeless(turn)
    # An unarmed one matters once the enemy has no building left, as it keeps the game from ending.
    aircraft = turn.of(turn.enemies, turn.catalogue.is_aircraft & (turn.catalogue.is_armed | is_homeless))
    notes.aircraft_seen = max(notes.aircraft_seen, len(aircraft))
    # No scout crosses water, so there only a first landing can find out.
    if (notes.is_cut_off and not notes.attacks) or _looks_unarmed(turn) or is_homeless:
        notes.enemy_work_s = 0
    elif citizens >= turn.ai.economy.settled_citizens:
        # An enemy that has all the citizens that it wants spends on nothing but soldiers.
        is_grown = len(turn.citizens) >= turn.ai.economy.armed_citizens * GROWN_PERCENT // 100
        notes.enemy_work_s += citizens * turn.level.think_s * turn.level.unseen_percent * (1 + is_grown) // 100
    if len(killed := turn.seen_dying):
        notes.enemy_work_s = max(
            notes.enemy_work_s - turn.catalogue.army_work_s(turn.of(killed, turn.catalogue.is_soldier)), 0
        )
    if turn.is_due(turn.ai.fighting.orders_s):
        known_s = turn.catalogue.army_work_s(opposition(turn))
        if (
            notes.raided_tick + turn.level.think_s * TICKS_PER_S >= turn.tick
            and len(turn.land_threats) >= turn.level.wave_soldiers
        ):
            notes.enemy_work_s = min(notes.enemy_work_s, known_s * BEHIND_AN_ATTACK_PERCENT // 100)
        notes.enemy_work_s -= notes.enemy_work_s * turn.ai.fighting.orders_s // turn.ai.scouting.stale_s
        if _is_at_enemy_town(turn):
            notes.enemy_work_s -= notes.enemy_work_s * turn.ai.fighting.orders_s // (2 * turn.ai.fighting.staging_s)
        notes.enemy_work_s = max(notes.enemy_work_s, known_s)
    notes.enemy_work_s = min(notes.enemy_work_s, INT32_MAX)


def opposition(turn: Turn) -> Records:
    """The soldiers of the enemy that it is up against: the one whose town it attacks, or the nearest."""
    soldiers = without_harmless_aircraft(turn, turn.enemy_soldiers, turn.soldiers)
    if len(soldiers) and (soldiers["player"] != soldiers["player"][0]).any():
        players = [nearest(turn.enemies, each)["player"][0] for each in (turn.home, enemy_direction(turn))]
        return soldiers.compress(is_in(soldiers["player"], players))
    return soldiers


def estimated_odds(turn: Turn, ours: Records) -> int:
    """The odds against the whole estimated army, taking the soldiers that it has not seen to be like those it has."""
    known = opposition(turn)
    known_s = turn.catalogue.army_work_s(known)
    whole_s = max(turn.notes.enemy_work_s, known_s, 1)
    if len(known) >= SOLDIERS_TO_JUDGE_BY:
        return turn.odds_percent(ours, known) * known_s // whole_s
    return 100 * turn.catalogue.army_work_s(ours) // whole_s


def _looks_unarmed(turn: Turn) -> bool:
    """Whether it has lately seen the enemy's town, and never a soldier, a tower or a military building."""
    catalogue, notes = turn.catalogue, turn.notes
    if notes.enemy_types or notes.scouts_lost_at or not len(towns := turn.of(turn.enemies, catalogue.advances)):
        return False
    is_arming = catalogue.is_tower | (catalogue.qualifies & (catalogue.role != EntityRole.TOWN.value))
    return (
        turn.seconds_since(int(towns["tick"].max())) <= turn.ai.scouting.forget_s
        and not is_arming[turn.enemies["type"]].any()
    )


def _is_at_enemy_town(turn: Turn) -> bool:
    """Whether its soldiers are where any army of the enemy's would soon come out to meet them."""
    tiles = turn.ai.fighting.town_tiles
    return any(len(within(turn.soldiers, capital, tiles)) for capital in turn.enemy_capitals)
