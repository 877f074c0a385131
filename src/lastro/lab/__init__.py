"""The scenario lab: scenario, engine, trace, measures, verdict."""

from typing import TYPE_CHECKING

from lastro.core.errors import BadInputError, EngineError
from lastro.core.lazy import imported_on_use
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
from lastro.lab.windows import Control, Form, Input, Interface, View, Window

if TYPE_CHECKING:
    from lastro.lab.experiment import load_request
    from lastro.lab.recording import measure_recording
    from lastro.lab.result import Result
    from lastro.lab.runner import run_scenario
    from lastro.lab.trace import Trace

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
    "Result": "result",
    "Trace": "trace",
    "load_request": "experiment",
    "measure_recording": "recording",
    "run_scenario": "runner",
}

if not TYPE_CHECKING:
    # An engine's interface must be cheap to import.
    __getattr__ = imported_on_use(__name__, _MODULES)
