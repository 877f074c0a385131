"""What one player can make in its current epoch, and how strong each type is."""

import numpy as np

from epochal.ai.geometry import Records, integer_sqrt
from epochal.data.ai import AiRecruiting
from epochal.data.fields import RESOURCES
from epochal.data.objects import Building, Purchase, Unit
from epochal.data.schema import Research
from epochal.sim.kernel.constants import PROGRESS_PER_RESOURCE, RATIO_ONE, SECOND_US, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job, Layer
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import Trait, are_in, set_of
from epochal.sim.rulebook import to_hundredths, to_ratio
from epochal.sim.view import PlayerView

MILLISECONDS = 1000
JOB_BY_RESOURCE = (Job.FORAGE, Job.WOOD, Job.STONE, Job.GOLD, Job.IRON)


class TypeCatalogue:
    """Tables by type number, derived from the rules and a player's epoch and researches. None of it needs saving."""

    def __init__(self, view: PlayerView, settings: AiRecruiting) -> None:
        self.rules = rules = view.rules
        self.basis = view.epoch, view.researched
        """The epoch and researches for which these tables are valid."""
        self.names = ["", *rules.types]
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.stats = stats = view.stats()
        self.role = stats["role"].copy()
        self.resource_of_job = view.jobs()["resource"]
        rates = stats["gather_rate"].max(axis=0)[[*JOB_BY_RESOURCE]]
        self.work_ms = PROGRESS_PER_RESOURCE * MILLISECONDS // TICKS_PER_S // rates.clip(1)
        """For each resource, the time that a citizen takes to gather one unit of it."""
        victims = {kind.family for kind in rules.units.values() if kind.role == "citizen"}
        victims |= {kind.family for kind in rules.buildings.values() if kind.role == "town"}
        self.is_armed = stats["harms"] & set_of(*map(list(rules.families).index, victims)) != 0
        """Whether it can harm a citizen or a town. The computer players fight only on land."""
        siege = [number for number, name in enumerate(rules.families) if name in settings.siege_families]
        self.is_soldier = (stats["kind"] == EntityKind.UNIT) & self.is_armed & (self.role != EntityRole.CITIZEN)
        self.is_siege = self.is_soldier & np.isin(stats["family"], siege)
        self.is_wall = are_in(Trait.WALL, stats["traits"])
        self.qualifies = self._type_mask([name for name, kind in rules.buildings.items() if kind.qualifies])
        self.advances = self._type_mask([name for name, kind in rules.buildings.items() if kind.advances])
        self.buildable = self._available(
            view, [name for name, kind in rules.buildings.items() if kind.built != "never" and self._is_for_land(name)]
        )
        self._by_role = {int(self.role[each]): each for each in self.buildable if not self.advances[each]}
        self.trainable = self._available(
            view, [name for name, kind in rules.units.items() if kind.trained_at and self._is_for_land(name)]
        )
        self.citizens = [each for each in self.trainable if rules.units[self.names[each]].role == "citizen"]
        self.soldiers = [
            each for each in self.trainable if self.is_soldier[each] and self.role[each] != EntityRole.HERO
        ]
        self.scouts = [each for each in self.trainable if not (self.is_armed[each] or stats["heal"][each])]
        self.researches = [
            name
            for name, each in rules.researches.items()
            if each.first_epoch <= view.epoch <= each.last_epoch
            and name not in view.researched
            and each.requires in (None, *view.researched)
            and self._is_for_land_research(each)
        ]
        self.upgraded = {each: self.numbers[self._best_of_line(view, self.names[each])] for each in self.trainable}
        """For each type that it can train, the type that this epoch's upgrades would turn it into."""
        self.damage_per_s = self._damage_per_s()
        """Indexed by the attacker's and the victim's type."""
        bonus = settings.range_percent_per_tile * stats["range"] + settings.splash_percent_per_tile * stats["splash"]
        self.bonus_percent = 100 + bonus.astype(np.int64) // TILE

    def price(self, number: int) -> Integers:
        return np.asarray(self.stats["cost"][number])

    def side_tiles(self, number: int) -> int:
        return 2 * int(self.stats["radius"][number]) // TILE

    def building(self, role: EntityRole) -> int:
        """The type with this role that it can build, or 0. Among towns, it is the one that can always be built."""
        return self._by_role.get(role, 0)

    def producers(self, unit: int) -> list[int]:
        return [self.numbers[name] for name in self.rules.units[self.names[unit]].trained_at]

    def time_s(self, number: int) -> int:
        kind = self.rules.types[self.names[number]]
        return max(int(kind.time_s), 1) if isinstance(kind, Purchase) else 1

    def count_by_type(self, records: Records) -> Integers:
        return np.bincount(records["type"], minlength=len(self.names))

    def strength(self, records: Records, against: Records) -> int:
        """The strength of one army against another: the sum of the square roots of hit points times damage.

        By Lanchester's square law, the side with the greater sum wins.
        """
        if not len(against):
            return len(records)
        count_by_type = self.count_by_type(against)
        present = np.flatnonzero(count_by_type)
        damage = self.damage_per_s[:, present] @ count_by_type[present] // len(against)
        types = records["type"]
        return (
            int((integer_sqrt(records["hp"] * damage[types]) * self.bonus_percent[types] * records["finished"]).sum())
            // 100
        )

    def _is_for_land(self, name: str) -> bool:
        """Whether a type is of use without ships, aircraft, transports or abilities."""
        kind, number = self.rules.types[name], self.numbers[name]
        is_for_other_foes = self.stats["harms"][number] and not self.is_armed[number]
        is_on_land = self.stats["layer"][number] == Layer.GROUND if isinstance(kind, Unit) else True
        is_port = isinstance(kind, Building) and kind.on_shore
        is_only_caster = self.stats["abilities"][number] and not self.is_armed[number]
        return bool(is_on_land and not (is_port or is_only_caster or is_for_other_foes or self.stats["places"][number]))

    def _is_for_land_research(self, research: Research) -> bool:
        if research.effects and all(each.stat in ("aura_radius", "tribute_fee") for each in research.effects.values()):
            return False
        groups = [group for effect in research.effects.values() for group in effect.applies_to]
        types = [*research.upgrades, *(name for group in groups for name in self.rules.members[group])]
        return not types or any(map(self._is_for_land, types))

    def _type_mask(self, names: list[str]) -> Records:
        return np.isin(np.arange(len(self.names)), [self.numbers[name] for name in names])

    def _available(self, view: PlayerView, names: list[str]) -> list[int]:
        kinds = {name: self.rules.units.get(name) or self.rules.buildings[name] for name in names}
        return [self.numbers[name] for name, kind in kinds.items() if view.may_make(name, kind)]

    def _best_of_line(self, view: PlayerView, name: str) -> str:
        offered = (each for each in self.rules.researches.values() if each.first_epoch <= view.epoch <= each.last_epoch)
        successors = {old: new for each in offered for old, new in each.upgrades.items()}
        while name in successors:
            name = successors.pop(name)
        return name

    def _damage_per_s(self) -> Integers:
        """The damage between all types, on level ground and with no morale.

        Damage beyond a victim's hit points is wasted.
        """
        rules, stats = self.rules, self.stats
        rows = [each.damage_percent for each in rules.attack_types.values()]
        matrix = np.array([[to_ratio(row.get(family, 100)) for family in rules.families] for row in rows])
        weapon, shares = stats["weapon"], matrix[stats["attack_type"]][:, stats["family"]]
        counters = are_in(weapon, stats["counters"][:, None]) & self.is_armed
        attack = (
            stats["attack"][:, None]
            * np.where(counters, to_ratio(rules.combat.counter_percent), RATIO_ONE)
            // RATIO_ONE
        )
        hits = attack * shares // RATIO_ONE - stats["armor"][:, weapon].T
        hits = hits.clip(to_hundredths(rules.combat.least_damage_hp), stats["max_hp"]) * (shares > 0)
        reload_us = stats["reload_us"].clip(SECOND_US // TICKS_PER_S)
        return np.asarray(hits * self.is_armed[:, None] * SECOND_US // reload_us[:, None])


def zero_price() -> Integers:
    return np.zeros(len(RESOURCES), np.int64)
