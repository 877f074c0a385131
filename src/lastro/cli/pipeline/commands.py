"""`lastro pipeline`: parses, exports and repacks a legacy system's data files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.console import make_console, table, text, verdict_text
from lastro.cli.common.options import OUTPUT, PATH, jobs_option
from lastro.cli.common.output import json_option, print_json, warn
from lastro.cli.common.progress import show_progress
from lastro.cli.pipeline.views import file_line, group_lines, inspection_lines
from lastro.core.names import counted, printable
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    Offer,
)

if TYPE_CHECKING:
    from lastro.pipelines.batch.manifest import Manifest
    from lastro.pipelines.batch.parallel import Options
    from lastro.pipelines.batch.reports import ValidationSummary

LINES_SHOWN_MAX = 100
WARNINGS_SHOWN_MAX = 5
SURVEY_PAGE_ITEMS = 30
skip_option = click.option(
    "--skip", type=click.IntRange(0, 2**31), default=0, metavar="N", help="How many items to skip first."
)
code_page_option = click.option(
    "--code-page",
    default="cp1252",
    metavar="NAME",
    help="The encoding of text in formats that do not name their own. Default: cp1252.",
)
only_option = click.option(
    "--only", metavar="PATTERN", multiple=True, help="Only paths that match this pattern, such as 'db/*'. Repeatable."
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
    from lastro.pipelines.batch.parallel import Options

    with show_progress() as report:
        yield Options(report=report, **given)


def _print_result(found: Any, printer: Callable[[Any], None], *, as_json: bool) -> None:
    if as_json:
        print_json(found.model_dump() if hasattr(found, "model_dump") else found)
    else:
        printer(found)


@click.group()
def pipeline() -> None:
    """Parse and export a legacy system's data files, and prove that they were understood.

    A PATH may lead into an archive, as in data.pak/tables/prices.dat.
    """


@Offer(catalogue.PIPELINE, "list")
@pipeline.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the pipelines by suite, with the files that each reads."""
    with _options({}) as options:
        steps = options.registry().steps
    described = [
        {"name": each.name, "suite": each.suite, "patterns": each.patterns, "summary": each.summary} for each in steps
    ]
    _print_result({"pipelines": described}, _print_pipelines, as_json=as_json)


@Offer(
    catalogue.PIPELINE,
    "survey",
    defaults={"limit": SURVEY_PAGE_ITEMS},
    descriptions={"limit": f"The most groups or files to show; 0 shows all. Default: {SURVEY_PAGE_ITEMS}."},
)
@pipeline.command()
@click.argument("path", type=PATH, help="A folder, an archive or a file.")
@click.option("--files", "by_file", is_flag=True, help="List each file with its first bytes, in place of the groups.")
@only_option
@skip_option
@click.option(
    "--limit",
    type=click.IntRange(0, 2**31),
    metavar="N",
    help=f"The most groups or files to show; 0 shows all. Default: {SURVEY_PAGE_ITEMS}, or all with --json.",
)
@code_page_option
@json_option
def survey(path: Path, by_file: bool, skip: int, limit: int | None, as_json: bool, **given: Any) -> None:
    """Group files of unknown formats by their signatures, and describe each group's sizes."""
    from lastro.binary.queries.results import ResultPage
    from lastro.pipelines.commands.survey import survey_files, survey_groups

    with _options(given) as options:
        nouns, found = ("files", survey_files(path, options)) if by_file else ("groups", survey_groups(path, options))
    page = ResultPage(skip, SURVEY_PAGE_ITEMS if limit is None and not as_json else limit or None)
    if as_json:
        print_json({nouns: page.of(found), **page.counts(len(found))})
        return
    lines = [line for each in page.of(found) for line in ([file_line(each)] if by_file else group_lines(each))]
    for line in lines + page.footer(len(found), nouns):
        _print_line(line)


@Offer(catalogue.PIPELINE, "validate")
@pipeline.command()
@click.argument("path", type=PATH, help="A file, an archive or a folder.")
@batch_options
def validate(path: Path, as_json: bool, **given: Any) -> int:
    """Parse each file, write it back from its fields, and compare the bytes."""
    from lastro.pipelines import validate

    with _options(given) as options:
        summary = validate(path, options)
    _print_result(summary, _print_summary, as_json=as_json)
    return int(summary.verdict != "pass")


