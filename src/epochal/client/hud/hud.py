"""Lays the forms out, keeps their pictures up to date, and finds the control under a point."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pygame
from PIL import Image

from epochal.client.hud import theme
from epochal.client.hud.control_state import Look, Looks
from epochal.client.hud.painter import Pen
from epochal.client.hud.tables import Control, Form, Rectangle, load_forms
from epochal.client.hud.widgets import PAINTERS

Point = tuple[float, float]
PLAIN = Look()


@dataclass(frozen=True)
class Drawn:
    """A control as its widget painted it."""

    form: str
    control: Control
    rectangle: Rectangle
    """In the window."""
    look: Look
    is_lit: bool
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
        return self.look.hotkey or self.control.hotkey

    @property
    def enabled(self) -> bool:
        return self.look.enabled


class Sheet:
    """One form's picture."""

    def __init__(self, form: Form, rectangle: Rectangle, density: float) -> None:
        self.form, self.rectangle = form, rectangle
        self.drawn: dict[str, Drawn] = {}
        self.version = 0
        self._density = density
        self._shown: tuple[Mapping[str, Look], str | None] | None = None
        self._background = pygame.Surface([max(round(side * density), 1) for side in rectangle[2:]], pygame.SRCALPHA)
        if form.background == "panel":
            Pen(self._background, density).plate(theme.PANEL)
        self.surface = self._background.copy()

    def show(self, looks: Mapping[str, Look], hovered: str | None) -> None:
        if self._shown == (looks, hovered):
            return
        self._shown = looks, hovered
        self.version += 1
        wanted = {each.name: each for each in self.form.controls if not each.optional or each.name in looks}
        for name, old in list(self.drawn.items()):
            if name not in wanted or (old.look, old.is_lit) != (looks.get(name, PLAIN), name == hovered):
                self._erase(self.drawn.pop(name))
        for name, control in wanted.items():
            if name not in self.drawn:
                self.drawn[name] = self._paint(control, looks.get(name, PLAIN), name == hovered)

    def _erase(self, old: Drawn) -> None:
        area = self._area(old.rectangle)
        self.surface.fill((0, 0, 0, 0), area)
        self.surface.blit(self._background, area, area, pygame.BLEND_RGBA_ADD)

    def _paint(self, control: Control, look: Look, is_lit: bool) -> Drawn:
        rectangle = control.rectangle(self.rectangle)
        area = self._area(rectangle)
        canvas = pygame.Surface([max(side, 1) for side in area.size], pygame.SRCALPHA)
        pen = Pen(canvas, self._density)
        PAINTERS[control.kind](pen, control, look)
        if is_lit and look.enabled and control.kind in ("button", "tab", "combo_box"):
            pen.plate(theme.GLOW)
        self.surface.blit(canvas, area)
        return Drawn(self.form.name, control, rectangle, look, is_lit, pen.caption, pen.is_clipped)

    def _area(self, rectangle: Rectangle) -> pygame.Rect:
        x, y, width, height = rectangle
        within = (x - self.rectangle[0], y - self.rectangle[1], width, height)
        return pygame.Rect(*(round(each * self._density) for each in within))


class Hud:
    def __init__(self, size: tuple[int, int], forms: Mapping[str, Form] | None = None) -> None:
        self.forms = dict(forms or load_forms())
        self.sheets: dict[str, Sheet] = {}
        self.size, self.density = size, 1.0

    def resize(self, size: tuple[int, int], density: float) -> None:
        """`density` is the pixels to a point."""
        self.size, self.density = size, density
        self.sheets = {}

    def show(self, looks: Looks, pointer: Point | None) -> None:
        hovered = self.control_at(pointer) if pointer else None
        self.sheets = {name: self.sheets.get(name) or self._new_sheet(self.forms[name]) for name in looks}
        for name, sheet in self.sheets.items():
            sheet.show(looks[name], hovered.name if hovered and hovered.form == name else None)

    def drawn(self) -> list[Drawn]:
        """In the order of the tables."""
        return [
            sheet.drawn[each.name]
            for sheet in self.sheets.values()
            for each in sheet.form.controls
            if each.name in sheet.drawn
        ]

    def control_at(self, point: Point) -> Drawn | None:
        controls = (each for sheet in self._sheets_at(point) for each in reversed(sheet.drawn.values()))
        return next((each for each in controls if pygame.Rect(each.rectangle).collidepoint(point)), None)

    def covers(self, point: Point) -> bool:
        return any(self._sheets_at(point))

    def picture(self) -> Image.Image:
        """On a clear background, in pixels."""
        canvas = pygame.Surface([round(side * self.density) for side in self.size], pygame.SRCALPHA)
        for sheet in self.sheets.values():
            canvas.blit(sheet.surface, [round(each * self.density) for each in sheet.rectangle[:2]])
        return Image.frombytes("RGBA", canvas.get_size(), pygame.image.tobytes(canvas, "RGBA"))

    def _new_sheet(self, form: Form) -> Sheet:
        return Sheet(form, form.rectangle((0, 0, *self.size)), self.density)

    def _sheets_at(self, point: Point) -> Iterator[Sheet]:
        for sheet in reversed(self.sheets.values()):
            if sheet.form.background != "none" and pygame.Rect(sheet.rectangle).collidepoint(point):
                yield sheet
