import os

import pytest

from lastro.core.job_count import default_jobs
from lastro.lab import BadInputError


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_only_the_cores_that_may_be_used_count(monkeypatch):
    monkeypatch.delenv("LASTRO_JOBS")
    cores = os.sched_getaffinity(0)
    assert default_jobs() == len(cores)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert default_jobs() == 1
    finally:
        os.sched_setaffinity(0, cores)


def test_the_variable_replaces_the_default(monkeypatch):
    monkeypatch.setenv("LASTRO_JOBS", " 7 ")
    assert default_jobs() == 7
    for bad in ("0", "-1", "many", "1.5"):
        monkeypatch.setenv("LASTRO_JOBS", bad)
        with pytest.raises(BadInputError, match=r"LASTRO_JOBS: .* is not a number of processes"):
            default_jobs()
