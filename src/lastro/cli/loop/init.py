"""`lastro init`, which sets up a workspace."""

from pathlib import Path

import click

from lastro.cli.common.options import FOLDER
from lastro.cli.common.output import json_option, print_answer, warn

OWN_PROGRAMS_HINT = (
    "To compare two programs of your own, remove lastro.toml and scenarios/first.json, and run "
    "`lastro init --original COMMAND --remake COMMAND`."
)


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default=".", help="The folder. Default: the current one.")
@click.option(
    "--original",
    metavar="COMMAND",
    help="The command that runs the legacy program. It reads stdin or the file {input}, or serves HTTP on {port}.",
)
@click.option(
    "--remake", metavar="COMMAND", help="The command that runs its rewrite. Both run in private copies of DIR."
)
@click.option(
    "--input",
    "input_file",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="A real input file for both programs, inside DIR. For services: a HAR file, an access log or OpenAPI.",
)
@click.option(
    "--arguments", metavar="WORDS", help="Real arguments for both programs, in quotes, for the first scenario."
)
@json_option
def init(
    folder: Path,
    original: str | None,
    remake: str | None,
    input_file: Path | None,
    arguments: str | None,
    as_json: bool,
) -> None:
    """Turn a folder into a workspace, with an agent's instructions, tools and hooks. It overwrites nothing.

    \b
    Example:
      lastro init --original ./billing --remake "python3 billing.py" --input samples/march.txt
    """
    from lastro.loop.setup.new_workspace import ProgramCommands, initialise

    if (original is None) != (remake is None) or ((input_file or arguments) and original is None):
        raise click.UsageError("give --original and --remake together; --input and --arguments need both")
    done = initialise(
        folder, None if original is None or remake is None else ProgramCommands(original, remake, input_file, arguments)
    )
    lines = [f"{status:8}{name}" for name, status in done.files.items()]
    heading = "The original's output differs between two runs. To ignore that, set this under [engines.original]:"
    varying = [heading, *(f"    {line}" for line in done.suggestions)] if done.suggestions else []
    then = f"Next, in {done.root}: " + ("lastro compare" if original else "lastro lab run") + ", and then lastro next"
    hint = [] if original else [OWN_PROGRAMS_HINT]
    print_answer({**vars(done), "root": str(done.root)}, [*lines, *varying, *hint, then], as_json=as_json)
    warn(done.warnings)
