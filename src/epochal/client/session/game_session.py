"""The window's state for one game: the latest scene, the camera, the selection and the clock."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from epochal.client.art.model import ArtSource
from epochal.client.audio.sounds import Sound
from epochal.client.common.key_bindings import KeyBindings
from epochal.client.host import messages
from epochal.client.host.messages import (
    GameEnded,
    GameOpened,
    HostRequest,
    HudState,
    Ids,
    Notification,
    NotificationKind,
    Position,
)
from epochal.client.hud.control_state import Icon
from epochal.client.session.picking import Picker
from epochal.client.session.type_masks import TypeMasks
from epochal.client.world.camera import Camera
from epochal.client.world.ground_surface import Ground
from epochal.client.world.player_colors import choose_colors, player_colors
from epochal.client.world.scene import Color, Marker, Scene
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

SPEEDS = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 8.0)
STANDARD_SPEED = 1.5
"""The original's Standard speed, at which games start."""
MESSAGES_MAX = 10
MARKER_S = 0.6
SELECTION_CHECKED_PER_SCENE = 2000
"""A larger selection is checked for dead entities less often than every scene."""
NOTIFICATION_SOUNDS = {
    NotificationKind.REFUSED: Sound.REFUSED,
    NotificationKind.ATTACKED: Sound.ALERT,
    NotificationKind.BUILT: Sound.BUILT,
    NotificationKind.TRAINED: Sound.TRAINED,
    NotificationKind.RESEARCHED: Sound.RESEARCHED,
    NotificationKind.EPOCH: Sound.EPOCH,
    NotificationKind.TRIBUTE: Sound.BUILT,
    NotificationKind.DIPLOMACY: Sound.ALERT,
    NotificationKind.WONDER: Sound.WONDER,
}


@dataclass(frozen=True)
class PostedNotification:
    """A notification, and the wall-clock time at which it was shown."""

    notification: Notification
    wall_s: float


