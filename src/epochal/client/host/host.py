"""Answers the window's requests. It has no clock: whoever owns it steps the game."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from epochal.client.common.formatting import clock_time
from epochal.client.host import messages, skirmish
from epochal.client.host.game import Game, refusal
from epochal.client.host.messages import Ended, Failed, News, Notice, Request
from epochal.client.host.save_files import unused_path
from epochal.client.host.save_state import Keepsakes
from epochal.data.errors import GameError
from epochal.match import saves
from epochal.match.match import Match
from epochal.match.replay import restart
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.rejection import RejectedError


class Host:
    def __init__(self, tell: Callable[[News], None], autosave_folder: Path | None) -> None:
        self.game: Game | None = None
        self.speed = 0.0
        self._tell = tell
        self._autosave_folder = autosave_folder
        self._autosaves: dict[str, Path] = {}
        self._saved_tick = 0
        self._ordered_tick: int | None = None
        self._is_ready = self._desk_is_stale = False

    @property
    def is_running(self) -> bool:
        """An order in a pause lets one tick pass, so that its effect shows."""
        game = self.game
        return game is not None and not game.is_over and (self.speed > 0 or self._ordered_tick == game.match.tick)

    def seat(self, game: Game, *, is_showcase: bool = False) -> None:
        self.autosave()
        self.game, self.speed, self._saved_tick = game, 0, game.match.tick
        self._autosaves, self._ordered_tick = {}, None
        self._is_ready, self._desk_is_stale = True, True
        self._tell(game.opened(is_showcase=is_showcase))

    def handle(self, request: Request) -> None:
        handler: Callable[[Any], None] = {
            messages.Start: self._start,
            messages.Load: self._load,
            messages.Leave: self._leave,
        }.get(type(request), self._handle_in_game)  # type: ignore[assignment]
        try:
            handler(request)
        except RejectedError as rejection:
            self._tell(refusal(rejection))
        except GameError as error:
            self._tell(Failed(str(error)))

    def step(self) -> None:
        if self.game:
            self.game.step()
            if ended := self.game.ending():
                self._finish(self.game, ended)

    def report(self) -> None:
        """Send whatever is new, unless the window has yet to take the last scene."""
        if self.game and self._is_ready and self.game.has_moved_on:
            self._is_ready, self._desk_is_stale = False, True
            for news in self.game.look():
                self._tell(news)
        if self.game and self._desk_is_stale:
            self._desk_is_stale = False
            self._tell(self.game.desk())

    def autosave(self, prefix: str = "Autosave") -> None:
        """Each sitting at a game has a file of its own, so none is ever overwritten by another."""
        game = self.game
        if not (game and game.kept.player and self._autosave_folder) or game.match.tick == self._saved_tick:
            return
        try:
            if prefix not in self._autosaves:
                self._autosaves[prefix] = unused_path(self._autosave_folder, f"{prefix} - {game.title}")
            game.save(self._autosaves[prefix])
            self._saved_tick = game.match.tick
        except GameError as error:
            self._tell(Notice(f"The autosave failed: {error}", messages.Topic.REFUSED))

    def _start(self, request: messages.Start) -> None:
        if isinstance(request.game, skirmish.Skirmish):
            self.seat(Game(Match.begin(skirmish.open_skirmish(request.game)), skirmish.PLAYER_NAMES[0]))
        elif request.game == "huge battle":
            self.seat(Game.resumed(Match.begin(*skirmish.open_huge_battle()), Keepsakes(1, is_revealed=True)))
        else:
            match = Match.begin(skirmish.open_showcase())
            match.run_to(skirmish.SHOWCASE_TICKS)
            self.seat(Game(match, None), is_showcase=True)

    def _load(self, request: messages.Load) -> None:
        try:
            saved = saves.load(request.path)
        except GameError as error:
            raise GameError(f"The file {request.path.name} {error.problem}") from None
        if not request.as_replay:
            self.seat(Game.resumed(saved, Keepsakes.of(saved)))
            return
        game = Game(restart(saved), None)
        game.last_tick = max(saved.tick, 1)
        self.seat(game)
        self._tell(
            Notice(f"A replay of {clock_time(saved.tick / TICKS_PER_S)}. Select anything to see its owner's stock")
        )

    def _leave(self, _: messages.Leave) -> None:
        self.autosave()
        self.game = None

    def _handle_in_game(self, request: Request) -> None:
        if (game := self.game) is None:
            return
        match request:
            case messages.Ready():
                self._is_ready = True
            case messages.Pace(speed):
                self.speed = speed
            case messages.Order(command):
                game.order(command)
                self._ordered_tick = game.match.tick
            case messages.Focus(ids):
                game.selected, self._desk_is_stale = ids, True
            case messages.Survey():
                game.survey, self._desk_is_stale = request, True
            case messages.KeepGroup(number, ids):
                game.kept.groups[number] = ids
            case messages.Save(path):
                game.save(path)
                self._tell(Notice(f"Saved as {path.stem}"))
            case messages.Resign():
                self._finish(game, game.end("Defeat", False))

    def _finish(self, game: Game, ended: Ended) -> None:
        self._saved_tick = -1
        self.autosave("Finished")
        self._tell(ended)
