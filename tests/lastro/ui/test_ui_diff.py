"""Pictures, compared control by control."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lastro.lab import BadInputError
from lastro.ui.diff import diff
from lastro.ui.page import DIFFERING, write_page
from lastro.ui.pictures import keep_pictures

KEPT = Path("kept")


@pytest.fixture(autouse=True)
def baseline(guide, folder):
    keep_pictures(guide(), (), KEPT, size=(400, 300))


def named(found):
    return {problem["control"] for problem in found.to_json()["problems"]}


def test_an_unchanged_interface_passes(guide):
    found = diff(guide(), KEPT)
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
        ("form astray", "help"),
    ],
)
def test_a_fault_names_its_control_and_no_other(guide, fault, control):
    assert named(diff(guide(fault), KEPT)) == {control}


@pytest.mark.parametrize("mask", ["Sale/Clear", "*/cl*", "190,70,80,20"])
def test_a_mask_hides_what_it_covers_and_no_more(guide, mask):
    assert diff(guide("wrong colour"), KEPT, masks=[mask]).verdict == "pass"
    assert named(diff(guide("wrong text"), KEPT, masks=[mask])) == {"sale/pay"}


def test_masks_that_leave_nothing_prove_nothing(guide):
    assert diff(guide(), KEPT, ["idle"], masks=["sale"]).verdict == "inconclusive"


def test_the_threshold_is_for_a_pixel_and_the_tolerance_for_a_control(guide):
    assert [diff(guide("faded"), KEPT, threshold=each).verdict for each in (8, 9)] == ["fail", "pass"]
    assert [diff(guide("wrong text"), KEPT, tolerance_percent=each).verdict for each in (1, 10)] == ["fail", "pass"]


def test_a_screenshot_from_elsewhere_gives_the_size_and_is_compared_whole(guide):
    [file] = keep_pictures(guide(), ["help"], Path("whole"), size=(500, 400), whole=True)
    Image.open(file).convert("RGB").save("original.bmp")
    assert diff(guide(), Path("original.bmp"), ["help"]).verdict == "pass"
    assert named(diff(guide("wrong text"), Path("original.bmp"), ["help"])) == {"sale/pay"}


def test_a_screen_that_is_not_reached_is_inconclusive(guide):
    found = diff(guide("dead help"), KEPT)
    assert (found.verdict, len(found.screens)) == ("inconclusive", 2)


def test_the_page_holds_reference_actual_and_difference(guide):
    write_page(diff(guide("wrong colour"), KEPT, ["idle"]), Path("page.html"))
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
        (".", {}, "cut.png: is of no screen of kiosk"),
    ],
)
def test_bad_input_gets_one_message(guide, reference, options, message):
    Path("cut.png").write_bytes((KEPT / "idle.png").read_bytes()[:900])
    with pytest.raises(BadInputError, match=message):
        diff(guide(), Path(reference), **options)
