"""Times the frames of the whole client, including the HUD, with no window."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import moderngl
import numpy as np

from epochal.bench import render_workloads, workloads
from epochal.bench.timed_runs import Figures, begin, time_ms
from epochal.client.app import BATTLE_DISTANCE, App
from epochal.client.compositor import Stage
from epochal.client.host.connections import HostConnection, LocalConnection
from epochal.client.host.game import HostedGame
from epochal.client.host.host import GameHost
from epochal.client.host.saved_client_data import ClientSaveState
from epochal.client.render.context import headless_context, offscreen
from epochal.client.render.gpu import DrawCounts
from epochal.client.render.quality import LOW, VARIABLE, quality_for
from epochal.client.world.camera import DISTANCE_MIN
from epochal.client.world.scene import EntityAction
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind

CROWD_SIZE, TOWN_SIZE = (1920, 1080), (1280, 720)
CROWD_DISTANCE, CROWD_DISTANCE_STEP = 200, 1.05
"""The camera zooms out from here until all the units are in view, and then one step more."""
SPARE_UNITS = 1.04
"""Extra units, so that the required number are still alive when the timing ends."""
FRAMES_PER_SCENE = 60 // TICKS_PER_S
WARM_SCENES, TIMED_SCENES = 10, 30
ZOOMS = 40
TOWN_FRAMES = 150
PANS_POINTS = [15] * 6 + [-15] * 12 + [15] * 6
"""The pan in each frame: back and forth, at 900 points a second."""


class _BenchClient:
    """A client whose host is in this process."""

    def __init__(self, connection: HostConnection, host: GameHost, size: tuple[int, int]) -> None:
        self._connection, self._host = connection, host
        self.context = headless_context()
        self._app, self._target = App(self._connection, size, Path()), offscreen(self.context, size)
        self._stage = Stage(self.context)
        assert self._app.session
        self.session, self._pans = self._app.session, cycle(PANS_POINTS)

    def step(self) -> None:
        """Does the host's work, which in a real game is in another process."""
        self._host.step()
        self._host.report()

    def frame(self) -> None:
        """Draws a frame. The camera pans in every one, so that culling cannot be cached throughout."""
        self.session.camera.pan(next(self._pans), 0)
        self._app.update(1 / 60)
        self._stage.draw(self._app, self._target)

    def counts(self) -> DrawCounts:
        assert self._stage.renderer
        world, hud = self._stage.renderer.counts, self._stage.hud_draw_calls
        return DrawCounts(world.draw_calls + hud, world.triangles + 2 * hud)

    def units_in_view(self) -> int:
        camera, entities = self.session.camera, self.session.scene.entities
        x, y = (entities[axis][entities["kind"] == EntityKind.UNIT] for axis in "xy")
        across, down, _ = camera.project(x, y, camera.ground.height_at(x, y))
        return int(((across >= 0) & (across < camera.size[0]) & (down >= 0) & (down < camera.size[1])).sum())


def _client_of(workload: workloads.Workload, size: tuple[int, int]) -> _BenchClient:
    """The first player's, with the whole map revealed."""
    connection = LocalConnection(HostedGame.resumed(begin(workload), ClientSaveState(1, is_revealed=True)))
    return _BenchClient(connection, connection.host, size)


def frame_ms_over_armies(connection: HostConnection, host: GameHost) -> float:
    """The client's work for a frame: the more of that with the whole map in view and that close over a battle."""
    client = _BenchClient(connection, host, CROWD_SIZE)
    camera, entities = client.session.camera, client.session.scene.entities
    fighters = entities[entities["action"] == EntityAction.ATTACK]
    battle_at = fighters[len(fighters) // 2][["x", "y"]].item() if len(fighters) else camera.focus
    views = [
        (battle_at, BATTLE_DISTANCE),
        (np.divide(client.session.opened.land.terrain.shape, 2), camera.distance_max),
    ]
    means_ms = []
    with _nothing_rasterised(), patch.dict(os.environ, {VARIABLE: "high"}):
        for (x, y), camera.distance in views:
            camera.focus = float(x), float(y)
            means_ms.append(float(np.mean(_timed_scenes(client))))
    return max(means_ms)


def battle(count: int) -> Figures:
    return _measure_frames(workloads.battle(round(count * SPARE_UNITS)), count)


def parade(count: int) -> Figures:
    return _measure_frames(render_workloads.parade(count), count)


def town(frames: int) -> Figures:
    """Measures the wall-clock frame rate, where a frame includes a tick, its scene, and waiting for the pixels."""
    client = _client_of(render_workloads.town(), TOWN_SIZE)
    client.session.camera.focus = render_workloads.TOWN_FOCUS
    in_view = client.units_in_view()

    def play() -> None:
        client.step()
        client.frame()
        client.context.finish()

    times_ms = [time_ms(play) for _ in range(WARM_SCENES + frames)][WARM_SCENES:]
    is_software = quality_for(client.context.info["GL_RENDERER"]) is LOW
    return {"frames_per_s": 1000 / mean(times_ms), "in_view": in_view, "is_software": is_software}


def _measure_frames(workload: workloads.Workload, count: int) -> Figures:
    client = _client_of(workload, CROWD_SIZE)
    session, camera = client.session, client.session.camera
    camera.focus, camera.distance = (workloads.MAP[0] / 2, workloads.MAP[1] / 2), CROWD_DISTANCE
    with _nothing_rasterised(), patch.dict(os.environ, {VARIABLE: "high"}):
        client.frame()
        while client.units_in_view() < count and camera.distance < camera.distance_max:
            camera.distance *= CROWD_DISTANCE_STEP
        camera.distance *= CROWD_DISTANCE_STEP
        times_ms, in_view = _timed_scenes(client), client.units_in_view()
        session.select(session.scene.entities["id"][session.is_own(session.scene.entities)].astype(np.int64))
        selected_ms = _timed_scenes(client)
        counts = []
        for distance in np.geomspace(DISTANCE_MIN, camera.distance_max, ZOOMS).tolist():
            camera.distance = distance
            client.frame()
            counts.append(client.counts())
    return {
        "in_view": in_view,
        "frame_ms": float(np.mean(times_ms)),
        "new_scene_ms": mean(frames_ms[0] for frames_ms in times_ms),
        "selected_ms": float(np.mean(selected_ms)),
        "draw_calls": max(each.draw_calls for each in counts),
        "triangles": max(each.triangles for each in counts),
    }


def _timed_scenes(client: _BenchClient) -> list[list[float]]:
    """The thread's processor time, by scene and by frame within it."""
    times_ms: list[list[float]] = []
    for _ in range(WARM_SCENES + TIMED_SCENES):
        client.step()
        times_ms.append([])
        for _ in range(FRAMES_PER_SCENE):
            times_ms[-1].append(time_ms(client.frame, time.thread_time))
            client.context.finish()
    return times_ms[WARM_SCENES:]


@contextmanager
def _nothing_rasterised() -> Iterator[None]:
    """Stops all pixel work.

    Draw calls still reach the driver with no instances, and clears and resolves are skipped.
    """
    render = moderngl.VertexArray.render

    def render_nothing(shape: moderngl.VertexArray, mode: int, vertices: int = -1, instances: int = 1) -> None:
        render(shape, mode, vertices, instances=0)

    with (
        patch.object(moderngl.VertexArray, "render", render_nothing),
        patch.object(moderngl.Framebuffer, "clear", lambda *_: None),
        patch.object(moderngl.Context, "copy_framebuffer", lambda *_: None),
    ):
        yield
