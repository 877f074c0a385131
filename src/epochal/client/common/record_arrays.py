"""Fast filtering and concatenation of record arrays, which NumPy's usual functions copy field by field.

Both functions may return the array that they were given, not a copy.
"""

import numpy as np
from numpy.typing import NDArray

from epochal.sim.state import Columns


def filter_records(records: Columns, is_kept: NDArray[np.bool_]) -> Columns:
    return records if is_kept.all() else records.take(np.flatnonzero(is_kept))


def concatenate_records(*parts: Columns) -> Columns:
    if len(filled := [part for part in parts if len(part)]) < 2:
        return np.ascontiguousarray((filled or parts)[0])
    return np.concatenate([np.ascontiguousarray(part).view(np.uint8) for part in filled]).view(parts[0].dtype)
