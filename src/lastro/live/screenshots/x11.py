"""Finds a process's window on an X display, and captures it.

`capture_window` is called in a child process, because python-xlib takes its authorisation key from the process's
environment, prints its warnings on stdout, and waits for ever on a server that has hung.
"""

import socket
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PIL import Image
from Xlib import X, Xutil
from Xlib.display import Display
from Xlib.error import BadMatch, ConnectionClosedError, DisplayError, XError
from Xlib.ext import res
from Xlib.xobject.drawable import Window as Handle

from lastro.live.screenshots.window_info import CaptureError, CoveringWindow, Rectangle, Size, WindowInfo

_ALL_PLANES = 0xFFFF_FFFF
_ALL_CLIENTS = 0
# Pillow's names, by the bits of a pixel and the mask of its red, with the least significant byte first.
_LAYOUTS = {(32, 0xFF0000): "BGRX", (32, 0xFF): "RGBX", (24, 0xFF0000): "BGR", (16, 0xF800): "BGR;16"}


def open_display(name: str) -> Display:
    # Told only a number, python-xlib would go on to try TCP.
    return Display(f"unix/{name}" if name.startswith(":") else name)


def capture_window(name: str, pid: int, expected: Size | None) -> tuple[WindowInfo | None, Image.Image | None]:
    try:
        display = open_display(name)
        # While the server answers nobody else, no window can move between the query and the capture.
        display.grab_server()
        seen = WindowTree(display).capture(pid, expected)
        display.close()
    except (DisplayError, ConnectionClosedError, OSError):
        remedy = "check that it is running, and that this user can read the program's XAUTHORITY"
        raise CaptureError(f"the display {name} cannot be reached; {remedy}") from None
    except XError as error:
        raise CaptureError(f"the display {name} refused a picture ({type(error).__name__}); try again") from None
    return seen


class WindowTree:
    """The windows of a display, and the process of each."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._info: Any = display.display.info
        self._root: Handle = display.screen().root
        self._pids: dict[int, int] = {}
        if display.has_extension(res.extname):
            clients = display.res_query_client_ids([{"client": _ALL_CLIENTS, "mask": res.LocalClientPIDMask}])
            self._pids = {client.spec.client: client.value[0] for client in clients.ids if client.value}

    def find(self, pid: int, expected: Size | None) -> tuple[Handle, WindowInfo] | None:
        """The process's main window."""
        if not (found := list(self._windows_of(pid, self._root))):
            return None
        handle, window = max(found, key=lambda each: each[1].rank(expected))
        return handle, window if window.is_minimised else self._with_surroundings(handle, window)

    def capture(self, pid: int, expected: Size | None) -> tuple[WindowInfo | None, Image.Image | None]:
        if not (found := self.find(pid, expected)):
            return None, None
        return found[1], None if found[1].is_minimised else self._grab(*found)

    def _windows_of(self, pid: int, parent: Handle) -> Iterator[tuple[Handle, WindowInfo]]:
        """At any depth, as a window manager puts a window in a frame, and Wine may put it in a desktop."""
        for handle in parent.query_tree().children:
            if pid not in (self._pid(handle), self._stated_pid(handle)):
                yield from self._windows_of(pid, handle)
                continue
            is_shown = self._is_shown(handle)
            state = self._property(handle, "WM_STATE")
            is_managed = bool(state) and state[0] != Xutil.WithdrawnState
            area = self._area(handle)
            # Toolkits keep windows of one pixel, or that were never shown, for their own use.
            if (is_shown or is_managed) and area.pixels > 1:
                yield handle, WindowInfo(area, is_minimised=not is_shown)

    def _with_surroundings(self, handle: Handle, window: WindowInfo) -> WindowInfo:
        """Each ancestor clips it, and the later siblings of each lie over it."""
        screen = self._area(self._root)
        covers = []
        while handle != self._root:
            parent = handle.query_tree().parent
            screen = screen.overlap(self._area(parent))
            siblings = parent.query_tree().children
            covers += [self._cover(each) for each in siblings[siblings.index(handle) + 1 :] if self._is_shown(each)]
            handle = parent
        return replace(window, screens=(screen,), covers=tuple(covers))

    def _cover(self, handle: Handle) -> CoveringWindow:
        left, top, right, bottom = self._area(handle).edges
        border = handle.get_geometry().border_width
        area = Rectangle.between(left - border, top - border, right + border, bottom + border)
        # A frame is the window manager's, and has no title.
        for each in with_descendants(handle):
            title = self._property(each, "_NET_WM_NAME") or self._property(each, "WM_NAME")
            if title and isinstance(title, bytes):
                return CoveringWindow(area, title.decode(errors="replace"), self._pid(each))
        return CoveringWindow(area, pid=self._pid(handle))

    def _grab(self, handle: Handle, window: WindowInfo) -> Image.Image:
        picture = Image.new("RGB", window.area.size)
        on_screen = window.area.overlap(window.screens[0])
        part = on_screen.seen_from(window.area)
        if part.pixels:
            reply = None
            if window.hidden:
                # Only the root shows the cover's pixels, which may stay behind. Under Wayland it is empty.
                with suppress(BadMatch):
                    reply = self._root.get_image(*on_screen, X.ZPixmap, _ALL_PLANES)
            reply = reply or handle.get_image(*part, X.ZPixmap, _ALL_PLANES)
            layout, row_bytes = self._layout(reply.depth, reply.visual), len(reply.data) // part.height
            picture.paste(Image.frombytes("RGB", part.size, reply.data, "raw", layout, row_bytes), (part.x, part.y))
        return picture

    def _layout(self, depth: int, visual_id: int) -> str:
        bits = next(each.bits_per_pixel for each in self._info.pixmap_formats if each.depth == depth)
        visuals = (visual for each in self._display.screen().allowed_depths for visual in each.visuals)
        layout = _LAYOUTS.get((bits, next(visual.red_mask for visual in visuals if visual.visual_id == visual_id)))
        if layout is None or self._info.image_byte_order != X.LSBFirst:
            raise CaptureError(f"this display's {depth}-bit pixels cannot be read; use --display virtual")
        return layout

    def _area(self, handle: Handle) -> Rectangle:
        corner, geometry = self._root.translate_coords(handle.id, 0, 0), handle.get_geometry()
        return Rectangle(corner.x, corner.y, geometry.width, geometry.height)

    def _is_shown(self, handle: Handle) -> bool:
        attributes = handle.get_attributes()
        if attributes.map_state != X.IsViewable or attributes.win_class == X.InputOnly:
            return False
        # A compositor may leave a minimised window mapped, for its previews.
        return self._display.get_atom("_NET_WM_STATE_HIDDEN") not in (self._property(handle, "_NET_WM_STATE") or ())

    def _pid(self, handle: Handle) -> int | None:
        """As the server knows it from the connection, whether or not the program states one."""
        return self._pids.get(handle.id & ~self._info.resource_id_mask)

    def _stated_pid(self, handle: Handle) -> int | None:
        """For a server that is on another machine, or outside our container."""
        pid = self._property(handle, "_NET_WM_PID")
        is_ours = pid and self._property(handle, "WM_CLIENT_MACHINE") == socket.gethostname().encode()
        return int(pid[0]) if is_ours else None

    def _property(self, handle: Handle, name: str) -> Any:
        reply = handle.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return reply and reply.value


def with_descendants(handle: Handle) -> Iterator[Handle]:
    yield handle
    for child in handle.query_tree().children:
        yield from with_descendants(child)
