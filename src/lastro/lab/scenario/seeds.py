"""Parses the `--seeds` option."""

import re

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.scenario.model import SEED_MAX

SEEDS_MAX = 1_000


def parse_seeds(text: str) -> list[int]:
    """`5` is the seeds 1 to 5, as is `1-5`. `3,7` is those two."""
    spans = [re.fullmatch(r"\s*([0-9]{1,19})(?:\s*-\s*([0-9]{1,19}))?\s*", part) for part in text.split(",")]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if len(spans) == 1 and spans[0] and spans[0][2] is None:
        ranges = [range(1, ranges[0].stop)]
    if len(ranges) < len(spans) or any(each.start >= each.stop or each.stop > SEED_MAX + 1 for each in ranges):
        raise BadInputError(f"{quote(text)} names no seeds; write a count such as 5, or 1-5, or 3,7", file="--seeds")
    if sum(each.stop - each.start for each in ranges) > SEEDS_MAX:
        raise BadInputError(f"{quote(text)} is more than {SEEDS_MAX:,} seeds; use fewer", file="--seeds")
    return list(dict.fromkeys(seed for each in ranges for seed in each))
