"""`lastro canon`."""

import click

from lastro.cli.common.output import json_option, say, warn
from lastro.cli.memory.output import body_option, note_lines, read_body, say_problems, topic_option
from lastro.core.names import counted, some


@click.group()
def canon() -> None:
    """Read and check the pages of what is true today, and ask for what they lack.

    A page is knowledge/canon/TOPIC.md. Each of its statements cites a finding by its id. An id that is ~~struck
    through~~ is mentioned, and not cited.
    """


@canon.command()
@click.argument("topic", required=False)
@json_option
def show(topic: str | None, as_json: bool) -> None:
    """Print a topic's page, with anything that is stale in it and the open questions. With no topic, list them."""
    from lastro.memory.canon import read_page
    from lastro.memory.canon_pages import find_pages
    from lastro.memory.index import with_index
    from lastro.memory.store import Knowledge

    knowledge = Knowledge.find()
    if topic is None:
        topics = list(find_pages(knowledge))
        say({"topics": topics}, topics or ["There is no page yet. Write knowledge/canon/TOPIC.md."], as_json=as_json)
        return
    page = with_index(knowledge, lambda index: read_page(index, topic))
    stale = [
        f"STALE: {f'line {line} ' if (line := each['line']) else ''}{each['message']}" for each in page["problems"]
    ]
    questions = [line for each in page["questions"] for line in note_lines(each)]
    say(page, [*stale, page["text"].rstrip(), *(["", *questions] if questions else [])], as_json=as_json)


@canon.command()
@click.argument("topics", metavar="[TOPIC...]", nargs=-1)
@json_option
def check(topics: tuple[str, ...], as_json: bool) -> int:
    """List dead and unknown citations, statements with none, and findings that a page has not taken in."""
    from lastro.memory.canon import check_canon, choose_pages, topics_without_a_page
    from lastro.memory.index import with_index
    from lastro.memory.store import Knowledge

    problems, pages, bare = with_index(
        Knowledge.find(),
        lambda index: (check_canon(index, topics), choose_pages(index, topics), topics_without_a_page(index)),
    )
    if bare and not topics:
        warn([f"no page is written for {some(bare, shown=5)}"])
    return say_problems(problems, counted(len(pages), "page"), as_json=as_json)


@canon.command()
@click.argument("question", nargs=-1, required=True)
@topic_option
@body_option
@json_option
def ask(question: tuple[str, ...], topics: tuple[str, ...], body: str, as_json: bool) -> None:
    """File an open question, instead of guessing. `findings add --answers` closes it.

    \b
    Example:
      lastro canon ask "Does a credit note round like an invoice?" --topic billing
    """
    from lastro.memory import findings
    from lastro.memory.store import Knowledge

    knowledge = Knowledge.find()
    id_, path = findings.ask(knowledge, " ".join(question), topics, read_body(body))
    say({"id": id_, "path": knowledge.relative(path)}, [f"{id_} {knowledge.relative(path)}"], as_json=as_json)


@canon.command()
@click.argument("question")
@click.argument("finding")
@json_option
def answer(question: str, finding: str, as_json: bool) -> None:
    """Say that a finding that is already there answers a question."""
    from lastro.memory import findings
    from lastro.memory.store import Knowledge

    asked, id_ = findings.answer(Knowledge.find(), question, finding)
    say({"id": asked, "answered_by": id_}, [f"{id_} answers {asked}"], as_json=as_json)


@canon.command()
@topic_option
@json_option
def questions(topics: tuple[str, ...], as_json: bool) -> None:
    """List the open questions. One whose answer has died is open again."""
    from lastro.memory.canon import open_questions
    from lastro.memory.index import with_index
    from lastro.memory.store import Knowledge

    found = with_index(Knowledge.find(), lambda index: open_questions(index, topics))
    say(
        {"questions": found},
        [line for each in found for line in note_lines(each)] or ["None is open."],
        as_json=as_json,
    )
