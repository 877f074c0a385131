"""`lastro findings`: adds, searches and checks findings, and changes their status."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from lastro.cli.common.options import PATH
from lastro.cli.common.output import json_option, print_answer, print_error, warn
from lastro.cli.common.progress import show_progress
from lastro.cli.memory.common import body_option, note_lines, print_problems, read_body, topic_option
from lastro.core.names import counted
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    ENGINE_OR_FOLDER,
    NUMBER_OR_TEXT,
    SENTENCE,
    TUNING,
    UNOPENED_PATH,
    Offer,
)

CLAIM_KEYS = ("quantity", "value", "tolerance", "tuning", "scenario", "measure", "original")

id_argument = click.argument("id_", metavar="ID", help="The id of the finding.")
reason_option = click.option("--reason", required=True, help="Why its status changes, for whoever finds it later.")


@click.group()
def findings() -> None:
    """Record and search findings: what is known, and what turned out wrong."""


@Offer(catalogue.REMEMBER, "add", required=["topic", "evidence"])
@findings.command()
@click.option("--title", required=True, help="The fact, in one line.")
@topic_option
@click.option(
    "--evidence",
    metavar="KIND: TEXT",
    multiple=True,
    help="What you saw, as 'KIND: TEXT', where KIND is static, runtime or published. Repeatable.",
)
@body_option
@click.option(
    "--supersedes", metavar="ID", multiple=True, help="The id of a finding that this one replaces. Repeatable."
)
@click.option("--reason", default="", help="Why it replaces them. Default: the title.")
@click.option(
    "--depends-on", metavar="ID", multiple=True, help="The id of a finding that this one depends on. Repeatable."
)
@click.option("--answers", metavar="ID", multiple=True, help="The id of an open question that it answers. Repeatable.")
@click.option("--quantity", help="For a claim: what has the value, with its unit.")
@click.option("--value", type=NUMBER_OR_TEXT, help="For a claim: the value.")
@click.option("--tolerance", type=NUMBER_OR_TEXT, help="For a claim: a number, or a percentage such as 1%. Default: 0.")
@click.option("--tuning", type=TUNING, help="For a claim: the tuning under which it holds.")
@click.option(
    "--scenario",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="For a claim: the file of the scenario that shows it, so that it can be run again.",
)
@click.option("--measure", help="For a claim: the measure of that scenario that gives the value.")
@click.option(
    "--original",
    type=ENGINE_OR_FOLDER,
    metavar="ENGINE|DIR",
    help="For a claim: the engine or the recordings to run it on. Default: the remake.",
)
@json_option
def add(as_json: bool, **given: Any) -> None:
    """Add a finding. It needs a topic and evidence.

    With a value it is a claim, which the gate compares with the other claims and runs again.

    \b
    Example:
      lastro findings add --title "Totals round half up" --topic billing --evidence "runtime: 0.125 gave 0.13"
    """
    from lastro.memory.findings import FindingDraft, add_finding
    from lastro.memory.store import KnowledgeStore

    knowledge = KnowledgeStore.find()
    claim = {key: value for key in CLAIM_KEYS if (value := given.pop(key)) is not None}
    if "scenario" in claim:
        claim["scenario"] = knowledge.inside(claim["scenario"])
    if "original" in claim and Path(claim["original"]).exists():
        claim["original"] = knowledge.inside(Path(claim["original"]))
    draft = FindingDraft(**{**given, "body": read_body(given["body"])}, claims=[claim] if claim else [])
    id_, path, warnings = add_finding(knowledge, draft)
    print_answer(
        {"id": id_, "path": knowledge.relative(path), "warnings": warnings},
        [f"{id_} {knowledge.relative(path)}"],
        as_json=as_json,
    )
    warn(warnings)


@Offer(catalogue.RECALL, "query")
@findings.command()
@click.argument("words", type=SENTENCE, metavar="[WORD...]", nargs=-1, help="The words to search for.")
@topic_option
@click.option("--file", type=UNOPENED_PATH, help="Only what concerns this file or folder.")
@click.option(
    "--budget", type=click.IntRange(min=1), metavar="TOKENS", help="The size of the answer, in tokens. Default: 2,000."
)
@json_option
def query(
    words: tuple[str, ...], topics: tuple[str, ...], file: Path | None, budget: int | None, as_json: bool
) -> None:
    """Search the findings, the fixes (rejected ones too) and the open questions, and show the topic's canon page.

    \b
    Examples:
      lastro findings query rounding of totals --topic billing
      lastro findings query --file src/tariff.py
    """
    from lastro.memory import query as search
    from lastro.memory.index import with_index
    from lastro.memory.store import KnowledgeStore

    knowledge = KnowledgeStore.find()
    name = None if file is None else knowledge.inside(file) if file.exists() or file.is_absolute() else file.as_posix()
    tokens = budget or search.BUDGET_DEFAULT
    answer = with_index(knowledge, lambda index: search.query(index, " ".join(words), topics, name, tokens))
    print_answer(answer, _query_lines(answer), as_json=as_json)


@Offer(catalogue.RECALL, "show")
@findings.command()
@click.argument("id_", metavar="ID", help="The id of a finding, a question or a fix.")
@json_option
def show(id_: str, as_json: bool) -> None:
    """Print the whole of a finding, a question or a fix, with its current status."""
    from lastro.memory.findings import find_id
    from lastro.memory.index import with_index
    from lastro.memory.query import describe
    from lastro.memory.store import KnowledgeStore, read_text

    knowledge = KnowledgeStore.find()
    note = with_index(knowledge, lambda index: describe(index, find_id(index, id_)))
    note.pop("excerpt", None)
    note["text"] = read_text(knowledge.root / note["path"])
    print_answer(note, [*note_lines(note), f"  {note['path']}", "", note["text"].rstrip()], as_json=as_json)


@Offer(catalogue.REMEMBER, "supersede")
@findings.command()
@id_argument
@click.option(
    "--by", metavar="ID", multiple=True, required=True, help="The id of a finding that replaces it. Repeatable."
)
@reason_option
@json_option
def supersede(id_: str, by: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Mark a finding as replaced by better ones."""
    from lastro.memory.findings import supersede
    from lastro.memory.store import KnowledgeStore

    _print_status(supersede(KnowledgeStore.find(), id_, by, reason), as_json=as_json)


