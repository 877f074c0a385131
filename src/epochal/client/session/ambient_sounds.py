"""The sounds of what is in view."""

import numpy as np

from epochal.client.art.model import Missile
from epochal.client.audio.sounds import Sound
from epochal.client.session.game_session import Session
from epochal.client.world.scene import Action
from epochal.sim.kernel.enums import Kind
from epochal.sim.state import Columns

HEARD_TO_DISTANCE = 140
SAMPLE_MAX = 2000
"""Of a crowd, only so many are listened to."""
CROWD_EVERY_SCENES = 3
STRIKING_SHARE = 0.12
FIRING = {
    Missile.BULLET: Sound.GUNSHOT,
    Missile.BEAM: Sound.GUNSHOT,
    Missile.SHELL: Sound.BLAST,
    Missile.ROCKET: Sound.BLAST,
}


def listen(session: Session) -> None:
    """Once for each scene."""
    scene = session.scene
    _play_nearest(session, scene.fallen[scene.fallen["kind"] == Kind.BUILDING], Sound.COLLAPSE)
    _play_nearest(session, scene.shots, None)
    if session.scenes_taken % CROWD_EVERY_SCENES == 0:
        things = scene.things[:: len(scene.things) // SAMPLE_MAX + 1].copy()
        is_striking = (things["action"] == Action.ATTACK) & (things["progress"] < STRIKING_SHARE)
        _play_nearest(session, things.compress(things["action"] == Action.WORK), Sound.CHOP)
        _play_nearest(session, things.compress(is_striking & session.is_melee[things["type"]]), Sound.CLASH)


def _play_nearest(session: Session, sources: Columns, sound: Sound | None) -> None:
    """With no sound, that of the shot."""
    if not len(sources):
        return
    camera = session.camera
    gaps = np.hypot(sources["x"] - camera.focus[0], sources["y"] - camera.focus[1])
    source = sources[gaps.argmin()]
    off_centre = float(gaps.min()) * camera.points_per_tile / camera.size[0]
    volume = (1 - off_centre * 1.5) * max(1 - camera.distance / HEARD_TO_DISTANCE, 0.15)
    if volume > 0:
        x, _, _ = camera.project(source["x"], source["y"], 0)
        sound = sound or FIRING.get(session.art.missile(session.type_names[source["type"]]), Sound.ARROW)
        session.play(sound, volume, float(np.clip(2 * x / camera.size[0] - 1, -1, 1)) * 0.7)
