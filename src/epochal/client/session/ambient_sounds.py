"""Plays the sounds of fighting and work near the camera."""

import numpy as np

from epochal.client.art.model import Missile
from epochal.client.audio.sounds import Sound
from epochal.client.session.game_session import GameSession
from epochal.client.world.scene import EntityAction
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

AUDIBLE_DISTANCE = 140
SAMPLE_MAX = 2000
"""In a large scene, only about this many entities are sampled for sounds."""
CROWD_EVERY_SCENES = 3
STRIKING_SHARE = 0.12
FIRING_SOUNDS = {
    Missile.BULLET: Sound.GUNSHOT,
    Missile.BEAM: Sound.GUNSHOT,
    Missile.SHELL: Sound.BLAST,
    Missile.ROCKET: Sound.BLAST,
}


def play_ambient_sounds(session: GameSession) -> None:
    """Call this once for each new scene."""
    scene = session.scene
    _play_nearest(session, scene.deaths[scene.deaths["kind"] == EntityKind.BUILDING], Sound.COLLAPSE)
    _play_nearest(session, scene.shots, None)
    if session.scene_count % CROWD_EVERY_SCENES == 0:
        entities = scene.entities[:: len(scene.entities) // SAMPLE_MAX + 1].copy()
        is_striking = (entities["action"] == EntityAction.ATTACK) & (entities["progress"] < STRIKING_SHARE)
        _play_nearest(session, entities.compress(entities["action"] == EntityAction.WORK), Sound.CHOP)
        _play_nearest(session, entities.compress(is_striking & session.is_melee[entities["type"]]), Sound.CLASH)


def _play_nearest(session: GameSession, sources: Columns, sound: Sound | None) -> None:
    """Plays a sound at the source nearest the camera. If `sound` is None, it is chosen by the source's missile."""
    if not len(sources):
        return
    camera = session.camera
    gaps = np.hypot(sources["x"] - camera.focus[0], sources["y"] - camera.focus[1])
    source = sources[gaps.argmin()]
    off_centre = float(gaps.min()) * camera.points_per_tile / camera.size[0]
    volume = (1 - off_centre * 1.5) * max(1 - camera.distance / AUDIBLE_DISTANCE, 0.15)
    if volume > 0:
        x, _, _ = camera.project(source["x"], source["y"], 0)
        sound = sound or FIRING_SOUNDS.get(session.art.missile(session.type_names[source["type"]]), Sound.ARROW)
        session.play(sound, volume, float(np.clip(2 * x / camera.size[0] - 1, -1, 1)) * 0.7)
