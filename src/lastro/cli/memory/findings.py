"""`lastro findings`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import PATH
from lastro.cli.common.output import json_option, print_error, say, warn
from lastro.cli.memory.finding_status import dispute, refute, restore, revert, supersede
from lastro.cli.memory.output import body_option, note_lines, read_body, say_problems, topic_option
from lastro.core.names import counted

CLAIM_KEYS = ("quantity", "value", "tolerance", "tuning", "scenario", "measure", "original")


@click.group(commands=[dispute, refute, restore, revert, supersede])
def findings() -> None:
    """Keep what is known, and what turned out wrong."""


@findings.command()
@click.option("--title", required=True, help="The fact, in one line.")
@topic_option
@click.option(
    "--evidence", metavar="KIND: TEXT", multiple=True, help="KIND is static, runtime or published. Repeatable."
)
@body_option
@click.option("--supersedes", metavar="ID", multiple=True, help="A finding that this one replaces. Repeatable.")
@click.option("--reason", default="", help="Why it supersedes them. Default: the title.")
@click.option("--depends-on", metavar="ID", multiple=True, help="A finding that this one rests on. Repeatable.")
@click.option("--answers", metavar="ID", multiple=True, help="An open question. Repeatable.")
@click.option("--quantity", help="For a claim: what has the value, with its unit.")
@click.option("--value", help="For a claim: the value.")
@click.option("--tolerance", help="For a claim: a number or a percentage. Default: 0.")
@click.option("--tuning", help="For a claim: the tuning under which it holds.")
@click.option(
    "--scenario",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="For a claim: the scenario that shows it.",
)
@click.option("--measure", help="For a claim: that scenario's measure.")
@click.option("--original", metavar="ENGINE|DIR", help="Where to run the claim again. Default: on the remake.")
@json_option
def add(as_json: bool, **given: Any) -> None:
    """Add a finding. It needs a topic and evidence.

    \b
    Example:
      lastro findings add --title "Totals round half up" --topic billing --evidence "runtime: 0.125 gave 0.13"
    """
    from lastro.memory.findings import Draft, add_finding
    from lastro.memory.store import Knowledge

    knowledge = Knowledge.find()
    claim = {key: value for key in CLAIM_KEYS if (value := given.pop(key)) is not None}
    if "scenario" in claim:
        claim["scenario"] = knowledge.inside(claim["scenario"])
    if "original" in claim and Path(claim["original"]).exists():
        claim["original"] = knowledge.inside(Path(claim["original"]))
    draft = Draft(**{**given, "body": read_body(given["body"])}, claims=[claim] if claim else [])
    id_, path, warnings = add_finding(knowledge, draft)
    say(
        {"id": id_, "path": knowledge.relative(path), "warnings": warnings},
        [f"{id_} {knowledge.relative(path)}"],
        as_json=as_json,
    )
    warn(warnings)


@findings.command()
@click.argument("words", metavar="[WORD...]", nargs=-1)
@topic_option
@click.option("--file", type=PATH, help="Only what touches this file or folder.")
@click.option("--budget", type=click.IntRange(min=1), metavar="TOKENS", help="Default: 2,000.")
@json_option
def query(
    words: tuple[str, ...], topics: tuple[str, ...], file: Path | None, budget: int | None, as_json: bool
) -> None:
    """Search the findings, fixes and open questions, and show the topic's canonical page.

    \b
    Examples:
      lastro findings query rounding of totals --topic billing
      lastro findings query --file src/tariff.py
    """
    from lastro.memory import query as search
    from lastro.memory.index import with_index
    from lastro.memory.store import Knowledge

    knowledge = Knowledge.find()
    name = None if file is None else knowledge.inside(file) if file.exists() or file.is_absolute() else file.as_posix()
    tokens = budget or search.BUDGET_DEFAULT
    answer = with_index(knowledge, lambda index: search.query(index, " ".join(words), topics, name, tokens))
    say(answer, _answer_lines(answer), as_json=as_json)


@findings.command()
@click.argument("id_", metavar="ID")
@json_option
def show(id_: str, as_json: bool) -> None:
    """Print the whole of a finding, a question or a fix, under its present standing."""
    from lastro.memory.findings import find_id
    from lastro.memory.index import with_index
    from lastro.memory.query import describe
    from lastro.memory.store import Knowledge, read_text

    knowledge = Knowledge.find()
    note = with_index(knowledge, lambda index: describe(index, find_id(index, id_)))
    note.pop("excerpt", None)
    note["text"] = read_text(knowledge.root / note["path"])
    say(note, [*note_lines(note), f"  {note['path']}", "", note["text"].rstrip()], as_json=as_json)


@findings.command()
@json_option
def check(as_json: bool) -> int:
    """List all that still cites a dead finding, with contradictions and broken files. It runs nothing."""
    from lastro.memory.citation_checks import check_findings
    from lastro.memory.index import with_index
    from lastro.memory.store import Knowledge

    problems, total = with_index(Knowledge.find(), lambda index: (check_findings(index), len(index.graph.written)))
    return say_problems(problems, f"{counted(total, 'finding')} and what cites them", as_json=as_json)


@findings.command()
@click.argument("ids", metavar="[ID...]", nargs=-1)
@topic_option
@json_option
def verify(ids: tuple[str, ...], topics: tuple[str, ...], as_json: bool) -> int:
    """Run the claims again, and report those that fail or contradict each other."""
    from lastro.cli.common.progress import show_progress
    from lastro.memory import claim_checks
    from lastro.memory.store import Knowledge

    with show_progress() as report:
        verification = claim_checks.verify(Knowledge.find(), ids, topics, report)
    say(verification.to_json(), verification.lines(), as_json=as_json)
    return verification.verdict.exit_status


@findings.command("import")
@click.argument("path", type=PATH)
@topic_option
@json_option
def import_(path: Path, topics: tuple[str, ...], as_json: bool) -> int:
    """Import a long Markdown report, or a folder of decision records or findings. A second import adds nothing.

    \b
    Example:
      lastro findings import docs/adr --topic architecture
    """
    from lastro.memory.importing.importer import import_findings
    from lastro.memory.store import Knowledge

    result = import_findings(Knowledge.find(), path, topics)
    counts = f"{result.imported:,} imported, {result.already_there:,} already there, {result.updated:,} updated"
    say(vars(result), [counts], as_json=as_json)
    warn(result.warnings)
    for problem in result.problems:
        print_error(problem)
    return 2 if result.problems else 0


def _answer_lines(answer: dict[str, Any]) -> Iterator[str]:
    yield from answer["notes"]
    yield from (f"broken: {each['path']}: {each['message']}" for each in answer["problems"])
    for page in answer["canon"]:
        yield f"== {page['path']}"
        yield from (f"STALE: {complaint}" for complaint in page["stale"])
        yield page["text"]
        yield (
            f"({page['lines_omitted']} more lines: lastro canon show {page['topic']})\n"
            if page["lines_omitted"]
            else ""
        )
    for part in ("fixes", "questions", "findings"):
        if answer[part]:
            yield f"== {part}"
            yield from (line for note in answer[part] for line in note_lines(note))
    left = {"findings": answer["omitted"], **answer["also_omitted"]}
    if any(left.values()):
        parts = ", ".join(f"{number:,} of the {part}" for part, number in left.items() if number)
        yield f"Left out: {parts}. Narrow the query, or raise --budget."
    elif not any(answer[part] for part in ("canon", "fixes", "questions", "findings")):
        yield "Nothing found. If the fact is needed, ask for it: lastro canon ask"
