"""Lists, extracts and packs archives. An archive inside another is extracted as a folder of the same name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import describe_missing_path
from lastro.pipelines.batch.parallel import Options, run_batch
from lastro.pipelines.batch.reports import FileReport
from lastro.pipelines.batch.round_trip import begin_report, pipeline_guard, recording_errors
from lastro.pipelines.collection_loader import FileSelection, check_code_page, open_path
from lastro.pipelines.entries import FileEntry, loose_entries, portable_name
from lastro.pipelines.export_folder import Output, write_with_backup
from lastro.pipelines.pipeline import Archive, File, FileCollection, Wrapper
from lastro.pipelines.registry import PipelineRegistry


def list_members(path: Path, options: Options) -> list[dict[str, Any]]:
    selection = _open_archives(path, options)
    files = (selection.collection.open(each) for each in selection.entries if each.archive and options.chooses(each))
    return [
        {"path": file.path, "name": file.name, "size": file.entry.size, "problem": file.entry.problem}
        | {"wrapper": None if file.entry.problem else file.wrapper and file.wrapper.name}
        | {"overridden_by": begin_report(file).overridden_by}
        for file in files
    ]


def extract(path: Path, out: Path, options: Options) -> list[FileReport]:
    """Write each member unwrapped, under the name by which the program finds it."""
    selection = _open_archives(path, options, out)
    extractor = _Extractor(
        out.resolve(), frozenset(each.disk.resolve() for each in selection.entries if not each.archive)
    )
    return sorted(run_batch(selection, extractor, options, "extracting"), key=lambda report: report.path)


def _open_archives(path: Path, options: Options, out: Path | None = None) -> FileSelection:
    selection = open_path(path, options.registry().steps, options.code_page, without=out)
    if not any(entry.archive for entry in selection.entries):
        with in_file(path), pipeline_guard():
            file = None if path.is_dir() else selection.only_file(path)
            if not (file and isinstance(file.pipeline, Archive) and file.parsed):
                raise BadInputError("is not an archive, and contains none; `lastro pipeline list` shows the formats")
    return selection


@dataclass(frozen=True)
class _Extractor:
    folder: Path
    inputs: frozenset[Path]

    def __call__(self, file: File, _: PipelineRegistry) -> FileReport | None:
        report, out = begin_report(file), Output(self.folder, file.name, self.inputs, {})
        with recording_errors(report):
            is_overridden = file.collection.by_name.get(file.name) is not file.entry and not file.entry.problem
            if is_overridden or file.collection.members_of(file.entry):
                return None
            # An archive with no members is either empty or broken, and parsing it says which.
            if isinstance(file.pipeline, Archive) and file.parsed and not file.entry.archive:
                return None
            if not file.collection.is_packed(file.name):
                return None
            out.write("", file.data)
        report.exports, report.warnings = out.written, out.warnings
        return report


def pack(
    folder: Path, out: Path, options: Options, like: Path | None, metadata: Mapping[str, str], *, compress: bool
) -> dict[str, Any]:
    """Pack a folder, in the format that the name of `out` implies. Unchanged members of `like` keep their bytes."""
    if not folder.is_dir():
        problem = "is not a folder; name the folder to pack"
        raise BadInputError(problem if folder.exists() else describe_missing_path("folder", folder), file=folder)
    steps = options.registry().steps
    original = open_path(like, steps, options.code_page).only_file(like) if like else None
    packer = _Packer(FileCollection([], steps, check_code_page(options.code_page)), compress)
    # An archive in the folder under the output's name is from an earlier run. Any other file there is an input.
    earlier = out.resolve() if packer.archive_named(out.resolve().name) else None
    entries = [each for each in loose_entries(folder) if each.disk.resolve() != earlier]
    by_name = _by_member_name(entries, folder)
    with in_file(like or out), pipeline_guard():
        archive = original.pipeline if original else packer.archive_named(out.name)
        if not isinstance(archive, Archive):
            patterns = [pattern for step in steps if isinstance(step, Archive) for pattern in step.patterns]
            raise BadInputError(f"does not have an archive's name; use one like {', '.join(patterns)}")
        pairs = {packer.loose.encode(key): packer.loose.encode(value) for key, value in metadata.items()}
        data = packer.pack(archive, by_name, original, pairs)
    written = write_with_backup(out, data, [each.disk for each in (*entries, *([original.entry] if original else ()))])
    return written | {"files": len(entries), "identical": original and data == original.data}


def _by_member_name(entries: Sequence[FileEntry], folder: Path) -> dict[str, FileEntry]:
    """The entries by member name. Two names that differ only in case are an error, as one file would be lost."""
    seen: dict[str, FileEntry] = {}
    for entry in entries:
        if (other := seen.setdefault(entry.name, entry)) is not entry:
            problem = f"{other.path!r} and {entry.path!r} would be one member, as names in an archive ignore case"
            raise BadInputError(f"{problem}; rename or remove one", file=folder)
    return {each.path.lower(): each for each in entries}


def _members_by_name(archive: File) -> dict[str, tuple[bytes, File]]:
    """Each member's stored name and file. Of two with the same name, the first wins."""
    assert isinstance(archive.pipeline, Archive)
    names = [each.name for each in archive.pipeline.members(BytesIO(archive.data), len(archive.data))]
    pairs = list(zip(names, archive.collection.members_of(archive.entry), strict=True))
    return {
        portable_name(name.decode(archive.code_page, errors="surrogateescape")): (name, archive.collection.open(entry))
        for name, entry in reversed(pairs)
    }


