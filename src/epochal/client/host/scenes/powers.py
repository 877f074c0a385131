"""Describes calamities, conversions, healing and powers for the window, as far as the player may know of them."""

import numpy as np
from numpy.typing import NDArray

from epochal.client.common.record_arrays import concatenate_records
from epochal.client.host.scenes.motion import Motion
from epochal.client.host.scenes.poses import scene_entities
from epochal.client.world.effects import (
    CRATER_HEIGHT,
    EFFECT,
    ONE_SHOT_S,
    Condition,
    EffectKind,
    effects_at,
    set_sources,
)
from epochal.client.world.scene import SHOT, EntityAction, Impact, ShotKind
from epochal.sim.abilities.absence import ABSENCES
from epochal.sim.abilities.lasting import radius_of
from epochal.sim.coordinates import footprint_corner
from epochal.sim.kernel.constants import NATURE, SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, StatusKind, Task
from epochal.sim.kernel.traits import are_in
from epochal.sim.python_state import ActiveAbility
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import Visibility

EFFECTS_BY_ABILITY = {
    "Earthquake": EffectKind.EARTHQUAKE,
    "Hurricane": EffectKind.HURRICANE,
    "Anti-Matter Storm": EffectKind.ANTI_MATTER_STORM,
    "Malaria": EffectKind.MALARIA,
    "Firestorm": EffectKind.FIRESTORM,
    "Nano Virus": EffectKind.NANO_VIRUS,
    "Diffraction Shield": EffectKind.DIFFRACTION_SHIELD,
    "Ion Pulse": EffectKind.ION_PULSE,
    "Resonator": EffectKind.RESONATOR,
}
EFFECTS_BY_ABILITY_KIND = {
    "area": EffectKind.MALARIA,
    "volcano": EffectKind.ERUPTION,
    "infection": EffectKind.PLAGUE,
    "status": EffectKind.BATTLE_CRY,
    "self_destruct": EffectKind.SELF_DESTRUCT,
    "time_warp": EffectKind.TIME_WARP,
    "teleport": EffectKind.TELEPORT,
}
"""For the abilities that are not listed by name, which include those of mods."""
INFECTIONS = {
    EffectKind.PLAGUE: Condition.PLAGUED,
    EffectKind.FIRESTORM: Condition.BURNING,
    EffectKind.NANO_VIRUS: Condition.INFECTED,
}
STATUSES = {
    StatusKind.HEALING: Condition.HEALING,
    StatusKind.VULNERABLE: Condition.VULNERABLE,
    StatusKind.SHIELDED: Condition.SHIELDED,
}
ONE_SHOTS_MAX = 1000
CASTABLE_BITS = 8
RADIUS_TILES_MIN = 0.8
VOLCANO_SINKS_S = 4
GESTURE_S = 2
"""One cycle of a caster's attack animation."""
_RIM = np.array([(0, 0), *((np.cos(step * np.pi / 4), np.sin(step * np.pi / 4)) for step in range(8))])


