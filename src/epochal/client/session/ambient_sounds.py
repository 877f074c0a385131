"""Plays the sounds of fighting, work, aircraft, calamities and powers near the camera."""

from math import dist

import numpy as np

from epochal.client.art.model import Missile
from epochal.client.audio.sounds import Sound
from epochal.client.common.record_arrays import concatenate_records, filter_records
from epochal.client.session.game_session import GameSession
from epochal.client.world.effects import Condition, EffectKind
from epochal.client.world.scene import SHOT, EntityAction, Impact, Medium, ShotKind
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

AUDIBLE_DISTANCE = 140
SAMPLE_MAX = 2000
"""In a large scene, only about this many entities are sampled for sounds."""
IN_FLIGHT_MAX = 200
CROWD_EVERY_SCENES = 3
STRIKING_SHARE = 0.12
JETS_FROM_EPOCH = 11
MISSILE_SOUNDS = {
    Missile.BULLET: Sound.GUNSHOT,
    Missile.BEAM: Sound.GUNSHOT,
    Missile.SHELL: Sound.BLAST,
    Missile.ROCKET: Sound.BLAST,
}
FIRING_SOUNDS = {
    ShotKind.TORPEDO: Sound.TORPEDO,
    ShotKind.DEPTH_CHARGE: Sound.FALLING_BOMB,
    ShotKind.BOMB: Sound.FALLING_BOMB,
    ShotKind.ATOMIC_BOMB: Sound.FALLING_BOMB,
    ShotKind.CRUISE_MISSILE: Sound.JET,
    ShotKind.CRASH: Sound.BLAST,
    ShotKind.SINKING: Sound.SINKING,
    ShotKind.LAVA: Sound.NAVAL_GUN,
}
EFFECT_SOUNDS = {
    EffectKind.EARTHQUAKE: Sound.EARTHQUAKE,
    EffectKind.UPHEAVAL: Sound.EARTHQUAKE,
    EffectKind.ERUPTION: Sound.ERUPTION,
    EffectKind.HURRICANE: Sound.WIND,
    EffectKind.ANTI_MATTER_STORM: Sound.ANTI_MATTER_STORM,
    EffectKind.MALARIA: Sound.MOSQUITOES,
    EffectKind.CHANT: Sound.CHANT,
    EffectKind.ASSIMILATION: Sound.ASSIMILATION,
    EffectKind.FIRST_AID: Sound.HEALING,
    EffectKind.REPAIR: Sound.REPAIR,
    EffectKind.INVOCATION: Sound.INVOCATION,
    EffectKind.CONVERSION: Sound.CONVERSION,
    EffectKind.FIRESTORM: Sound.FIRE,
    EffectKind.PLAGUE: Sound.COUGHING,
    EffectKind.NANO_VIRUS: Sound.NANO_VIRUS,
    EffectKind.BATTLE_CRY: Sound.BATTLE_CRY,
    EffectKind.DIFFRACTION_SHIELD: Sound.SHIELD,
    EffectKind.ION_PULSE: Sound.ION_PULSE,
    EffectKind.RESONATOR: Sound.RESONATOR,
    EffectKind.SELF_DESTRUCT: Sound.BLAST,
    EffectKind.TIME_WARP: Sound.TIME_WARP,
    EffectKind.TELEPORT: Sound.TELEPORT,
    EffectKind.CLOAKING: Sound.CLOAK,
}
CONDITION_SOUNDS = {
    Condition.BURNING: Sound.FIRE,
    Condition.PLAGUED: Sound.COUGHING,
    Condition.INFECTED: Sound.NANO_VIRUS,
    Condition.HEALING: Sound.HEALING,
}
_HEARD_CONDITIONS = int(sum(CONDITION_SOUNDS))