@dataclass(frozen=True)
class _Packer:
    loose: FileCollection
    compress: bool

    def archive_named(self, name: str) -> Archive | None:
        archives = (step for step in self.loose.steps if isinstance(step, Archive))
        return next((each for each in archives if each.has_name(name)), None)

    def pack(
        self, archive: Archive, entries: dict[str, FileEntry], like: File | None, metadata: dict[bytes, bytes]
    ) -> bytes:
        earlier = _members_by_name(like) if like else {}
        members = {}
        for name, source in self._sources(entries).items():
            stored_name, before = earlier.get(portable_name(name)) or (self._member_name(name), None)
            if isinstance(source, dict):
                data = self.pack(self.archive_named(name) or archive, source, before, {})
            else:
                with in_file(source.disk):
                    data = self.loose.open(source).data
            members[stored_name] = self._stored(archive, data, before)
        return archive.pack(members, like.value if like else None, metadata)

    def _member_name(self, name: str) -> bytes:
        """The name to store, without the escapes that extraction added."""
        spelt = self.loose.encode(name)
        stored = unquote_to_bytes(spelt)
        return stored if portable_name(stored.decode(self.loose.code_page, errors="surrogateescape")) == name else spelt

    def _sources(self, entries: dict[str, FileEntry]) -> dict[str, Any]:
        """For each member, its file, or the files of the folder that is to become an archive."""
        sources: dict[str, Any] = {}
        for name, entry in entries.items():
            parts = name.split("/")
            depth = next((index + 1 for index, part in enumerate(parts[:-1]) if self.archive_named(part)), 0)
            if depth:
                sources.setdefault("/".join(parts[:depth]), {})["/".join(parts[depth:])] = entry
            else:
                sources[name] = entry
        return sources

    def _stored(self, archive: Archive, data: bytes, before: File | None) -> bytes:
        if before and before.data == data:
            return before.stored
        wrapper = next(
            (each for each in self.loose.steps if isinstance(each, Wrapper) and each.suite == archive.suite), None
        )
        if not wrapper or not (self.compress or (before and before.wrapper) or wrapper.wraps(data)):
            return data
        wrapped = wrapper.wrap(data)
        return wrapped if len(wrapped) < len(data) or wrapper.wraps(data) else data
