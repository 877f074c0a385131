"""`lastro lab import`, which makes a recording from exported data."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.options import FOLDER, PATH
from lastro.cli.common.output import json_option, print_answer
from lastro.core.errors import BadInputError
from lastro.core.names import counted, printable, quote

if TYPE_CHECKING:
    from lastro.core.layout_settings import RecordFormat


@click.command("import")
@click.argument("scenario", type=PATH, help="The scenario that the data is a recording of.")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=PATH, help="The CSV, JSON lines or record files."
)
@click.option("--out", type=FOLDER, metavar="DIR", required=True, help="The folder for the recording.")
@click.option(
    "--event",
    "kinds",
    metavar="KIND",
    multiple=True,
    help="The kind of event that a row becomes. Default: its `event` column, or the file's stem. Repeatable.",
)
@click.option(
    "--key",
    "keys",
    metavar="[KIND=]FIELD,...",
    multiple=True,
    help="The fields that identify a record. Default: the remake's own. Repeatable.",
)
@click.option(
    "--rename",
    "renames",
    metavar="COLUMN=FIELD",
    multiple=True,
    help="Rename a column. With no FIELD, leave the column out. Repeatable.",
)
@click.option("--tuning", metavar="NAME", help="The tuning that the system ran under. Default: the scenario's.")
@click.option(
    "--encoding", metavar="NAME", default="utf-8-sig", help="The files' text encoding, such as cp1252. Default: UTF-8."
)
@click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="The decimal separator. Needed only if the cells are ambiguous.",
)
@click.option(
    "--date-format",
    "date_form",
    metavar="FORMAT",
    help="The format of dates, such as %d/%m/%y. Needed only if the cells are ambiguous.",
)
@click.option(
    "--skip-lines",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="How many lines of titles are above the column headings.",
)
@click.option(
    "--null",
    "nulls",
    metavar="TEXT",
    multiple=True,
    help="Text that stands for an empty cell, such as N/A. Repeatable.",
)
@click.option(
    "--text",
    "texts",
    metavar="FIELD",
    multiple=True,
    help="A column to keep as text, exactly as it is written. Repeatable.",
)
@click.option("--copybook", type=PATH, metavar="FILE", help="The COBOL copybook of record files.")
@click.option(
    "--framing",
    type=click.Choice(["fixed", "lines", "rdw", "gnucobol"]),
    help="How a record file's records are told apart. Default: fixed, or lines for text with line ends.",
)
@click.option("--length", type=click.IntRange(1, 2**20), metavar="N", help="A record's bytes. Default: the copybook's.")
@click.option(
    "--dialect", type=click.Choice(["ibm", "gnucobol"]), help="The compiler. Default: ibm for EBCDIC, else gnucobol."
)
@click.option(
    "--redefines",
    metavar="NAME:FIELD=VALUE",
    multiple=True,
    help="When a REDEFINES applies. A level 88 name may stand in place of FIELD=VALUE. Repeatable.",
)
@json_option
def import_(
    scenario: Path,
    files: tuple[Path, ...],
    out: Path,
    kinds: tuple[str, ...],
    keys: tuple[str, ...],
    renames: tuple[str, ...],
    tuning: str | None,
    encoding: str,
    decimal: str | None,
    date_form: str | None,
    skip_lines: int,
    nulls: tuple[str, ...],
    texts: tuple[str, ...],
    as_json: bool,
    **record_format: Any,
) -> None:
    """Make a recording of SCENARIO from the CSV, JSON lines or record files of a system that cannot be run again.

    \b
    Example:
      lastro lab import march.json INVOICES.CSV --event invoice --key number --out recordings/march
    """
    from lastro.cli.common.overwrite_guard import OverwriteGuard
    from lastro.lab.importing.importer import ImportOptions, import_recording

    OverwriteGuard(files, [scenario]).check_import(out)
    of_records = _read_record_format(record_format)
    options = ImportOptions(
        kinds, keys, renames, tuning, encoding, decimal, date_form, skip_lines, nulls, texts, of_records
    )
    document = import_recording(scenario, files, out, options).to_json()
    lines = [_describe(kind, records) for kind, records in document["records"].items()]
    print_answer(document, [*lines, f"Wrote {out}"], as_json=as_json)


def _read_record_format(options: dict[str, Any]) -> "RecordFormat | None":
    from lastro.core.layout_settings import RecordFormat

    if not options["copybook"]:
        for name in (name for name, value in options.items() if value):
            raise BadInputError("has no effect without --copybook; give that too", file=f"--{name}")
        return None
    rules: dict[str, Any] = {}
    for text in options["redefines"]:
        name, _, rule = text.partition(":")
        field, equals, value = rule.partition("=")
        if not rule or isinstance(rules.get(name), str):
            raise BadInputError(f"{quote(text)} is not a new rule; write NAME:FIELD=VALUE", file="--redefines")
        if equals:
            rules.setdefault(name, {}).setdefault(field, []).append(value)
        else:
            rules[name] = rule
    return RecordFormat.model_validate(options | {"copybook": str(options["copybook"]), "redefines": rules})


def _describe(kind: str, records: dict[str, Any]) -> str:
    key = f", by {', '.join(records['key'])}" if records["key"] else ""
    examples = {name: f", {quote(each['written'])} as {each['read']}" for name, each in records["converted"].items()}
    fields = ", ".join(f"{name} ({each}{examples.get(name, '')})" for name, each in records["fields"].items())
    return printable(f"{kind}: {counted(records['count'], 'record')}{key}; {fields}")
