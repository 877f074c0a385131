"""The renderer, judged by its pictures and its counts."""

from dataclasses import replace

import moderngl
import numpy as np
import pytest
from render_harness import (
    BANNER,
    BLUE,
    HALL,
    NAMES,
    NO_OVERLAY,
    RED,
    SIZE,
    TREE,
    RenderHarness,
    blue,
    building,
    changed,
    effect,
    entities,
    middle,
    red,
    shot,
    top,
)

from epochal.client.render import context as contexts
from epochal.client.render.effects import power_particles
from epochal.client.render.quality import HIGH, LOW, quality_for
from epochal.client.render.renderer import CORPSE_S
from epochal.client.world.effects import ONE_SHOT_S, Condition, EffectKind
from epochal.client.world.player_colors import player_colors
from epochal.client.world.scene import EXPLORED, EntityAction, Ghost, Impact, Marker, Medium, Overlay, ShotKind
from epochal.data.errors import GameError
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import EntityKind


@pytest.fixture(scope="module")
def context():
    try:
        made = contexts.headless_context()
    except GameError as error:
        pytest.skip(str(error))
    yield made
    made.release()


@pytest.fixture(scope="module", params=[LOW, HIGH], ids=["low", "high"])
def shared_harness(context, request):
    return RenderHarness(context, request.param)


@pytest.fixture
def harness(shared_harness):
    """With the earth in the middle already trodden, and all effects over."""
    shared_harness.camera.focus, shared_harness.camera.distance = (16, 16), 12
    shared_harness.render(building())
    shared_harness.now_s += 2 * CORPSE_S
    return shared_harness


def test_entities_are_where_the_camera_says_in_their_players_colours(harness):
    pixels = harness.render(entities(2, x=[14, 17], y=[16, 15], player=[BLUE, RED]))
    assert middle(blue(pixels)) == pytest.approx(harness.point(14, 16, 0.4), abs=3)
    assert middle(red(pixels)) == pytest.approx(harness.point(17, 15, 0.4), abs=3)


def test_the_players_colours_can_change_between_frames(harness):
    harness.renderer.player_colors = player_colors(["red", "blue"])
    pixels = harness.render(entities(player=BLUE))
    harness.renderer.player_colors = player_colors()
    assert red(pixels).any() and not blue(pixels).any()


def test_movement_is_interpolated(harness):
    pixels = harness.render(entities(from_x=14, x=18), share=0.25)
    assert middle(blue(pixels)) == pytest.approx(harness.point(15, 16, 0.4), abs=3)


def test_clips_follow_the_clock_and_the_reload(harness):
    walker = entities(action=EntityAction.WALK)
    assert len({top(blue(harness.render(walker, after_s=0.2))) for _ in range(4)}) >= 3
    rested, striking = (
        blue(harness.render(entities(action=EntityAction.ATTACK, progress=share))) for share in (0, 0.5)
    )
    assert top(rested) == top(blue(harness.render(entities()))) > top(striking) + 15


def test_the_sun_lights_one_side_and_throws_a_shadow_on_the_other(harness):
    bare, built = harness.render(), harness.render(building())
    assert harness.at(built, 17, 16, 1).sum() > 1.2 * harness.at(built, 16, 17, 1).sum()
    assert harness.at(built, 14.5, 17.05).sum() < 0.75 * harness.at(bare, 14.5, 17.05).sum()
    assert not changed(harness.at(built, 17.6, 16), harness.at(bare, 17.6, 16))


def test_a_building_rises_at_full_width(harness):
    fresh, half, whole = (harness.render(building(progress=share, player=RED)) for share in (0, 0.5, 1))
    assert changed(fresh, harness.render()).sum() > 300
    assert red(fresh).sum() < red(half).sum() < red(whole).sum()
    assert red(harness.at(half, 16, 16, 1)) and not red(harness.at(half, 15.3, 15.3, 2))
    assert red(half).any(axis=0).sum() >= 0.88 * red(whole).any(axis=0).sum()


def test_corpses_fall_lie_and_disappear(harness):
    bare = harness.render()
    falling = changed(harness.render(deaths=entities(action=EntityAction.DIE), after_s=0.05), bare)
    lying = changed(harness.render(after_s=4), bare)
    assert 200 < lying.sum() < 0.7 * falling.sum()
    assert changed(harness.render(after_s=CORPSE_S), bare)[130:190, 170:230].sum() < 20


