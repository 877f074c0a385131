"""The commands of `lastro findings` that change a finding's status."""

import click

from lastro.cli.common.output import json_option, say

id_argument = click.argument("id_", metavar="ID")
reason_option = click.option("--reason", required=True, help="For whoever finds it later.")


@click.command()
@id_argument
@click.option("--by", metavar="ID", multiple=True, required=True, help="What replaces it. Repeat it for a fork.")
@reason_option
@json_option
def supersede(id_: str, by: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Say that a better finding has replaced this one."""
    from lastro.memory import findings
    from lastro.memory.store import Knowledge

    _say_standing(findings.supersede(Knowledge.find(), id_, by, reason), as_json=as_json)


def _status_command(name: str, status: str, summary: str, by_help: str | None) -> click.Command:
    @id_argument
    @reason_option
    @json_option
    def run(id_: str, reason: str, as_json: bool, by: tuple[str, ...] = ()) -> None:
        from lastro.memory.findings import set_status
        from lastro.memory.store import Knowledge

        _say_standing(set_status(Knowledge.find(), id_, status, reason, by), as_json=as_json)

    by_option = click.option("--by", metavar="ID", multiple=True, help=f"{by_help} Repeatable.")
    return click.command(name, help=summary)(by_option(run) if by_help else run)


refute = _status_command("refute", "refuted", "Say that a finding is wrong.", "The finding that shows it.")
revert = _status_command(
    "revert", "reverted", "Take back a finding, or the change that it records.", "What holds instead."
)
dispute = _status_command(
    "dispute",
    "disputed",
    "Say that other evidence disagrees. It stays citable, with a warning.",
    "The other reading, which becomes disputed too.",
)
restore = _status_command("restore", "current", "Make a finding current again, as when a dispute is settled.", None)


def _say_standing(id_: str, *, as_json: bool) -> None:
    from lastro.memory.index import with_index
    from lastro.memory.query import describe
    from lastro.memory.store import Knowledge

    note = with_index(Knowledge.find(), lambda index: describe(index, id_))
    advice = [] if note["cite"] else ["`lastro findings check` lists what still cites it."]
    say(note, [f"{id_} is {note['reason'] if note['status'] != 'current' else 'current'}", *advice], as_json=as_json)
