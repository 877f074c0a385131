"""`epochal rules`."""

import json

import click

from epochal.cli.options import json_option, set_option, tuning_option
from epochal.cli.output import print_result


@click.command()
@click.argument("path", required=False)
@tuning_option
@set_option
@json_option
def rules(path: str | None, tuning: str | None, settings: tuple[str, ...], as_json: bool) -> int:
    """Print the rule values under PATH.

    Each is shown with the path that --set or a tuning file would use.

    \b
    Examples:
      epochal rules units.Spearman
      epochal rules "units.*.speed_tiles_per_s"
      epochal rules advancing --tuning standard
    """
    from epochal.data.load import as_tree
    from epochal.data.overrides import leaves, read
    from epochal.lab.scenarios import read_rules

    values = {
        ".".join(keys): value
        for found in read(as_tree(read_rules(tuning, settings)), path or "*")
        for keys, value in leaves(*found)
    }
    print_result(values, "\n".join(f"{key} = {json.dumps(value)}" for key, value in values.items()), as_json=as_json)
    return 0
