"""`lastro lab import`."""

from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import FOLDER, PATH
from lastro.cli.common.output import json_option, say
from lastro.core.names import counted, printable, quote


@click.command("import")
@click.argument("scenario", type=PATH)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--out", type=FOLDER, metavar="DIR", required=True, help="The recording.")
@click.option(
    "--event", "kinds", metavar="KIND", multiple=True, help="What a row is. Default: the file's stem. Repeatable."
)
@click.option("--key", "keys", metavar="[KIND=]FIELD,...", multiple=True, help="Default: the remake's own. Repeatable.")
@click.option(
    "--rename",
    "renames",
    metavar="COLUMN=FIELD",
    multiple=True,
    help="With no FIELD, leave the column out. Repeatable.",
)
@click.option("--tuning", metavar="NAME", help="The tuning that the system ran under. Default: the scenario's.")
@click.option("--encoding", metavar="NAME", default="utf-8-sig", help="Such as cp1252. Default: UTF-8.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Needed only where the cells leave it open.")
@click.option("--date-format", "date_form", metavar="FORMAT", help="Such as %d/%m/%y, where the cells leave it open.")
@click.option("--skip-lines", type=click.IntRange(min=0), default=0, metavar="N", help="Of titles above the headings.")
@click.option(
    "--null", "nulls", metavar="TEXT", multiple=True, help="A cell that means nothing, such as N/A. Repeatable."
)
@click.option("--text", "texts", metavar="FIELD", multiple=True, help="A column to keep as it is written. Repeatable.")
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
) -> None:
    """Make a recording of SCENARIO from the CSV or JSON lines of a system that cannot be run again.

    \b
    Example:
      lastro lab import march.json INVOICES.CSV --event invoice --key number --out recordings/march
    """
    from lastro.cli.common.overwrite_guard import Guard
    from lastro.lab.importing.importer import ImportOptions, import_recording

    Guard(files, [scenario]).check_import(out)
    options = ImportOptions(kinds, keys, renames, tuning, encoding, decimal, date_form, skip_lines, nulls, texts)
    document = import_recording(scenario, files, out, options).to_json()
    lines = [_describe(kind, records) for kind, records in document["records"].items()]
    say(document, [*lines, f"Wrote {out}"], as_json=as_json)


def _describe(kind: str, records: dict[str, Any]) -> str:
    key = f", by {', '.join(records['key'])}" if records["key"] else ""
    examples = {name: f", {quote(each['written'])} as {each['read']}" for name, each in records["converted"].items()}
    fields = ", ".join(f"{name} ({each}{examples.get(name, '')})" for name, each in records["fields"].items())
    return printable(f"{kind}: {counted(records['count'], 'record')}{key}; {fields}")
