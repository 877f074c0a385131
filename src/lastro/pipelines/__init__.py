"""Pipelines: parse a legacy system's files, export them, and check the parser by writing each file back.

A `Pipeline` (in `pipeline`) describes one file format, usually with a binary `layout`. `registry` finds the pipelines,
and `collection_loader` lists the files under a path, including the members of archives. `batch` runs the round-trip
check on each file and reports the results, and `commands` has the operations of `lastro pipeline`.
"""

from lastro.core.errors import BadInputError
from lastro.pipelines.batch.parallel import Options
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
from lastro.pipelines.pipeline import Archive, File, Member, Parsed, Pipeline, Product, Suite, Wrapper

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
