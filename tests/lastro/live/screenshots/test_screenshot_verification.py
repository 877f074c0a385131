"""Verify the picture, not its name: each kind of contaminated screenshot is refused, and a good one is not."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lastro.live.screenshots.verification import CapturedFrame, FrameHistory, find_problem
from lastro.live.screenshots.window_info import CoveringWindow, Rectangle, WindowInfo

SIZE = 200, 100
SCREEN = Rectangle(0, 0, 640, 480)
WINDOW = WindowInfo(Rectangle(50, 40, *SIZE), (SCREEN,))
COUNTER = Rectangle(0, 0, 20, 10)
CORNER = Rectangle(150, 50, 50, 50)
COVERED = replace(WINDOW, covers=(CoveringWindow(Rectangle(200, 90, 300, 300), "Mail", 77),))


def scene(*patches):
    picture = Image.linear_gradient("L").resize(SIZE).convert("RGB")
    for rectangle, colour in patches:
        picture.paste(colour, Rectangle(*rectangle).edges)
    return picture


def problems(*frames):
    history, found = FrameHistory(), []
    for frame in frames:
        found.append(find_problem(frame, SIZE, [COUNTER], history))
        history = history.after(frame, found[-1])
    return found


def test_a_good_picture_has_no_problem():
    assert problems(CapturedFrame(WINDOW, scene(), 0)) == [None]


@pytest.mark.parametrize(
    ("window", "words"),
    [
        (None, "no window"),
        (replace(WINDOW, is_minimised=True), "minimised"),
        (replace(WINDOW, area=Rectangle(-50, 40, *SIZE)), "25% of the window is off screen"),
        (replace(WINDOW, area=Rectangle(900, 40, *SIZE)), "100% of the window is off screen"),
        (COVERED, "12% of the window is covered by the window 'Mail' of process 77;"),
        (replace(COVERED, covers=COVERED.covers * 2), "12% of the window is covered by the window 'Mail' of"),
        (
            replace(WINDOW, covers=(CoveringWindow(Rectangle(249, 139, 9, 9)),)),
            "under 1% of the window is covered by another",
        ),
    ],
)
def test_good_pixels_do_not_excuse_a_bad_window(window, words):
    assert words in find_problem(CapturedFrame(window, scene(), 0))


def test_a_window_that_only_touches_it_does_not_cover_it():
    assert (
        find_problem(CapturedFrame(replace(WINDOW, covers=(CoveringWindow(Rectangle(250, 40, 99, 99)),)), scene(), 0))
        is None
    )


def test_it_may_span_two_screens_but_not_a_gap_between_them():
    left = Rectangle(-500, 0, 600, 480)
    assert find_problem(CapturedFrame(replace(WINDOW, screens=(left, Rectangle(100, 0, 640, 480))), scene(), 0)) is None
    stepped = replace(WINDOW, screens=(left, Rectangle(100, 90, 640, 480)))
    assert "38% of the window is off screen" in find_problem(CapturedFrame(stepped, scene(), 0))


def test_the_wrong_size():
    assert "200x100 and not 200x101" in find_problem(CapturedFrame(WINDOW, scene(), 0), (200, 101))


@pytest.mark.parametrize("patches", [[], [(COUNTER, "red")], [((90, 50, 4, 4), "red")]], ids=str)
def test_blank_in_any_colour_even_with_a_counter_or_a_pointer(patches):
    assert "blank (#102030)" in problems(CapturedFrame(WINDOW, scene(((0, 0, *SIZE), "#102030"), *patches), 0))[0]


def test_a_small_thing_on_a_plain_ground_is_not_blank():
    assert find_problem(CapturedFrame(WINDOW, scene(((0, 0, *SIZE), "black"), ((90, 50, 5, 5), "blue")), 0)) is None


def test_ignoring_everything_verifies_nothing():
    assert "nothing to verify" in find_problem(CapturedFrame(WINDOW, scene(), 0), ignore=[Rectangle(-5, -5, 999, 999)])


def test_stale_needs_time_to_have_passed_and_stays_stale_until_a_pixel_changes():
    counted, moved = scene((COUNTER, "red")), scene(((20, 0, 1, 1), "red"))
    shots = (scene(), 1), (scene(), 1), (counted, 2.5), (counted, 2.5), (moved, 2.5)
    first, paused, stale, again, fresh = problems(*(CapturedFrame(WINDOW, *shot) for shot in shots))
    assert (first, paused, fresh) == (None, None, None)
    assert "stale" in stale
    assert "from 1 s to 2.5 s" in stale
    assert again == stale


def test_a_cover_that_came_and_went_does_not_hide_staleness():
    frames = (
        CapturedFrame(WINDOW, scene(), 1),
        CapturedFrame(COVERED, scene((CORNER, "red")), 2),
        CapturedFrame(WINDOW, scene(), 3),
    )
    assert "stale" in problems(*frames)[2]


@pytest.mark.parametrize("time_s", [1, 2])
@pytest.mark.parametrize("erased", [[], [(CORNER, "black")]], ids=["left behind", "erased"])
def test_what_was_covered_must_be_drawn_again(erased, time_s):
    mail = (CORNER, "white"), ((160, 60, 30, 2), "blue")
    frames = (
        CapturedFrame(COVERED, scene(*mail), 1),
        CapturedFrame(WINDOW, scene(*mail, *erased), time_s),
        CapturedFrame(WINDOW, scene(), 2),
    )
    _, scarred, healed = problems(*frames)
    assert "has not drawn it again" in scarred
    assert healed is None


def test_a_flat_patch_of_the_programs_own_is_believed():
    sea, covered = (CORNER, "blue"), CapturedFrame(COVERED, scene((CORNER, "white")), 1)
    assert problems(CapturedFrame(WINDOW, scene(sea), 1), covered, CapturedFrame(WINDOW, scene(sea), 1))[2] is None
    assert problems(covered, CapturedFrame(WINDOW, scene(sea, ((50, 50, 3, 3), "red")), 2))[1] is None


rectangles = st.builds(Rectangle, *[st.integers(-6, 6)] * 2, *[st.integers(1, 9)] * 2)


@given(rectangles, st.lists(rectangles, max_size=4))
def test_cutting_rectangles_agrees_with_counting_pixels(whole, holes):
    def points(rectangles):
        return [(x + i, y + j) for x, y, width, height in rectangles for i in range(width) for j in range(height)]

    assert sorted(points(whole.without(holes))) == sorted(set(points([whole])) - set(points(holes)))
