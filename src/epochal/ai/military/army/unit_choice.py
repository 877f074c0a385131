"""Ranks the types of soldier by what they achieve for their price, against what the enemy has or is likely to train."""

import numpy as np

from epochal.ai.catalogue import MILLISECONDS, SHOOTER_RANGE_TILES
from epochal.ai.geometry import integer_sqrt
from epochal.ai.turn import Turn
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import INT32_MAX, RATIO_ONE
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.records import Integers

MIX = 1000
"""The weights of an enemy's types add up to this."""
CITIZEN_WEIGHT = 150
"""Soldiers are also there to kill citizens."""
SEEN_ENOUGH = 2
"""With this many enemy soldiers seen, their types count in full."""
FADE_PERCENT = 95
"""What remains of the memory of a type at each review."""
LOYALTY_PERCENT = 30
"""Added to the worth of the type that it trains, so that it does not change back and forth."""
LOYALTY_PERCENT_PER_LEVEL = 15
OPENING_STOCK_S = 2700
"""The work that the usual starting stock of a resource is worth. That much does not count as unused."""
MISSING_RATIO = 6
"""A resource that it has nowhere to gather counts this many times."""
SURE_PERCENT = 200
"""The odds for their price beyond which soldiers are no better a choice."""
SURE_COUNTER_PERCENT = 320
"""The same, against types that it has seen."""
COUNTER_HORIZONS = 3
"""A building for the answer to what the enemy trains may take this many times as long to repay its price."""
ROUNDS = 24
ODDS_MAX = 20


def update_ranking(turn: Turn) -> None:
    """Set `notes.ranking`, and `notes.favourites`: the best type of each kind of building, if it is good enough."""
    catalogue, notes = turn.catalogue, turn.notes
    if notes.ranking and set(notes.ranking) <= set(catalogue.soldiers) and not turn.is_due(turn.ai.recruiting.review_s):
        return
    owned = set(turn.buildings["type"].tolist())
    sources = {*catalogue.buildable, *owned}
    types = [
        each
        for each in catalogue.soldiers
        if not (catalogue.is_siege[each] or sources.isdisjoint(catalogue.producers(each)))
    ]
    if not types:
        notes.ranking = notes.favourites = []
        return
    mix = _enemy_mix(turn, types)
    prices_s = {each: catalogue.work_s(catalogue.price(each)) for each in types}
    most_s = min(prices_s.values()) * max(turn.ai.recruiting.price_max_percent, 100) // 100
    types = [each for each in types if prices_s[each] <= most_s]
    prey = mix.copy()
    prey[catalogue.citizens[:1]] += CITIZEN_WEIGHT
    # A new kind of building weighs more on a small economy.
    budget_s = max(len(turn.citizens), 1) * turn.ai.economy.horizon_s // 2
    budget_s *= COUNTER_HORIZONS if _is_countering(turn) else 1
    budget_s += max(catalogue.work_s(turn.view.stock().clip(0, RATIO_ONE)) - len(RESOURCES) * OPENING_STOCK_S, 0)
    building_s = [
        catalogue.work_s(catalogue.price(catalogue.producers(each)[0])) * owned.isdisjoint(catalogue.producers(each))
        for each in types
    ]
    worth = _worth(turn, types, mix, prey).clip(max=_sure_worth(turn, mix))
    worth = worth * budget_s // (budget_s + np.array(building_s))
    worth += worth * _loyalty_percent(turn) // 100 * np.isin(types, notes.favourites[:1])
    if turn.level.counter_percent:
        worth = worth * _range_percent(turn, types) // 100
    worth = worth * np.array([prices_s[each] for each in types]) // _scarce_prices_s(turn, types)
    if turn.level.fast_percent and not notes.enemy_types:
        # Until it knows the enemy's types, one that can get away from a bad fight is the safer choice.
        worth += worth * turn.level.fast_percent // 100 * (catalogue.is_fast & catalogue.is_shooter)[types]
    elif min(building_s) > 0:
        # The first soldiers must come soon.
        worth //= np.where(np.array(building_s) > min(building_s), 2, 1)
    order = np.argsort(-worth, kind="stable").tolist()
    notes.ranking = [types[index] for index in order]
    good = [types[index] for index in order if worth[index] * 100 >= worth.max() * turn.ai.recruiting.choice_percent]
    by_producer = {catalogue.producers(each)[0]: each for each in reversed(good)}
    notes.favourites = [each for each in good if each in by_producer.values()]
    # An army with no shooters is helpless against some that are faster.
    shooters = [
        each
        for each in notes.ranking
        if catalogue.is_shooter[each] and catalogue.range_tiles[each] > SHOOTER_RANGE_TILES
    ]
    may_meet_shooters = not notes.enemy_types or catalogue.is_shooter[[*notes.enemy_types]].any()
    if turn.level.counter_percent and may_meet_shooters and not catalogue.is_shooter[notes.favourites].any():
        notes.favourites += shooters[:1]


