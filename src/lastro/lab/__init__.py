"""The scenario lab: runs a scenario on an engine, writes its trace, computes its measures and gives a verdict.

This module exports the public API for writing an engine and for running scenarios from Python.
"""

from typing import TYPE_CHECKING

from lastro.core.errors import BadInputError, EngineError
from lastro.core.lazy_imports import lazy_getattr
from lastro.lab.engine import (
    Advice,
    Adviser,
    Batch,
    Dependent,
    Description,
    Engine,
    Field,
    Frame,
    GaugeValue,
    Inventor,
    Plan,
    Presenter,
    ReportProgress,
    Request,
    Run,
    Schemas,
    Subjects,
    Timeline,
    Tuning,
    TuningReader,
    Windowed,
)
from lastro.lab.ui_model import Control, Form, Input, Interface, View, Window

if TYPE_CHECKING:
    from lastro.lab.run.experiment import load_request
    from lastro.lab.run.recorded_run import measure_recording
    from lastro.lab.run.result import Result
    from lastro.lab.run.runner import run_scenario
    from lastro.lab.trace.file import Trace

__all__ = [
    "Advice",
    "Adviser",
    "BadInputError",
    "Batch",
    "Control",
    "Dependent",
    "Description",
    "Engine",
    "EngineError",
    "Field",
    "Form",
    "Frame",
    "GaugeValue",
    "Input",
    "Interface",
    "Inventor",
    "Plan",
    "Presenter",
    "ReportProgress",
    "Request",
    "Result",
    "Run",
    "Schemas",
    "Subjects",
    "Timeline",
    "Trace",
    "Tuning",
    "TuningReader",
    "View",
    "Window",
    "Windowed",
    "load_request",
    "measure_recording",
    "run_scenario",
]

_MODULES = {
    "Result": "run.result",
    "Trace": "trace.file",
    "load_request": "run.experiment",
    "measure_recording": "run.recorded_run",
    "run_scenario": "run.runner",
}

if not TYPE_CHECKING:
    # Imported lazily, so that an engine can import the interface without loading the runner.
    __getattr__ = lazy_getattr(__name__, _MODULES)
