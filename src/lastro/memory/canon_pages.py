"""Finds the canon pages, and the invalid citations in a page or any other text."""

from collections.abc import Iterator
from pathlib import Path

from lastro.memory.index import NoteIndex
from lastro.memory.notes.identifiers import (
    QUESTION,
    citations,
    is_abbreviation,
    is_generated_id,
    looks_like_an_id,
    slug,
)
from lastro.memory.store import KnowledgeStore


def find_pages(knowledge: KnowledgeStore) -> dict[str, Path]:
    """The file of each topic's page."""
    files = sorted(path for path in knowledge.canon.glob("*") if path.suffix.lower() == ".md" and path.name[0] != ".")
    return {slug(path.stem): path for path in files if path.stem.lower() != "readme"}


def invalid_citations(index: NoteIndex, text: str, *, must_exist: bool) -> Iterator[tuple[int, str]]:
    """The line and the problem of each. Without `must_exist`, text that merely resembles an id is ignored."""
    graph, line, counted = index.graph, 1, 0
    for offset, id_ in citations(text):
        line, counted = line + text.count("\n", counted, offset), offset
        if id_ not in index.notes and looks_like_an_id(id_):
            id_ = next((whole for whole in index.by_start.get(id_[:6], ()) if is_abbreviation(id_, whole)), id_)
        if id_ in graph.dead or id_ in graph.tainted:
            yield line, f"cites {graph.describe_dead_dependency(id_)}"
        elif id_[0] == QUESTION and id_ in graph.answers:
            yield line, f"cites {id_}, which {', '.join(graph.answers[id_][:3])} has answered"
        elif id_ not in index.notes and (
            is_generated_id(id_) or (must_exist and (looks_like_an_id(id_) or text[offset - 1 : offset] == "["))
        ):
            yield line, f"cites {id_}, which is unknown, or whose file is broken"
