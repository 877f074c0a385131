"""A match on the host, with the state of the person who plays or watches it."""

from typing import Any

import numpy as np
from pydantic import TypeAdapter

from epochal.client.common.formatting import capitalise
from epochal.client.host.game_result import GameResult, result_for
from epochal.client.host.hud_data.hud_state import HudReader
from epochal.client.host.hud_data.notifications import Notifier
from epochal.client.host.hud_data.totals import count_tick, request_events
from epochal.client.host.messages import (
    GameEnded,
    GameOpened,
    HostMessage,
    HudState,
    Notification,
    NotificationKind,
    Position,
    PreviewPlacement,
    no_ids,
)
from epochal.client.host.saved_client_data import ClientSaveState
from epochal.client.host.scenes.scene_builder import SceneBuilder
from epochal.client.host.score_history import record_sample
from epochal.match import saves
from epochal.match.match import Match
from epochal.match.snapshot_buffer import SnapshotBuffer
from epochal.sim.commands.schema import AnyCommand, Command
from epochal.sim.commands.validation import normalise_command
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole
from epochal.sim.rejection import RejectedError
from epochal.sim.state import Columns
from epochal.sim.visibility import Visibility

GUIDED_TAG = "first game"
"""A game whose set-up has this tag shows the lessons. So a save of it goes on showing them."""
UNNAMED_CIVILISATION = "Custom"
_COMMAND: TypeAdapter[AnyCommand] = TypeAdapter(Command)


