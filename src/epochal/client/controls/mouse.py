"""The pointer in the world: selecting, ordering, and placing buildings."""

from math import dist

import numpy as np
import pygame

from epochal.client.common.keys import Modifiers
from epochal.client.controls import click_orders
from epochal.client.controls.click_orders import Tool
from epochal.client.host.messages import Place, Survey, no_ids
from epochal.client.session.game_session import Session
from epochal.client.session.picking import ids_of
from epochal.client.world.camera import Point
from epochal.client.world.scene import LINK_STEPS, Ghost, Overlay
from epochal.sim.kernel.enums import Kind
from epochal.sim.state import Columns

DRAG_POINTS = 6
HOVER_EVERY_S = 0.1


class Hand:
    def __init__(self, session: Session) -> None:
        self.tool: Tool | None = None
        self._session = session
        self._pointer: Point | None = None
        self._pressed_at: Point | None = None
        self._is_double = False
        self._wall_start: Place | None = None
        self._survey = Survey()
        self._hovered, self._hovered_s = 0, -HOVER_EVERY_S

    @property
    def is_dragging(self) -> bool:
        return self._pressed_at is not None

    @property
    def box(self) -> tuple[Point, Point] | None:
        """The corners of the selection box that is being dragged."""
        start, end = self._pressed_at, self._pointer
        return (start, end) if start and end and not self.tool and dist(start, end) > DRAG_POINTS else None

    def take_up(self, tool: Tool | None) -> None:
        self.tool, self._pressed_at, self._wall_start = tool, None, None

    def press(self, point: Point, button: int, modifiers: Modifiers, *, is_double: bool) -> None:
        session, self._pointer = self._session, point
        if button == pygame.BUTTON_LEFT:
            self._pressed_at, self._is_double = point, is_double
            if self.tool and self.tool.type and session.rules.buildings[self.tool.type].role == "wall":
                self._wall_start = self._place_at(point)
        elif self.tool or self.is_dragging:
            self.take_up(None)
        else:
            click_orders.order_by_context(session, self._place_at(point), session.finder.at(point), modifiers)

    def release(self, point: Point, modifiers: Modifiers) -> None:
        self._pointer = point
        if self._pressed_at is None:
            return
        if self.tool:
            self.aim(self._place_at(point), self._session.finder.at(point), modifiers)
        elif box := self.box:
            self._select_box(*box, modifiers)
        else:
            self._select_at(point, modifiers)
        self._pressed_at = None

    def aim(self, place: Place, target: np.void | None, modifiers: Modifiers) -> None:
        """Use the tool. With Shift it stays in hand."""
        if self.tool and self.tool.type:
            start = self._wall_start
            click_orders.build(self._session, self.tool.type, start or place, start and place, modifiers)
        elif self.tool:
            click_orders.use_tool(self._session, self.tool, place, target, modifiers)
        self.take_up(self.tool if modifiers.shift else None)

    def follow(self, pointer: Point | None) -> None:
        """Once a frame. There is no pointer while it is over the HUD or outside the window."""
        session, self._pointer = self._session, pointer
        if self.tool and not session.own(session.samples).any():
            self.take_up(None)
        survey = Survey()
        if pointer and self.tool and self.tool.type:
            place, start = self._place_at(pointer), self._wall_start
            survey = Survey(self.tool.type, start or place, start and place)
        if survey != self._survey:
            self._survey = survey
            session.send(survey)
        if session.wall_s >= self._hovered_s + HOVER_EVERY_S:
            thing = session.finder.at(pointer) if pointer and not survey.type else None
            self._hovered, self._hovered_s = 0 if thing is None else int(thing["id"]), session.wall_s

    def overlay(self) -> Overlay:
        session, ghost = self._session, None
        if (name := self._survey.type) and (plot := session.desk.plot):
            radius = session.rules.buildings[name].footprint_tiles / 2
            number, owner = session.type_names.index(name), session.player or 0
            ghost = Ghost(
                number, owner, session.desk.epoch, radius, plot.centres, plot.reason is None, _links(plot.centres)
            )
        return Overlay(session.selected, self._hovered, ghost, session.markers())

    def _place_at(self, point: Point) -> Place:
        return click_orders.on_map(self._session, self._session.camera.ground_at(point))

    def _select_at(self, point: Point, modifiers: Modifiers) -> None:
        session = self._session
        thing = session.finder.at(point)
        if thing is None:
            session.select(session.selected if modifiers.shift else no_ids())
        elif thing["player"] != session.player:
            session.select(ids_of(thing))
        elif self._is_double or modifiers.command:
            things = session.scene.things
            alike = session.own(things) & (things["type"] == thing["type"])
            self._select(session.finder.within((0, 0), session.camera.size, alike), modifiers)
        elif modifiers.shift and thing["id"] in session.selected:
            session.select(session.selected[session.selected != thing["id"]])
        else:
            self._select(np.atleast_1d(thing), modifiers)

    def _select_box(self, corner: Point, opposite: Point, modifiers: Modifiers) -> None:
        """Units if there are any, and else buildings."""
        session, things = self._session, self._session.scene.things
        is_open = session.own(things) if session.player else things["player"] != 0
        units = session.finder.within(corner, opposite, is_open & (things["kind"] == Kind.UNIT))
        self._select(units if len(units) else session.finder.within(corner, opposite, is_open), modifiers)

    def _select(self, things: Columns, modifiers: Modifiers) -> None:
        session = self._session
        kept = ids_of(session.chosen[session.own(session.chosen)]) if modifiers.shift else no_ids()
        session.select(np.concatenate([kept, ids_of(things)]))


def _links(centres: list[Place]) -> list[int]:
    line = set(centres)
    return [
        sum(link for link, (east, south) in LINK_STEPS.items() if (x + east, y + south) in line) for x, y in centres
    ]
