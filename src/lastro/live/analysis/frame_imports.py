"""The library functions by which a program's frames can be told apart.

A frame begins when the program reads input for the first time after it has drawn or slept. That holds in a menu as in
the game, however many rectangles a frame draws and however many events it reads.
"""

from collections.abc import Collection

WAITS = (
    "SDL_WaitEvent",
    "XNextEvent",
    "XtAppNextEvent",
    "glfwWaitEvents",
    "al_wait_for_event",
    "GetMessageA",
    "GetMessageW",
)
"""These sleep until there is input."""
POLLS = (
    *(
        "SDL_PollEvent",
        "SDL_PumpEvents",
        "SDL_PeepEvents",
        "SDL_WaitEventTimeout",
        "glfwPollEvents",
        "PeekMessageA",
        "PeekMessageW",
    ),
    *("XPending", "XEventsQueued", "XCheckMaskEvent", "XCheckWindowEvent", "XCheckIfEvent", "XtAppPending"),
)
DRAWS = (
    *("SDL_Flip", "SDL_UpdateRect", "SDL_UpdateRects", "SDL_GL_SwapBuffers", "SDL_GL_SwapWindow", "SDL_RenderPresent"),
    *("SDL_UpdateWindowSurface", "SDL_UpdateWindowSurfaceRects", "glXSwapBuffers", "eglSwapBuffers", "glfwSwapBuffers"),
    *("al_flip_display", "vsync", "XFlush", "XSync", "SwapBuffers", "BitBlt", "StretchDIBits"),
)
SLEEPS = ("SDL_Delay", "usleep", "nanosleep", "select", "pause", "sigsuspend", "rest", "al_rest", "Sleep")
LOOPS = {"XtAppMainLoop": "XtAppProcessEvent", "XtMainLoop": "XtAppProcessEvent"}
"""Libraries' main loops, which never return, each with the function in which it waits for an event and handles it."""


def suggest_clock(imports: Collection[str]) -> dict[str, list[str]]:
    """The `hook`, `after` and `waits` of a profile's clock. There is no `hook` if none of the imports is known."""
    waits, polls, draws, sleeps = (
        [f"imported({name!r})" for name in names if name in imports] for names in (WAITS, POLLS, DRAWS, SLEEPS)
    )
    if loops := [f"exported({LOOPS[name]!r})" for name in LOOPS if name in imports]:
        return {"hook": loops[:1], "waits": loops[:1]}
    if polls and (draws or sleeps):
        return {"hook": polls + waits, "after": draws + sleeps, "waits": waits}
    return {"hook": waits or draws[:1] or sleeps[:1] or polls, "waits": waits}
