from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from epochal.client.art.buildings.era_styles import ERAS
from epochal.client.art.buildings.models import PLANS
from epochal.client.art.buildings.wonders import WONDERS
from epochal.client.art.looks import listed_looks
from epochal.client.art.model import Mesh, Missile, Model
from epochal.client.art.modelling import shapes
from epochal.client.art.modelling.meshing import bake
from epochal.client.art.modelling.palette import STONE
from epochal.client.art.portraits import portrait
from epochal.client.art.procedural import OwnArt
from epochal.client.art.symbols import ABILITY_SYMBOLS, ability_symbol
from epochal.client.world.scene import EntityAction, WallLink
from epochal.data.load import load_rules

RULES = load_rules("tournament")
ART = OwnArt(RULES)
EPOCHS = range(len(RULES.epochs))
WALLS = [name for name, building in RULES.buildings.items() if building.role in ("wall", "gate")]
RUNS = [WallLink.EAST | WallLink.WEST, WallLink.NORTH | WallLink.SOUTH, WallLink.NORTH_EAST | WallLink.SOUTH_WEST]
BENDS = [WallLink.EAST | WallLink.NORTH_WEST, WallLink.SOUTH | WallLink.WEST]
CROSSINGS = [0b01010101, 0b10101010]
SHIPS = [name for name, unit in RULES.units.items() if unit.domain in ("sea", "underwater")]
AIRCRAFT = [name for name, unit in RULES.units.items() if unit.domain == "air"]
MOBILE = [*RULES.units, *RULES.animals]
BLUE, YELLOW = (0, 0, 255), (255, 255, 0)


@cache
def models_of(name: str) -> set[Model]:
    variants = [0, *RUNS, *BENDS, *CROSSINGS] if name in WALLS else range(ART.variants(name))
    return {ART.model(name, epoch, variant) for epoch in EPOCHS for variant in variants}


def budget_of(name: str) -> tuple[int, int, int]:
    if name in RULES.sites:
        return (70, 24, 8) if name == "Tree" else (240, 100, 8)
    if name in WONDERS:
        return 3000, 700, 30
    return (900, 250, 30) if name in RULES.buildings else (400, 90, 12)


def picture(model: Model, color=BLUE) -> np.ndarray:
    return np.asarray(portrait(replace(model, emblem=()), color, 32)).astype(int)


def share_that_differs(one: np.ndarray, other: np.ndarray) -> float:
    covered = (one[..., 3] > 127) | (other[..., 3] > 127)
    return (np.abs(one - other).max(axis=2) > 24)[covered].mean()


def volume(points: np.ndarray, triangles: np.ndarray) -> float:
    return np.linalg.det(points[triangles]).sum() / 6


def stands_over(mesh: Mesh, position: np.ndarray) -> bool:
    corners = mesh.frames[0][mesh.triangles, :2] - position
    following = np.roll(corners, -1, axis=1)
    turns = corners[..., 0] * following[..., 1] - corners[..., 1] * following[..., 0]
    return bool(((turns > -1e-6).all(axis=1) & (turns.sum(axis=1) > 1e-6)).any())


def test_every_type_in_every_epoch_has_three_sound_levels_within_budget():
    for name in RULES.types:
        for model in models_of(name):
            counts = [len(mesh.triangles) for mesh in model.levels]
            assert all(count <= most for count, most in zip(counts, budget_of(name), strict=True)), (name, counts)
            assert counts[0] >= counts[1] > counts[2] > 0, (name, counts)
            for mesh in model.levels:
                assert mesh.frames.dtype == np.float32 and np.isfinite(mesh.frames).all(), name
                assert mesh.triangles.max() + 1 == mesh.frames.shape[1] == len(mesh.colors), name
                assert max(clip.first + clip.count for clip in mesh.clips.values()) == len(mesh.frames), name


def test_every_unit_and_animal_has_a_look_of_its_own():
    assert set(listed_looks()) == set(MOBILE)
    assert len({ART.model(name, 0) for name in MOBILE}) == len(MOBILE)


def test_every_building_has_a_model_of_its_own():
    for name, building in RULES.buildings.items():
        assert name in PLANS or name in WONDERS or building.role in ("wall", "gate", "tower"), name


