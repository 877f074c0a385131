"""Quick ways with arrays of records. NumPy's usual ones copy field by field, which takes ten times as long."""

import numpy as np
from numpy.typing import NDArray

from epochal.sim.state import Columns


def where(records: Columns, is_kept: NDArray[np.bool_]) -> Columns:
    return records if is_kept.all() else records.take(np.flatnonzero(is_kept))


def joined(*parts: Columns) -> Columns:
    return np.concatenate([np.ascontiguousarray(part).view(np.uint8) for part in parts]).view(parts[0].dtype)