def test_a_destroyed_building_sinks_and_a_damaged_one_smokes(harness):
    bare, whole = harness.render(), harness.render(building())
    above_roof = slice(0, top(blue(whole)) - 12)
    assert changed(harness.render(building(health=0.2)), whole)[above_roof].sum() > 300
    sinking = changed(harness.render(deaths=building(action=EntityAction.DIE), after_s=0.5), bare).sum()
    assert sinking > blue(whole).sum() > 20 * changed(harness.render(after_s=6), bare).sum()


def test_a_shot_flies_from_where_it_was_fired_and_is_gone(harness):
    bare, now_s = harness.render(), harness.now_s
    shots = shot((13, 19), (19, 13), now_s, now_s + 2)
    flying = harness.render(shots=shots)[..., 2] > bare[..., 2] + 70
    # It is half way, and is brightest at its head.
    assert middle(flying) == pytest.approx(harness.point(16.25, 15.75, 0.4), abs=10)
    assert not (harness.render(after_s=3)[..., 2] > bare[..., 2] + 70).any()


@pytest.fixture(scope="module")
def quick_harness(context):
    """With a view that has no water in it, so that only an effect can change a pixel."""
    made = RenderHarness(context)
    made.camera.focus, made.camera.distance = (16, 16), 8
    return made


def test_every_effect_shows_and_only_those_that_last_are_still_there_later(quick_harness):
    bare = quick_harness.render()
    for kind in EffectKind:
        effects = effect(kind, quick_harness.now_s)
        assert changed(quick_harness.render(effects=effects, after_s=0.4), bare).sum() > 40, kind.name
        later = changed(quick_harness.render(effects=effects, after_s=ONE_SHOT_S - 0.4), bare).sum()
        assert later > 40 if kind < EffectKind.INVOCATION else later == 0, kind.name


def test_every_condition_shows(quick_harness):
    plain = quick_harness.render(entities())
    for condition in Condition:
        assert changed(quick_harness.render(entities(conditions=condition)), plain).sum() > 15, condition.name


def test_a_cloaked_unit_is_pale_but_stands_out_from_grass(quick_harness):
    seen = entities(), entities(conditions=Condition.CLOAKED), entities(0)
    solid, faint, bare = (quick_harness.at(quick_harness.render(each), 16, 16, 0.4) for each in seen)
    assert faint[2] > bare[2] + 120 and faint[1] > solid[1] + 40


def test_a_selected_caster_has_a_bar_as_long_as_its_power(quick_harness):
    overlay = Overlay(np.array([1]))
    plain, half, full = (quick_harness.render(entities(power=each), overlay=overlay) for each in (0, 128, 255))
    violet = [
        ((each[..., 0] > 170) & (each[..., 1] < 160) & (each[..., 2] > 200)).sum() for each in (plain, half, full)
    ]
    assert violet[0] == 0 and 0.35 < violet[1] / violet[2] < 0.65


def test_the_particles_of_a_crowd_are_limited(quick_harness, monkeypatch):
    monkeypatch.setattr(quick_harness.camera, "distance", 25)
    quick_harness.render(entities(800))
    plain = quick_harness.renderer.counts.triangles
    quick_harness.render(
        entities(800, conditions=Condition.PLAGUED), effects=effect(EffectKind.CHANT, 0, radius=0.2).repeat(300)
    )
    most = power_particles.EFFECT_PARTICLES_MAX + power_particles.CONDITION_PARTICLES_MAX
    assert 1.9 * most < quick_harness.renderer.counts.triangles - plain <= 2 * most


def test_a_texture_colours_a_mesh_and_cuts_it(harness):
    pixels = harness.render(entities(type=BANNER))
    low, high = (harness.at(pixels, 16.5, 16, height) for height in (0.4, 1.9))
    assert min(low[0], low[2]) > 150 and low[1] < 20
    assert high[1] > 50


def test_fog_hides_dims_and_is_soft(harness):
    fog = harness.in_sight.copy()
    fog[:, :18], fog[:, :13] = EXPLORED, 0
    seen = entities(x=15.5)
    harness.camera.distance = 20
    clear, foggy = harness.render(seen), harness.render(seen, fog=fog)

    def kept(*position):
        return harness.at(foggy, *position).sum() / harness.at(clear, *position).sum()

    assert kept(20.5, 16) == 1 and harness.at(foggy, 11, 16).max() < 25
    assert 0.3 < kept(15.5, 18) < 0.7 and 0.3 < kept(15.5, 16, 0.8) < 0.7
    assert kept(15.5, 18) + 0.05 < kept(18, 18) < 0.95