def test_buildings_can_be_told_apart_on_a_command_button_in_every_era():
    names = [name for name in RULES.buildings if name in PLANS or name in WONDERS]
    for era in ERAS:
        # Shrinking blurs the details that nobody sees at a glance.
        icons = {name: portrait(ART.model(name, era.first_epoch), BLUE, 36).reduce(3) for name in names}
        for one, other in combinations(names, 2):
            assert share_that_differs(*(np.array(icons[name], int) for name in (one, other))) > 0.55, (one, other)


def test_abilities_have_icons_of_their_own():
    icons = [np.array(portrait(ability_symbol(name), BLUE, 24), int) for name in (*ABILITY_SYMBOLS, "Meteor")]
    assert min(share_that_differs(*pair) for pair in combinations(icons, 2)) > 0.4


def test_buildings_stay_on_their_plots_and_reach_below_the_ground():
    for name, building in RULES.buildings.items():
        # A diagonal wall is cut square at the tile's corner, so its edges stand out by a part of its thickness.
        reach = building.footprint_tiles / 2 + (0.15 if name in WALLS else 0.001)
        for mesh in (mesh for model in models_of(name) for mesh in model.levels):
            assert np.abs(mesh.frames[0, :, :2]).max() <= reach, name
            assert mesh.frames[0, :, 2].min() <= -0.39, name


def test_models_are_to_scale():
    assert ART.model("Clubman", 0).height == pytest.approx(0.62, abs=0.05)
    assert ART.model("Farm", 5).height < 0.25
    assert all(1.2 <= tree.height <= 1.9 for tree in models_of("Tree"))
    for name in RULES.sites:
        assert all(np.abs(model.levels[0].frames[0, :, :2]).max() < 0.65 for model in models_of(name)), name


@pytest.mark.parametrize("name", WALLS)
def test_a_wall_reaches_the_sides_that_it_is_linked_on_and_no_others(name):
    # A gate at a bend still has both its piers, so only its straight runs leave the other sides clear.
    for links in RUNS if RULES.buildings[name].role == "gate" else [*RUNS, *BENDS]:
        for mesh in ART.model(name, 0, links).levels[:2]:
            for side, link in enumerate(WallLink):
                boundary = np.round([np.cos(side * np.pi / 4), np.sin(side * np.pi / 4)]) / 2
                assert stands_over(mesh, boundary * 0.96) == bool(links & link), (links, link)


def test_solids_are_wound_outwards():
    outline = ((0, 0), (1, 0), (0, 1))
    solids = [
        (shapes.box(1, 1, 1, STONE), 1),
        (shapes.box(1, 1, 1, STONE, (1, 0)), 1 / 2),
        (shapes.cylinder(1, 1, STONE, 4, 0), 2 / 3),
        (shapes.bipyramid(1, STONE), 4 / 3),
        (shapes.slab(outline, 1, STONE), 1 / 2),
        (shapes.slab(outline[::-1], 1, STONE), 1 / 2),
    ]
    for shape, expected in solids:
        assert volume(*shape.solids[0].full) == pytest.approx(expected)
    assert volume(*shapes.lump(1, STONE).solids[0].full) > 2


def test_a_mirrored_solid_is_still_wound_outwards():
    mesh = bake(shapes.bipyramid(1, STONE).at(y=2).paired(), 16)
    assert volume(mesh.frames[0], mesh.triangles) == pytest.approx(2 * 4 / 3)


def test_a_tight_budget_keeps_the_vital_then_the_large_and_never_half_a_pair():
    large, small = shapes.bipyramid(1, STONE), shapes.bipyramid(0.5, STONE).at(y=5).paired()
    shape = large + small + shapes.bipyramid(0.1, STONE).at(x=9).vital() + shapes.bipyramid(3, STONE).detail()
    mesh = bake(shape, 24, plain=True)
    assert len(mesh.triangles) == 16
    assert mesh.frames[0].max(axis=0) == pytest.approx((9.07, 0.71, 1), abs=0.01)


