import json
import os
from pathlib import Path

import pytest

from lastro.core.workspace import find_workspace
from lastro.lab import Trace
from lastro.lab.execution import suite
from lastro.lab.run.experiment import RunOptions


@pytest.mark.parametrize(("in_process_s", "is_here"), [(600, True), (0, False)])
def test_a_plain_program_gets_workers_only_once_it_is_slow(bench, monkeypatch, need, in_process_s, is_here):
    need("sh")
    monkeypatch.setattr(suite, "IN_PROCESS_S", in_process_s)
    bench.save("lastro.toml", """engines.parent.run = ["sh", "-c", "echo $PPID"]""")
    for name in "ab":
        bench.save(f"scenarios/{name}.json", json.dumps({"tuning": "production"}))
    assert suite.run_suite([Path("scenarios")], RunOptions(find_workspace())).verdict == "pass"
    assert [int(Trace(f"runs/{name}").read_output().stdout) == os.getpid() for name in "ab"] == [is_here] * 2
