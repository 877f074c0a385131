from itertools import combinations

import numpy as np
import pytest

from epochal.client.world.player_colors import COLOR_NAMES, NATURE_COLOR, PALETTES, choose_colors, player_colors

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
DEFICIENCIES = {
    "none": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
RGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(color, deficiency):
    seen = (DEFICIENCIES[deficiency] @ (np.array(color) / 255) ** 2.2).clip(0.002, 1)
    x, y, z = np.cbrt(RGB_TO_XYZ @ seen / RGB_TO_XYZ.sum(axis=1))
    return np.array([116 * y, 500 * (x - y), 200 * (y - z)])


def least_difference(palette, deficiency):
    seen = [cielab(color, deficiency) for color in PALETTES[palette].values()]
    return min(np.linalg.norm(one - other) for one, other in combinations(seen, 2))


@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_the_colour_blind_can_tell_apart_every_pair_in_their_palette(deficiency):
    assert tuple(PALETTES["colour-blind"]) == COLOR_NAMES
    assert least_difference("colour-blind", deficiency) > 20


def test_they_cannot_in_the_standard_palette():
    assert least_difference("standard", "deuteranopia") < 15


def test_a_player_that_is_named_after_a_colour_has_it():
    assert choose_colors(["Ann", "Red", "blue"]) == ["yellow", "red", "blue"]


def test_a_choice_outranks_a_name():
    assert choose_colors(["red", "Ann", "green"], {"Ann": "red", "green": "pink"}) == ["blue", "red", "pink"]


def test_shades_are_by_player_number():
    assert player_colors(["red"], "colour-blind")[:3] == (NATURE_COLOR, PALETTES["colour-blind"]["red"], NATURE_COLOR)
