"""The default number of worker processes."""

import os

from lastro.core.errors import BadInputError
from lastro.core.names import quote

JOBS_VARIABLE = "LASTRO_JOBS"


def default_jobs() -> int:
    """One for each core that this process may use, which in a container or a batch job is not all of them."""
    if given := os.environ.get(JOBS_VARIABLE, "").strip():
        if not (given.isdecimal() and len(given) < 10 and int(given)):
            raise BadInputError(f"{quote(given)} is not a number of processes; write 1 or more", file=JOBS_VARIABLE)
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
