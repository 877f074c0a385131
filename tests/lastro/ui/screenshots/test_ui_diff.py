"""Pictures, compared control by control."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lastro.lab import BadInputError
from lastro.ui.screenshots.diff import diff
from lastro.ui.screenshots.page import DIFFERING, write_page
from lastro.ui.screenshots.pictures import save_baseline

KEPT = Path("kept")


@pytest.fixture(autouse=True)
def baseline(navigator, folder):
    save_baseline(navigator(), (), KEPT, size=(400, 300))


def named(found):
    return {problem["control"] for problem in found.to_json()["problems"]}


def test_an_unchanged_interface_passes(navigator):
    found = diff(navigator(), KEPT)
    assert (found.verdict, [each.screen for each in found.screens]) == ("pass", ["idle", "basket", "help"])


@pytest.mark.parametrize(
    ("fault", "control"),
    [
        ("wrong colour", "sale/clear"),
        ("wrong text", "sale/pay"),
        ("missing", "sale/return"),
        ("extra", "sale/advert"),
        ("misplaced", "sale/pay"),
        ("covered", "sale/clear"),
        ("misplaced form", "help"),
    ],
)
def test_a_fault_names_its_control_and_no_other(navigator, fault, control):
    assert named(diff(navigator(fault), KEPT)) == {control}


@pytest.mark.parametrize("mask", ["Sale/Clear", "*/cl*", "190,70,80,20"])
def test_a_mask_hides_what_it_covers_and_no_more(navigator, mask):
    assert diff(navigator("wrong colour"), KEPT, masks=[mask]).verdict == "pass"
    assert named(diff(navigator("wrong text"), KEPT, masks=[mask])) == {"sale/pay"}


def test_masks_that_leave_nothing_prove_nothing(navigator):
    assert diff(navigator(), KEPT, ["idle"], masks=["sale"]).verdict == "inconclusive"


def test_the_threshold_is_for_a_pixel_and_the_tolerance_for_a_control(navigator):
    assert [diff(navigator("faded"), KEPT, threshold=each).verdict for each in (8, 9)] == ["fail", "pass"]
    assert [diff(navigator("wrong text"), KEPT, tolerance_percent=each).verdict for each in (1, 10)] == ["fail", "pass"]


def test_a_screenshot_from_elsewhere_gives_the_size_and_is_compared_whole(navigator):
    [file] = save_baseline(navigator(), ["help"], Path("whole"), size=(500, 400), whole=True)
    Image.open(file).convert("RGB").save("original.bmp")
    assert diff(navigator(), Path("original.bmp"), ["help"]).verdict == "pass"
    assert named(diff(navigator("wrong text"), Path("original.bmp"), ["help"])) == {"sale/pay"}


def test_a_screen_that_is_not_reached_is_inconclusive(navigator):
    found = diff(navigator("dead help"), KEPT)
    assert (found.verdict, len(found.screens)) == ("inconclusive", 2)


def test_the_page_contains_reference_actual_and_difference(navigator):
    write_page(diff(navigator("wrong colour"), KEPT, ["idle"]), Path("page.html"))
    page = Path("page.html").read_text()
    addresses = re.findall(r'(?:src|href)="([^"#][^"]*)"', page)
    reference, actual, difference, *close_ups = (
        np.asarray(Image.open(io.BytesIO(base64.b64decode(each.removeprefix("data:image/png;base64,")))))
        for each in addresses
    )
    assert [tuple(each[72, 260]) for each in (reference, actual, difference)] == [
        (255, 255, 255),
        (255, 192, 203),
        DIFFERING,
    ]
    rows, columns = np.nonzero((difference == DIFFERING).all(axis=2))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (190, 70, 269, 89)
    assert len(close_ups) == 3
    assert "sale/clear" in page


@pytest.mark.parametrize(
    ("reference", "options", "message"),
    [
        ("nowhere", {}, "nowhere: no such file or folder"),
        ("kept/idle.png", {"screens": ["idle", "help"]}, "is a picture of one screen"),
        ("kept", {"masks": ["sale/claer"]}, "--mask: 'sale/claer' covers nothing; did you mean 'sale/clear'"),
        ("cut.png", {"screens": ["idle"]}, "cut.png: cannot be read"),
        (".", {}, "cut.png: matches no screen of kiosk"),
    ],
)
def test_bad_input_gets_one_message(navigator, reference, options, message):
    Path("cut.png").write_bytes((KEPT / "idle.png").read_bytes()[:900])
    with pytest.raises(BadInputError, match=message):
        diff(navigator(), Path(reference), **options)
