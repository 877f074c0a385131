"""`lastro fix`, which judges a change."""

from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import PATH, engine_option, held_out_option
from lastro.cli.common.output import json_option, print_answer
from lastro.cli.common.progress import show_progress
from lastro.cli.memory.common import body_option, read_body, topic_option
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    NUMBER_OR_TEXT,
    OVERRIDE,
    TUNING,
    Offer,
)


@Offer(catalogue.FIX, descriptions={"topic": "The topics of the record. Default: the scenario's folder."})
@click.command()
@click.argument("scenario", type=PATH, help="The file of the scenario that the change is meant to improve.")
@click.option("--measure", help="The measure that the change is meant to move. Default: the gap to the original.")
@click.option(
    "--want",
    type=NUMBER_OR_TEXT,
    metavar="higher|lower|NUMBER",
    help="Where the measure should move: higher, lower, or nearer to a number.",
)
@click.option(
    "--before",
    metavar="REVISION",
    help="The git revision before the change. Default: the commit before --after, or the same files if the "
    "tuning differs.",
)
@click.option(
    "--after", metavar="REVISION", default=".", help="The git revision with the change. Default: the working tree (.)."
)
@click.option(
    "--before-tuning",
    type=TUNING,
    metavar="TUNING",
    help="The tuning before the change, a name or a file. Default: the scenario's.",
)
@click.option(
    "--after-tuning", type=TUNING, metavar="TUNING", help="The tuning after the change. Default: the same as before."
)
@click.option(
    "--set",
    "settings",
    type=OVERRIDE,
    metavar="PATH=VALUE",
    multiple=True,
    help="Override a tuning value after the change. Repeatable.",
)
@click.option(
    "--seeds",
    type=NUMBER_OR_TEXT,
    metavar="SEEDS",
    default="5",
    help="The seeds to measure on. 5 means 1 to 5; 11-15 and 3,7 work too. Default: 5.",
)
@engine_option
@click.option(
    "--allow",
    metavar="SCENARIO",
    type=PATH,
    multiple=True,
    help="A scenario that the change is meant to make worse. Repeatable.",
)
@held_out_option
@click.option("--title", help="What the change is, in one line.")
@topic_option
@body_option
@json_option
def fix(scenario: Path, as_json: bool, **given: Any) -> int:
    """Measure a change before and after, and record the verdict: accepted, no effect or rejected.

    It builds two states, by default the last commit and the working tree. On both it measures the scenario, and runs
    the comparisons, fresh cases and regression scenarios. It changes no code, so undo a rejected change yourself.

    \b
    Examples:
      lastro fix scenarios/march.json --title "Round half up"
      lastro fix scenarios/march.json --measure late_s --want lower --title "Round per invoice"
      lastro fix scenarios/march.json --measure total --want 1042.5 --after-tuning fitted
    """
    from lastro.compare.diagnosis.formatting import show
    from lastro.lab.scenario.seeds import parse_seeds
    from lastro.loop.fix.measuring import FixTarget, measure_fix
    from lastro.loop.fix.record import side_effect_lines, summarise, write_record
    from lastro.loop.fix.verdict import ACCEPTED, WantedChange
    from lastro.loop.project_states import ProjectState
    from lastro.memory.store import KnowledgeStore

    if (given["measure"] is None) != (given["want"] is None):
        raise click.UsageError("give --measure and --want together, or neither to measure the gap to the original")
    want = None if given["want"] is None else WantedChange.read(given["want"])
    knowledge, body = KnowledgeStore.find(), read_body(given["body"])
    target = FixTarget(scenario, given["measure"], want, parse_seeds(given["seeds"]), given["engine"])
    after = ProjectState(given["after"], given["after_tuning"] or given["before_tuning"], given["settings"])
    is_retuned = given["after_tuning"] or given["settings"]
    before = ProjectState(given["before"] or (after.revision if is_retuned else after.parent), given["before_tuning"])
    with show_progress() as report:
        found = measure_fix(knowledge, target, (before, after), given["allow"], report, given["held_out"])
    id_, path = write_record(knowledge, found, given["title"], given["topics"], body)
    states = []
    for name, each in (("before", found.before), ("after", found.after)):
        if each.sample:
            spread = f", spread {show(each.sample.spread or 0, 3)}" if found.target.seeds[1:] else ""
            figures = f"{show(each.sample.mean)}{spread}"
        else:
            figures = each.gap_summary
        states.append(f"  {name}: {figures} ({each.state})")
    lines = [
        f"{found.verdict.upper()} {found.reason}",
        *states,
        *side_effect_lines(found),
        "",
        f"{id_} {knowledge.relative(path)}",
    ]
    where = {"id": id_, "path": knowledge.relative(path)}
    print_answer(
        {
            "verdict": found.verdict,
            **where,
            **summarise(found),
            "side_effects": vars(found.side_effects),
            "fresh": found.fresh,
        },
        lines,
        as_json=as_json,
    )
    return 0 if found.verdict == ACCEPTED else 1
