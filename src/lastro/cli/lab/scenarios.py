"""`lastro lab scenarios`, which makes a service's scenarios from its traffic or its description."""

import os
from pathlib import Path

import click

from lastro.cli.common.options import FOLDER, PATH
from lastro.cli.common.output import json_option, print_answer
from lastro.core.names import counted, printable


@click.command("scenarios")
@click.argument("file", type=PATH, help="A HAR file, an access log or an OpenAPI document.")
@click.option("--out", type=FOLDER, metavar="DIR", help="The folder for the scenarios. Default: the workspace's.")
@click.option("--host", metavar="NAME", help="In a HAR file, the service's host. Default: the most requested.")
@json_option
def scenarios_command(file: Path, out: Path | None, host: str | None, as_json: bool) -> None:
    """Make scenarios for a service from FILE. Each credential becomes an environment variable.

    \b
    Example:
      lastro lab scenarios checkout.har
    """
    from lastro.core.workspace import find_workspace
    from lastro.lab.traffic.scenarios import read_traffic

    found, workspace = read_traffic(file, host), find_workspace()
    paths = found.write(out or Path(os.path.relpath(workspace.scenarios) if workspace else "scenarios"))
    counts = dict(zip(map(str, paths), map(len, found.requests.values()), strict=True))
    lines = [f"Wrote {path}, with {counted(count, 'request')}" for path, count in counts.items()]
    lines += [f"Credentials come from these environment variables: {', '.join(found.variables)}"] * bool(
        found.variables
    )
    document = {"scenarios": list(counts), "variables": found.variables, "notes": list(found.notes)}
    print_answer(document, [*lines, *(f"note: {printable(each)}" for each in found.notes)], as_json=as_json)
