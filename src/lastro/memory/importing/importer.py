"""Reads a report or a folder, and adds or updates the findings. Importing the same source again adds nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import abridge, quote
from lastro.memory.findings import create_note, edit_finding
from lastro.memory.importing.decision_records import link_records, read_record, record_files
from lastro.memory.importing.markdown_report import Imported, split_report
from lastro.memory.importing.statuses import REASON_PREFIX
from lastro.memory.index import NoteIndex, with_index
from lastro.memory.notes.graph import DEAD
from lastro.memory.notes.identifiers import slug
from lastro.memory.notes.schema import Finding
from lastro.memory.store import KnowledgeStore, read_text

REPORT_BYTES_MAX = 64 * 2**20


@dataclass
class ImportResult:
    """The counts, warnings and problems of one import."""

    imported: int = 0
    already_there: int = 0
    updated: int = 0
    """Findings that were imported before, and whose source has since changed its status or gained a successor."""
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Files that were not imported."""


def import_findings(knowledge: KnowledgeStore, path: Path, topics: Sequence[str] = ()) -> ImportResult:
    result = ImportResult()
    if knowledge.folder.resolve() in (path.resolve(), *path.resolve().parents):
        raise BadInputError("this is already part of the knowledge; name something outside it", file=path)
    found = list(_read_folder(knowledge, path, result) if path.is_dir() else _read_report(knowledge, path))
    if not found and not result.problems:
        raise BadInputError("this contains nothing to import; name a Markdown file, or a folder of records", file=path)
    with knowledge.lock():
        present = with_index(knowledge, lambda index: _present(index, [matter["id"] for _, (matter, _) in found]))
        for file, (matter, body) in found:
            matter["topics"] = list(dict.fromkeys([*matter["topics"], *filter(None, map(slug, topics))]))
            try:
                with in_file(file):
                    _store(knowledge, matter, body, present, result)
            except BadInputError as error:
                result.problems.append(str(error))
    with_index(knowledge, lambda _: None)  # Updates the index, so that the next query is quick.
    return result


def _present(index: NoteIndex, ids: Sequence[str]) -> dict[str, tuple[str, Path]]:
    """The title and file of each that is already there."""
    return {
        id_: (index.details(id_)["title"], index.knowledge.root / index.notes[id_].path)
        for id_ in ids
        if id_ in index.notes
    }


def _store(
    knowledge: KnowledgeStore,
    matter: dict[str, Any],
    body: str,
    present: dict[str, tuple[str, Path]],
    result: ImportResult,
) -> None:
    id_, title = matter["id"], " ".join(matter["title"].split())
    if id_ not in present:
        if (path := knowledge.path_for(id_, title)).exists():
            raise BadInputError(f"{knowledge.relative(path)} already exists, and cannot be read; fix it or remove it")
        present[id_] = (title, create_note(knowledge, matter, body))
        result.imported += 1
    elif present[id_][0] != title and id_[2:].isdigit():
        raise BadInputError(f"{id_} is already {quote(present[id_][0])}; give one of the two another id")
    elif matter["status"] in DEAD and slug(present[id_][0]) not in slug(title):
        # Another project's folder can have the same name, and files of the same names.
        known = f"{id_} is {quote(present[id_][0])}, and its source is now {quote(title)}, which is {matter['status']}"
        result.warnings.append(f"{known}; it was left as it is, so change its status yourself if they are one record")
        result.already_there += 1
    elif "reason" in matter:  # Its source states a status.
        has_changed = edit_finding(present[id_][1], lambda finding: _updates(finding, matter))
        result.updated += has_changed
        result.already_there += not has_changed
    else:
        result.already_there += 1


def _updates(finding: Finding, matter: dict[str, Any]) -> dict[str, Any]:
    """The changes to a finding that was imported before. They never undo a status that was set in this project."""
    updates = {}
    for key in ("superseded_by", "partly_superseded_by"):
        if fresh := [id_ for id_ in matter.get(key, ()) if id_ not in getattr(finding, key)]:
            updates[key] = [*getattr(finding, key), *fresh]
    is_as_imported = not finding.reason or finding.reason.startswith(REASON_PREFIX)
    if matter["status"] != finding.status and finding.status not in DEAD and is_as_imported:
        updates |= {"status": matter["status"], "reason": matter["reason"]}
    return updates


def _read_report(knowledge: KnowledgeStore, path: Path) -> Iterator[tuple[Path, Imported]]:
    with in_file(path):
        text = read_text(path, REPORT_BYTES_MAX)
        if "\0" in text:
            raise BadInputError("this is not UTF-8 text; save it as UTF-8")
    return ((path, each) for each in split_report(text, _source(knowledge, path, path.parent), path.stem))


def _read_folder(knowledge: KnowledgeStore, folder: Path, result: ImportResult) -> Iterator[tuple[Path, Imported]]:
    records = []
    for path in record_files(folder):
        try:
            if knowledge.folder.resolve() not in path.resolve().parents:
                with in_file(path):
                    records.append(read_record(path, _source(knowledge, path.resolve(), folder.resolve().parent)))
        except BadInputError as error:
            result.problems.append(str(error))
    result.warnings += dict.fromkeys(link_records(records))
    if silent := [each.path.name for each in records if not each.states_status]:
        result.warnings.append(f"no status was found in {abridge(silent)}, so the status is current")
    has_own_ids = any(each.matter["id"] in f"{each.path.name} {each.body}" for each in records)
    if has_own_ids and folder.resolve().is_relative_to(knowledge.root.resolve()):
        result.warnings.append(f"remove {folder} now, or `lastro findings check` will treat its ids as citations")
    return ((each.path, (each.matter, each.body)) for each in records)


def _source(knowledge: KnowledgeStore, path: Path, start: Path) -> str:
    """The file's name as evidence, without any path that is specific to this machine."""
    try:
        return knowledge.inside(path)
    except BadInputError:
        return path.relative_to(start).as_posix() if path.is_relative_to(start) else path.name
