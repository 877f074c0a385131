"""One match, with a person at it."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from epochal.client.common.formatting import sentence
from epochal.client.host.hud_state import read_desk
from epochal.client.host.messages import Desk, Ended, News, Notice, Opened, Place, Survey, Topic, no_ids
from epochal.client.host.notifications import Herald
from epochal.client.host.placement_preview import check_explored, plot_for
from epochal.client.host.save_state import Keepsakes
from epochal.client.host.scene_builder import Sights
from epochal.client.host.score_history import sampled
from epochal.match import saves
from epochal.match.match import Match
from epochal.sim.commands.schema import AnyCommand, Build, Command
from epochal.sim.commands.validation import spell_command
from epochal.sim.kernel.constants import SLOTS, TILE
from epochal.sim.kernel.enums import Kind, Role
from epochal.sim.rejection import RejectedError
from epochal.sim.victory import winner
from epochal.sim.view import Visibility

_COMMAND: TypeAdapter[AnyCommand] = TypeAdapter(Command)


class Game:
    def __init__(self, match: Match, player: str | None, kept: Keepsakes | None = None) -> None:
        """With no player, the person only watches, and sees everything."""
        self.match = match
        self.kept = kept or Keepsakes(None if player is None else match.state.player_numbers[player])
        self.selected, self.survey = no_ids(), Survey()
        self.last_tick: int | None = None
        """Where a replay ends."""
        self.is_over = False
        self._sender = player
        country, number = match.opening.layout.country, self.kept.player
        town = country.towns[number - 1].at if country and number else None
        self._visibility = Visibility(match.state, number, town)
        self._visibility.sees_all |= self.kept.is_revealed
        self._sights = Sights(match.state, self._visibility, self.kept.remembered, self.kept.remembered_sites)
        self._herald = Herald(match.state, self.kept.player)
        self._refusals: list[str] = []
        self._refusals_tick = match.tick
        self._looked_tick = match.tick

    @classmethod
    def resumed(cls, match: Match, kept: Keepsakes) -> "Game":
        return cls(match, match.state.books.players[kept.player or 0].name, kept)

    @property
    def title(self) -> str:
        opening = self.match.opening
        return f"{opening.layout.setup.map.generate or 'battle'} {opening.seed}"

    @property
    def has_moved_on(self) -> bool:
        return self.match.tick != self._looked_tick

    def opened(self, *, is_showcase: bool = False) -> Opened:
        state, player = self.match.state, self.kept.player
        self.kept.history = sampled(self.kept.history, state)
        return Opened(
            title=self.title,
            rules=state.rules,
            land=self._sights.land,
            scene=self._sights.scene(),
            player_names=[each.name or "Nature" for each in state.books.players],
            player=player,
            enemies=state.world.players[player or 0].enemies,
            home=self._home(),
            groups=dict(self.kept.groups),
            is_showcase=is_showcase,
        )

    def order(self, fields: dict[str, Any]) -> None:
        if self.kept.player is None:
            return
        command = spell_command(_COMMAND.validate_python(fields), self.match.opening.vocabulary)
        if isinstance(command, Build):
            check_explored(self._sights, command)
        self.match.submit(command, self._sender)

    def step(self) -> None:
        self.match.step()
        self._note_refusals()

    def look(self) -> list[News]:
        """The scene, and what has happened since the last."""
        self._note_refusals()
        self._looked_tick, scene = self.match.tick, self._sights.scene()
        self.kept.history = sampled(self.kept.history, self.match.state)
        refusals, self._refusals = dict.fromkeys(self._refusals), []
        return [scene, *(refusal(each) for each in refusals), *self._herald.notices(scene), *self._reveal_stragglers()]

    def desk(self) -> Desk:
        state = self.match.state
        selected = state.living(self.selected)
        in_sight = self._visibility.sees_entities(selected % SLOTS)
        plot = plot_for(state, self.kept.player, self._sights, self.survey) if self.kept.player else None
        return read_desk(state, self._visibility, selected[in_sight], plot)

    def ending(self) -> Ended | None:
        """If the game has just come to its end."""
        state, player = self.match.state, self.kept.player
        if self.is_over:
            return None
        if player is None:
            if name := winner(state):
                return self.end(f"{name} wins", None)
            return self.end("The replay ends here", None) if self.match.tick == self.last_tick else None
        side = state.world.players[player].side
        if not any(each.holdings and each.side == side for each in state.world.players):
            return self.end("Defeat", False)
        return self.end("Victory", True) if winner(state) else None

    def end(self, headline: str, is_won: bool | None) -> Ended:
        self.is_over = True
        return Ended(headline, is_won, sampled(self.kept.history, self.match.state, is_last=True))

    def save(self, path: Path) -> None:
        self.kept.remembered = self._sights.remembered_buildings
        self.kept.remembered_sites = self._sights.remembered_sites
        self.match.keepsakes = self.kept.arrays()
        saves.save(self.match, path)

    def _reveal_stragglers(self) -> list[Notice]:
        """Or else a skirmish that is won would end in a search of the whole map for one citizen."""
        state = self.match.state
        enemies = state.world.players[self.kept.player or 0].enemies
        if self._visibility.sees_all or not (enemies and self.match.opening.layout.country):
            return []
        buildings = state.awake_ids(Kind.BUILDING)
        owners = state.column("player", buildings[state.stat("role", buildings) == Role.TOWN])
        if (enemies >> owners & 1).any():
            return []
        self.kept.is_revealed = self._visibility.sees_all = True
        return [Notice("No enemy has a town left, so the whole map is shown")]

    def _note_refusals(self) -> None:
        if self._refusals_tick != self.match.tick and self.kept.player is not None:
            self._refusals_tick = self.match.tick
            self._refusals += self.match.refusals

    def _home(self) -> Place:
        """Its oldest town, or else the middle of all the units."""
        state = self.match.state
        buildings, units = np.sort(state.awake_ids(Kind.BUILDING)), state.awake_ids(Kind.UNIT)
        is_home = (state.stat("role", buildings) == Role.TOWN) & (
            state.column("player", buildings) == (self.kept.player or 1)
        )
        if self.kept.player and not self.kept.is_revealed:
            units = units[state.column("player", units) == self.kept.player]
        anchors = buildings[is_home][:1] if is_home.any() else units
        x, y = state.places(anchors).mean(axis=0) / TILE if len(anchors) else np.divide(state.size, 2)
        return float(x), float(y)


def refusal(reason: str | RejectedError) -> Notice:
    return Notice(sentence(str(reason)), Topic.REFUSED)