@Offer(catalogue.PIPELINE, "run")
@pipeline.command()
@click.argument("path", type=PATH, help="A file, an archive or a folder.")
@click.option(
    "--out",
    type=OUTPUT,
    required=True,
    metavar="DIR",
    help="The folder for the exports, their manifest and an index page.",
)
@click.option("--force", is_flag=True, help="Also export the files that have not changed.")
@batch_options
def run(path: Path, out: Path, force: bool, as_json: bool, **given: Any) -> int:
    """Validate each file and export it to open formats. A second run skips what has not changed."""
    from lastro.pipelines import run

    with _options(given) as options:
        manifest = run(path, out, options, force=force)
    _print_result(manifest, _print_summary, as_json=as_json)
    if not as_json:
        _print_run(manifest, out)
    return int(manifest.verdict != "pass")


@Offer(catalogue.PIPELINE, "inspect")
@pipeline.command()
@click.argument("path", type=PATH, help="The file.")
@click.option("--field", default="", metavar="NAME", help="Show only this field, such as rows[12].")
@click.option(
    "--items",
    default=3,
    type=click.IntRange(min=0),
    metavar="N",
    help="How many items of each list to show; 0 shows all. Default: 3.",
)
@skip_option
@code_page_option
@json_option
def inspect(path: Path, field: str, items: int, skip: int, as_json: bool, **given: Any) -> int:
    """Show one file as a tree of fields, with their offsets. A file that parses only in part shows that part."""
    from lastro.pipelines.commands.inspect_file import inspect_file

    with _options(given) as options:
        found = inspect_file(path, options, field, items, skip)
    _print_result(found, _print_fields, as_json=as_json)
    return int(found["stopped"] is not None)


@Offer(catalogue.PIPELINE, "import", renamed={"original": "path"})
@pipeline.command("import")
@click.argument("original", type=PATH, help="The file that was exported.")
@click.argument("edited", type=PATH, nargs=-1, required=True, help="The exports that you have changed.")
@click.option("--out", type=OUTPUT, required=True, metavar="FILE", help="The file to write.")
@code_page_option
@json_option
def import_(original: Path, edited: tuple[Path, ...], out: Path, as_json: bool, **given: Any) -> None:
    """Write a copy of a file, with the changes that were made to its exports."""
    from lastro.cli.common.overwrite_guard import OverwriteGuard
    from lastro.pipelines.commands.import_edits import import_edits

    OverwriteGuard().check_file(out)
    with _options(given) as options:
        found = import_edits(original, edited, out, options)
    warn(found["warnings"])
    _print_result(found, _print_import, as_json=as_json)


@Offer(catalogue.PIPELINE, "members")
@pipeline.command()
@click.argument("path", type=PATH, help="An archive, or a folder of archives.")
@only_option
@code_page_option
@json_option
def members(path: Path, as_json: bool, **given: Any) -> None:
    """List the members of an archive, or of all the archives in a folder."""
    from lastro.pipelines.commands.archives import list_members

    with _options(given) as options:
        found = list_members(path, options)
    _print_result({"members": found}, _print_members, as_json=as_json)


@Offer(catalogue.PIPELINE, "extract")
@pipeline.command()
@click.argument("path", type=PATH, help="An archive, or a folder of archives.")
@click.option("--out", type=OUTPUT, required=True, metavar="DIR", help="The folder to unpack into.")
@only_option
@code_page_option
@jobs_option
@json_option
def extract(path: Path, out: Path, as_json: bool, **given: Any) -> int:
    """Unpack an archive, or all the archives in a folder. The folder's loose files override their members."""
    from lastro.pipelines.commands.archives import extract

    with _options(given) as options:
        reports = extract(path, out, options)
    files = [each.model_dump(include={"path", "name", "ok", "error", "warnings"}) for each in reports]
    _print_result({"out": str(out), "files": files}, _print_extracted, as_json=as_json)
    return int(not all(each.ok for each in reports))


@Offer(catalogue.PIPELINE, "pack", renamed={"folder": "path"}, withheld=["metadata"])
@pipeline.command()
@click.argument("folder", type=PATH, help="The folder to pack.")
@click.option(
    "--out", type=OUTPUT, required=True, metavar="FILE", help="The archive to write. Its name decides its format."
)
@click.option(
    "--like",
    type=PATH,
    metavar="ARCHIVE",
    help="Start from this archive, and keep the members that FOLDER does not change.",
)
@click.option("--compress", is_flag=True, help="Compress new members. A changed member keeps its compression.")
@click.option(
    "--metadata",
    metavar="KEY VALUE",
    nargs=2,
    multiple=True,
    help="Set an entry of the archive's own metadata. Repeatable.",
)
@code_page_option
@json_option
def pack(folder: Path, out: Path, like: Path | None, compress: bool, as_json: bool, **given: Any) -> None:
    """Make an archive of a folder."""
    from lastro.cli.common.overwrite_guard import OverwriteGuard
    from lastro.pipelines.commands.archives import pack

    OverwriteGuard().check_file(out)
    metadata = dict(given.pop("metadata"))
    with _options(given) as options:
        found = pack(folder, out, options, like, metadata, compress=compress)
    _print_result(found, _print_packed, as_json=as_json)