class PowerReader:
    """Makes one player's `EFFECT` records, and sets the `conditions` of scene entities."""

    def __init__(self, state: GameState, visibility: Visibility, motion: Motion) -> None:
        self._state, self._visibility, self._motion = state, visibility, motion
        self._casts = {each.id: each for each in state.python_state.active_abilities}
        self._one_shots, self._rocks = np.zeros(0, EFFECT), np.zeros(0, SHOT)
        self._shown: dict[int, tuple[float, float]] = {}
        """Where each lasting ability was in the previous scene."""
        self._is_hero = state.type_stats["role"][NATURE] == EntityRole.HERO
        abilities = [[], *(getattr(kind, "abilities", []) for kind in state.rules.types.values())]
        self._chants = np.array(
            [EffectKind.ASSIMILATION if "Assimilate" in each else EffectKind.CHANT for each in abilities]
        )
        self._cures = np.array([EffectKind.REPAIR if "Repair" in each else EffectKind.FIRST_AID for each in abilities])
        self._costs = np.full((len(abilities), CASTABLE_BITS), np.inf)
        """By type, the power that each of its abilities uses."""
        for costs, names in zip(self._costs, abilities, strict=True):
            costs[: len(names)] = [state.rules.abilities[each].power for each in names[:CASTABLE_BITS]]
        self._is_caster = np.isfinite(self._costs[:, 0])

    def note_casts(self) -> None:
        """Call this after every tick, because some casts last only for one."""
        before, self._casts = self._casts, {each.id: each for each in self._state.python_state.active_abilities}
        for cast in self._casts.values():
            if cast.id not in before:
                self._note_start(cast)
            if cast.shells:
                self._note_rocks(cast)
        for cast in (before[number] for number in before.keys() - self._casts.keys()):
            if self._state.rules.abilities[cast.name].kind in ABSENCES:
                self._add_at(self._visible(cast.target), self._kind_of(cast), RADIUS_TILES_MIN)

    def take_rocks(self) -> Columns:
        """Returns, as `SHOT`, what volcanoes have thrown since the last call."""
        rocks, self._rocks = self._rocks, self._rocks[:0]
        return rocks

    def set_conditions(self, seen: Columns, records: Columns) -> None:
        """`records` are the simulation's, for the same entities."""
        state, player, slots = self._state, self._visibility.player, records["id"] % SLOTS
        conditions = self._is_hero.take(seen["type"]) * np.uint16(Condition.HEROIC)
        for status, condition in STATUSES.items():
            has_it = state.used_column("until_tick")[:, status].take(slots) > state.counters.tick
            conditions[has_it & (seen["health"] < 1) if status is StatusKind.HEALING else has_it] |= condition.value
        # An enemy's cloak no longer matters once the unit is seen.
        cloaked = np.flatnonzero(records["hidden_from"])
        if player is not None:
            cloaked = cloaked[are_in(seen["player"][cloaked], state.world.players[player].friends | 1 << player)]
        conditions[cloaked] |= Condition.CLOAKED.value
        if self._casts:
            self._add_calamities(conditions, seen, state.used_column("infection").take(slots))
        seen["conditions"] = conditions

    def set_power(self, seen: Columns) -> None:
        """Sets `power` and `castable` for the player's own casters, or for all that a spectator sees."""
        rows = np.flatnonzero(self._is_caster.take(seen["type"]))
        if self._visibility.player is not None:
            rows = rows[seen["player"][rows] == self._visibility.player]
        if len(rows):
            power, most = self._state.column("power", seen["id"][rows]), self._state.stat("power_max", seen["id"][rows])
            seen["power"][rows] = np.where(most > 0, 1 + 254 * np.minimum(power / np.maximum(most, 1), 1), 0)
            has_enough = power[:, None] >= self._costs[seen["type"][rows]]
            seen["castable"][rows] = np.packbits(has_enough, axis=1, bitorder="little")[:, 0]

    def note_changes(self, seen: Columns, is_converted: NDArray[np.bool_], is_newly_cloaked: NDArray[np.bool_]) -> None:
        self._add_at(seen[is_converted], EffectKind.CONVERSION)
        self._add_at(seen[is_newly_cloaked], EffectKind.CLOAKING)

    def effects(self, seen: Columns, records: Columns) -> Columns:
        """Returns the effects of a scene, and poses the entities that are at work on them."""
        now_s = self._state.counters.tick / TICKS_PER_S
        self._one_shots = self._one_shots[self._one_shots["started_s"] > now_s - ONE_SHOT_S]
        priests, chants = self._chanting()
        healers, cures = self._healing()
        is_casting = (records["order"]["task"] == Task.CAST) & (records["order"]["option"] == 0)
        if len(workers := np.concatenate([priests, healers])):
            is_casting |= np.isin(records["id"] % SLOTS, workers, kind="table")
        rows = np.flatnonzero(is_casting & (seen["action"] == EntityAction.IDLE))
        seen["action"][rows], seen["progress"][rows] = (
            EntityAction.ATTACK,
            (now_s / GESTURE_S + seen["id"][rows] % 7 / 7) % 1,
        )
        return concatenate_records(self._lasting(), self._one_shots, chants, cures)

    def _kind_of(self, cast: ActiveAbility) -> EffectKind:
        return EFFECTS_BY_ABILITY.get(cast.name, EFFECTS_BY_ABILITY_KIND[self._state.rules.abilities[cast.name].kind])

    def _add_calamities(self, conditions: NDArray[np.uint16], seen: Columns, infections: Columns) -> None:
        sick, buildings = np.flatnonzero(infections), np.flatnonzero(seen["kind"] == EntityKind.BUILDING)
        for cast in self._casts.values():
            if (kind := self._kind_of(cast)) in INFECTIONS:
                conditions[sick[infections[sick] == cast.id]] |= INFECTIONS[kind].value
            elif kind is EffectKind.EARTHQUAKE:
                gaps = np.hypot(seen["x"][buildings] - cast.x / TILE, seen["y"][buildings] - cast.y / TILE)
                is_within = gaps - seen["radius"][buildings] < radius_of(self._state, cast) / TILE
                conditions[buildings[is_within]] |= Condition.SHAKING.value

    def _note_start(self, cast: ActiveAbility) -> None:
        ability, kind, caster = self._state.rules.abilities[cast.name], self._kind_of(cast), self._visible(cast.caster)
        if ability.is_calamity:
            self._add_at(caster, EffectKind.INVOCATION)
        if kind < EffectKind.INVOCATION:
            return
        x, y = (cast.from_x, cast.from_y) if kind is EffectKind.TELEPORT else (cast.x, cast.y)
        # The radius of the others is how far they spread or stray, and not what they strike.
        radius = ability.radius_tiles if ability.kind in ("area", "status", "self_destruct") else 0
        effect = self._effect_of(cast, kind, (x / TILE, y / TILE), max(radius, RADIUS_TILES_MIN))
        effect["started_s"] = self._state.counters.tick / TICKS_PER_S
        if len(target := self._placed(self._state.living(np.array([cast.target])) % SLOTS)):
            effect["altitude"] = target["altitude"]
        if len(caster):
            set_sources(effect, caster)
        if self._is_known(effect):
            self._add(effect)

    def _note_rocks(self, cast: ActiveAbility) -> None:
        for shell in (each for each in cast.shells if each.fired_tick == self._state.counters.tick):
            column, row = shell.x // TILE, shell.y // TILE
            if cast.id in self._shown or self._visibility.sees(np.array([column]), np.array([row])).any():
                rock = np.zeros(1, SHOT)
                rock["from_x"], rock["from_y"] = self._crater_of(cast)
                rock["x"], rock["y"], rock["from_altitude"] = shell.x / TILE, shell.y / TILE, CRATER_HEIGHT
                rock["fired_s"], rock["lands_s"] = shell.fired_tick / TICKS_PER_S, shell.lands_tick / TICKS_PER_S
                rock["kind"], rock["impact"] = ShotKind.LAVA, Impact.SPLASH if self._motion.is_wet[row, column] else 0
                self._rocks = concatenate_records(self._rocks, rock)[-ONE_SHOTS_MAX:]

    def _lasting(self) -> Columns:
        effects, before, self._shown = [np.zeros(0, EFFECT)], self._shown, {}
        for cast in self._casts.values():
            if (kind := self._kind_of(cast)) >= EffectKind.INVOCATION:
                continue
            is_volcano = kind is EffectKind.ERUPTION
            radius = max(radius_of(self._state, cast) / TILE, RADIUS_TILES_MIN)
            effect = (
                self._volcano(cast)
                if is_volcano
                else self._effect_of(cast, kind, (cast.x / TILE, cast.y / TILE), radius)
            )
            # A mountain is remembered, as a building is.
            if self._is_known(effect) or (is_volcano and cast.id in before):
                self._shown[cast.id] = position = effect["x"].item(), effect["y"].item()
                effect["from_x"], effect["from_y"] = before.get(cast.id, position)
                effects.append(effect)
        return concatenate_records(*effects)

    def _volcano(self, cast: ActiveAbility) -> Columns:
        ability, age_s = (
            self._state.rules.abilities[cast.name],
            (self._state.counters.tick - cast.start_tick) / TICKS_PER_S,
        )
        risen = age_s / ability.delay_s if ability.delay_s else 1
        progress = np.clip(min(risen, (ability.duration_s - age_s) / VOLCANO_SINKS_S), 0, 1)
        kind = EffectKind.ERUPTION if progress == 1 else EffectKind.UPHEAVAL
        effect = self._effect_of(cast, kind, self._crater_of(cast), ability.footprint_tiles / 2)
        effect["progress"] = progress
        return effect

    def _crater_of(self, cast: ActiveAbility) -> tuple[float, float]:
        side = min(self._state.rules.abilities[cast.name].footprint_tiles, *self._state.size)
        column, row = footprint_corner(cast.x, cast.y, side, self._state.size)
        return column + side / 2, row + side / 2

    def _effect_of(
        self, cast: ActiveAbility, kind: EffectKind, position: tuple[float, float], radius: float
    ) -> Columns:
        effect = np.zeros(1, EFFECT)
        for axis, value in zip("xy", position, strict=True):
            effect[axis] = effect[f"from_{axis}"] = effect[f"source_{axis}"] = value
        effect["id"], effect["kind"], effect["player"], effect["radius"] = cast.id, kind, cast.player, radius
        effect["started_s"] = cast.start_tick / TICKS_PER_S
        return effect

    def _is_known(self, effect: Columns) -> bool:
        """Whether it is the player's own, or its middle or a part of its rim is in sight."""
        points = _RIM * effect["radius"] + (effect["x"].item(), effect["y"].item())
        columns, rows = points.astype(int).clip(0, np.subtract(self._state.size, 1)).T
        return effect["player"].item() == self._visibility.player or bool(self._visibility.sees(columns, rows).any())

    def _chanting(self) -> tuple[Columns, Columns]:
        state = self._state
        slots = np.flatnonzero(state.used_column("subject"))
        slots = slots[state.used_column("chant_tick")[slots] == state.counters.tick]
        return slots, self._streams(slots, state.column("subject", slots), self._chants)

    def _healing(self) -> tuple[Columns, Columns]:
        state = self._state
        slots = np.flatnonzero(state.used_column("patient"))
        patients = state.column("patient", slots)
        reaches = state.stat("heal_range", slots) + state.column("radius", slots) + state.column("radius", patients)
        is_near = np.hypot(*(state.positions(slots) - state.positions(patients)).T) <= reaches
        is_treated = is_near & (state.column("hp", patients) < state.column("max_hp", patients))
        return slots[is_treated], self._streams(slots[is_treated], patients[is_treated], self._cures)

    def _streams(self, slots: Columns, target_ids: Columns, kinds_by_type: Columns) -> Columns:
        """Returns an effect on each target in sight. It comes from the caster only if that is in sight too."""
        state, sees = self._state, self._visibility.sees_entities
        if not len(slots):
            return np.zeros(0, EFFECT)
        is_shown = (state.column("id", target_ids) == target_ids) & sees(target_ids % SLOTS)
        slots, targets = slots[is_shown], self._placed(target_ids[is_shown] % SLOTS)
        casters, effects = self._placed(slots), effects_at(targets)
        set_sources(effects, np.where(sees(slots), casters, targets))
        effects["id"], effects["player"], effects["kind"] = (
            casters["id"],
            casters["player"],
            kinds_by_type[casters["type"]],
        )
        return effects

    def _placed(self, slots: Columns) -> Columns:
        self._motion.place(entities := scene_entities(self._state, self._state.entities.take(slots)))
        return entities

    def _visible(self, entity_id: int) -> Columns:
        """Returns the entity's scene record, or none if it is dead or unseen."""
        slots = self._state.living(np.array([entity_id])) % SLOTS
        return self._placed(slots[self._visibility.sees_entities(slots)])

    def _add_at(self, entities: Columns, kind: EffectKind, radius_min: float = 0) -> None:
        if len(entities):
            effects = effects_at(entities)
            effects["from_x"], effects["from_y"] = effects["x"], effects["y"]
            effects["radius"] = np.maximum(effects["radius"], radius_min)
            effects["kind"], effects["started_s"] = kind, self._state.counters.tick / TICKS_PER_S
            self._add(effects)

    def _add(self, effects: Columns) -> None:
        self._one_shots = concatenate_records(self._one_shots, effects)[-ONE_SHOTS_MAX:]