def test_water_is_blue_and_moves_and_the_map_has_an_edge(harness):
    harness.camera.focus, harness.camera.distance = (4, 4), 22
    before, after = harness.render(), harness.render()
    lake, shore, beyond = (harness.at(before, *position) for position in ((5, 5), (8.25, 5), (-1, -1)))
    assert lake[2] > 1.5 * lake[0] and shore[0] > shore[2] + 20 and beyond.max() < 80
    across, down = harness.point(5, 5).astype(int)
    assert np.abs(before - after)[down - 15 : down + 15, across - 15 : across + 15].mean() > 2


def test_shallows_are_paler_than_deep_water_and_bluer_than_land(harness):
    colors = []
    for position in ((5, 5), (27, 5), (16, 10)):
        harness.camera.focus = position
        colors.append(harness.at(harness.render(), *position))
    deep, shallow, land = colors
    assert shallow[1] > deep[1] + 30 and shallow[2] > land[2] + 50


def test_an_aircraft_flies_over_its_shadow_and_falls_when_it_dies(harness):
    bare = harness.render()
    plane = entities(medium=Medium.AIRBORNE, altitude=1.5, from_altitude=1.5)
    flying = harness.render(plane)
    assert middle(blue(flying)) == pytest.approx(harness.point(16, 16, 1.9), abs=4)
    assert harness.at(flying, 14.5, 16.4).sum() < 0.75 * harness.at(bare, 14.5, 16.4).sum()
    plane["x"], plane["altitude"], plane["action"] = 18, 0, EntityAction.DIE
    crashed = changed(harness.render(deaths=plane, after_s=2), bare)
    assert middle(crashed) == pytest.approx(harness.point(18, 16), abs=6)


def test_a_ship_has_a_wake_a_submarine_is_dimmed_and_a_miss_splashes(harness):
    harness.camera.focus = 5, 5

    def whiteness(seen, **fields):
        across, down = harness.point(5, 5).astype(int)
        pixels = harness.render(seen, **fields)[down - 50 : down + 40, across - 70 : across + 70]
        return (pixels[..., 0] > 150).sum(), blue(pixels & (pixels[..., 2:] > 170) * 255).sum()

    (still, hull), (sailing, _) = (whiteness(entities(x=5, y=5, medium=Medium.AFLOAT, speed=each)) for each in (0, 1.5))
    calm, submerged = whiteness(entities(x=5, y=5, medium=Medium.SUBMERGED))
    assert sailing > still + 100 and 0 < submerged < 0.9 * hull
    miss = shot((5, 5), (5, 5), harness.now_s, harness.now_s + 0.5, kind=ShotKind.BOMB, impact=Impact.SPLASH)
    assert whiteness(entities(0), shots=miss)[0] > calm + 500


def test_a_plan_is_a_pale_building_of_full_height(harness):
    bare, plan = harness.render(), harness.render(building(progress=0, is_planned=True, player=RED))
    assert changed(harness.at(plan, 16, 16, 2), harness.at(bare, 16, 16, 2)) and not red(plan).any()


def test_only_the_selected_get_rings_and_bars_show_health(harness):
    pair = entities(2, x=[15, 17], y=[17, 15], id=[7, 8 + SLOTS])
    plain, chosen = harness.render(pair), harness.render(pair, Overlay(np.array([7, 8])), after_s=0)
    marked = changed(plain, chosen)
    assert marked[150:, :200].sum() > 30 and marked[:135, :200].sum() > 30 and not marked[:, 200:].any()
    assert changed(plain, harness.render(pair, Overlay(hovered=8 + SLOTS), after_s=0))[:, 200:].sum() > 60
    pair = pair.copy()
    pair["health"] = 0.5
    hurt = harness.render(pair, Overlay(np.array([7])), after_s=0)
    half, whole = ((marked & blue(pixels) & (pixels[..., 2] > 200)).sum() for pixels in (hurt, chosen))
    assert whole > 40 and half == pytest.approx(whole / 2, rel=0.2)


def test_a_ghost_and_markers_show(harness):
    ghost = Ghost(HALL, BLUE, 0, 1, [(16, 16)], allowed=True)
    allowed, refused = (harness.render(overlay=Overlay(ghost=replace(ghost, allowed=each))) for each in (True, False))
    assert harness.at(allowed, 16, 16, 2).argmax() == 2 and harness.at(refused, 16, 16, 2).argmax() == 0
    ring, flag = (Overlay(markers=(Marker(14, 16, (255, 0, 0), is_flag=each),)) for each in (False, True))
    assert middle(red(harness.render(overlay=ring))) == pytest.approx(harness.point(14, 16), abs=3)
    assert middle(red(harness.render(overlay=flag)))[1] < harness.point(14, 16)[1] - 20