@Offer(catalogue.REMEMBER, "refute")
@findings.command()
@id_argument
@click.option("--by", metavar="ID", multiple=True, help="The id of a finding that shows it wrong. Repeatable.")
@reason_option
@json_option
def refute(id_: str, by: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Mark a finding as wrong."""
    _set_status(id_, "refuted", reason, by, as_json=as_json)


@Offer(catalogue.REMEMBER, "revert")
@findings.command()
@id_argument
@click.option("--by", metavar="ID", multiple=True, help="The id of a finding that holds instead. Repeatable.")
@reason_option
@json_option
def revert(id_: str, by: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Withdraw a finding, or the change that it records."""
    _set_status(id_, "reverted", reason, by, as_json=as_json)


@Offer(catalogue.REMEMBER, "dispute")
@findings.command()
@id_argument
@click.option(
    "--by", metavar="ID", multiple=True, help="The id of the other finding, which becomes disputed too. Repeatable."
)
@reason_option
@json_option
def dispute(id_: str, by: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Mark a finding as contradicted by other evidence. It can still be cited, with a warning."""
    _set_status(id_, "disputed", reason, by, as_json=as_json)


@Offer(catalogue.REMEMBER, "restore")
@findings.command()
@id_argument
@reason_option
@json_option
def restore(id_: str, reason: str, as_json: bool) -> None:
    """Make a finding current again, as when a dispute is settled."""
    _set_status(id_, "current", reason, (), as_json=as_json)


@findings.command()
@json_option
def check(as_json: bool) -> int:
    """List citations of dead findings, contradictions and broken files. It runs no scenario."""
    from lastro.memory.citation_checks import check_findings
    from lastro.memory.index import with_index
    from lastro.memory.store import KnowledgeStore

    problems, total = with_index(KnowledgeStore.find(), lambda index: (check_findings(index), len(index.graph.written)))
    return print_problems(problems, f"{counted(total, 'finding')} and what cites them", as_json=as_json)


@findings.command()
@click.argument("ids", metavar="[ID...]", nargs=-1, help="The findings whose claims to run. Default: all.")
@topic_option
@json_option
def verify(ids: tuple[str, ...], topics: tuple[str, ...], as_json: bool) -> int:
    """Run the claims again, and report those that fail or contradict each other."""
    from lastro.memory import claim_checks
    from lastro.memory.store import KnowledgeStore

    with show_progress() as report:
        verification = claim_checks.verify(KnowledgeStore.find(), ids, topics, report)
    print_answer(verification.to_json(), verification.lines(), as_json=as_json)
    return verification.verdict.exit_status


@findings.command("import")
@click.argument("path", type=PATH, help="The file or folder to import.")
@topic_option
@json_option
def import_(path: Path, topics: tuple[str, ...], as_json: bool) -> int:
    """Import a long Markdown report, or a folder of decision records or findings. A second import adds nothing.

    \b
    Example:
      lastro findings import docs/adr --topic architecture
    """
    from lastro.memory.importing.importer import import_findings
    from lastro.memory.store import KnowledgeStore

    result = import_findings(KnowledgeStore.find(), path, topics)
    counts = f"{result.imported:,} imported, {result.already_there:,} already there, {result.updated:,} updated"
    print_answer(vars(result), [counts], as_json=as_json)
    warn(result.warnings)
    for problem in result.problems:
        print_error(problem)
    return 2 if result.problems else 0


def _set_status(id_: str, status: str, reason: str, by: Sequence[str], *, as_json: bool) -> None:
    from lastro.memory.findings import set_status
    from lastro.memory.store import KnowledgeStore

    _print_status(set_status(KnowledgeStore.find(), id_, status, reason, by), as_json=as_json)


def _print_status(id_: str, *, as_json: bool) -> None:
    from lastro.memory.index import with_index
    from lastro.memory.query import describe
    from lastro.memory.store import KnowledgeStore

    note = with_index(KnowledgeStore.find(), lambda index: describe(index, id_))
    advice = [] if note["cite"] else ["`lastro findings check` lists what still cites it."]
    print_answer(
        note, [f"{id_} is {note['reason'] if note['status'] != 'current' else 'current'}", *advice], as_json=as_json
    )


def _query_lines(answer: dict[str, Any]) -> Iterator[str]:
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
        yield "Nothing found. If you need the fact, file a question with `lastro canon ask`."