class HostedGame:
    """Takes a person's commands into a match, and produces that person's scenes, HUD state and notifications."""

    def __init__(self, match: Match, player: str | None, client_state: ClientSaveState | None = None) -> None:
        """If `player` is None, the person is a spectator and sees everything."""
        self.match = match
        self.client_state = client_state or ClientSaveState(
            None if player is None else match.state.player_numbers[player]
        )
        self.selected, self.preview_request = no_ids(), PreviewPlacement()
        self.last_tick: int | None = None
        """The tick at which a replay ends."""
        self.is_over = False
        self._sender = player
        self._visibility = Visibility(match.state, self.client_state.player)
        self._visibility.sees_all |= self.client_state.is_revealed
        self._scene_builder = self._new_scene_builder()
        self._hud_reader = HudReader(match.state, self._visibility)
        self._notifier = Notifier(match.state, self.client_state.player)
        self._rejections: list[str] = []
        self._rejections_tick = match.tick
        self._reported_tick: int | None = match.tick
        request_events(match.state)

    @classmethod
    def resumed(cls, match: Match, client_state: ClientSaveState) -> "HostedGame":
        return cls(match, match.state.python_state.players[client_state.player or 0].name, client_state)

    @property
    def title(self) -> str:
        definition = self.match.definition
        return f"{definition.layout.setup.map.generate or 'battle'} {definition.seed}"

    @property
    def has_new_tick(self) -> bool:
        return self.match.tick != self._reported_tick

    def opened_message(self, *, is_showcase: bool = False) -> GameOpened:
        state, player = self.match.state, self.client_state.player
        self.client_state.history = record_sample(self.client_state.history, state)
        return GameOpened(
            title=self.title,
            rules=state.rules,
            land=self._scene_builder.land,
            scene=self._scene_builder.scene(),
            player_names=[each.name or "Nature" for each in state.python_state.players],
            player=player,
            home=self._start_position(),
            groups=dict(self.client_state.groups),
            is_showcase=is_showcase,
            is_guided=player is not None and state.find_tag(GUIDED_TAG) is not None,
            view=self.client_state.view,
            own_civilisations=self._own_civilisations(),
        )

    def submit_command(self, fields: dict[str, Any]) -> None:
        if self.client_state.player is None:
            return
        command = normalise_command(_COMMAND.validate_python(fields), self.match.definition.vocabulary)
        self.match.submit(command, self._sender)

    def step(self) -> None:
        self.match.step()
        self._scene_builder.note_casts()
        self._notifier.note_events()
        count_tick(self.client_state.totals, self.match.state)
        self._collect_rejections()

    def collect_messages(self) -> list[HostMessage]:
        """Returns the current scene, and the notifications since the previous one."""
        self._collect_rejections()
        self._reported_tick, scene = self.match.tick, self._scene_builder.scene()
        self.client_state.history = record_sample(self.client_state.history, self.match.state)
        rejections, self._rejections = dict.fromkeys(self._rejections), []
        return [
            scene,
            *(rejection_notification(each) for each in rejections),
            *self._notifier.notifications(scene),
            *self._reveal_if_no_enemy_town(),
        ]

    def hud_state(self) -> HudState:
        return self._hud_reader.read(self.selected, self.preview_request, self.client_state.history["score"][-1])

    def check_end(self) -> GameEnded | None:
        """Returns the result if the game has just ended, and otherwise None."""
        if self.is_over:
            return None
        result = result_for(self.match.state, self.client_state.player)
        if result is None and self.match.tick == self.last_tick:
            result = GameResult("The replay ends here", None, "")
        if result is None:
            return None
        self.is_over = True
        if not self._visibility.sees_all:
            # No more ticks will come, and a scene builder reads the fog only every few ticks.
            self._visibility.sees_all = True
            self._scene_builder, self._reported_tick = self._new_scene_builder(), None
        history = record_sample(self.client_state.history, self.match.state, is_last=True)
        return GameEnded(result.headline, result.is_won, history, self.client_state.totals, result.reason)

    def snapshot(self, buffer: SnapshotBuffer | None) -> dict[str, Columns]:
        """Returns a copy of all that a save holds, but for its picture."""
        self.client_state.remembered_buildings = self._scene_builder.remembered_buildings
        self.client_state.remembered_sites = self._scene_builder.remembered_sites
        self.match.client_arrays = self.client_state.to_arrays()
        return saves.snapshot(self.match, buffer)

    def _new_scene_builder(self) -> SceneBuilder:
        saved = self.client_state
        return SceneBuilder(self.match.state, self._visibility, saved.remembered_buildings, saved.remembered_sites)

    def _own_civilisations(self) -> dict[int, str]:
        names = dict(enumerate(self.client_state.civilisations, 1))
        return {
            number: names.get(number, UNNAMED_CIVILISATION)
            for number, info in enumerate(self.match.state.python_state.players)
            if info.bonuses and not info.civilisation
        }

    def _reveal_if_no_enemy_town(self) -> list[Notification]:
        """Reveals the map, so that a won skirmish does not end in a search for one last citizen."""
        state = self.match.state
        enemies = state.world.players[self.client_state.player or 0].enemies
        if self._visibility.sees_all or not (enemies and self.match.definition.layout.generated_map):
            return []
        buildings = state.awake_ids(EntityKind.BUILDING)
        owners = state.column("player", buildings[state.stat("role", buildings) == EntityRole.TOWN])
        if (enemies >> owners & 1).any():
            return []
        self.client_state.is_revealed = self._visibility.sees_all = True
        return [Notification("No enemy has a town left, so the whole map is shown")]

    def _collect_rejections(self) -> None:
        if self._rejections_tick != self.match.tick and self.client_state.player is not None:
            self._rejections_tick = self.match.tick
            self._rejections += [reason for sender, reason in self.match.rejections if sender == self._sender]

    def _start_position(self) -> Position:
        """Returns where the camera starts: the player's oldest town, or else the centroid of the units."""
        state = self.match.state
        buildings, units = np.sort(state.awake_ids(EntityKind.BUILDING)), state.awake_ids(EntityKind.UNIT)
        is_home = (state.stat("role", buildings) == EntityRole.TOWN) & (
            state.column("player", buildings) == (self.client_state.player or 1)
        )
        if self.client_state.player and not self.client_state.is_revealed:
            units = units[state.column("player", units) == self.client_state.player]
        anchors = buildings[is_home][:1] if is_home.any() else units
        x, y = state.positions(anchors).mean(axis=0) / TILE if len(anchors) else np.divide(state.size, 2)
        return float(x), float(y)


def rejection_notification(reason: str | RejectedError) -> Notification:
    return Notification(capitalise(str(reason)), NotificationKind.REFUSED)
