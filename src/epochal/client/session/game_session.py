"""A game as the window knows it: the last scene, the camera, the selection and the clock."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from epochal.client.art.model import Art
from epochal.client.audio.sounds import Sound
from epochal.client.host import messages
from epochal.client.host.messages import Desk, Ended, Ids, Notice, Opened, Place, Request, Topic
from epochal.client.hud.control_state import Icon
from epochal.client.session.picking import Finder
from epochal.client.world.camera import Camera
from epochal.client.world.ground_surface import Ground
from epochal.client.world.scene import PLAYER_COLORS, Color, Marker, Scene
from epochal.sim.kernel.enums import Kind
from epochal.sim.state import Columns

SPEEDS = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 8.0)
MESSAGES_KEPT = 10
MARKER_S = 0.6
RECOUNTED_PER_SCENE = 2000
"""A larger selection is searched for its dead less often than every scene."""
SOUNDS = {
    Topic.REFUSED: Sound.REFUSED,
    Topic.ATTACKED: Sound.ALERT,
    Topic.BUILT: Sound.BUILT,
    Topic.TRAINED: Sound.TRAINED,
    Topic.RESEARCHED: Sound.RESEARCHED,
    Topic.EPOCH: Sound.EPOCH,
}


@dataclass(frozen=True)
class Message:
    notice: Notice
    wall_s: float


class Session:
    def __init__(
        self,
        opened: Opened,
        art: Art,
        size: tuple[int, int],
        send: Callable[[Request], None],
        play: Callable[..., None],
    ) -> None:
        self.opened, self.art, self.send, self.play = opened, art, send, play
        self.rules, self.player, self.type_names = opened.rules, opened.player, opened.land.type_names
        self.camera = Camera(Ground(opened.land), size)
        self.camera.focus = opened.home
        self.finder = Finder(self.camera, art, self.type_names, opened.scene)
        self.desk = Desk()
        self.ended: Ended | None = None
        self.selected = messages.no_ids()
        self.chosen: Columns = opened.scene.things[:0]
        """The selected things."""
        self.samples, self.sample_counts = self.chosen, messages.no_ids()
        """One selected thing of each type, the commonest first, and how many there are. The HUD needs no more."""
        self.groups = dict(opened.groups)
        self.time_s = opened.scene.time_s
        """The game time that is drawn."""
        self.wall_s = 0.0
        self.speed, self.is_paused = 1.0, False
        self.messages: deque[Message] = deque(maxlen=MESSAGES_KEPT)
        self.last_alert: Message | None = None
        self._rings: list[tuple[Place, Color, float]] = []
        self.scenes_taken = 0
        self.asked_to_delete: tuple[Ids | None, float] = None, 0
        self._pace: float | None = None
        self.is_melee = self.types_where(lambda kind: getattr(kind, "range_tiles", 0) <= 1)
        self._is_citizen = self.types_where(lambda kind: getattr(kind, "role", None) == "citizen")

    @property
    def scene(self) -> Scene:
        return self.finder.scene

    def types_where(self, holds: Callable[[Any], bool]) -> Columns:
        """By type number."""
        return np.array([False, *(holds(self.rules.types[name]) for name in self.type_names[1:])])

    def icon(self, type_name: str, glyph: str = "") -> Icon:
        """As the player would make it now."""
        return Icon(self.art.model(type_name, self.desk.epoch), PLAYER_COLORS[self.player or 0], glyph)

    def take(self, scene: Scene) -> None:
        self.finder.scene = scene
        self.send(messages.Ready())
        self.scenes_taken += 1
        if len(self.selected) and self.scenes_taken % (len(self.selected) // RECOUNTED_PER_SCENE + 1) == 0:
            self._hold(self.finder.things(self.selected))

    def advance(self, elapsed_s: float, *, is_held: bool) -> None:
        """Between two scenes the clock runs on by itself, but never past the last."""
        pace = 0 if is_held or self.is_paused or self.ended else self.speed
        if pace != self._pace:
            self._pace = pace
            self.send(messages.Pace(pace))
        self.wall_s += elapsed_s
        self.time_s = min(max(self.time_s + elapsed_s * self.speed, self.scene.from_s), self.scene.time_s)
        self._rings = [ring for ring in self._rings if self.wall_s < ring[2] + MARKER_S]

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def select(self, ids: Ids) -> None:
        self._hold(self.finder.things(np.unique(ids)))
        self.send(messages.Focus(self.selected))
        if len(self.selected):
            self.play(Sound.SELECT)

    def own(self, things: Columns, kind: Kind | None = None) -> Columns:
        """A mask."""
        is_own = things["player"] == (self.player or -1)
        return np.asarray(is_own if kind is None else is_own & (things["kind"] == kind))

    def are_citizens(self, things: Columns) -> Columns:
        return np.asarray(self._is_citizen[things["type"]])

    def look_at(self, things: Columns) -> None:
        """At the one nearest their middle, since a scattered group's middle is empty."""
        if len(things):
            nearest = things[np.hypot(*(things[axis] - things[axis].mean() for axis in "xy")).argmin()]
            self.camera.focus = nearest["x"], nearest["y"]

    def order(self, verb: str, things: Columns, **fields: Any) -> None:
        if len(things) and not self.ended:
            self.send(messages.Order({"do": verb, "units": things["id"].tolist(), **fields}))
            self.play(Sound.ORDER)

    def say(self, notice: Notice) -> None:
        if notice.topic in SOUNDS:
            self.play(SOUNDS[notice.topic])
        if not notice.text:
            return
        if self.messages and self.messages[-1].notice == notice:
            self.messages.pop()
        self.messages.append(Message(notice, self.wall_s))
        if notice.topic == Topic.ATTACKED:
            self.last_alert = self.messages[-1]

    def ring(self, place: Place, color: Color) -> None:
        self._rings.append((place, color, self.wall_s))

    def markers(self) -> tuple[Marker, ...]:
        rings = (Marker(*place, color, (self.wall_s - born_s) / MARKER_S) for place, color, born_s in self._rings)
        flags = (Marker(*place, PLAYER_COLORS[self.player or 0], is_flag=True) for place in self.desk.flags)
        return (*rings, *flags)

    def _hold(self, things: Columns) -> None:
        self.chosen = things
        if not np.array_equal(things["id"], self.selected):
            self.selected = things["id"].astype(np.int64)
        _, firsts, counts = np.unique(things["type"], return_index=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        self.samples, self.sample_counts = things[firsts[order]], counts[order]
