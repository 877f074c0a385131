"""Confidence intervals. SciPy is imported on use, because it is slow to import and most measures do not vary."""

import math
import statistics
from collections.abc import Sequence

CONFIDENCE = 0.95


def margin_of_mean(values: Sequence[float]) -> float:
    """Half the width of Student's t interval for the mean."""
    if len(set(values)) < 2:
        return 0
    from scipy.special import stdtrit

    return float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2)) * statistics.stdev(values) / math.sqrt(len(values))


def proportion_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's interval for a proportion. It does not shrink to a point when all the trials agree."""
    # SciPy has this too, in a module that takes most of a second to import.
    z = statistics.NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (hits + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4) / (trials + z**2)
    return 0.0 if hits == 0 else centre - margin, 1.0 if hits == trials else centre + margin
