"""Mouse input in the 3D view: selecting, giving orders and placing buildings."""

from math import dist
from typing import NamedTuple

import numpy as np
import pygame

from epochal.client.common.keys import Modifiers
from epochal.client.controls import click_orders
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.controls.farms_and_gates import plant_farms
from epochal.client.host.messages import Position, PreviewPlacement, no_ids
from epochal.client.session.game_session import GameSession
from epochal.client.session.picking import ids_of
from epochal.client.world.camera import Point
from epochal.client.world.scene import LINK_OFFSETS, Ghost, Marker, Overlay
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

DRAG_POINTS = 6
FACING_DRAG_POINTS = 24
FACING_TILES_MIN = 0.1
HOVER_EVERY_S = 0.1
ARROW_DOTS = (
    *(step / 10 for step in range(11)),
    *(1 - step * complex(0.07, side) for step in (1, 2, 3) for side in (-0.06, 0.06)),
)
"""An arrow from 0 to 1 in the complex plane."""
ARROW_DOT_TILES = 0.12


class FacingDrag(NamedTuple):
    """Where the right button went down, in the window and on the map."""

    point: Point
    position: Position
    modifiers: Modifiers


class MouseController:
    """Tracks clicks, drags, hovering and the pending order."""

    def __init__(self, session: GameSession) -> None:
        self.pending_order: PendingOrder | None = None
        self._session = session
        self._pointer: Point | None = None
        self._pressed_at: Point | None = None
        self._is_double = False
        self._facing_drag: FacingDrag | None = None
        self._wall_start: Position | None = None
        self._preview_request = PreviewPlacement()
        self._hovered, self._hovered_s = 0, -HOVER_EVERY_S

    @property
    def is_dragging(self) -> bool:
        return self._pressed_at is not None

    @property
    def box(self) -> tuple[Point, Point] | None:
        """The corners of the selection box that is being dragged."""
        start, end = self._pressed_at, self._pointer
        return (start, end) if start and end and not self.pending_order and dist(start, end) > DRAG_POINTS else None

    @property
    def _building(self) -> str | None:
        """The type that is being placed."""
        return self.pending_order.building if self.pending_order else None

    def set_pending_order(self, pending_order: PendingOrder | None) -> None:
        self.pending_order, self._pressed_at, self._wall_start = pending_order, None, None

    def press(self, point: Point, button: int, modifiers: Modifiers, *, is_double: bool) -> None:
        session, self._pointer = self._session, point
        if button == pygame.BUTTON_LEFT:
            self._pressed_at, self._is_double = point, is_double
            if self._building and session.rules.buildings[self._building].role == "wall":
                self._wall_start = self._position_at(point)
        elif self.pending_order or self._pressed_at:
            self.set_pending_order(None)
        else:
            position, target = self._position_at(point), session.picker.at(point)
            is_move = target is None and session.is_own(session.type_samples, EntityKind.UNIT).any()
            self._facing_drag = FacingDrag(point, position, modifiers) if is_move else None
            # The units set off at once, and a drag then replaces the order. A queued order could not be replaced.
            if not (is_move and modifiers.shift):
                click_orders.order_by_context(session, position, target, modifiers)

    def release_right(self, point: Point) -> None:
        """Ends a right click on the ground. If it was a drag, the units will face the way that it went."""
        self._pointer = point
        facing, drag, self._facing_drag = self._facing(), self._facing_drag, None
        if drag and (facing or drag.modifiers.shift):
            click_orders.march(self._session, drag.position, drag.modifiers, facing)

    def release(self, point: Point, modifiers: Modifiers) -> None:
        self._pointer = point
        if self._pressed_at is None:
            return
        if self.pending_order:
            self.finish_pending_order(self._position_at(point), self._session.picker.at(point), modifiers)
        elif box := self.box:
            self._select_box(*box, modifiers)
        else:
            self._select_at(point, modifiers)
        self._pressed_at = None

    def finish_pending_order(self, position: Position, target: np.void | None, modifiers: Modifiers) -> None:
        """Gives the pending order its target. With Shift, it stays pending for another click."""
        session, placement = self._session, self._session.hud_state.placement
        is_farm = self._building and session.rules.buildings[self._building].role == "farm"
        if is_farm and placement and len(placement.centres) > 1:
            citizens = ids_of(session.own_selected(session.types.is_citizen))
            plant_farms(session, citizens, placement.centres, queue=modifiers.shift)
        elif self._building:
            start = self._wall_start
            click_orders.build(self._session, self._building, start or position, start and position, modifiers)
        elif self.pending_order:
            click_orders.give_pending_order(self._session, self.pending_order, position, target, modifiers)
        self.set_pending_order(self.pending_order if modifiers.shift else None)

    def update_pointer(self, pointer: Point | None) -> None:
        """Updates the hover and the building preview, once a frame.

        `pointer` is None over the HUD or outside the window.
        """
        session, self._pointer = self._session, pointer
        if self.pending_order and not self._can_be_given(self.pending_order):
            self.set_pending_order(None)
        preview_request = PreviewPlacement()
        if pointer and self._building:
            position, start = self._position_at(pointer), self._wall_start
            preview_request = PreviewPlacement(self._building, start or position, start and position)
        if preview_request != self._preview_request:
            self._preview_request = preview_request
            session.send(preview_request)
        if session.wall_s >= self._hovered_s + HOVER_EVERY_S:
            entity = session.picker.at(pointer) if pointer and not preview_request.type else None
            self._hovered, self._hovered_s = 0 if entity is None else int(entity["id"]), session.wall_s

    def overlay(self) -> Overlay:
        session, ghost = self._session, None
        if (name := self._preview_request.type) and (placement := session.hud_state.placement):
            radius = session.rules.buildings[name].footprint_tiles / 2
            number, owner = session.type_names.index(name), session.player or 0
            ghost = Ghost(
                number,
                owner,
                session.hud_state.epoch,
                radius,
                placement.centres,
                placement.reason is None,
                [placement.gate_links] if placement.gate_links else _links(placement.centres),
            )
        return Overlay(
            session.selected, self._hovered, ghost, (*session.markers(), *self._facing_arrow(), *self._aim())
        )

    def _can_be_given(self, order: PendingOrder) -> bool:
        if order.storm:
            return any(each.id == order.storm for each in self._session.hud_state.storms)
        return bool(self._session.is_own(self._session.type_samples).any())

    def _aim(self) -> list[Marker]:
        """Returns a ring round the ground that the pending ability would reach."""
        order = self.pending_order
        ability = self._session.rules.abilities.get(order.type or "") if order else None
        if not (ability and ability.aim == "position" and self._pointer):
            return []
        return [Marker(*self._position_at(self._pointer), click_orders.ATTACK_COLOR, radius=ability.radius_tiles)]

    def _facing(self) -> Position | None:
        """Returns a right drag's vector on the map, once it is long enough to be meant."""
        drag, end = self._facing_drag, self._pointer
        if not (drag and end and dist(drag.point, end) > FACING_DRAG_POINTS):
            return None
        vector = complex(*self._session.camera.ground_at(end)) - complex(*self._session.camera.ground_at(drag.point))
        return (round(vector.real, 3), round(vector.imag, 3)) if abs(vector) > FACING_TILES_MIN else None

    def _facing_arrow(self) -> list[Marker]:
        if not (self._facing_drag and (facing := self._facing())):
            return []
        dots = (complex(*self._facing_drag.position) + complex(*facing) * each for each in ARROW_DOTS)
        return [Marker(each.real, each.imag, click_orders.MOVE_COLOR, radius=ARROW_DOT_TILES) for each in dots]

    def _position_at(self, point: Point) -> Position:
        return click_orders.clamp_to_map(self._session, self._session.camera.ground_at(point))

    def _select_at(self, point: Point, modifiers: Modifiers) -> None:
        session = self._session
        entity = session.picker.at(point)
        if entity is None:
            session.select(session.selected if modifiers.shift else no_ids())
        elif entity["player"] != session.player:
            session.select(ids_of(entity))
        elif self._is_double or modifiers.command:
            entities = session.scene.entities
            alike = session.is_own(entities) & (entities["type"] == entity["type"])
            self._select(session.picker.within((0, 0), session.camera.size, alike), modifiers)
        elif modifiers.shift and entity["id"] in session.selected:
            session.select(session.selected[session.selected != entity["id"]])
        else:
            self._select(np.atleast_1d(entity), modifiers)

    def _select_box(self, corner: Point, opposite: Point, modifiers: Modifiers) -> None:
        """Selects the units in the box, or its buildings if it has no units."""
        session, entities = self._session, self._session.scene.entities
        is_open = session.is_own(entities) if session.player else entities["player"] != 0
        units = session.picker.within(corner, opposite, is_open & (entities["kind"] == EntityKind.UNIT))
        self._select(units if len(units) else session.picker.within(corner, opposite, is_open), modifiers)

    def _select(self, entities: Columns, modifiers: Modifiers) -> None:
        session = self._session
        kept = ids_of(session.own_selected()) if modifiers.shift else no_ids()
        session.select(np.concatenate([kept, ids_of(entities)]))


def _links(centres: list[Position]) -> list[int]:
    line = set(centres)
    return [
        sum(link for link, (east, south) in LINK_OFFSETS.items() if (x + east, y + south) in line) for x, y in centres
    ]
