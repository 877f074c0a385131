import numpy as np
import pytest

from epochal.client.render.frustum import ViewFrustum
from epochal.client.world.camera import DISTANCE_MIN, Camera
from epochal.client.world.ground_surface import TILES_PER_LEVEL, WATER_HEIGHT, Ground
from epochal.client.world.scene import Land
from epochal.sim.kernel.enums import TerrainKind

WINDOW = (1280, 720)


def flat(width, height):
    return Ground(Land(np.zeros((height, width), np.uint8), np.zeros((height, width), np.float32), []))


@pytest.fixture(scope="module")
def highland():
    """A plateau west of a cliff along x = 30, and a lake round (50, 50)."""
    terrain, levels = np.zeros((64, 64), np.uint8), np.zeros((64, 64), np.float32)
    levels[:, :29], levels[:, 29], levels[:, 30] = 3, 2, 1
    terrain[:, 29:31], terrain[45:55, 45:55] = TerrainKind.CLIFF, TerrainKind.WATER
    return Ground(Land(terrain, levels, []))


def test_the_ground_keeps_the_levels_and_makes_cliffs_steep(highland):
    assert highland.height_at([10, 40, 50], [10, 10, 50]) == pytest.approx([3 * TILES_PER_LEVEL, 0, WATER_HEIGHT])
    top, foot = highland.height_at([29.5, 30.5], 10)
    assert top - foot > 1.5 * TILES_PER_LEVEL
    assert highland.height_at(-5.0, 10.0) == highland.height_at(0.0, 10.0)


def test_the_first_view_is_a_diamond_and_no_mirror_image():
    camera = Camera(flat(64, 64), WINDOW)
    (east_x, south_x), (east_y, south_y), _ = camera.project([35, 32], [32, 35], 0)
    assert south_x < 640 < east_x
    assert east_y == pytest.approx(south_y) and east_y > 360
    assert WINDOW[0] / camera.points_per_tile == pytest.approx(24, abs=1)


@pytest.mark.parametrize("distance", [DISTANCE_MIN, 25, 60])
@pytest.mark.parametrize("yaw", [-2.4, 0.3, 3])
def test_the_ground_under_a_point_projects_back_to_it(highland, distance, yaw):
    camera = Camera(highland, WINDOW)
    camera.distance, camera.yaw = distance, yaw
    for point in ((640, 360), (300, 200), (900, 650)):
        x, y = camera.ground_at(point)
        assert camera.project(x, y, highland.height_at(x, y))[:2] == pytest.approx(point, abs=1)


def test_the_matrix_agrees_with_project(highland):
    camera = Camera(highland, WINDOW)
    x, y, depth, scale = camera.matrix() @ [35, 30, 1, 1]
    assert camera.project(35, 30, 1)[:2] == pytest.approx((640 + 640 * x / scale, 360 - 360 * y / scale), abs=0.01)
    assert abs(depth) < scale


def test_zoom_holds_the_ground_under_the_pointer_and_pan_moves_by_points():
    camera = Camera(flat(64, 64), WINDOW)
    held = camera.ground_at((200, 150))
    camera.zoom(2, (200, 150))
    assert camera.distance == 12.5
    assert camera.ground_at((200, 150)) == pytest.approx(held, abs=0.01)
    middle = camera.ground_at((640, 360))
    camera.pan(30, 20)
    assert camera.project(*middle, 0)[:2] == pytest.approx((610, 340), abs=2)


@pytest.mark.parametrize("window", [WINDOW, (600, 900)])
@pytest.mark.parametrize("size", [(512, 512), (200, 16), (1, 1)])
def test_the_whole_map_can_be_seen(size, window):
    camera = Camera(flat(*size), window)
    camera.show_all()
    x, y, _ = camera.project([0, size[0]] * 2, [0, 0, size[1], size[1]], 0)
    assert (x > 0).all() and (x < window[0]).all() and (y > 0).all() and (y < window[1]).all()


def test_it_stays_on_the_map_and_above_the_ground(highland):
    camera = Camera(highland, WINDOW)
    camera.focus, camera.distance = (-9, 99), 0
    assert (camera.focus, camera.distance) == ((0, 64), DISTANCE_MIN)
    camera.focus, camera.yaw = (31.5, 10), 0
    x, y, z = camera.pose.eye
    assert z > highland.height_at(x, y)
    assert all(0 <= axis <= 64 for axis in camera.ground_at((640, -5000)))


@pytest.mark.parametrize("distance", [DISTANCE_MIN, 8, 25, 60])
def test_a_view_takes_in_all_that_is_in_the_window_for_as_long_as_it_serves(highland, distance):
    rng = np.random.default_rng(1)
    camera = Camera(highland, WINDOW)
    camera.distance = distance
    x, y = np.clip(rng.normal(32, distance / 2, (2, 20_000)), 0, 64).astype(np.float32)
    views = [ViewFrustum(camera, WINDOW, 1024)]
    for _ in range(60):
        camera.pan(*rng.uniform(-12, 12, 2))
        camera.yaw += 0.004
        if not views[-1].is_valid_for(camera, WINDOW):
            views.append(ViewFrustum(camera, WINDOW, 1024))
        across, down, _ = camera.project(x, y, highland.height_at(x, y))
        in_window = (across >= 0) & (across <= WINDOW[0]) & (down >= 0) & (down <= WINDOW[1])
        is_seen = views[-1].contains(x, y, 0)
        assert is_seen[in_window].all() and in_window.any() and not is_seen.all()
    assert 1 < len(views) < 50
