"""Plays the sounds of fighting, work and aircraft near the camera."""

from math import dist

import numpy as np

from epochal.client.art.model import Missile
from epochal.client.audio.sounds import Sound
from epochal.client.common.record_arrays import concatenate_records, filter_records
from epochal.client.session.game_session import GameSession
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
}


class AmbientSounds:
    """The sounds of one game. It keeps the shots that will be heard when they land."""

    def __init__(self, session: GameSession) -> None:
        self._session = session
        self._in_flight = np.zeros(0, SHOT)

    def play(self) -> None:
        """Call this once for each new scene."""
        session, scene = self._session, self._session.scene
        self._play_nearest(scene.deaths[scene.deaths["kind"] == EntityKind.BUILDING], Sound.COLLAPSE)
        self._play_shots(scene.shots)
        self._play_impacts()
        if session.scene_count % CROWD_EVERY_SCENES == 0:
            entities = scene.entities[:: len(scene.entities) // SAMPLE_MAX + 1].copy()
            is_striking = (entities["action"] == EntityAction.ATTACK) & (entities["progress"] < STRIKING_SHARE)
            is_working = (entities["action"] == EntityAction.WORK) & (entities["medium"] != Medium.AFLOAT)
            self._play_nearest(entities.compress(is_working), Sound.CHOP)
            self._play_nearest(entities.compress(is_striking & session.types.is_melee[entities["type"]]), Sound.CLASH)
            self._play_engines(entities.compress(entities["medium"] == Medium.AIRBORNE))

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
