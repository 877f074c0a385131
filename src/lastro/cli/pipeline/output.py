"""What `lastro pipeline` prints for people."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.core.names import counted, printable

if TYPE_CHECKING:
    from lastro.pipelines.manifest import Manifest
    from lastro.pipelines.reports import Summary

FAULTS_SHOWN_MAX = 100
WARNINGS_SHOWN_MAX = 5


def _say(line: str) -> None:
    click.echo("\n      ".join(map(printable, line.split("\n"))))


def _say_first(lines: list[str], most: int, what: str) -> None:
    for line in lines[:most]:
        _say(f"  {line}")
    if len(lines) > most:
        _say(f"  and {len(lines) - most:,} more {what}, which --json lists")


def print_pipelines(found: dict[str, Any]) -> None:
    from lastro.cli.common.console import make_console, table, text

    rows = [(each["suite"], each["name"], " ".join(each["patterns"]), each["summary"]) for each in found["pipelines"]]
    make_console().print(table(["suite", "pipeline", "files", "does"], [list(map(text, row)) for row in rows]))


def print_summary(summary: Summary) -> None:
    from lastro.cli.common.console import make_console, table, text, verdict_text
    from lastro.lab.run.result import Verdict

    console = make_console()
    others = f", and {len(summary.unrecognised):,} that no pipeline recognises" if summary.unrecognised else ""
    console.print(verdict_text(Verdict(summary.verdict)), text(counted(len(summary.files), "file") + others))
    rows = [[text(part) for part in (each.format, each.headline, each.understood)] for each in summary.formats]
    console.print(table(["format", "files", "bytes understood"], rows))
    _say_first([f"{each.path}: {each.fault}" for each in summary.files if each.fault], FAULTS_SHOWN_MAX, "faults")
    warnings = [f"warning: {each.path}: {warning}" for each in summary.files for warning in each.warnings]
    _say_first(warnings, WARNINGS_SHOWN_MAX, "warnings")


def print_run(manifest: Manifest, out: Path) -> None:
    from lastro.pipelines.manifest import PAGE

    reports = [each for each in (*manifest.files, *manifest.unrecognised) if each.exports]
    skipped = sum(each.skipped for each in reports)
    _say(f"  {len(reports) - skipped:,} exported and {skipped:,} unchanged; open {out / PAGE}")


def print_fields(found: dict[str, Any]) -> None:
    wrapped = (
        f", with offsets after unpacking {found['wrapper']}" if found["wrapper"] not in (None, found["format"]) else ""
    )
    _say(f"{found['path']}: {found['format']}{wrapped}")
    _say(f"{'offset':>10} {'size':>10}  field")
    _print_field(found["fields"], 0)


def _print_field(field: dict[str, Any], depth: int) -> None:
    value = f" = {json.dumps(field['value'], ensure_ascii=False)}" if "value" in field else ""
    more = f" and {field['omitted']:,} more" if "omitted" in field and value else ""
    opaque = " (opaque)" if field.get("opaque") else ""
    _say(f"{field['offset']:>10} {field['size']:>10}  {'  ' * depth}{field['name']}{opaque}{value}{more}")
    for part in field.get("fields", ()):
        _print_field(part, depth + 1)
    if "omitted" in field and not value:
        _say(f"{'':>21}  {'  ' * (depth + 1)}and {field['omitted']:,} more")


def print_import(found: dict[str, Any]) -> None:
    _say_written(found)
    _say_first([f"changed {name}" for name in found["changed"]], FAULTS_SHOWN_MAX, "changes")


def _say_written(found: dict[str, Any], source: str = "") -> None:
    same = ", which is the same as the original" if found["identical"] else ""
    _say(f"Wrote {found['out']}, of {counted(found['size'], 'byte')}{source}{same}")
    if found["kept"]:
        _say(f"  the file that it replaces is kept as {found['kept']}")


def print_members(found: dict[str, Any]) -> None:
    for each in found["members"]:
        remark = each["problem"] or (each["overridden_by"] and f"overridden by {each['overridden_by']}")
        _say(f"{each['size']:>12,}  {each['wrapper'] or '':<5} {each['path']}{f'  ({remark})' if remark else ''}")


def print_extracted(found: dict[str, Any]) -> None:
    files = found["files"]
    _say(f"Extracted {sum(each['ok'] for each in files):,} of {counted(len(files), 'file')} to {found['out']}")
    remarks = [f"{each['path']}: {remark}" for each in files for remark in (each["error"], *each["warnings"]) if remark]
    _say_first(remarks, FAULTS_SHOWN_MAX, "remarks")


def print_packed(found: dict[str, Any]) -> None:
    _say_written(found, f", from {counted(found['files'], 'file')}")


def print_written(found: dict[str, Any]) -> None:
    for path in found["files"]:
        _say(f"Wrote {path}")