@Offer(catalogue.PIPELINE, "new")
@pipeline.command()
@click.argument("name", help="The new pipeline's name.")
@json_option
def new(name: str, as_json: bool) -> None:
    """Add a working example pipeline and its test to the workspace."""
    from lastro.core.workspace import find_workspace
    from lastro.pipelines.commands.scaffold import new_pipeline

    _print_result({"files": list(map(str, new_pipeline(name, find_workspace())))}, _print_written, as_json=as_json)


@pipeline.command()
@click.argument("suite", help="The suite, as `lastro pipeline list` names it.")
@click.option("--out", type=OUTPUT, required=True, metavar="DIR", help="A new or empty folder to write to.")
@click.option("--full", is_flag=True, help="Write as many files as a real installation has.")
@json_option
def sample(suite: str, out: Path, full: bool, as_json: bool) -> None:
    """Write made-up files in a suite's formats, to try the pipelines on."""
    from lastro.pipelines.registry import write_sample

    write_sample(suite, out, is_full=full)
    _print_result({"files": [str(out)]}, _print_written, as_json=as_json)


def _print_line(line: str) -> None:
    click.echo("\n      ".join(map(printable, line.split("\n"))))


def _print_first(lines: list[str], most: int, what: str) -> None:
    for line in lines[:most]:
        _print_line(f"  {line}")
    if len(lines) > most:
        _print_line(f"  and {len(lines) - most:,} more {what}, which --json lists")


def _print_pipelines(found: dict[str, Any]) -> None:
    rows = [(each["suite"], each["name"], " ".join(each["patterns"]), each["summary"]) for each in found["pipelines"]]
    make_console().print(table(["suite", "pipeline", "files", "does"], [list(map(text, row)) for row in rows]))


def _print_summary(summary: ValidationSummary) -> None:
    from lastro.lab.run.result import Verdict

    console = make_console()
    others = f", and {len(summary.unrecognised):,} that no pipeline recognises" if summary.unrecognised else ""
    console.print(verdict_text(Verdict(summary.verdict)), text(counted(len(summary.files), "file") + others))
    rows = [[text(part) for part in (each.format, each.headline, each.understood)] for each in summary.formats]
    console.print(table(["format", "files", "bytes understood"], rows))
    _print_first([f"{each.path}: {each.fault}" for each in summary.files if each.fault], LINES_SHOWN_MAX, "faults")
    warnings = [f"warning: {each.path}: {warning}" for each in summary.files for warning in each.warnings]
    _print_first(warnings, WARNINGS_SHOWN_MAX, "warnings")


def _print_run(manifest: Manifest, out: Path) -> None:
    from lastro.pipelines.batch.manifest import PAGE

    reports = [each for each in (*manifest.files, *manifest.unrecognised) if each.exports]
    skipped = sum(each.skipped for each in reports)
    _print_line(f"  {len(reports) - skipped:,} exported and {skipped:,} unchanged; open {out / PAGE}")


def _print_fields(found: dict[str, Any]) -> None:
    for line in inspection_lines(found):
        _print_line(line)


def _print_import(found: dict[str, Any]) -> None:
    _print_new_file(found)
    _print_first([f"changed {name}" for name in found["changed"]], LINES_SHOWN_MAX, "changes")


def _print_new_file(found: dict[str, Any], source: str = "") -> None:
    same = ", which is the same as the original" if found["identical"] else ""
    _print_line(f"Wrote {found['out']} ({counted(found['size'], 'byte')}){source}{same}")
    if found["kept"]:
        _print_line(f"  the file that it replaces is kept as {found['kept']}")


def _print_members(found: dict[str, Any]) -> None:
    for each in found["members"]:
        remark = each["problem"] or (each["overridden_by"] and f"overridden by {each['overridden_by']}")
        _print_line(
            f"{each['size']:>12,}  {each['wrapper'] or '':<5} {each['path']}{f'  ({remark})' if remark else ''}"
        )


def _print_extracted(found: dict[str, Any]) -> None:
    files = found["files"]
    _print_line(f"Extracted {sum(each['ok'] for each in files):,} of {counted(len(files), 'file')} to {found['out']}")
    remarks = [f"{each['path']}: {remark}" for each in files for remark in (each["error"], *each["warnings"]) if remark]
    _print_first(remarks, LINES_SHOWN_MAX, "errors and warnings")


def _print_packed(found: dict[str, Any]) -> None:
    _print_new_file(found, f" from {counted(found['files'], 'file')}")


def _print_written(found: dict[str, Any]) -> None:
    for path in found["files"]:
        _print_line(f"Wrote {path}")
