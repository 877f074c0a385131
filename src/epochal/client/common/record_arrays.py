"""Quick ways with arrays of records. NumPy's usual ones copy field by field.

Each may hand back the very array that it was given.
"""

import numpy as np
from numpy.typing import NDArray

from epochal.sim.state import Columns


def where(records: Columns, is_kept: NDArray[np.bool_]) -> Columns:
    return records if is_kept.all() else records.take(np.flatnonzero(is_kept))


def joined(*parts: Columns) -> Columns:
    if len(filled := [part for part in parts if len(part)]) < 2:
        return np.ascontiguousarray((filled or parts)[0])
    return np.concatenate([np.ascontiguousarray(part).view(np.uint8) for part in filled]).view(parts[0].dtype)
