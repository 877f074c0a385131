"""What every probe offers."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple, Protocol

from lastro.explore.features import Feature, Features
from lastro.lab.generators.unusual import Constants
from lastro.lab.plain_programs.runner import ProgramInput, ProgramRunner
from lastro.lab.program_output import ProgramOutput


class ProbedRun(NamedTuple):
    """One run of a program, and what a probe saw of it."""

    output: ProgramOutput
    features: Features = frozenset()
    compared: Callable[[Collection[Feature]], Constants] = lambda _known: Constants()
    """Gives the constants of the run's comparisons that have not gone every way, among all the known features."""


class Probe(Protocol):
    """Runs a program with instrumentation."""

    def run(self, runner: ProgramRunner, given: ProgramInput, scratch: Path) -> ProbedRun:
        """`scratch` is an empty folder."""
