"""The benchmarks' verdicts, where those do not depend on a clock."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lastro.originals.zero_ad.installation import PROGRAM_VARIABLE, find_program

BENCHMARKS = Path(__file__).parents[4] / "benchmarks"


def benchmark(name, *arguments, **environment):
    command = [sys.executable, BENCHMARKS / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("name", ["melee_cpu.py", "zero_ad_templates.py"])
def test_without_the_game_a_benchmark_is_inconclusive(name, tmp_path):
    done = benchmark(name, "--tuning", "scenario", **{PROGRAM_VARIABLE: str(tmp_path / "absent")})
    assert done.returncode == 3
    assert done.stderr.startswith("0 A.D. was not found")


@pytest.mark.excused
@pytest.mark.skipif(not find_program(), reason="needs 0 A.D.; see docs/case-studies/zero-ad.md")
def test_the_fitted_tuning_agrees_with_the_templates_and_an_unfitted_one_does_not():
    fitted, unfitted = benchmark("zero_ad_templates.py"), benchmark("zero_ad_templates.py", "--tuning", "scenario")
    assert (fitted.returncode, unfitted.returncode) == (0, 1)
    assert "jobs.wood.load 15 10 +50.00%" in " ".join(unfitted.stdout.split())
