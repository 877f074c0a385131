import json
import os
from pathlib import Path

import pytest

from lastro.core.job_count import default_jobs
from lastro.core.workspace import find_workspace
from lastro.lab import BadInputError, Trace
from lastro.lab.execution import suite
from lastro.lab.run.experiment import Options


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


@pytest.mark.parametrize(("alone_s", "is_here"), [(600, True), (0, False)])
def test_a_plain_program_gets_workers_only_once_it_is_slow(bench, monkeypatch, need, alone_s, is_here):
    need("sh")
    monkeypatch.setattr(suite, "ALONE_S", alone_s)
    bench.save("lastro.toml", """engines.parent.run = ["sh", "-c", "echo $PPID"]""")
    for name in "ab":
        bench.save(f"scenarios/{name}.json", json.dumps({"tuning": "production"}))
    assert suite.run_suite([Path("scenarios")], Options(find_workspace())).verdict == "pass"
    assert [int(Trace(f"runs/{name}").read_output().stdout) == os.getpid() for name in "ab"] == [is_here] * 2
