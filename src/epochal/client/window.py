"""Opens the operating system's window and runs the main loop."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from functools import cache
from pathlib import Path

import moderngl
import pygame

from epochal.client import WINDOW_MIN
from epochal.client.app import App
from epochal.client.art.model import ArtSource
from epochal.client.audio.sounds import AudioDevice
from epochal.client.compositor import Stage
from epochal.client.host.connections import ProcessConnection
from epochal.client.host.messages import LoadGame, Notification, StartGame
from epochal.client.host.saving.saves_folder import unused_path
from epochal.client.preferences.preferences import Preferences
from epochal.client.render.context import DRIVER_REMEDY, picture, window_context
from epochal.client.screens import dialogs
from epochal.data.errors import GameError
from epochal.data.schema import GameRules
from epochal.match.atomic_write import write_atomically

FRAMES_PER_S_MAX = 120
WAITING_FRAMES_PER_S = 20
"""The frame rate drops while the host compiles or loads, to leave it the processor."""
FRAME_S_MAX = 0.25
"""A frame's time step is capped, so that the camera does not jump after a stall such as dragging the window."""
KEY_REPEAT_MS = (350, 40)
GUIDE_SEEN = ".guide-seen"
HEADLESS_DRIVERS = {"offscreen", "dummy"}


def play(
    size: tuple[int, int],
    folder: Path,
    preferences: Preferences,
    art_for: Callable[[GameRules], ArtSource],
    first: LoadGame | StartGame | None,
) -> None:
    """Runs the game until the player quits. With no `first` game, it opens on the main menu."""
    window = _open_window(size)
    stage = Stage(context := window_context())
    connection = ProcessConnection(folder)
    try:
        with closing(AudioDevice()) as audio:
            app = App(
                connection,
                window.size,
                folder,
                art_for=art_for,
                audio=audio,
                seed=None,
                has_showcase=True,
                preferences=preferences,
            )
            _show_first_screen(app, folder, first)
            clock, is_full_screen = pygame.Clock(), False
            while not app.menus.wants_to_quit:
                if is_full_screen != preferences.settings.full_screen:
                    _set_full_screen(window, is_full_screen := not is_full_screen)
                pixels = _drawable_size()
                if (window.size, pixel_ratio := pixels[0] / window.size[0]) != (app.window_size, app.pixel_ratio):
                    app.resize(window.size, pixel_ratio)
                _dispatch_events(app)
                is_waiting = app.menus.is_loading or app.menus.compiling
                elapsed_ms = clock.tick(WAITING_FRAMES_PER_S if is_waiting else FRAMES_PER_S_MAX)
                app.update(min(elapsed_ms / 1000, FRAME_S_MAX))
                context.screen.viewport = context.screen.scissor = (0, 0, *pixels)
                if app.menus.wanted_screenshot:
                    _take_screenshot(app, stage, context.screen, folder / "screenshots")
                stage.draw(app, context.screen)
                window.flip()
    finally:
        window.hide()
        connection.close()
        pygame.display.quit()


def _set_full_screen(window: pygame.Window, is_on: bool) -> None:
    if is_on:
        window.set_fullscreen(desktop=True)
    else:
        window.set_windowed()
    # Otherwise the pointer would leave for a second monitor instead of scrolling at the edge.
    window.grab_mouse = is_on


def _take_screenshot(app: App, stage: Stage, screen: moderngl.Framebuffer, folder: Path) -> None:
    stage.draw(app, screen, with_hud=app.menus.wanted_screenshot == "with_hud")
    app.menus.wanted_screenshot = None
    path = unused_path(folder, f"{datetime.now():%Y-%m-%d %H.%M.%S}", ".png")
    with app.menus.showing_errors():
        with write_atomically(path) as file:
            picture(screen).save(file, "PNG", compress_level=1)
        if app.session:
            app.session.notify(Notification(f"Saved {folder.name}/{path.name} beside the saves"))


def _show_first_screen(app: App, folder: Path, first: LoadGame | StartGame | None) -> None:
    if first:
        app.menus.request_game(first)
        return
    if not (folder / GUIDE_SEEN).exists():
        guide = dialogs.guide(app.preferences.keys)
        guide.actions["close"] = lambda _: _close_first_guide(app, folder)
        app.menus.stack.append(guide)
    app.start_showcase()


def _close_first_guide(app: App, folder: Path) -> None:
    app.menus.close()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / GUIDE_SEEN).touch()


def _dispatch_events(app: App) -> None:
    for event in pygame.event.get():
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            app.menus.wants_to_quit = True
        else:
            app.handle(event)
    is_aiming = app.game_screen and app.game_screen.mouse.pending_order and not app.menus.stack
    cursor = pygame.Cursor(pygame.SYSTEM_CURSOR_CROSSHAIR if is_aiming else pygame.SYSTEM_CURSOR_ARROW)
    if cursor != pygame.mouse.get_cursor():
        pygame.mouse.set_cursor(cursor)


def _open_window(size: tuple[int, int]) -> pygame.Window:
    # The window class, by which a Linux desktop names the program.
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "epochal")
    try:
        pygame.display.init()
        if pygame.display.get_driver() in HEADLESS_DRIVERS:
            raise GameError("there is no display to open a window on; run it on a desktop, or use `epochal screenshot`")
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
    """Loads pygame's own SDL library, for what `pygame.Window` lacks: the size in pixels, and vsync."""
    sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.display.__file__)
    sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
    return sdl


def _drawable_size() -> tuple[int, int]:
    width, height = ctypes.c_int(), ctypes.c_int()
    window = ctypes.c_void_p(_sdl().SDL_GL_GetCurrentWindow())
    _sdl().SDL_GL_GetDrawableSize(window, ctypes.byref(width), ctypes.byref(height))
    return max(width.value, 1), max(height.value, 1)
