"""Builds the scenes that the window draws, from what `Visibility` lets the player see."""

import numpy as np
from numpy.typing import NDArray

from epochal.client.common.record_arrays import concatenate_records
from epochal.client.host.scenes.motion import Motion
from epochal.client.host.scenes.poses import join_walls, open_gates, scene_entities
from epochal.client.host.scenes.powers import PowerReader
from epochal.client.host.scenes.shots import ShotReader
from epochal.client.world.effects import Condition
from epochal.client.world.scene import (
    EXPLORED,
    IN_SIGHT,
    SCENE_ENTITY,
    UNEXPLORED,
    EntityAction,
    Land,
    Medium,
    Scene,
)
from epochal.sim.kernel.constants import HP, NATURE, SLOTS, TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task, TerrainKind
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import Visibility

FOG_EVERY_TICKS = 4


class SceneBuilder:
    """Builds one player's scenes, and remembers the buildings and sites that are out of sight.

    It never changes the state. It finds deaths and shots by comparing the state with the previous scene.
    """

    def __init__(
        self, state: GameState, visibility: Visibility, remembered_buildings: Columns, remembered_sites: Columns
    ) -> None:
        self._state, self._visibility = state, visibility
        self.land = _land_of(state)
        self._motion = Motion(state)
        self._shot_reader = ShotReader(state, self._motion)
        self._powers = PowerReader(state, visibility, self._motion)
        self.remembered_buildings = remembered_buildings
        """Every building as it was last seen."""
        self.remembered_sites = remembered_sites
        """Sites that were used up out of sight. They are shown until the player sees that they are gone."""
        self._tick = state.counters.tick
        self._previous = np.zeros(0, SCENE_ENTITY)
        self._cooldowns_us = np.zeros(0, np.int32)
        self._was_populating = np.zeros(0, bool)
        self._row_of_slot = np.zeros(SLOTS, np.int32)
        self._fog_tick = self._tick
        self._fog = self._read_fog()
        self._standing_sites = self._read_sites(np.zeros(0, SCENE_ENTITY))
        self._sites = concatenate_records(self._standing_sites, remembered_sites)
        self._map_version = state.counters.map_version

    def note_casts(self) -> None:
        """Call this after every tick, whether or not a scene is made of it."""
        self._powers.note_casts()

    def scene(self) -> Scene:
        state = self._state
        slots = self._visibility.visible_slots()
        records = state.entities.take(slots)
        seen = scene_entities(state, records)
        self._motion.place(seen)
        open_gates(state, seen)
        self._powers.set_conditions(seen, records)
        self._powers.set_power(seen)
        fired = self._link_to_previous_scene(seen, records)
        effects = self._powers.effects(seen, records)
        deaths = self._deaths()
        self._previous, self._cooldowns_us = seen, records["cooldown_us"].copy()
        self._was_populating = records["order"]["task"] == Task.POPULATE
        self._row_of_slot[slots] = np.arange(len(slots))
        self._refresh_ground()
        from_s, self._tick = self._tick / TICKS_PER_S, state.counters.tick
        time_s = self._tick / TICKS_PER_S
        shots = self._shot_reader.fired_by(seen.compress(fired), time_s), self._shot_reader.wrecks_of(deaths, from_s)
        return Scene(
            from_s=from_s,
            time_s=time_s,
            entities=self._with_remembered(seen),
            sites=self._sites,
            fog=self._fog,
            deaths=deaths,
            shots=concatenate_records(*shots, self._powers.take_rocks()),
            effects=effects,
        )

    def _link_to_previous_scene(self, seen: Columns, records: Columns) -> NDArray[np.bool_]:
        """Sets each entity's previous position and heading. Returns a mask of those that have attacked since."""
        if not len(self._previous):
            return np.zeros(len(seen), bool)
        rows = np.minimum(self._row_of_slot[seen["id"] % SLOTS], len(self._previous) - 1)
        before = self._previous.take(rows)
        known = before["id"] == seen["id"]
        for field in ("x", "y", "heading"):
            np.copyto(seen[f"from_{field}"], before[field], where=known)
        gained = seen["conditions"] & ~before["conditions"]
        is_converted = seen["player"] != before["player"]
        self._powers.note_changes(seen, known & is_converted, known & (gained & Condition.CLOAKED.value != 0))
        if len(off_land := np.flatnonzero(known & (seen["medium"] != Medium.LAND))):
            span_s = (self._state.counters.tick - self._tick) / TICKS_PER_S
            seen[off_land] = self._motion.smoothed(seen.take(off_land), before.take(off_land), span_s)
        return np.asarray(known & (records["cooldown_us"] > self._cooldowns_us[rows]))

    def _deaths(self) -> Columns:
        ids = self._previous["id"]
        gone = (self._state.entities["id"][ids % SLOTS] != ids) & ~self._was_populating
        deaths = self._previous.compress(gone & (self._previous["kind"] != EntityKind.CARCASS.value))
        deaths = deaths[~deaths["is_planned"] & ~self._is_replaced_by_gate(deaths)]
        deaths["action"] = EntityAction.DIE
        for field in ("x", "y", "heading", "altitude", "turn_rate"):
            deaths[f"from_{field}"] = deaths[field]
        self._motion.bring_down(deaths)
        return np.asarray(deaths)

    def _is_replaced_by_gate(self, gone: Columns) -> NDArray[np.bool_]:
        state = self._state
        occupants = state.grid(state.world.occupant)[gone["y"].astype(int), gone["x"].astype(int)]
        return np.asarray((gone["kind"] == EntityKind.BUILDING) & (state.stat("role", occupants) == EntityRole.GATE))

    def _with_remembered(self, seen: Columns) -> Columns:
        is_building = seen["kind"] == EntityKind.BUILDING
        known = self.remembered_buildings
        is_hidden = ~self._is_in_sight(known) & (known["player"] != self._visibility.player) & ~known["is_planned"]
        # `compress` copies whole records, where a mask as an index copies them field by field.
        hidden = known.compress(is_hidden)
        hidden["action"], hidden["conditions"] = EntityAction.IDLE, 0
        if self._state.world.rules[self._visibility.player or NATURE].sees_buildings:
            hidden = hidden[:0]
        self.remembered_buildings = concatenate_records(seen.compress(is_building), hidden)
        join_walls(self._state, self.remembered_buildings)
        return concatenate_records(seen.compress(~is_building), self.remembered_buildings)

    def _refresh_ground(self) -> None:
        counters = self._state.counters
        if counters.tick < self._fog_tick + FOG_EVERY_TICKS:
            return
        self._fog_tick, now = counters.tick, self._read_fog()
        has_explored = np.count_nonzero(now) != np.count_nonzero(self._fog)
        if not np.array_equal(now, self._fog):
            self._fog = now
        standing = self._standing_sites
        if has_explored or counters.map_version != self._map_version:
            self._map_version, standing = counters.map_version, self._read_sites(standing)
        self._update_sites(standing)

    def _update_sites(self, standing: Columns) -> None:
        """Replaces `_sites` only if it changes, because the window reloads the sites whenever the array is new."""
        before, gone = self._standing_sites, self.remembered_sites
        has_changed = standing is not before and not np.array_equal(standing["id"], before["id"])
        if has_changed:
            ids = before["id"]
            gone = concatenate_records(gone, before.compress(self._state.entities["id"][ids % SLOTS] != ids))
            self._standing_sites = standing
        self.remembered_sites = gone[~self._is_in_sight(gone)]
        if has_changed or len(self.remembered_sites) != len(gone):
            self._sites = concatenate_records(standing, self.remembered_sites)

    def _is_in_sight(self, entities: Columns) -> NDArray[np.bool_]:
        return self._visibility.sees(entities["x"].astype(int), entities["y"].astype(int))

    def _read_fog(self) -> NDArray[np.uint8]:
        shades = np.array([UNEXPLORED, EXPLORED, IN_SIGHT], np.uint8)
        return np.asarray(shades[self._visibility.tiles_explored().view(np.uint8) + self._visibility.tiles_in_sight()])

    def _read_sites(self, before: Columns) -> Columns:
        """A site's record never changes, so those of `before` are used again. A large map has 60,000 trees."""
        state = self._state
        ids = state.grid(state.world.occupant)[self._fog != UNEXPLORED]
        ids = ids[ids != 0]
        ids = ids[state.entities["kind"][ids % SLOTS] == EntityKind.SITE.value]
        if not len(before):
            return scene_entities(state, state.entities.take(ids % SLOTS))
        row_of_slot = np.zeros(state.counters.slots_used + 1, np.int32)
        row_of_slot[before["id"] % SLOTS] = np.arange(len(before))
        sites: Columns = before.take(row_of_slot[ids % SLOTS])
        is_new = sites["id"] != ids
        sites[is_new] = scene_entities(state, state.entities.take(ids[is_new] % SLOTS))
        return sites


def _land_of(state: GameState) -> Land:
    world = state.world
    terrain = np.where(state.grid(world.terrain) == TerrainKind.BLOCKED, TerrainKind.CLIFF, state.grid(world.terrain))
    terrain[terrain == TerrainKind.VOLCANO] = TerrainKind.LAND
    return Land(terrain.astype(np.uint8), (state.grid(world.height) / HP).astype(np.float32), state.type_names)
