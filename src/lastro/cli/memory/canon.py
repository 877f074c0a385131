"""`lastro canon`: the pages of what is true today, and the open questions."""

import click

from lastro.cli.common.output import json_option, print_answer, warn
from lastro.cli.memory.common import body_option, note_lines, print_problems, read_body, topic_option
from lastro.core.names import abridge, counted
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    SENTENCE,
    Offer,
)


@click.group()
def canon() -> None:
    """Read and check the canon, the pages of what is true today, and file questions about what it lacks.

    A page is knowledge/canon/TOPIC.md. Each of its statements cites a finding by its id. An id that is ~~struck
    through~~ is only mentioned, and does not count as a citation.
    """


@Offer(catalogue.RECALL, "canon", renamed={"topic": "page"})
@canon.command()
@click.argument("topic", required=False, help="The topic whose page to print.")
@json_option
def show(topic: str | None, as_json: bool) -> None:
    """Print a topic's canon page, with its stale statements and open questions. With no topic, list the topics."""
    from lastro.memory.canon import read_page
    from lastro.memory.canon_pages import find_pages
    from lastro.memory.index import with_index
    from lastro.memory.store import KnowledgeStore

    knowledge = KnowledgeStore.find()
    if topic is None:
        topics = list(find_pages(knowledge))
        print_answer(
            {"topics": topics}, topics or ["There is no page yet. Write knowledge/canon/TOPIC.md."], as_json=as_json
        )
        return
    page = with_index(knowledge, lambda index: read_page(index, topic))
    stale = [
        f"STALE: {f'line {line} ' if (line := each['line']) else ''}{each['message']}" for each in page["problems"]
    ]
    questions = [line for each in page["questions"] for line in note_lines(each)]
    print_answer(page, [*stale, page["text"].rstrip(), *(["", *questions] if questions else [])], as_json=as_json)


@canon.command()
@click.argument("topics", metavar="[TOPIC...]", nargs=-1, help="The topics whose pages to check. Default: all.")
@json_option
def check(topics: tuple[str, ...], as_json: bool) -> int:
    """List citations of dead or unknown findings, statements that cite none, and findings that a page leaves out."""
    from lastro.memory.canon import check_canon, choose_pages, topics_without_a_page
    from lastro.memory.index import with_index
    from lastro.memory.store import KnowledgeStore

    problems, pages, bare = with_index(
        KnowledgeStore.find(),
        lambda index: (check_canon(index, topics), choose_pages(index, topics), topics_without_a_page(index)),
    )
    if bare and not topics:
        warn([f"there is no canon page for {abridge(bare, shown=5)}; write knowledge/canon/TOPIC.md"])
    return print_problems(problems, counted(len(pages), "page"), as_json=as_json)


@Offer(catalogue.REMEMBER, "ask", required=["topic"])
@canon.command()
@click.argument("question", type=SENTENCE, nargs=-1, required=True, help="What is not known, in one line.")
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
    from lastro.memory.store import KnowledgeStore

    knowledge = KnowledgeStore.find()
    id_, path = findings.add_question(knowledge, " ".join(question), topics, read_body(body))
    print_answer({"id": id_, "path": knowledge.relative(path)}, [f"{id_} {knowledge.relative(path)}"], as_json=as_json)


@Offer(catalogue.REMEMBER, "answer", renamed={"question": "id"})
@canon.command()
@click.argument("question", help="The id of the question.")
@click.argument("finding", help="The id of the finding that answers it.")
@json_option
def answer(question: str, finding: str, as_json: bool) -> None:
    """Close a question with an existing finding."""
    from lastro.memory import findings
    from lastro.memory.store import KnowledgeStore

    asked, id_ = findings.answer_question(KnowledgeStore.find(), question, finding)
    print_answer({"id": asked, "answered_by": id_}, [f"{id_} answers {asked}"], as_json=as_json)


@Offer(catalogue.RECALL, "questions")
@canon.command()
@topic_option
@json_option
def questions(topics: tuple[str, ...], as_json: bool) -> None:
    """List the open questions. A question is open again when its answer can no longer be cited."""
    from lastro.memory.canon import open_questions
    from lastro.memory.index import with_index
    from lastro.memory.store import KnowledgeStore

    found = with_index(KnowledgeStore.find(), lambda index: open_questions(index, topics))
    print_answer(
        {"questions": found},
        [line for each in found for line in note_lines(each)] or ["There is no open question."],
        as_json=as_json,
    )
