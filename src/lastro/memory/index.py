"""An SQLite full-text index of the notes. It is only a cache: every use first updates it from the files."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from lastro.core.errors import BadInputError
from lastro.memory.notes.graph import FindingGraph
from lastro.memory.notes.identifiers import FINDING, normalise_text
from lastro.memory.store import FOLDERS, FileProblem, KnowledgeStore

Result = TypeVar("Result")
INDEX_FILE = "index-3.sqlite"
"""The number goes up with any change to the tables, or to how a file is read."""
WAIT_S = 120
SETTLED_NS, COARSE_SETTLED_NS = 5 * 10**7, 2 * 10**9
"""A file can change again within one tick of the file system's clock, and keep its stamp."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (row INTEGER PRIMARY KEY, path UNIQUE, stamp, id, status, links, problem);
CREATE TABLE IF NOT EXISTS details (row INTEGER PRIMARY KEY, json);
CREATE TABLE IF NOT EXISTS topics (row, topic, PRIMARY KEY (row, topic)) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, topics, body, tokenize = 'porter unicode61');
"""


class IndexedFile(NamedTuple):
    """One row of the index's `files` table. A file that cannot be read has a `problem` and no `id`."""

    row: int
    path: str
    stamp: str
    id: str | None
    status: str
    links: str
    problem: str | None


def with_index(knowledge: KnowledgeStore, use: Callable[["NoteIndex"], Result]) -> Result:
    """Calls `use` with an up-to-date index. A damaged one is rebuilt, in memory if it cannot be saved."""
    for _ in range(2 if knowledge.folder.is_dir() else 0):
        try:
            path = knowledge.cache() / INDEX_FILE
        except OSError:
            break
        try:
            with closing(sqlite3.connect(path, timeout=WAIT_S, isolation_level=None)) as database:
                return use(NoteIndex(knowledge, database))
        except (sqlite3.DatabaseError, json.JSONDecodeError):
            with suppress(OSError):
                path.unlink()
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        return use(NoteIndex(knowledge, database))


