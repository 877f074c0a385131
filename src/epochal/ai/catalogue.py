"""What one player can make in its current epoch, what each type is for, and how strong it is."""

import numpy as np

from epochal.ai.geometry import Records, integer_sqrt
from epochal.data.ai import AiRecruiting
from epochal.data.fields import RESOURCES
from epochal.data.objects import Purchase
from epochal.data.schema import Research
from epochal.sim.kernel.constants import INT32_MAX, PROGRESS_PER_RESOURCE, RATIO_ONE, SECOND_US, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job, Layer
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import Trait, are_in, set_of
from epochal.sim.maps.grids import Mask
from epochal.sim.rulebook import to_hundredths, to_ratio
from epochal.sim.view import PlayerView

MILLISECONDS = 1000
JOB_BY_RESOURCE = (Job.FORAGE, Job.WOOD, Job.STONE, Job.GOLD, Job.IRON)
SPLASH_MAX_PERCENT = 500
FIRST_STRIKE_MAX_PERCENT = 60
FOOT_SOLDIER_PERCENT = 200
"""The highest price of a foot soldier, relative to a citizen's."""
FAST_PERCENT = 150
"""The speed, relative to a citizen's, at which a soldier gets away from most others."""
SHOOTER_RANGE_TILES = 2
"""A weapon with at least this range shoots, and one with less strikes."""


def catalogue_basis(view: PlayerView) -> tuple[object, ...]:
    """All that changes a player's types. A catalogue is valid for as long as this stays the same."""
    return view.epoch, view.researched, view.improved, view.wonders