class GameSession:
    """One game as the window knows it. It sends the player's requests to the host."""

    def __init__(
        self,
        opened: GameOpened,
        art: ArtSource,
        size: tuple[int, int],
        send: Callable[[HostRequest], None],
        play: Callable[..., None],
    ) -> None:
        self.opened, self.art, self.send, self.play = opened, art, send, play
        self.rules, self.player, self.type_names = opened.rules, opened.player, opened.land.type_names
        self.camera = Camera(Ground(opened.land), size)
        self.camera.focus = opened.home
        self.picker = Picker(self.camera, art, self.type_names, opened.scene)
        self.hud_state = HudState()
        self.ended: GameEnded | None = None
        self.selected = messages.no_ids()
        self.selected_entities: Columns = opened.scene.entities[:0]
        """The records of the ids in `selected`."""
        self.type_samples, self.type_counts = self.selected_entities, messages.no_ids()
        """One selected entity of each type, commonest first, and the count of each. The HUD needs no more."""
        self.groups = dict(opened.groups)
        self.time_s = opened.scene.time_s
        """The game time that is drawn."""
        self.wall_s = 0.0
        self.speed, self.is_paused = 1.0 if opened.is_showcase else STANDARD_SPEED, False
        self.messages: deque[PostedNotification] = deque(maxlen=MESSAGES_MAX)
        self.last_alert: PostedNotification | None = None
        self._rings: list[tuple[Position, Color, float]] = []
        self.scene_count = 0
        self.delete_prompt: tuple[Ids | None, float] = None, 0
        self.war_prompt: tuple[int, float] | None = None
        """The ally whom another click makes an enemy, and the wall-clock time until which it does."""
        self._sent_speed: float | None = None
        self._sent_view = opened.view
        if view := opened.view:
            self.camera.focus, self.camera.distance, self.camera.yaw = (view.x, view.y), view.distance, view.yaw
            self.speed, self.is_paused = min(SPEEDS, key=lambda each: abs(each - view.speed)), view.is_paused
        self.types = TypeMasks(self.rules)
        self.keys = KeyBindings()
        self.colors = player_colors(choose_colors(opened.player_names[1:]))
        """By player number."""
        self.open_panel: str | None = None
        """The form that the player has opened over the running game."""

    @property
    def scene(self) -> Scene:
        return self.picker.scene

    def icon(self, type_name: str, glyph: str = "") -> Icon:
        """Returns a type's icon, in the player's colour and current epoch."""
        return Icon(self.art.model(type_name, self.hud_state.epoch), self.colors[self.player or 0], glyph)

    def set_scene(self, scene: Scene) -> None:
        self.picker.scene = scene
        self.send(messages.SceneReceived())
        self.scene_count += 1
        if len(self.selected) and self.scene_count % (len(self.selected) // SELECTION_CHECKED_PER_SCENE + 1) == 0:
            before = self.selected
            self._set_selection(self.picker.entities(before))
            if self.selected is not before:
                self.send(messages.SetSelection(self.selected))

    def advance(self, elapsed_s: float, *, is_menu_open: bool) -> None:
        """Advances the drawn time, which interpolates between scenes and never passes the latest."""
        speed = 0 if is_menu_open or self.is_paused or self.ended else self.speed
        if speed != self._sent_speed:
            self._sent_speed = speed
            self.send(messages.SetSpeed(speed))
        self.send_view()
        self.wall_s += elapsed_s
        if self.war_prompt and (self.wall_s > self.war_prompt[1] or not self.open_panel):
            self.war_prompt = None
        self.time_s = min(max(self.time_s + elapsed_s * self.speed, self.scene.from_s), self.scene.time_s)
        self._rings = [ring for ring in self._rings if self.wall_s < ring[2] + MARKER_S]

    def send_view(self) -> None:
        """Keeps the host up to date, since it autosaves at times of its own."""
        view = messages.View(*self.camera.focus, self.camera.distance, self.camera.yaw, self.speed, self.is_paused)
        if self.player and view != self._sent_view:
            self._sent_view = view
            self.send(view)

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def select(self, ids: Ids) -> None:
        self._set_selection(self.picker.entities(np.unique(ids)))
        self.send(messages.SetSelection(self.selected))
        if len(self.selected):
            self.play(Sound.SELECT)

    def is_own(self, entities: Columns, kind: EntityKind | None = None) -> Columns:
        """Returns a mask of the entities that belong to the player."""
        is_own = entities["player"] == (self.player or -1)
        return np.asarray(is_own if kind is None else is_own & (entities["kind"] == kind))

    def own_selected(self, types: Columns | None = None) -> Columns:
        """Returns the player's own entities in the selection: all of them, or those of a mask by type number."""
        is_own = self.is_own(self.selected_entities)
        return np.asarray(
            self.selected_entities[is_own if types is None else is_own & types[self.selected_entities["type"]]]
        )

    def selected_producers(self) -> Columns:
        """Returns the player's selection without its foundations, which `cancel` would remove."""
        own = self.own_selected()
        return np.asarray(own[(own["kind"] != EntityKind.BUILDING) | (own["progress"] >= 1)])

    def are_citizens(self, entities: Columns) -> Columns:
        return np.asarray(self.types.is_citizen[entities["type"]])

    def look_at(self, entities: Columns) -> None:
        """Centres the camera on the entity nearest the centroid, which in a scattered group may be empty ground."""
        if len(entities):
            nearest = entities[np.hypot(*(entities[axis] - entities[axis].mean() for axis in "xy")).argmin()]
            self.camera.focus = nearest["x"], nearest["y"]

    def order(self, verb: str, entities: Columns, **fields: Any) -> None:
        self.order_ids(verb, entities["id"].tolist(), **fields)

    def order_ids(self, verb: str, ids: list[int], **fields: Any) -> None:
        if ids and not self.ended:
            self.send(messages.SubmitCommand({"do": verb, "units": ids, **fields}))
            self.play(Sound.ORDER)

    def order_as_player(self, verb: str, **fields: Any) -> None:
        """Gives a command that is the player's own, and no unit's."""
        if self.player and not self.ended:
            self.send(messages.SubmitCommand({"do": verb, "player": self.opened.player_names[self.player], **fields}))

    def is_enemy(self, player: int) -> bool:
        return bool(self.hud_state.enemies >> player & 1)

    def notify(self, notification: Notification) -> None:
        if notification.kind in NOTIFICATION_SOUNDS:
            self.play(NOTIFICATION_SOUNDS[notification.kind])
        if not notification.text:
            return
        if self.messages and self.messages[-1].notification == notification:
            self.messages.pop()
        self.messages.append(PostedNotification(notification, self.wall_s))
        if notification.position:
            self.last_alert = self.messages[-1]

    def add_ring(self, position: Position, color: Color) -> None:
        self._rings.append((position, color, self.wall_s))

    def markers(self) -> tuple[Marker, ...]:
        rings = (Marker(*position, color, (self.wall_s - born_s) / MARKER_S) for position, color, born_s in self._rings)
        flags = (Marker(*position, self.colors[self.player or 0], is_flag=True) for position in self.hud_state.flags)
        return (*rings, *flags)

    def _set_selection(self, entities: Columns) -> None:
        self.selected_entities = entities
        if not np.array_equal(entities["id"], self.selected):
            self.selected = entities["id"].astype(np.int64)
        _, firsts, counts = np.unique(entities["type"], return_index=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        self.type_samples, self.type_counts = entities[firsts[order]], counts[order]