class NoteIndex:
    """The findings, questions and fixes of a project. `notes` has the file of each, by id."""

    def __init__(self, knowledge: KnowledgeStore, database: sqlite3.Connection) -> None:
        self.knowledge, self._database = knowledge, database
        database.executescript(_SCHEMA)
        self.notes: dict[str, IndexedFile] = {}
        self._broken: list[FileProblem] = []
        for file in self._refresh():
            if file.id is None:
                self._broken.append(FileProblem(file.path, file.problem or ""))
            elif (first := self.notes.setdefault(file.id, file)) is not file:
                self._broken.append(FileProblem(file.path, f"{first.path} has the id {file.id} too; change one"))
        self._ids = {file.row: id_ for id_, file in self.notes.items()}

    @cached_property
    def graph(self) -> FindingGraph:
        findings = {id_: file for id_, file in self.notes.items() if id_[0] == FINDING}
        links = json.loads(
            "{" + ",".join(f'"{id_}":{file.links}' for id_, file in findings.items() if file.links) + "}"
        )
        return FindingGraph({id_: file.status for id_, file in findings.items()}, links)

    @cached_property
    def problems(self) -> list[FileProblem]:
        """Files that cannot be read, and cycles of links."""
        cycles = (
            FileProblem(self.notes[cycle[0]].path, f"the links form a cycle ({_abridged(cycle)}); remove one")
            for cycle in self.graph.cycles()
        )
        return [*self._broken, *cycles]

    @cached_property
    def by_start(self) -> dict[str, list[str]]:
        """The ids, grouped by their shortest abbreviation."""
        return {start: list(ids) for start, ids in groupby(sorted(self.notes), key=lambda id_: id_[:6])}

    def details(self, id_: str) -> dict[str, Any]:
        found = self._database.execute("SELECT json FROM details WHERE row = ?", (self.notes[id_].row,)).fetchone()
        if found is None:
            raise sqlite3.DatabaseError("the index lacks a row")
        return dict(json.loads(found[0]))

    def topics(self) -> list[str]:
        return [topic for (topic,) in self._database.execute("SELECT DISTINCT topic FROM topics ORDER BY topic")]

    def of_topics(self, topics: Collection[str]) -> set[str]:
        query = f"SELECT row FROM topics WHERE topic IN ({','.join('?' * len(topics))})"
        return {self._ids[row] for (row,) in self._database.execute(query, list(topics)) if row in self._ids}

    def search(self, words: Sequence[str]) -> list[str]:
        """The ids of the notes with any of the words, the best match first. Notes with all of them come first."""
        phrases = ['"' + normalise_text(word).replace('"', " ").replace("\0", " ") + '"' for word in words]
        query = "SELECT rowid, bm25(words, 6, 3, 1) FROM words WHERE words MATCH ?"
        scores = dict(self._database.execute(query, (" OR ".join(phrases),)))
        every = self._database.execute("SELECT rowid FROM words WHERE words MATCH ?", (" AND ".join(phrases),))
        leading = {row for (row,) in every}
        ranked = sorted(
            (row not in leading, score, self._ids[row]) for row, score in scores.items() if row in self._ids
        )
        return [id_ for _, _, id_ in ranked]

    def _files(self) -> list[IndexedFile]:
        return list(map(IndexedFile._make, self._database.execute("SELECT * FROM files ORDER BY path")))

    def _refresh(self) -> list[IndexedFile]:
        execute = self._database.execute
        version = execute("PRAGMA data_version").fetchone()
        files, stamps = self._files(), _stamps(self.knowledge)
        if {file.path: file.stamp for file in files} == stamps:
            return files
        execute("BEGIN IMMEDIATE")
        if execute("PRAGMA data_version").fetchone() != version:  # Another process did the work while this one waited.
            files, stamps = self._files(), _stamps(self.knowledge)
        kept = []
        for file in files:
            if file.stamp == stamps.get(file.path):
                kept.append(file)
                del stamps[file.path]
            else:
                for table, key in (("files", "row"), ("details", "row"), ("topics", "row"), ("words", "rowid")):
                    execute(f"DELETE FROM {table} WHERE {key} = ?", (file.row,))
        kept += [self._add(path, stamp if _is_settled(stamp) else "") for path, stamp in stamps.items()]
        execute("COMMIT")
        return sorted(kept, key=attrgetter("path"))

    def _add(self, path: str, stamp: str) -> IndexedFile:
        # Imported here, so that a query never loads the parsers unless a file has changed.
        from lastro.memory.index_entries import read_entry

        execute, insert = self._database.execute, "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        prefix = next(prefix for prefix, folder in FOLDERS.items() if path.split("/")[1] == folder)
        try:
            entry = read_entry(self.knowledge.root / path, prefix)
        except BadInputError as error:
            broken = (path, stamp, None, "", "", str(error))
            return IndexedFile(execute(insert, broken).lastrowid or 0, *broken)
        columns = (path, stamp, entry.id, entry.status, json.dumps(entry.links) if entry.links else "", None)
        row = execute(insert, columns).lastrowid or 0
        topics = entry.details["topics"]
        execute("INSERT INTO details VALUES (?, ?)", (row, json.dumps(entry.details)))
        self._database.executemany("INSERT INTO topics VALUES (?, ?)", [(row, topic) for topic in topics])
        texts = (f"{entry.id} {entry.details['title']}", " ".join(topics), entry.words)
        execute(
            "INSERT INTO words (rowid, title, topics, body) VALUES (?, ?, ?, ?)", (row, *map(normalise_text, texts))
        )
        return IndexedFile(row, *columns)


def _stamps(knowledge: KnowledgeStore) -> dict[str, str]:
    """A stamp for each note's path. It includes the ctime, which reveals even an edit that restores the mtime."""
    return {
        path: f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size}"
        for folder in FOLDERS.values()
        for path, status in _walk(knowledge.folder / folder, f"{knowledge.folder.name}/{folder}")
    }


def _walk(folder: os.PathLike[str], prefix: str) -> Iterator[tuple[str, os.stat_result]]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name[0] == "." or not name.isprintable():
                continue
            if name[-3:].lower() == ".md" and name.lower() != "readme.md":
                try:  # noqa: SIM105 - `suppress` would take a tenth of a query's time.
                    yield f"{prefix}/{name}", entry.stat()
                except OSError:
                    pass
            elif entry.is_dir(follow_symlinks=False):
                yield from _walk(entry, f"{prefix}/{name}")


def _is_settled(stamp: str) -> bool:
    """Whether the file is old enough that any further edit would change its stamp."""
    changed_ns = int(stamp.split()[0])
    return abs(time.time_ns() - changed_ns) > (SETTLED_NS if changed_ns % 10**9 else COARSE_SETTLED_NS)


def _abridged(cycle: Sequence[str]) -> str:
    return " -> ".join(cycle if len(cycle) <= 8 else [*cycle[:4], "...", *cycle[-3:]])