class AmbientSounds:
    """The sounds of one game. It keeps the shots that will be heard when they land."""

    def __init__(self, session: GameSession) -> None:
        self._session = session
        self._in_flight = np.zeros(0, SHOT)
        self._effects_heard_s = np.float32(-1)
        # A priest or a medic plays its attack clip too, but strikes nothing.
        is_armed = [False, *(bool(getattr(kind, "attack_hp", 0)) for kind in session.rules.types.values())]
        self._clashes = session.types.is_melee & is_armed

    def play(self) -> None:
        """Call this once for each new scene."""
        session, scene = self._session, self._session.scene
        self._play_nearest(scene.deaths[scene.deaths["kind"] == EntityKind.BUILDING], Sound.COLLAPSE)
        self._play_shots(scene.shots)
        self._play_impacts()
        self._play_effects(scene.effects)
        if session.scene_count % CROWD_EVERY_SCENES == 0:
            entities = scene.entities[:: len(scene.entities) // SAMPLE_MAX + 1].copy()
            is_striking = (entities["action"] == EntityAction.ATTACK) & (entities["progress"] < STRIKING_SHARE)
            is_working = (entities["action"] == EntityAction.WORK) & (entities["medium"] != Medium.AFLOAT)
            self._play_nearest(entities.compress(is_working), Sound.CHOP)
            self._play_nearest(entities.compress(is_striking & self._clashes[entities["type"]]), Sound.CLASH)
            self._play_engines(entities.compress(entities["medium"] == Medium.AIRBORNE))
            self._play_conditions(filter_records(scene.entities, scene.entities["conditions"] & _HEARD_CONDITIONS != 0))

    def _play_effects(self, effects: Columns) -> None:
        """One that lasts is played again and again, as often as its sound's cooldown allows."""
        is_repeated = (effects["kind"] < EffectKind.INVOCATION) & (self._session.scene_count % CROWD_EVERY_SCENES == 1)
        is_heard = is_repeated | (effects["started_s"] > self._effects_heard_s)
        self._effects_heard_s = effects["started_s"].max(initial=self._effects_heard_s)
        for kind in map(EffectKind, np.unique(effects["kind"][is_heard]).tolist()):
            self._play_nearest(filter_records(effects, is_heard & (effects["kind"] == kind)), EFFECT_SOUNDS[kind])

    def _play_conditions(self, entities: Columns) -> None:
        for condition, sound in CONDITION_SOUNDS.items():
            self._play_nearest(
                entities.take(np.flatnonzero(entities["conditions"] & condition.value)[:SAMPLE_MAX]), sound
            )

    def _play_shots(self, shots: Columns) -> None:
        for kind in map(ShotKind, np.unique(shots["kind"]).tolist()):
            alike = filter_records(shots, shots["kind"] == kind)
            self._play_nearest(alike, FIRING_SOUNDS.get(kind) or self._missile_sound(self._nearest(alike)))
        is_heard = (shots["kind"] != ShotKind.USUAL) | (shots["impact"] == Impact.SPLASH)
        self._in_flight = concatenate_records(self._in_flight, filter_records(shots, is_heard))[-IN_FLIGHT_MAX:]

    def _play_impacts(self) -> None:
        has_landed = self._in_flight["lands_s"] <= self._session.scene.time_s
        if has_landed.any():
            landed, self._in_flight = self._in_flight[has_landed], self._in_flight[~has_landed]
            is_atomic, splashes = landed["kind"] == ShotKind.ATOMIC_BOMB, landed["impact"] == Impact.SPLASH
            self._play_nearest(landed[is_atomic], Sound.ATOMIC_BLAST)
            self._play_nearest(landed[~is_atomic & splashes], Sound.SPLASH)
            self._play_nearest(landed[~is_atomic & ~splashes], Sound.BLAST)

    def _play_engines(self, aircraft: Columns) -> None:
        session = self._session
        self._play_nearest(aircraft[session.types.is_helicopter[aircraft["type"]]], Sound.HELICOPTER)
        if len(planes := aircraft[session.types.is_plane[aircraft["type"]]]):
            kind = session.rules.units[session.type_names[self._nearest(planes)["type"]]]
            self._play_nearest(planes, Sound.JET if kind.first_epoch >= JETS_FROM_EPOCH else Sound.PROPELLER)

    def _missile_sound(self, shot: np.void) -> Sound:
        missile = self._session.art.missile(self._session.type_names[shot["type"]])
        is_broadside = missile is Missile.SHELL and shot["medium"] == Medium.AFLOAT
        return Sound.NAVAL_GUN if is_broadside else MISSILE_SOUNDS.get(missile, Sound.ARROW)

    def _nearest(self, sources: Columns) -> np.void:
        x, y = self._session.camera.focus
        nearest: np.void = sources[np.hypot(sources["x"] - x, sources["y"] - y).argmin()]
        return nearest

    def _play_nearest(self, sources: Columns, sound: Sound) -> None:
        """Plays a sound at the source nearest the camera."""
        if not len(sources):
            return
        camera, source = self._session.camera, self._nearest(sources)
        off_centre = dist((source["x"], source["y"]), camera.focus) * camera.points_per_tile / camera.size[0]
        volume = (1 - off_centre * 1.5) * max(1 - camera.distance / AUDIBLE_DISTANCE, 0.15)
        if volume > 0:
            x, _, _ = camera.project(source["x"], source["y"], 0)
            self._session.play(sound, volume, float(np.clip(2 * x / camera.size[0] - 1, -1, 1)) * 0.7)
