"""The demo's second half: a comparison with a bundled recording, a fit, and the comparison again."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lastro.compare.fit.fitting import DEFAULT_NAME, fit_tuning
from lastro.compare.fit.outcome import Fit
from lastro.compare.suite import Fidelity, compare_all
from lastro.core.documents import Document
from lastro.lab.engine import ReportProgress
from lastro.lab.experiment import Options

RECIPE = Path("demo-fit", "fit.toml")
"""Beside the demo's scenario. Its folder holds the recording."""


class Recipe(Document):
    scenario: str
    tuning: str
    vary: list[str]


@dataclass(frozen=True)
class FitDemo:
    before: Fidelity
    fit: Fit
    after: Fidelity

    def to_json(self) -> dict[str, Any]:
        return {name: part.to_json() for name, part in vars(self).items()}


def run_fit_demo(engine: str, beside: Path, out: Path, report: ReportProgress) -> FitDemo | None:
    """None if the engine brings no recording."""
    folder = beside.parent / RECIPE.parent
    if not folder.is_dir():
        return None
    recipe = Recipe.read(beside.parent / RECIPE)
    sides = ([folder / recipe.scenario], str(folder), engine)
    options = Options(workspace=None, tuning=str(folder / recipe.tuning))
    before = compare_all(*sides, options)
    fit = fit_tuning(*sides, options, recipe.vary, out / DEFAULT_NAME, report=report)
    return FitDemo(before, fit, compare_all(*sides, replace(options, tuning=str(out / DEFAULT_NAME))))
