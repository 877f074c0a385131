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
    from scipy.stats import binomtest

    interval = binomtest(hits, trials).proportion_ci(CONFIDENCE, method="wilson")
    return float(interval.low), float(interval.high)
