"""`lastro findings check`: finds broken links between findings, and files that still cite a dead finding."""

from collections.abc import Iterator

from lastro.memory.canon_pages import invalid_citations
from lastro.memory.index import NoteIndex
from lastro.memory.notes.identifiers import is_generated_id
from lastro.memory.project_copies import own_files
from lastro.memory.store import FOLDERS, FileProblem

SCANNED_BYTES_MAX = 64 * 2**20
_LINKS = ("supersedes", "superseded_by", "partly_superseded_by", "disputed_by", "depends_on", "answers")


def check_findings(index: NoteIndex) -> list[FileProblem]:
    contradictions = [FileProblem(index.notes[each.ids[0]].path, str(each)) for each in index.graph.contradictions]
    return [*index.problems, *contradictions, *_of_findings(index), *_of_other_files(index)]


def _of_findings(index: NoteIndex) -> Iterator[FileProblem]:
    graph = index.graph
    for id_, status in graph.written.items():
        path, links = index.notes[id_].path, graph.links(id_)
        for name in _LINKS:
            for other in (other for other in links.get(name, ()) if other not in index.notes):
                yield FileProblem(path, f"{name} names {other}, which is unknown, or whose file is broken")
        for other in (other for other in links.get("cites", ()) if other not in index.notes and is_generated_id(other)):
            yield FileProblem(path, f"cites {other}, which is unknown, or whose file is broken")
        if id_ in graph.dead:
            if status != "current" and "reason" not in links and id_ not in graph.successors:
                yield FileProblem(path, f"{id_} is {status}, but nothing says why or by what; give it a reason")
        elif not (citability := graph.citability(id_)).cite:
            yield FileProblem(path, f"{id_} cannot be cited: {citability.reason}")
        elif status == "disputed" and "disputed_by" in links and not graph.opponents(id_):
            yield FileProblem(
                path, f"no finding that disputed {id_} holds any more; settle it with `lastro findings restore`"
            )


def _of_other_files(index: NoteIndex) -> Iterator[FileProblem]:
    """Fixes and questions are skipped as history, and rules because their examples are wrong on purpose."""
    knowledge = index.knowledge
    left_out = tuple(f"{knowledge.folder.name}/{folder}/" for folder in (*FOLDERS.values(), knowledge.rules.name))
    for name in (name for name in own_files(knowledge.root) if not name.startswith(left_out)):
        if not (knowledge.root / name).is_file():
            continue
        try:
            with (knowledge.root / name).open("rb") as file:
                start = file.read(8192)
                content = b"" if b"\0" in start else start + file.read(SCANNED_BYTES_MAX)
        except OSError as error:
            yield FileProblem(name, f"cannot be read ({error.strerror}), so its citations were not checked")
            continue
        if content:
            is_canon = name.startswith(f"{knowledge.relative(knowledge.canon)}/")
            found = invalid_citations(index, content.decode(errors="replace"), must_exist=is_canon)
            yield from (FileProblem(name, complaint, line) for line, complaint in dict.fromkeys(found))
