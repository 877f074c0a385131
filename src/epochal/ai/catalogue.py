"""What the rules offer one player in its present epoch, as tables by type number. It holds no state of its own."""

import numpy as np

from epochal.ai.geometry import Things, root
from epochal.data.ai import Recruiting
from epochal.data.fields import RESOURCES
from epochal.data.objects import Purchase
from epochal.sim.kernel.constants import GATHERED, SECOND_US, TICKS_PER_S, TILE, WHOLE
from epochal.sim.kernel.enums import Job, Kind, Role, Weapon
from epochal.sim.kernel.records import Integers
from epochal.sim.rulebook import hundredths, ratio
from epochal.sim.view import View

MILLISECONDS = 1000
JOB_BY_RESOURCE = (Job.FORAGE, Job.WOOD, Job.STONE, Job.GOLD, Job.IRON)


class Catalogue:
    def __init__(self, view: View, numbers: Recruiting) -> None:
        self.rules = rules = view.rules
        self.basis = view.epoch, view.researched
        self.names = ["", *rules.types]
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.stats = stats = view.stats()
        self.role = stats["role"].copy()
        jobs = view.jobs()
        self.resource_of_job = jobs["resource"]
        self.work_ms = GATHERED * MILLISECONDS // TICKS_PER_S // jobs["progress_per_tick"][[*JOB_BY_RESOURCE]].clip(1)
        """A citizen's time for one of each resource."""
        self.is_armed = stats["harms"] != 0
        self.is_soldier = (stats["kind"] == Kind.UNIT) & self.is_armed & (self.role != Role.CITIZEN)
        siege = [number for number, name in enumerate(rules.families) if name in numbers.siege_families]
        self.is_siege = self.is_soldier & np.isin(stats["family"], siege)
        self.is_wall = np.isin(self.role, (Role.WALL, Role.GATE))
        self.qualifies = self._marked([name for name, kind in rules.buildings.items() if kind.qualifies])
        self.advances = self._marked([name for name, kind in rules.buildings.items() if kind.advances])
        self.buildable = self._offered(view, [name for name, kind in rules.buildings.items() if kind.built != "never"])
        self._by_role = {int(self.role[each]): each for each in self.buildable if not self.advances[each]}
        self.trainable = self._offered(view, [name for name, kind in rules.units.items() if kind.trained_at])
        self.citizens = [each for each in self.trainable if rules.units[self.names[each]].role == "citizen"]
        self.soldiers = [each for each in self.trainable if self.is_soldier[each] and self.role[each] != Role.HERO]
        self.scouts = [each for each in self.trainable if not (self.is_armed[each] or stats["heal"][each])]
        self.researches = [
            name
            for name, each in rules.researches.items()
            if each.first_epoch <= view.epoch <= each.last_epoch
            and name not in view.researched
            and each.requires in (None, *view.researched)
        ]
        self.upgraded = {each: self.numbers[self._best_of_line(view, self.names[each])] for each in self.trainable}
        """For each type that it can train, what the upgrades of this epoch would make of it."""
        self.damage_per_s = self._damage_per_s()
        """By attacker and victim."""
        bonus = numbers.range_percent_per_tile * stats["range"] + numbers.splash_percent_per_tile * stats["splash"]
        self.edge_percent = 100 + bonus.astype(np.int64) // TILE

    def price(self, number: int) -> Integers:
        return np.asarray(self.stats["cost"][number])

    def side_tiles(self, number: int) -> int:
        return 2 * int(self.stats["radius"][number]) // TILE

    def building(self, role: Role) -> int:
        """The type that it can build for this, or 0. Of towns, the one that it can always build."""
        return self._by_role.get(role, 0)

    def makers(self, unit: int) -> list[int]:
        return [self.numbers[name] for name in self.rules.units[self.names[unit]].trained_at]

    def time_s(self, number: int) -> int:
        kind = self.rules.types[self.names[number]]
        return max(int(kind.time_s), 1) if isinstance(kind, Purchase) else 1

    def tally(self, things: Things) -> Integers:
        return np.bincount(things["type"], minlength=len(self.names))

    def strength(self, things: Things, against: Things) -> int:
        """By Lanchester's square law, the side wins that has the greater sum of roots of hit points times damage."""
        if not len(against):
            return len(things)
        tally = self.tally(against)
        present = np.flatnonzero(tally)
        damage = self.damage_per_s[:, present] @ tally[present] // len(against)
        types = things["type"]
        return int((root(things["hp"] * damage[types]) * self.edge_percent[types] * things["finished"]).sum()) // 100

    def _marked(self, names: list[str]) -> Things:
        return np.isin(np.arange(len(self.names)), [self.numbers[name] for name in names])

    def _offered(self, view: View, names: list[str]) -> list[int]:
        kinds = {name: self.rules.units.get(name) or self.rules.buildings[name] for name in names}
        return [self.numbers[name] for name, kind in kinds.items() if view.may_make(name, kind)]

    def _best_of_line(self, view: View, name: str) -> str:
        offered = (each for each in self.rules.researches.values() if each.first_epoch <= view.epoch <= each.last_epoch)
        successors = {old: new for each in offered for old, new in each.upgrades.items()}
        while name in successors:
            name = successors.pop(name)
        return name

    def _damage_per_s(self) -> Integers:
        """On level ground and with no morale. What a blow has beyond its victim's hit points is wasted."""
        rules, stats = self.rules, self.stats
        rows = [each.damage_percent for each in rules.attack_types.values()]
        matrix = np.array([[ratio(row.get(family, 100)) for family in rules.families] for row in rows])
        weapon, shares = stats["weapon"], matrix[stats["attack_type"]][:, stats["family"]]
        counters = (weapon <= Weapon.PIERCE)[:, None] & ((weapon[:, None] + 1) % 3 == weapon) & self.is_armed
        attack = stats["attack"][:, None] * np.where(counters, ratio(rules.combat.counter_percent), WHOLE) // WHOLE
        blows = attack * shares // WHOLE - stats["armor"][:, weapon].T
        blows = blows.clip(hundredths(rules.combat.least_damage_hp), stats["max_hp"]) * (shares > 0)
        reload_us = stats["reload_us"].clip(SECOND_US // TICKS_PER_S)
        return np.asarray(blows * self.is_armed[:, None] * SECOND_US // reload_us[:, None])


def no_price() -> Integers:
    return np.zeros(len(RESOURCES), np.int64)