class TypeCatalogue:
    """Tables by type number, derived from the rules and what a player has achieved. None of it needs saving."""

    def __init__(self, view: PlayerView, settings: AiRecruiting) -> None:
        self.rules = rules = view.rules
        self.basis = catalogue_basis(view)
        self.names = ["", *rules.types]
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.stats = stats = view.stats()
        self.role = stats["role"].copy()
        self.range_tiles = stats["range"] // TILE
        self.reach_tiles = np.minimum(stats["range"], stats["sight"]) // TILE
        """How far it shoots without another's eyes."""
        self.likely_mixes: dict[tuple[int, ...], Integers] = {}
        """The cache of `unit_choice.py`, which is valid for as long as these tables are."""
        self._read_jobs(view)
        self._classify(settings)
        self._list_offers(view)
        self.tower_range_tiles = int(self.range_tiles[self.building(EntityRole.TOWER)])
        """The range of the tower that it can build, which it takes an enemy's unseen ones to have too."""
        self.damage_per_s = self._damage_per_s(settings)
        """Indexed by the attacker's and the victim's type."""
        self.effect_per_s = self._effect_per_s(settings)
        """That damage as it counts in a battle between armies, with splash and the shots fired before the other can."""
        self.bonus_percent = (
            100 + settings.range_percent_per_tile * self.range_tiles + settings.tower_percent * self.is_tower
        )

    def _read_jobs(self, view: PlayerView) -> None:
        jobs = view.jobs()
        self.resource_of_job = jobs["resource"]
        job_ms = PROGRESS_PER_RESOURCE * MILLISECONDS // TICKS_PER_S // self.stats["gather_rate"].max(axis=0).clip(1)
        self.load_s = job_ms * jobs["load"] // MILLISECONDS
        """For each job, the time that a gatherer takes to gather a load."""
        self.load = jobs["load"]
        self.work_ms = job_ms[[*JOB_BY_RESOURCE]].clip(1)
        """For each resource, the time that a citizen takes to gather one unit of it."""

    def _classify(self, settings: AiRecruiting) -> None:
        rules, stats, role = self.rules, self.stats, self.role
        is_unit, is_airborne = stats["kind"] == EntityKind.UNIT, are_in(Trait.AIRBORNE, stats["traits"])
        is_civil = (role == EntityRole.CITIZEN) | (role == EntityRole.TOWN)
        self.is_armed = stats["harms"] & set_of(*stats["family"][is_civil].tolist()) != 0
        """Whether it can harm a citizen or a town."""
        self.is_anti_air = stats["harms"] & set_of(*stats["family"][is_unit & is_airborne].tolist()) != 0
        self.is_aircraft = is_unit & is_airborne
        self.is_plane = are_in(Trait.PLANE, stats["traits"])
        self.is_ship = is_unit & np.isin(stats["layer"], (Layer.WATER, Layer.UNDERWATER))
        self.is_warship = self.is_ship & (stats["harms"] != 0)
        self.is_ferry = self.is_ship & are_in(Trait.TRANSPORT, stats["traits"])
        self.is_citizen = role == EntityRole.CITIZEN
        in_army = is_unit & ~self.is_ship & ~self.is_plane & ~self.is_citizen
        self.is_soldier = in_army & self.is_armed
        self.is_caster = in_army & (stats["abilities"] != 0)
        self.is_support = in_army & ~self.is_armed & (self.is_anti_air | self.is_caster | (stats["heal"] != 0))
        """Whether it goes with an army, though it harms nothing on the ground."""
        self.is_scout = in_army & ~self.is_armed & ~self.is_support & (stats["places"] == 0) & (stats["harms"] == 0)
        siege = [number for number, name in enumerate(rules.families) if name in settings.siege_families]
        self.is_siege = self.is_soldier & np.isin(stats["family"], siege)
        self.is_shooter = self.is_armed & (self.range_tiles >= SHOOTER_RANGE_TILES)
        self.is_fast = 100 * stats["speed"] >= FAST_PERCENT * stats["speed"][self.is_citizen].max(initial=0)
        self.is_tower = (role == EntityRole.TOWER) & self.is_armed
        self.is_dangerous = self.is_armed | (stats["conversion"] != 0) | (self.is_caster & (stats["heal"] == 0))
        self.is_wall = are_in(Trait.WALL, stats["traits"])
        self.qualifies = self._type_mask([name for name, kind in rules.buildings.items() if kind.qualifies])
        self.advances = self._type_mask([name for name, kind in rules.buildings.items() if kind.advances])
        self.on_shore = self._type_mask([name for name, kind in rules.buildings.items() if kind.on_shore])

    def _list_offers(self, view: PlayerView) -> None:
        rules = self.rules
        self.buildable = self._available(
            view, [name for name, kind in rules.buildings.items() if kind.built != "never"]
        )
        self._by_role = {
            int(self.role[each]): each
            for each in self.buildable
            if not self.advances[each] and (self.is_armed[each] or not self.stats["harms"][each])
        }
        self.trainable = self._available(view, [name for name, kind in rules.units.items() if kind.trained_at])
        self._producers = {
            each: tuple(self.numbers[name] for name in rules.units[self.names[each]].trained_at)
            for each in self.trainable
        }
        on_foot = self.stats["layer"] == Layer.GROUND
        self.citizens = self.offered(self.is_citizen)
        self.soldiers = self.offered(self.is_soldier & on_foot & (self.role != EntityRole.HERO))
        self.scouts = self.offered(self.is_scout & on_foot)
        self.researches = [
            name
            for name, each in rules.researches.items()
            if each.first_epoch <= view.epoch <= each.last_epoch
            and name not in view.researched
            and each.requires in (None, *view.researched)
        ]
        self.affected = {name: self._affected_by(rules.researches[name]) for name in self.researches}
        """For each research that it may start, the types that it changes."""
        offered = (each for each in rules.researches.values() if each.first_epoch <= view.epoch <= each.last_epoch)
        successors = {old: new for each in offered for old, new in each.upgrades.items()}
        self.upgraded = {each: self.numbers[_last_of_line(self.names[each], successors)] for each in self.trainable}
        """For each type that it can train, the type that this epoch's upgrades would turn it into."""

    def offered(self, is_chosen: Mask) -> list[int]:
        """The types that it can train, of those that a mask by type chooses."""
        return [each for each in self.trainable if is_chosen[each]]

    def price(self, number: int) -> Integers:
        return np.asarray(self.stats["cost"][number])

    def work_s(self, price: Integers) -> int:
        """The time that one citizen takes to gather a price."""
        return max(int(price @ self.work_ms) // MILLISECONDS, 1)

    def army_work_s(self, units: Records) -> int:
        return self.work_s(self.count_by_type(units) @ self.stats["cost"])

    def army_size(self, units: Records) -> int:
        """Their number, with dear ones such as tanks counted as the foot soldiers that their price would buy."""
        citizen_s = self.work_s(self.stats["cost"][self.is_citizen].max(axis=0, initial=0))
        return max(len(units), self.army_work_s(units) * 100 // (citizen_s * FOOT_SOLDIER_PERCENT))

    def side_tiles(self, number: int) -> int:
        return 2 * int(self.stats["radius"][number]) // TILE

    def building(self, role: EntityRole) -> int:
        """The type with this role that it can build, or 0. Among towns, it is the one that can always be built."""
        return self._by_role.get(role, 0)

    def producers(self, unit: int) -> tuple[int, ...]:
        return self._producers.get(unit, ())

    def time_ms(self, number: int) -> int:
        return max(int(self.stats["build_us"][number]) // MILLISECONDS, 1)

    def building_left_ms(self, foundation: Records) -> int:
        """The time that one builder needs to finish it."""
        most = int(foundation["max_hp"])
        return self.time_ms(int(foundation["type"])) * (most - int(foundation["hp"])) // most

    def count_by_type(self, records: Records) -> Integers:
        return np.bincount(records["type"], minlength=len(self.names))

    def strengths(self, records: Records, against: Records) -> Integers:
        """The strength of each fighter against an army: the square root of its hit points times its damage.

        By Lanchester's square law, the side with the greater sum wins.
        """
        if not len(against):
            return np.ones(len(records), np.int64)
        count_by_type = self.count_by_type(against)
        present = np.flatnonzero(count_by_type)
        damage = self.effect_per_s[:, present] @ count_by_type[present] // len(against)
        types = records["type"]
        return np.asarray(
            integer_sqrt(records["hp"] * damage[types]) * self.bonus_percent[types] * records["finished"] // 100
        )

    def strength(self, records: Records, against: Records) -> int:
        return int(self.strengths(records, against).sum())

    def _affected_by(self, research: Research) -> list[int]:
        groups = [group for effect in research.effects.values() for group in effect.applies_to]
        names = {*research.upgrades, *(name for group in groups for name in self.rules.members[group])}
        return sorted(self.numbers[name] for name in names)

    def _type_mask(self, names: list[str]) -> Records:
        return np.isin(np.arange(len(self.names)), [self.numbers[name] for name in names])

    def _available(self, view: PlayerView, names: list[str]) -> list[int]:
        kinds: dict[str, Purchase] = {name: self.rules.units.get(name) or self.rules.buildings[name] for name in names}
        in_epoch = (name for name, kind in kinds.items() if kind.first_epoch <= view.epoch <= kind.last_epoch)
        return [self.numbers[name] for name in in_epoch if view.may_make(name, kinds[name])]

    def _damage_per_s(self, settings: AiRecruiting) -> Integers:
        """The damage between all types, on level ground and with no morale.

        Damage beyond a victim's hit points is wasted. A conversion counts as a kill.
        """
        rules, stats = self.rules, self.stats
        rows = [each.damage_percent for each in rules.attack_types.values()]
        ratios = {percent: to_ratio(percent) for percent in {100}.union(*(row.values() for row in rows))}
        matrix = np.array([[ratios[row.get(family, 100)] for family in rules.families] for row in rows])
        weapon, shares = stats["weapon"], matrix[stats["attack_type"]][:, stats["family"]]
        counters = are_in(weapon, stats["counters"][:, None]) & (stats["attack"] > 0)
        attack = (
            stats["attack"][:, None]
            * np.where(counters, to_ratio(rules.combat.counter_percent), RATIO_ONE)
            // RATIO_ONE
        )
        hits = attack * shares // RATIO_ONE - stats["armor"][:, weapon].T
        hits = hits.clip(to_hundredths(rules.combat.least_damage_hp), stats["max_hp"]) * (shares > 0)
        reload_us = stats["reload_us"].clip(SECOND_US // TICKS_PER_S)
        damage = np.asarray(hits * (stats["harms"] != 0)[:, None] * SECOND_US // reload_us[:, None])
        damage[stats["conversion"] != 0] = (
            stats["max_hp"] * (self.is_soldier | self.is_citizen) // settings.conversion_s
        )
        return damage

    def _effect_per_s(self, settings: AiRecruiting) -> Integers:
        """In an even battle that lasts a time T, a side that shoots alone for a time t kills t / T of its enemy."""
        stats = self.stats
        speed, hp = stats["speed"].astype(np.int64), stats["max_hp"].astype(np.int64)
        splash = 10 * stats["splash"][:, None].astype(np.int64) // (2 * stats["radius"]).clip(TILE // 2) * (speed > 0)
        effect = (
            self.damage_per_s
            * np.minimum(100 + settings.splash_percent_per_tile * splash**2 // 100, SPLASH_MAX_PERCENT)
            // 100
        )
        killing_ms = np.minimum(MILLISECONDS * hp // effect.clip(1), INT32_MAX // MILLISECONDS)
        reach = np.minimum(stats["range"], stats["sight"]).astype(np.int64)
        walking_ms = (reach[:, None] - reach).clip(0) * MILLISECONDS // (speed * TICKS_PER_S).clip(1)
        volley_ms = (stats["reload_us"][:, None] - stats["reload_us"]).clip(0) // (2 * MILLISECONDS)
        share = 100 * (walking_ms + volley_ms) // integer_sqrt(killing_ms * killing_ms.T).clip(1)
        is_kited = ~self.is_shooter[:, None] & self.is_shooter & (10 * speed >= 9 * speed[:, None]) & ~self.is_citizen
        effect = effect * np.where(is_kited, settings.kited_percent, 100) // 100
        return np.asarray(effect * RATIO_ONE // (100 - np.minimum(share, FIRST_STRIKE_MAX_PERCENT)) ** 2)


def _last_of_line(name: str, successors: dict[str, str]) -> str:
    for _ in successors:
        if name not in successors:
            break
        name = successors[name]
    return name


def zero_price() -> Integers:
    return np.zeros(len(RESOURCES), np.int64)
