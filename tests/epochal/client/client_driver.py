"""Drives the client in tests, with no window: it sends real input events, and steps the game explicitly."""

import pygame
from games import start_match

from epochal.client.app import App
from epochal.client.host.connections import LocalConnection
from epochal.client.host.game import HostedGame
from epochal.sim.kernel.constants import TICKS_PER_S, TILE

KEYS = {
    "Ctrl": pygame.K_LCTRL,
    "Cmd": pygame.K_LGUI,
    "Shift": pygame.K_LSHIFT,
    "Alt": pygame.K_LALT,
    "Enter": pygame.K_RETURN,
    "Plus": pygame.K_EQUALS,
}
RICH = dict.fromkeys(("food", "wood", "stone", "gold", "iron"), 5000)


class ClientDriver:
    """A client with a local host, and helpers that click, type and wait as a player would."""

    def __init__(self, folder, match=None, player="blue", size=(1280, 720), **options):
        self.connection = LocalConnection(match and HostedGame(match, player))
        self.app = App(self.connection, size, folder, **options)

    @classmethod
    def with_entities(cls, folder, *units, epoch=2, stock=RICH, quick=True, ground=None, **options):
        """Each of `units` is a player, a type and a position, and may add a count."""
        placed = [dict(zip(("player", "type", "at", "count"), each, strict=False)) for each in units]
        players = {"blue": {"epoch": epoch, "stock": stock}, "red": {"epoch": epoch}}
        far_house = {"player": "red", "type": "House", "at": [60.5, 60.5]}
        setup = {"map": ground or {}, "players": players, "units": [*placed, far_house]}
        return cls(folder, start_match(setup, quick=quick), **options)

    @property
    def match(self):
        return self.connection.host.game.match

    @property
    def session(self):
        return self.app.session

    @property
    def forms(self):
        return set(self.app.hud.surfaces)

    @property
    def messages(self):
        return [each.notification.text for each in self.session.messages]

    def entities(self, type_name, player=None):
        used = self.match.state.used
        found = used[(used["type"] == self.match.state.type_numbers[type_name]) & (used["id"] != 0)]
        return found if player is None else found[found["player"] == self.match.state.player_numbers[player]]

    def positions(self, type_name):
        return [(each["x"] / TILE, each["y"] / TILE) for each in self.entities(type_name)]

    def wait(self, seconds):
        for _ in range(round(seconds * TICKS_PER_S)):
            if self.connection.host.is_running:
                self.connection.host.step()
            self.app.update(1 / TICKS_PER_S)

    def send(self, kind, **fields):
        self.app.handle(pygame.Event(kind, **fields))
        self.app.update(0)

    def hold(self, *names, kind=pygame.KEYDOWN):
        for name in names:
            key = KEYS.get(name) or getattr(pygame, f"K_{name.lower() if len(name) == 1 else name.upper()}")
            self.send(kind, key=key, unicode=name.lower() if len(name) == 1 else "")

    def release(self, *names):
        self.hold(*names, kind=pygame.KEYUP)

    def key(self, *chords):
        for chord in chords:
            self.hold(*chord.split("+"))
            self.release(*chord.split("+"))

    def type(self, text):
        for letter in text:
            self.send(pygame.KEYDOWN, key=ord(letter.lower()), unicode=letter)
            self.send(pygame.KEYUP, key=ord(letter.lower()))

    def drag(self, start, end, button=1, held=()):
        self.hold(*held)
        self.send(pygame.MOUSEMOTION, pos=start)
        self.send(pygame.MOUSEBUTTONDOWN, pos=start, button=button)
        self.send(pygame.MOUSEMOTION, pos=end)
        self.send(pygame.MOUSEBUTTONUP, pos=end, button=button)
        self.release(*held)

    def click(self, x, y, button=1, held=()):
        """Clicks a position on the map."""
        point = self.app.point_of(x, y)
        self.drag(point, point, button, held)

    def hover_over(self, x, y):
        self.send(pygame.MOUSEMOTION, pos=self.app.point_of(x, y))
        self.app.update(0)

    def select_all(self):
        self.drag((8, 60), tuple(side - 8 for side in self.app.hud.size))

    def control(self, name):
        """Finds a control by its name, or by its tooltip's."""
        return next(
            each for each in self.app.hud.drawn() if name in (each.name, each.state.tooltip and each.state.tooltip.name)
        )

    def point_in(self, name, relative_point=(0.5, 0.5)):
        x, y, width, height = self.control(name).rectangle
        return x + width * relative_point[0], y + height * relative_point[1]

    def hover(self, name):
        self.send(pygame.MOUSEMOTION, pos=self.point_in(name))

    def press(self, name, button=1, held=(), relative_point=(0.5, 0.5)):
        point = self.point_in(name, relative_point)
        self.drag(point, point, button, held)
