"""The real window, and the loop of frames."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import pygame

from epochal.client import WINDOW_MIN
from epochal.client.app import App
from epochal.client.art.model import Art
from epochal.client.audio.sounds import Speaker
from epochal.client.compositor import Stage
from epochal.client.host.connections import ProcessLink
from epochal.client.host.messages import Load
from epochal.client.render.context import DRIVER_REMEDY, window_context
from epochal.client.screens import dialogs
from epochal.data.errors import GameError
from epochal.data.schema import Rules

FRAMES_PER_S_MAX = 120
WAITING_FRAMES_PER_S = 10
"""While the host compiles or loads, it should have the processor."""
FRAME_S_MAX = 0.25
"""After a longer stall, such as a drag of the window, the camera does not leap."""
KEY_REPEAT_MS = (350, 40)
GUIDE_SEEN = ".guide-seen"
NO_SCREEN = {"offscreen", "dummy"}


def play(size: tuple[int, int], folder: Path, art_for: Callable[[Rules], Art], load: Load | None) -> None:
    window = _open_window(size)
    stage = Stage(context := window_context())
    link = ProcessLink(folder)
    try:
        with closing(Speaker()) as speaker:
            app = App(link, window.size, folder, art_for=art_for, speaker=speaker, seed=None, has_showcase=True)
            _greet(app, folder, load)
            clock = pygame.Clock()
            while not app.menus.wants_to_quit:
                pixels = _drawable_size()
                if (window.size, density := pixels[0] / window.size[0]) != (app.hud.size, app.hud.density):
                    app.resize(window.size, density)
                _pass_events(app)
                elapsed_ms = clock.tick(WAITING_FRAMES_PER_S if app.menus.is_waiting else FRAMES_PER_S_MAX)
                app.update(min(elapsed_ms / 1000, FRAME_S_MAX))
                context.screen.viewport = context.screen.scissor = (0, 0, *pixels)
                stage.draw(app, context.screen)
                window.flip()
    finally:
        window.hide()
        link.close()
        pygame.display.quit()


def _greet(app: App, folder: Path, load: Load | None) -> None:
    if load:
        app.menus.await_game(load)
        return
    if not (folder / GUIDE_SEEN).exists():
        guide = dialogs.guide()
        guide.actions["close"] = lambda _: _close_first_guide(app, folder)
        app.menus.stack.append(guide)
    app.menus.wait("Starting")
    app.show_town_behind_menu()


def _close_first_guide(app: App, folder: Path) -> None:
    app.menus.close()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / GUIDE_SEEN).touch()


def _pass_events(app: App) -> None:
    for event in pygame.event.get():
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            app.menus.wants_to_quit = True
        else:
            app.handle(event)
    is_aiming = app.panels and app.panels.hand.tool and not app.menus.stack
    cursor = pygame.Cursor(pygame.SYSTEM_CURSOR_CROSSHAIR if is_aiming else pygame.SYSTEM_CURSOR_ARROW)
    if cursor != pygame.mouse.get_cursor():
        pygame.mouse.set_cursor(cursor)


def _open_window(size: tuple[int, int]) -> pygame.Window:
    # What a Linux desktop calls the program.
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "epochal")
    try:
        pygame.display.init()
        if pygame.display.get_driver() in NO_SCREEN:
            raise GameError("there is no display to open a window on; `epochal screenshot` and the lab need none")
        for attribute, value in (
            (pygame.GL_CONTEXT_MAJOR_VERSION, 3),
            (pygame.GL_CONTEXT_MINOR_VERSION, 3),
            (pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE),
            (pygame.GL_CONTEXT_FLAGS, pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG),
        ):
            pygame.display.gl_set_attribute(attribute, value)
        window = pygame.Window("Epochal", size, opengl=True, resizable=True, allow_high_dpi=True)
    except pygame.error as error:
        raise GameError(f"a window with OpenGL 3.3 cannot be opened ({error}); {DRIVER_REMEDY}") from None
    window.minimum_size = WINDOW_MIN
    pygame.key.set_repeat(*KEY_REPEAT_MS)
    _sdl().SDL_GL_SetSwapInterval(1)
    return window


@cache
def _sdl() -> ctypes.CDLL:
    """pygame's own SDL, for what `pygame.Window` lacks: the size in pixels, and waiting for the screen."""
    sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.display.__file__)
    sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
    return sdl


def _drawable_size() -> tuple[int, int]:
    width, height = ctypes.c_int(), ctypes.c_int()
    window = ctypes.c_void_p(_sdl().SDL_GL_GetCurrentWindow())
    _sdl().SDL_GL_GetDrawableSize(window, ctypes.byref(width), ctypes.byref(height))
    return max(width.value, 1), max(height.value, 1)
