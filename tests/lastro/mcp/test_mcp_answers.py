"""Answers of any shape fit, and lose nothing for good."""

import io
import json
import random

import pytest
from PIL import Image

from lastro.mcp import answers
from lastro.mcp.answers import ANSWER_BYTES_MAX, MoreArguments, encode_within_limit, read_more
from lastro.mcp.screenshots import SIDE_PIXELS_MAX, read_picture

SHAPES = {
    "text": 'é"\n\udc80' * 9_000,
    "numbers": list(range(12_000)),
    "members": {f"a/{number}~": number for number in range(4_000)},
    "long items": [{"log": "x" * 30_000, "rows": list(range(5_000))}] * 4,
    "long members": {f"m{number}": "y" * 700 for number in range(90)},
    "lists of lists": [[["z" * 400] * 6] * 6] * 6,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_fits_and_keeps_its_verdict_and_each_cut_goes_on(tmp_path, shape):
    document = {"found": SHAPES[shape], "verdict": "fail", "reason": "short"}
    text = encode_within_limit(document, tmp_path)
    answer = json.loads(text)
    assert ANSWER_BYTES_MAX / 2 < len(text.encode()) <= ANSWER_BYTES_MAX
    assert (answer["verdict"], answer["reason"]) == ("fail", "short")
    assert answer["left_out"]["cuts"] and "cuts_not_listed" not in answer["left_out"]
    for cut in answer["left_out"]["cuts"]:
        whole, shown = (items(each, cut["at"]) for each in (document, answer))
        assert (cut["skip"], cut["omitted"]) == (len(shown), len(whole) - len(shown))
        text = read_more(MoreArguments(answer=answer["left_out"]["answer"], at=cut["at"], skip=cut["skip"]), tmp_path)
        assert len(text.encode()) <= ANSWER_BYTES_MAX
        first = items(json.loads(text), "/value")[0]
        assert first == whole[cut["skip"]] or isinstance(first, list | dict)


def items(value, pointer):
    for step in pointer.split("/")[1:]:
        value = value[int(step) if isinstance(value, list) else step]
    return list(value)


def test_what_failed_is_not_what_is_cut(tmp_path):
    measures = {f"m{number}": {"within": number != 1_999} for number in range(2_000)}
    files = [{"path": number, "ok": number != 1_999} for number in range(2_000)]
    answer = json.loads(encode_within_limit({"measures": measures, "files": files}, tmp_path))
    assert (answer["measures"]["m1999"], answer["files"][0]["path"]) == ({"within": False}, 1_999)


def test_few_answers_are_kept_and_one_that_cannot_be_still_comes(tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "ANSWERS_KEPT", 2)
    for _ in range(4):
        encode_within_limit(SHAPES["members"], tmp_path)
    assert len(list(tmp_path.glob(".lastro/answers/*"))) == 2
    assert (
        "could not be kept"
        in json.loads(encode_within_limit(SHAPES["members"], tmp_path / "absent"))["left_out"]["how"]
    )


def test_a_large_picture_is_made_smaller(tmp_path):
    Image.frombytes("RGB", (2_000, 400), random.Random(1).randbytes(2_400_000)).save(tmp_path / "noise.png")
    content, kind = read_picture(tmp_path / "noise.png")
    assert (kind, Image.open(io.BytesIO(content)).width) == ("image/jpeg", SIDE_PIXELS_MAX)
