"""Lays out and paints the HUD's forms, and does hit testing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pygame
from PIL import Image

from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, HudContent
from epochal.client.hud.painter import Painter
from epochal.client.hud.tables import ControlSpec, FormSpec, Rectangle, load_forms
from epochal.client.hud.widgets import PAINTERS

Point = tuple[float, float]
DEFAULT_STATE = ControlState()


@dataclass(frozen=True)
class DrawnControl:
    """A control as it was last painted, including the text that really appeared."""

    form: str
    control: ControlSpec
    rectangle: Rectangle
    """In window coordinates."""
    state: ControlState
    is_hovered: bool
    text: str | None
    is_clipped: bool

    @property
    def name(self) -> str:
        return self.control.name

    @property
    def kind(self) -> str:
        return self.control.kind

    @property
    def hotkey(self) -> str | None:
        return self.state.hotkey or self.control.hotkey

    @property
    def enabled(self) -> bool:
        return self.state.enabled


class FormSurface:
    """The painted image of one form. Only controls that have changed are repainted."""

    def __init__(self, form: FormSpec, rectangle: Rectangle, pixel_ratio: float) -> None:
        self.form, self.rectangle = form, rectangle
        self.drawn: dict[str, DrawnControl] = {}
        self.version = 0
        self._pixel_ratio = pixel_ratio
        self._shown: tuple[Mapping[str, ControlState], str | None] | None = None
        self._background = pygame.Surface(
            [max(round(side * pixel_ratio), 1) for side in rectangle[2:]], pygame.SRCALPHA
        )
        if form.background == "panel":
            Painter(self._background, pixel_ratio).draw_box(theme.PANEL)
        self.surface = self._background.copy()

    def show(self, states: Mapping[str, ControlState], hovered: str | None) -> None:
        if self._shown == (states, hovered):
            return
        self._shown = states, hovered
        self.version += 1
        visible = {each.name: each for each in self.form.controls if not each.optional or each.name in states}
        for name, old in list(self.drawn.items()):
            if name not in visible or (old.state, old.is_hovered) != (states.get(name, DEFAULT_STATE), name == hovered):
                self._erase(self.drawn.pop(name))
        for name, control in visible.items():
            if name not in self.drawn:
                self.drawn[name] = self._paint(control, states.get(name, DEFAULT_STATE), name == hovered)

    def _erase(self, old: DrawnControl) -> None:
        area = self._area(old.rectangle)
        self.surface.fill((0, 0, 0, 0), area)
        self.surface.blit(self._background, area, area, pygame.BLEND_RGBA_ADD)

    def _paint(self, control: ControlSpec, state: ControlState, is_hovered: bool) -> DrawnControl:
        rectangle = control.rectangle(self.rectangle)
        area = self._area(rectangle)
        canvas = pygame.Surface([max(side, 1) for side in area.size], pygame.SRCALPHA)
        painter = Painter(canvas, self._pixel_ratio)
        PAINTERS[control.kind](painter, control, state)
        if is_hovered and state.enabled and control.kind in ("button", "tab", "combo_box"):
            painter.draw_box(theme.HOVER)
        self.surface.blit(canvas, area)
        return DrawnControl(self.form.name, control, rectangle, state, is_hovered, painter.caption, painter.is_clipped)

    def _area(self, rectangle: Rectangle) -> pygame.Rect:
        x, y, width, height = rectangle
        within = (x - self.rectangle[0], y - self.rectangle[1], width, height)
        return pygame.Rect(*(round(each * self._pixel_ratio) for each in within))


class Hud:
    """The forms that are on screen."""

    def __init__(self, size: tuple[int, int], forms: Mapping[str, FormSpec] | None = None) -> None:
        self.forms = dict(forms or load_forms())
        self.surfaces: dict[str, FormSurface] = {}
        self.size, self.pixel_ratio = size, 1.0

    def resize(self, size: tuple[int, int], pixel_ratio: float) -> None:
        """`pixel_ratio` is the number of pixels to a point, such as 2 on a Retina display."""
        self.size, self.pixel_ratio = size, pixel_ratio
        self.surfaces = {}

    def show(self, states: HudContent, pointer: Point | None) -> None:
        hovered = self.control_at(pointer) if pointer else None
        self.surfaces = {name: self.surfaces.get(name) or self._new_surface(self.forms[name]) for name in states}
        for name, form_surface in self.surfaces.items():
            form_surface.show(states[name], hovered.name if hovered and hovered.form == name else None)

    def drawn(self) -> list[DrawnControl]:
        """Returns the visible controls, in the order of the forms' tables."""
        return [
            form_surface.drawn[each.name]
            for form_surface in self.surfaces.values()
            for each in form_surface.form.controls
            if each.name in form_surface.drawn
        ]

    def control_at(self, point: Point) -> DrawnControl | None:
        controls = (each for form_surface in self._surfaces_at(point) for each in reversed(form_surface.drawn.values()))
        return next((each for each in controls if pygame.Rect(each.rectangle).collidepoint(point)), None)

    def covers(self, point: Point) -> bool:
        return any(self._surfaces_at(point))

    def picture(self) -> Image.Image:
        """Returns the whole HUD on a transparent background, at its size in pixels."""
        canvas = pygame.Surface([round(side * self.pixel_ratio) for side in self.size], pygame.SRCALPHA)
        for form_surface in self.surfaces.values():
            canvas.blit(form_surface.surface, [round(each * self.pixel_ratio) for each in form_surface.rectangle[:2]])
        return Image.frombytes("RGBA", canvas.get_size(), pygame.image.tobytes(canvas, "RGBA"))

    def _new_surface(self, form: FormSpec) -> FormSurface:
        return FormSurface(form, form.rectangle((0, 0, *self.size)), self.pixel_ratio)

    def _surfaces_at(self, point: Point) -> Iterator[FormSurface]:
        for form_surface in reversed(self.surfaces.values()):
            if form_surface.form.background != "none" and pygame.Rect(form_surface.rectangle).collidepoint(point):
                yield form_surface
