"""`lastro pipeline`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.options import OUTPUT, PATH, jobs_option
from lastro.cli.common.output import json_option, print_json, warn
from lastro.cli.pipeline import output as printing

if TYPE_CHECKING:
    from lastro.pipelines.parallel import Options

code_page_option = click.option(
    "--code-page", default="cp1252", metavar="NAME", help="Of text that does not name its own. Default: cp1252."
)
only_option = click.option(
    "--only", metavar="PATTERN", multiple=True, help="Only such paths, as in 'db/*'. Repeatable."
)


def batch_options(command: Callable[..., int]) -> Callable[..., int]:
    chosen = click.option(
        "--pipeline",
        "--suite",
        "pipelines",
        metavar="NAME",
        multiple=True,
        help="Only this pipeline or suite. Repeatable.",
    )
    return chosen(only_option(code_page_option(jobs_option(json_option(command)))))


@contextmanager
def _options(given: dict[str, Any]) -> Iterator[Options]:
    from lastro.cli.common.progress import show_progress
    from lastro.pipelines.parallel import Options

    with show_progress() as report:
        yield Options(report=report, **given)


def _show(found: Any, printer: Callable[[Any], None], *, as_json: bool) -> None:
    if as_json:
        print_json(found.model_dump() if hasattr(found, "model_dump") else found)
    else:
        printer(found)


@click.group()
def pipeline() -> None:
    """Take a legacy system's files apart, and prove that they were understood.

    A PATH may lead into an archive, as in data.pak/tables/prices.dat.
    """


@pipeline.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the pipelines, by suite."""
    with _options({}) as options:
        steps = options.registry().steps
    described = [
        {"name": each.name, "suite": each.suite, "patterns": each.patterns, "summary": each.summary} for each in steps
    ]
    _show({"pipelines": described}, printing.print_pipelines, as_json=as_json)


@pipeline.command()
@click.argument("path", type=PATH)
@batch_options
def validate(path: Path, as_json: bool, **given: Any) -> int:
    """Parse each file, write it back from its fields, and compare. PATH is a file, an archive or a folder."""
    from lastro.pipelines import validate

    with _options(given) as options:
        summary = validate(path, options)
    _show(summary, printing.print_summary, as_json=as_json)
    return int(summary.verdict != "pass")


@pipeline.command()
@click.argument("path", type=PATH)
@click.option("--out", type=OUTPUT, required=True, metavar="DIR", help="For the exports, their manifest and a page.")
@click.option("--force", is_flag=True, help="Export again even what has not changed.")
@batch_options
def run(path: Path, out: Path, force: bool, as_json: bool, **given: Any) -> int:
    """Validate each file and export it to open formats. A second run skips what has not changed."""
    from lastro.pipelines import run

    with _options(given) as options:
        manifest = run(path, out, options, force=force)
    _show(manifest, printing.print_summary, as_json=as_json)
    if not as_json:
        printing.print_run(manifest, out)
    return int(manifest.verdict != "pass")


@pipeline.command()
@click.argument("path", type=PATH)
@click.option("--field", default="", metavar="NAME", help="Only this part, as in rows[12].")
@click.option(
    "--items", default=3, type=click.IntRange(min=0), metavar="N", help="Of each list; 0 for all. Default: 3."
)
@code_page_option
@json_option
def inspect(path: Path, field: str, items: int, as_json: bool, **given: Any) -> None:
    """Show one file as a tree of fields, with their offsets."""
    from lastro.pipelines.commands.inspect_file import inspect_file

    with _options(given) as options:
        found = inspect_file(path, options, field, items)
    _show(found, printing.print_fields, as_json=as_json)


@pipeline.command("import")
@click.argument("original", type=PATH)
@click.argument("edited", type=PATH, nargs=-1, required=True)
@click.option("--out", type=OUTPUT, required=True, metavar="FILE", help="The new file.")
@code_page_option
@json_option
def import_(original: Path, edited: tuple[Path, ...], out: Path, as_json: bool, **given: Any) -> None:
    """Write a copy of ORIGINAL with the changes that were made to its EDITED exports."""
    from lastro.cli.common.overwrite_guard import Guard
    from lastro.pipelines.commands.import_edits import import_edits

    Guard().check_file(out)
    with _options(given) as options:
        found = import_edits(original, edited, out, options)
    warn(found["warnings"])
    _show(found, printing.print_import, as_json=as_json)


@pipeline.command()
@click.argument("path", type=PATH)
@only_option
@code_page_option
@json_option
def members(path: Path, as_json: bool, **given: Any) -> None:
    """List what is in an archive, or in all those of a folder."""
    from lastro.pipelines.commands.archives import list_members

    with _options(given) as options:
        found = list_members(path, options)
    _show({"members": found}, printing.print_members, as_json=as_json)


@pipeline.command()
@click.argument("path", type=PATH)
@click.option("--out", type=OUTPUT, required=True, metavar="DIR", help="For the members.")
@only_option
@code_page_option
@jobs_option
@json_option
def extract(path: Path, out: Path, as_json: bool, **given: Any) -> int:
    """Unpack an archive, or all those of a folder, in which case its loose files override their members."""
    from lastro.pipelines.commands.archives import extract

    with _options(given) as options:
        reports = extract(path, out, options)
    files = [each.model_dump(include={"path", "name", "ok", "error", "warnings"}) for each in reports]
    _show({"out": str(out), "files": files}, printing.print_extracted, as_json=as_json)
    return int(not all(each.ok for each in reports))


@pipeline.command()
@click.argument("folder", type=PATH)
@click.option("--out", type=OUTPUT, required=True, metavar="FILE", help="The new archive. Its name gives its format.")
@click.option("--like", type=PATH, metavar="ARCHIVE", help="Start from this one, and keep what FOLDER does not change.")
@click.option("--compress", is_flag=True, help="Compress new members. A changed one stays as it was.")
@click.option(
    "--metadata", metavar="KEY VALUE", nargs=2, multiple=True, help="An entry of the archive's own. Repeatable."
)
@code_page_option
@json_option
def pack(folder: Path, out: Path, like: Path | None, compress: bool, as_json: bool, **given: Any) -> None:
    """Make an archive of a folder."""
    from lastro.cli.common.overwrite_guard import Guard
    from lastro.pipelines.commands.archives import pack

    Guard().check_file(out)
    metadata = dict(given.pop("metadata"))
    with _options(given) as options:
        found = pack(folder, out, options, like, metadata, compress=compress)
    _show(found, printing.print_packed, as_json=as_json)


@pipeline.command()
@click.argument("name")
@json_option
def new(name: str, as_json: bool) -> None:
    """Put a working pipeline and its test into the workspace."""
    from lastro.core.workspace import find_workspace
    from lastro.pipelines.scaffold import new_pipeline

    _show({"files": list(map(str, new_pipeline(name, find_workspace())))}, printing.print_written, as_json=as_json)


@pipeline.command()
@click.argument("suite")
@click.option("--out", type=OUTPUT, required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--full", is_flag=True, help="As many files as the real thing has.")
@json_option
def sample(suite: str, out: Path, full: bool, as_json: bool) -> None:
    """Write made-up files in a suite's formats, to try the pipelines on."""
    from lastro.pipelines.registry import write_sample

    write_sample(suite, out, is_full=full)
    _show({"files": [str(out)]}, printing.print_written, as_json=as_json)