def _is_countering(turn: Turn) -> bool:
    """Whether it chooses against types that it has seen, and not against a guess."""
    return turn.level.counter_percent > 0 and bool(turn.notes.enemy_types)


def _loyalty_percent(turn: Turn) -> int:
    """What is added to the worth of the type that it trains. Its improvements would be lost with a change of type."""
    if not (turn.notes.favourites and _is_countering(turn)):
        return LOYALTY_PERCENT
    line = turn.catalogue.rules.line_of[turn.catalogue.names[turn.notes.favourites[0]]]
    return LOYALTY_PERCENT + LOYALTY_PERCENT_PER_LEVEL * sum(turn.view.improved.get(line, {}).values())


def _sure_worth(turn: Turn, mix: Integers) -> int:
    """The worth of a type that is sure to beat the mix. Beyond it, odds matter less than how soon soldiers come."""
    catalogue, count = turn.catalogue, int(mix.sum())
    even = RATIO_ONE * 100 * MILLISECONDS * count // max(int(mix @ catalogue.stats["cost"] @ catalogue.work_ms), 1)
    percent = SURE_COUNTER_PERCENT if _is_countering(turn) else SURE_PERCENT
    return even * percent // 100 * int(catalogue.bonus_percent @ mix) // (100 * count)


def _range_percent(turn: Turn, types: list[int]) -> Integers:
    """How the worth of each type changes against shooters, whose range improvements raise and who step back."""
    catalogue, settings, counts = turn.catalogue, turn.ai.recruiting, turn.notes.enemy_types
    shooters = sum(count for number, count in counts.items() if catalogue.is_shooter[number])
    if counts and not shooters:
        return np.full(len(types), 100)
    # Its towers help against those who must come near, and only its own shooters against the others.
    # Improvements do not count, or the type that has them would be kept whatever beats it.
    tiles = np.array([int(catalogue.rules.units[catalogue.names[each]].range_tiles or 0) for each in types])
    far_tiles = min(catalogue.tower_range_tiles, max(tiles.max(), SHOOTER_RANGE_TILES + 1))
    is_kited = ~(catalogue.is_shooter | catalogue.is_fast)[types]
    kited_percent = (100 - settings.kited_percent) * shooters // max(sum(counts.values()), 1)
    return np.asarray(100 + settings.long_range_percent * (tiles >= far_tiles) - kited_percent * is_kited)


def best_siege(turn: Turn) -> int:
    """The siege weapon that does most to towers for its price, or 0. One that out-ranges them counts double."""
    catalogue = turn.catalogue
    sources = {*catalogue.buildable, *turn.finished["type"].tolist()}
    offered = [
        each
        for each in catalogue.soldiers
        if catalogue.is_siege[each] and not sources.isdisjoint(catalogue.producers(each))
    ]
    tower = catalogue.building(EntityRole.TOWER)

    def worth(number: int) -> int:
        damage = int(catalogue.damage_per_s[number, tower]) * (
            2 if catalogue.range_tiles[number] > catalogue.range_tiles[tower] else 1
        )
        return damage * RATIO_ONE // catalogue.work_s(catalogue.price(number))

    return max(offered, key=worth, default=0)


