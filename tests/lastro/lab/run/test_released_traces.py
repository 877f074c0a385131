"""The traces of the first release have no stored output or dependencies, and are read without conversion."""

import shutil
from pathlib import Path

from lastro.lab import Trace, measure_recording

RELEASED = Path(__file__).parents[3] / "verdicts" / "released"


def test_a_released_trace_is_measured_from_its_events(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "released"))
    end = Trace("recordings/odd").read_end()
    assert (end.output, end.dependencies, end.gauges) == (None, None, {"exit_status": 4})
    result = measure_recording("scenarios/odd.json", "recordings/odd")
    assert (result.verdict, result.measures) == ("pass", {"cents": 60})
