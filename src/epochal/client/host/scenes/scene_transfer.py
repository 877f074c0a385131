"""Sends a scene between processes without the large arrays that have not changed since the last."""

from dataclasses import replace

from epochal.client.host.messages import GameOpened, HostMessage
from epochal.client.world.scene import Scene

SELDOM_CHANGED = ("sites", "fog")


class SceneTrimmer:
    """Leaves out of a scene any sites or fog that the window already has."""

    def __init__(self) -> None:
        self._last: Scene | None = None

    def trim(self, message: HostMessage) -> HostMessage:
        if isinstance(message, GameOpened):
            self._last = message.scene
        elif isinstance(message, Scene):
            same = {name: None for name in SELDOM_CHANGED if getattr(message, name) is getattr(self._last, name)}
            self._last = message
            return replace(message, **same)  # type: ignore[arg-type]
        return message


class SceneCompleter:
    """Puts back what `SceneTrimmer` left out."""

    def __init__(self) -> None:
        self._last: Scene | None = None

    def complete(self, message: HostMessage) -> HostMessage:
        if isinstance(message, GameOpened):
            self._last = message.scene
        elif isinstance(message, Scene):
            same = {name: getattr(self._last, name) for name in SELDOM_CHANGED if getattr(message, name) is None}
            message = self._last = replace(message, **same)
        return message
