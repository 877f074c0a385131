"""The compile cache, on a small package of its own so that each compile takes a moment."""

import os
import shutil
import subprocess
import sys

import pytest

PROGRAM = """
import epochal, sys
epochal.__path__.append(".")
from epochal.outer import answer
from epochal.sim.kernel.runtime.compiler import load_systems
load_systems(lambda what, done, total: print(what, file=sys.stderr), lazily="lazily" in sys.argv)
assert answer.run is not answer.function
print(answer(20))
"""
OUTER = """
from epochal.middle import double_and_add
from epochal.sim.kernel.runtime.compiler import system

@system
def answer(number: int) -> int:
    return double_and_add(number)
"""
MIDDLE = """
from epochal.inner import ADDED

def double_and_add(number: int) -> int:
    return 2 * number + ADDED
"""


@pytest.fixture
def answer(tmp_path):
    for name, source in {"outer": OUTER, "middle": MIDDLE, "inner": "ADDED = 1"}.items():
        (tmp_path / f"{name}.py").write_text(source)

    def run(cache=tmp_path / "cache", folder=tmp_path, how="at once"):
        environment = os.environ | {"EPOCHAL_CACHE": str(cache)}
        done = subprocess.run(
            [sys.executable, "-B", "-c", PROGRAM, how], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return int(done.stdout), "Compiling" in done.stderr

    return run


def test_an_edit_two_imports_away_is_compiled_and_nothing_else_is(answer, tmp_path):
    assert answer() == (41, True)
    assert answer() == (41, False)
    (tmp_path / "inner.py").write_text("ADDED = 2")
    assert answer() == (42, True)


def test_a_file_that_is_only_touched_is_not_compiled_again(answer, tmp_path):
    answer()
    os.utime(tmp_path / "outer.py", (0, 0))
    assert answer() == (41, False)


def test_another_checkout_shares_the_compile(answer, tmp_path):
    answer()
    other = shutil.copytree(tmp_path, tmp_path / "other", ignore=shutil.ignore_patterns("cache", "other"))
    assert answer(folder=other) == (41, False)


@pytest.mark.parametrize(
    ("damage", "how"),
    [(os.remove, "at once"), *((lambda path: path.write_bytes(b"rubbish"), how) for how in ("at once", "lazily"))],
)
def test_a_cache_that_was_cleaned_or_damaged_is_made_again(answer, tmp_path, damage, how):
    answer(how=how)
    files = list((tmp_path / "cache").rglob("*.nb?"))
    assert files
    for file in files:
        damage(file)
    assert answer(how=how)[0] == 41
    shutil.rmtree(tmp_path / "cache")
    assert answer() == (41, True)


def test_a_cached_source_that_was_cut_short_is_made_again(answer, tmp_path):
    answer()
    (source,) = (tmp_path / "cache").glob("*/outer-*/source.py")
    source.write_text(OUTER.partition("number")[0])
    assert answer() == (41, True)


def test_a_cache_that_cannot_be_written_is_named(answer, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(AssertionError, match="set EPOCHAL_CACHE"):
        answer(cache=tmp_path / "file")