def _scarce_prices_s(turn: Turn, types: list[int]) -> Integers:
    """The price of each type in work, with a resource counting for less the more of it lies unused."""
    catalogue = turn.catalogue
    usual_s = max(len(turn.citizens), 1) * turn.ai.economy.hurry_s // 2
    stock_s = turn.view.stock().clip(0, RATIO_ONE**2) * catalogue.work_ms // MILLISECONDS
    unused_s = (
        stock_s - stock_s.min(initial=INT32_MAX, where=catalogue.stats["cost"][types].any(axis=0)) - OPENING_STOCK_S
    ).clip(0)
    work_ms = catalogue.work_ms * usual_s // (usual_s + unused_s)
    if not len(turn.land_threats):
        work_ms *= np.where(np.isin(np.arange(len(work_ms)), turn.notes.missing), MISSING_RATIO, 1)
    return np.asarray((catalogue.stats["cost"][types] @ work_ms // MILLISECONDS).clip(1))


def _worth(turn: Turn, types: list[int], mix: Integers, prey: Integers) -> Integers:
    """The odds of each type, fully upgraded, one to one against the mix, divided by the work that its price takes.

    `prey` has the weights of the types that it must kill.
    """
    catalogue, stats = turn.catalogue, turn.catalogue.stats
    ours, foes = np.array([catalogue.upgraded[each] for each in types]), np.flatnonzero(mix + prey)
    hp, bonus, weights = stats["max_hp"].astype(np.int64), catalogue.bonus_percent, mix[foes]
    dealt = catalogue.effect_per_s[np.ix_(ours, foes)]
    killing_ms = (MILLISECONDS * hp[foes] // np.maximum(dealt, hp[foes] // MILLISECONDS + 1)) @ prey[foes] // prey.sum()
    living_ms = MILLISECONDS * hp[ours] // (weights @ catalogue.effect_per_s[np.ix_(foes, ours)] // mix.sum() + 1)
    squared_odds = np.minimum(RATIO_ONE**2 * living_ms // killing_ms.clip(1), (ODDS_MAX * RATIO_ONE) ** 2)
    return np.asarray(
        integer_sqrt(squared_odds) * bonus[ours] * MILLISECONDS // (stats["cost"][types] @ catalogue.work_ms).clip(1)
    )


def _enemy_mix(turn: Turn, types: list[int]) -> Integers:
    """The weights of the enemy's types: those that it has seen, blended with those that it would train itself."""
    catalogue, notes = turn.catalogue, turn.notes
    soldiers = turn.of(turn.enemy_soldiers, ~catalogue.is_aircraft)
    seen = 100 * catalogue.count_by_type(soldiers.compress(soldiers["max_hp"]))
    for number, count in notes.enemy_types.items():
        seen[number] = max(seen[number], count * FADE_PERCENT // 100)
    notes.enemy_types = {number: int(seen[number]) for number in np.flatnonzero(seen).tolist()}
    weight = MIX * turn.level.counter_percent // 100 * min(int(seen.sum()), 100 * SEEN_ENOUGH) // (100 * SEEN_ENOUGH)
    if (key := tuple(types)) not in catalogue.likely_mixes:
        catalogue.likely_mixes[key] = _balanced_mix(turn, types)
    likely, buildings = catalogue.likely_mixes[key], set(turn.enemies["type"].tolist())
    hinted = [catalogue.upgraded[each] for each in types if not buildings.isdisjoint(catalogue.producers(each))]
    if hinted and turn.level.counter_percent:
        from_buildings = np.bincount(hinted, minlength=len(seen)) * (likely + MIX // len(types))
        likely = likely // 3 + from_buildings * MIX * 2 // 3 // from_buildings.sum()
    return np.asarray(seen * weight // max(seen.sum(), 1) + likely * (MIX - weight) // MIX)


def _balanced_mix(turn: Turn, types: list[int]) -> Integers:
    """A mix that no one type beats by much, found by fictitious play: each round adds the best answer to the rest."""
    catalogue = turn.catalogue
    upgraded = np.array([catalogue.upgraded[each] for each in types])
    counts = RATIO_ONE**2 // (catalogue.stats["cost"][types] @ catalogue.work_ms).clip(1) + 1
    mix = np.zeros(len(catalogue.names), np.int64)
    mix[upgraded] = counts // len(types) + 1
    for _ in range(ROUNDS):
        best = int(_worth(turn, types, mix, mix).argmax())
        mix[upgraded[best]] += counts[best]
    return np.asarray(mix * MIX // mix.sum())
