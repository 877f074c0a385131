from contextlib import chdir

import pytest
from program_pair import ProgramPair

from epochal.sim.kernel.runtime import compiler
from lastro.lab.protocol.running_engines import close_programs
from lastro.loop import check_worker, fresh_judgement
from lastro.loop.checks import process as check_process
from lastro.loop.setup import nondeterminism


@pytest.fixture
def pair(tmp_path, monkeypatch, need):
    need("sh"), need("git")
    (tmp_path / "the workspace").mkdir()
    monkeypatch.chdir(tmp_path / "the workspace")
    # Run folders go into a cache of the test's own. The compiled game stays, since compiling it takes a minute.
    monkeypatch.setenv("EPOCHAL_CACHE", str(compiler.cache_folder().parent))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(nondeterminism, "RUN_INTERVAL_S", 0)
    return ProgramPair(tmp_path / "the workspace")


@pytest.fixture
def in_this_process(monkeypatch):
    """Copies are measured without starting another Python."""

    def run_checks(root, order, **_):
        close_programs()
        with chdir(root):
            return list(check_worker._checks(order)), True

    def call_in_child(function, *arguments, cwd, **_):
        with chdir(cwd):
            return function(*arguments)

    monkeypatch.setattr(check_process, "run_checks", run_checks)
    monkeypatch.setattr(fresh_judgement, "call_in_child", call_in_child)