def test_whatever_is_mobile_walks_attacks_and_falls_and_gatherers_work():
    for name in MOBILE:
        works = name in RULES.units and RULES.units[name].role in ("citizen", "fisher")
        for mesh in ART.model(name, 5).levels[:2]:
            assert (EntityAction.WORK in mesh.clips) == works, name
            for action, clip in mesh.clips.items():
                frames = mesh.frames[clip.first : clip.first + clip.count]
                # The renderer rocks and banks these, so they need no moving parts.
                may_be_rigid = name in SHIPS + AIRCRAFT and action in (EntityAction.WALK, EntityAction.ATTACK)
                assert action is EntityAction.IDLE or may_be_rigid or np.ptp(frames, axis=0).max() > 0.015, (
                    name,
                    action,
                )
                if action is EntityAction.DIE:
                    assert frames[-1, :, 2].mean() < 0.85 * frames[0, :, 2].mean(), name


def test_ships_and_aircraft_are_about_as_large_as_their_rules_say():
    for name in {*SHIPS, *AIRCRAFT} - {"Naval Mine"}:
        extent = np.ptp(ART.model(name, 5).levels[0].frames[0, :, :2], axis=0).max()
        assert 0.75 <= extent / RULES.units[name].width_tiles <= 1.45, name


def test_a_ship_has_its_waterline_at_the_origin():
    for name in SHIPS:
        assert -0.15 < ART.model(name, 5).levels[0].frames[0, :, 2].min() < 0, name


@pytest.mark.parametrize(
    ("name", "action"),
    [
        ("Galley - Bronze", EntityAction.WALK),
        ("Battleship - Bismarck", EntityAction.ATTACK),
        ("Fishing Raft", EntityAction.WORK),
        ("P-51 Fighter", EntityAction.WALK),
    ],
)
def test_oars_guns_nets_and_propellers_move(name, action):
    mesh = ART.model(name, 5).levels[0]
    frames = mesh.frames[mesh.clips[action].first :][: mesh.clips[action].count]
    assert np.ptp(frames, axis=0).max() > 0.1


def test_an_aircraft_has_its_belly_at_the_origin():
    for name in AIRCRAFT:
        assert ART.model(name, 5).levels[0].frames[0, :, 2].min() == pytest.approx(0, abs=0.03), name


def test_a_rotor_turns_in_every_frame_of_hovering_flying_and_attacking():
    mesh = ART.model("Helicopter Gunship", 11).levels[0]
    for action in EntityAction.IDLE, EntityAction.WALK, EntityAction.ATTACK:
        frames = mesh.frames[mesh.clips[action].first :][: mesh.clips[action].count]
        steps = np.linalg.norm(frames - np.roll(frames, 1, axis=0), axis=2).max(axis=1)
        assert steps.min() > 0.25, action


def test_the_owners_colour_shows_on_all_that_is_owned_and_on_nothing_else():
    for name in RULES.types:
        model = ART.model(name, 5)
        for mesh in model.levels:
            level = Model((mesh,), model.height)
            share = share_that_differs(picture(level, BLUE), picture(level, YELLOW))
            if name in RULES.animals or name in RULES.sites:
                assert share == 0, name
            elif name in RULES.units:
                assert share > 0.12, name
            else:
                assert share > 0.01 or name == "Farm", name


@pytest.mark.parametrize(
    "names",
    [
        ["Citizen", "Female Citizen", "Clubman", "Long Sword", "Pikeman", "Long Bow", "Crossbow", "Musketeer"],
        ["Marine", "Machine Gun", "Bazooka", "Trench Mortar", "Flame Thrower", "Medic - Atomic", "Erwin Rommel"],
        ["Horseman", "Knight", "Chariot Archer", "War Elephant", "Ram", "Catapult", "Trebuchet", "Ballista"],
        ["Culverin", "Artillery", "Flak Halftrack", "Sherman Tank (HE)", "MkV Tank (HE)", "Hyperion", "Zeus"],
        ["Fishing Boat - Bronze", "Transport - Bronze", "Galley - Bronze", "Frigate - Bronze", "Battleship - Bronze"],
        ["Frigate - Warrington", "Cruiser - Dardo", "Battleship - Bismarck", "Carrier - Enterprise", "Sub - U-Boat"],
        ["P-51 Fighter", "ME109 Fighter/Bomber", "Typhoon Anti-Tank", "B-17 Bomber", "B-29 Bomber", "Sea King"],
        list(RULES.animals),
        list(RULES.sites),
        [name for name in RULES.buildings if name not in WALLS],
    ],
)
def test_classes_look_different(names):
    pictures = {name: picture(ART.model(name, 5)) for name in names}
    for one, other in combinations(names, 2):
        assert share_that_differs(pictures[one], pictures[other]) > 0.3, (one, other)


