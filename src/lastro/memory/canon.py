"""Reads and checks canon pages. Each statement must cite a valid finding, and each finding must be cited."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import match_name, quote
from lastro.memory.canon_pages import find_pages, invalid_citations
from lastro.memory.index import NoteIndex
from lastro.memory.notes import front_matter
from lastro.memory.notes.identifiers import FINDING, QUESTION, citations, slug
from lastro.memory.query import JsonObject, describe
from lastro.memory.store import FileProblem, read_text


def choose_pages(index: NoteIndex, topics: Sequence[str]) -> dict[str, Path]:
    """The pages of these topics, or all pages if no topic is given."""
    pages = find_pages(index.knowledge)
    chosen = [match_name("canonical page", slug(topic), pages) for topic in topics]
    return {topic: pages[topic] for topic in chosen or pages}


def read_page(index: NoteIndex, topic: str) -> JsonObject:
    """The page with its problems and open questions, so that nobody relies on a stale statement unwarned."""
    ((topic, path),) = choose_pages(index, [topic]).items()
    with in_file(path):
        page = {"topic": topic, "path": index.knowledge.relative(path), "text": read_text(path)}
    problems = [each._asdict() for each in check_page(index, topic, path)]
    return {**page, "problems": problems, "questions": open_questions(index, [topic])}


def open_questions(index: NoteIndex, topics: Sequence[str] = ()) -> list[JsonObject]:
    ids = index.of_topics([slug(topic) for topic in topics]) if topics else index.notes
    return [describe(index, id_) for id_ in sorted(ids) if id_[0] == QUESTION and id_ not in index.graph.answers]


def topics_without_a_page(index: NoteIndex) -> list[str]:
    pages = find_pages(index.knowledge)
    return [topic for topic in index.topics() if topic not in pages]


def check_canon(index: NoteIndex, topics: Sequence[str] = ()) -> list[FileProblem]:
    problems = list(index.problems)
    for topic, path in choose_pages(index, topics).items():
        problems += check_page(index, topic, path)
    return problems


def check_page(index: NoteIndex, topic: str, path: Path) -> Iterator[FileProblem]:
    shown = index.knowledge.relative(path)
    try:
        text = read_text(path)
        front_matter.check_merged(text)
        body = front_matter.split(text)[1]
    except BadInputError as error:
        yield FileProblem(shown, str(error))
        return
    yield from (
        FileProblem(shown, complaint, line) for line, complaint in invalid_citations(index, text, must_exist=True)
    )
    lines_before = text.count("\n") - body.count("\n")
    for line, statement in _statements(body):
        if not any(id_ in index.notes for _, id_ in citations(statement)) and not any(
            invalid_citations(index, statement, must_exist=True)
        ):
            yield FileProblem(
                shown, f"{quote(statement)} cites no finding; cite one, or ask a question", lines_before + line
            )
    cited = {id_ for _, id_ in citations(text)}
    for id_ in sorted(index.of_topics([topic]) - cited):
        if id_[0] == FINDING and index.graph.citability(id_).cite:
            yield FileProblem(shown, f"does not cite {id_} yet, {quote(index.details(id_)['title'])}; add it")


def _statements(body: str) -> Iterator[tuple[int, str]]:
    """Each paragraph, list item and table row, but not a heading, a comment or a line that leads into a list."""
    from markdown_it import MarkdownIt  # Every check imports this module, and most workspaces have no page.

    lines = body.split("\n")
    is_heading_row = False
    for token in MarkdownIt().enable("table").disable("inline").parse(body):
        is_heading_row = {"thead_open": True, "thead_close": False}.get(token.type, is_heading_row)
        if token.map and token.type in ("paragraph_open", "tr_open") and not is_heading_row:
            statement = " ".join(line.strip() for line in lines[token.map[0] : token.map[1]])
            if not statement.endswith(":"):
                yield token.map[0] + 1, statement
