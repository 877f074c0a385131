"""Pipelines: take a legacy system's files apart, and prove by writing them back that they were understood."""

from lastro.core.errors import BadInputError
from lastro.pipelines.collection import File
from lastro.pipelines.commands.run import run
from lastro.pipelines.commands.validate import validate
from lastro.pipelines.export_folder import Output
from lastro.pipelines.fields import Field, FormatError
from lastro.pipelines.layout import (
    Checked,
    Constant,
    Counted,
    Filling,
    Numbers,
    Opaque,
    Repeated,
    Text,
    count_of,
    record,
)
from lastro.pipelines.parallel import Options
from lastro.pipelines.pipeline import Archive, Member, Parsed, Pipeline, Product, Suite, Wrapper

__all__ = [
    "Archive",
    "BadInputError",
    "Checked",
    "Constant",
    "Counted",
    "Field",
    "File",
    "Filling",
    "FormatError",
    "Member",
    "Numbers",
    "Opaque",
    "Options",
    "Output",
    "Parsed",
    "Pipeline",
    "Product",
    "Repeated",
    "Suite",
    "Text",
    "Wrapper",
    "count_of",
    "record",
    "run",
    "validate",
]