@pytest.mark.parametrize("name", ["Citizen", "Female Citizen", "House", "Capitol", "Barracks", "Temple"])
def test_seven_eras_look_different(name):
    pictures = [picture(model) for model in models_of(name)]
    assert len(pictures) == 7
    assert min(share_that_differs(*pair) for pair in combinations(pictures, 2)) > 0.15


def test_an_army_of_every_type_is_a_few_meshes_from_afar():
    assert len({ART.model(name, 0).levels[2] for name in RULES.units}) <= 11


def test_an_unknown_type_borrows_from_its_kin():
    units = {"Janissary": RULES.units["Musketeer"], "Serf": RULES.units["Citizen"]}
    buildings = {"Manor": RULES.buildings["House"].model_copy(update={"footprint_tiles": 3})}
    tables = {"units": units, "buildings": buildings, "animals": {"Bear": RULES.animals["Tiger"]}}
    fields = {name: getattr(RULES, name) for name in type(RULES).model_fields}
    modded = OwnArt(type(RULES)(**fields | {name: fields[name] | added for name, added in tables.items()}))
    for name, kin in (("Janissary", "Musketeer"), ("Serf", "Citizen"), ("Bear", "Tiger")):
        assert modded.model(name, 9) is ART.model(kin, 9)
    assert modded.missile("Janissary") is Missile.BULLET
    assert 1.4 < np.abs(modded.model("Manor", 9).levels[0].frames[0, :, :2]).max() <= 1.5


def test_missiles_suit_the_weapon():
    expected = {
        "Long Bow": Missile.ARROW,
        "Citizen": Missile.SPEAR,
        "Trebuchet": Missile.STONE,
        "Dragoon": Missile.BULLET,
        "Bombard": Missile.SHELL,
        "AA Missile Tower": Missile.ROCKET,
        "Flame Thrower": Missile.FLAME,
        "Tower - Laser": Missile.BEAM,
    }
    assert {name: ART.missile(name) for name in expected} == expected
    assert {ART.missile(name) for name in RULES.types} == set(Missile)


def test_a_portrait_fills_its_square_on_a_clear_ground_with_smooth_edges():
    image = portrait(ART.model("Knight", 5), BLUE, 64)
    left, top, right, bottom = image.getbbox()
    assert (image.mode, image.size) == ("RGBA", (64, 64))
    assert 56 <= max(right - left, bottom - top) <= 61
    assert len(np.unique(np.asarray(image)[..., 3])) > 2


@pytest.mark.parametrize("name", ["Battleship - Bismarck", "B-2 Bomber", "F-15 Fighter"])
def test_a_flat_model_is_more_than_a_sliver_in_its_portrait(name):
    left, top, right, bottom = portrait(ART.model(name, 11), BLUE, 64).getbbox()
    assert min(right - left, bottom - top) >= 36


def test_a_portrait_samples_the_texture_and_sees_through_its_holes():
    white = (255, 255, 255, 0)
    mesh: Mesh = bake(shapes.panel(1, 1, white) + shapes.panel(1, 1, white).at(-0.01), 4)
    in_front = mesh.frames[0, :, 0] > -0.005
    positions = np.column_stack([mesh.frames[0, :, 2] * 0.98 + 0.01, np.where(in_front, 0.25, 0.75)]).astype(np.float32)
    red, hole, green = (255, 0, 0, 255), (0, 0, 255, 0), (0, 255, 0, 255)
    textured = replace(mesh, texture=np.array([[red, hole], [green, green]], np.uint8), uvs=positions)
    pixels = picture(Model((textured,), 1))
    assert np.sign(pixels[22, 16]).tolist() == [1, 0, 0, 1]
    assert np.sign(pixels[9, 16]).tolist() == [0, 1, 0, 1]