def test_any_size_of_framebuffer_shows_the_same_view(harness, context):
    small = harness.render(entities(x=14))
    target = contexts.offscreen(context, (2 * SIZE[0], 2 * SIZE[1]))
    harness.renderer.draw(target, harness.camera, harness.now_s, NO_OVERLAY)
    assert middle(blue(np.asarray(contexts.picture(target), int))) / 2 == pytest.approx(middle(blue(small)), abs=1)


def test_what_is_out_of_view_is_not_drawn_and_the_far_is_plainer(harness):
    def cost(seen):
        harness.render()
        harness.render()
        bare = harness.renderer.counts.triangles
        harness.render(seen)
        return harness.renderer.counts.triangles - bare

    assert cost(entities(50, x=30, y=2)) == 0
    near = cost(entities(50))
    harness.camera.distance = 60
    assert 0 < cost(entities(50)) < near / 3


def test_an_army_of_every_type_keeps_within_the_budget_and_the_counts_are_true(context, monkeypatch):
    harness, rng, count = RenderHarness(context, HIGH, side=256), np.random.default_rng(0), 50_000
    x, y = rng.uniform(78, 178, (2, count))
    army = entities(count, x=x, y=y, type=rng.integers(5, len(NAMES), count), player=np.where(x < 128, BLUE, RED))
    forest = entities(
        30_000, type=TREE, kind=EntityKind.SITE, x=rng.uniform(0, 256, 30_000), y=rng.uniform(0, 70, 30_000)
    )
    harness.camera.show_all()
    pixels = harness.render(army, sites=forest)
    assert blue(harness.at(pixels, 100, 128)) and red(harness.at(pixels, 156, 128))

    drawn = []
    monkeypatch.setattr(
        moderngl.VertexArray,
        "render",
        lambda _, mode, vertices, instances: drawn.append(
            instances * vertices * (2 if mode == moderngl.POINTS else 1 / 3)
        ),
    )
    harness.camera.focus, harness.camera.size, totals = (128, 128), (1600, 1200), []
    target, everyone = contexts.offscreen(context, harness.camera.size), Overlay(army["id"].astype(np.int64))
    for distance in (5, 25, 60, 120, 250, 700):
        harness.camera.distance, drawn[:] = distance, []
        harness.renderer.draw(target, harness.camera, harness.now_s, everyone)
        counts = harness.renderer.counts
        assert (counts.draw_calls, counts.triangles) == (len(drawn), round(sum(drawn)))
        totals.append((counts.draw_calls, counts.triangles))
    calls, triangles = np.max(totals, axis=0)
    assert calls <= 200 and triangles <= 1_500_000
    harness.renderer.release()


def test_the_smallest_map_draws_before_any_scene(context):
    harness = RenderHarness(context, side=1)
    harness.renderer.draw(harness.target, harness.camera, 0, NO_OVERLAY)
    assert harness.renderer.counts.draw_calls > 0
    harness.renderer.release()
    assert context.error == "GL_NO_ERROR"


def test_a_picture_of_no_size_is_refused(context):
    with pytest.raises(GameError, match="cannot be 0 by 5"):
        contexts.offscreen(context, (0, 5))


def test_no_opengl_is_explained(monkeypatch):
    def fail(**_):
        raise Exception("libEGL.so not loaded")

    monkeypatch.setattr(moderngl, "create_context", fail)
    for make in (contexts.headless_context, contexts.window_context):
        with pytest.raises(GameError, match=r"OpenGL 3.3 is not available \(libEGL.so not loaded\); install"):
            make()


def test_quality_follows_the_renderer_unless_it_is_set(monkeypatch):
    monkeypatch.delenv("EPOCHAL_QUALITY", raising=False)
    assert (quality_for("llvmpipe (LLVM 15.0.6, 256 bits)"), quality_for("Apple M2")) == (LOW, HIGH)
    monkeypatch.setenv("EPOCHAL_QUALITY", "High")
    assert quality_for("llvmpipe") is HIGH
    monkeypatch.setenv("EPOCHAL_QUALITY", "ultra")
    with pytest.raises(GameError, match="EPOCHAL_QUALITY: is 'ultra'; set it to low or high"):
        quality_for("llvmpipe")
