"""The complete output of a plain program's run, as bytes. A trace stores it in its last line.

Bytes that are UTF-8 are written as JSON text, and others in base64. JSON escapes line ends, so git's conversion of the
trace's own line ends cannot change them.
"""

import base64
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

MODIFIED, HARD_LINKS, EXTENDED = "time of modification", "hard links", "extended attributes"
OWNER, SPECIAL_TYPE, WITH_UMASK = "owner", "type", "permissions under the umask 077"
FOLDER_PERMISSIONS, FOLDER_MODIFIED = "permissions of its new folders", "time of its new folders"
"""The attributes of a written file."""
IF_PRESENT, IF_SAME_SIZE = "longer content from before", "other content of the same size"
IF_BESIDE, IF_ABSENT = "an earlier file beside it", "what a run without it writes"
IF_SAME, IF_LINKED, IF_GROWN = "the same content from before", "the file in its place", "the content of many runs"
"""The attributes that say what a run does to what it finds in a written file's place."""
TERMINAL, OTHER_TIME_ZONE, OTHER_XDG_FOLDERS = "terminal", "time_zone", "xdg_folders"
HIDDEN_FILES, USED_DATABASE, LINKS = "hidden_files", "used_database", "links"
ORIGINAL_FILES = "original_files"
"""The other conditions under which a program may be run. Each is also a value of `ignore`."""
NARROW_TERMINAL, EASTERN_TIME_ZONE = "narrow_terminal", "eastern_time_zone"
"""Conditions that are ignored with `TERMINAL` and `OTHER_TIME_ZONE`."""
OPTIONAL_FILES = "optional_files"
"""The subject of a doubt about a file that only the user has, and a value of `ignore`."""
OWN_CODE = "own_code"
"""The subject of a doubt about which code a remake has run."""
COLUMN, VIEW = "column ", "view"
"""In a schema, the start of a column's key, and the key of a view's query."""
NO_ANSWER, NOT_SENT, CLIENT_ERROR, SERVER_ERROR = 0, -1, 400, 500
LENGTH = "content-length"
"""The header that is kept only for a HEAD request, whose answer has no body to show it."""
RUNS_MAX = 8
"""The most runs in a row, each on the files that the last has left."""
_ROWS, _OPTIONAL = (
    ("unchanged", "added", "removed"),
    ("responses", "database", "variant", "conditions", "doubts", "sources_read"),
)


@dataclass(frozen=True)
class Response:
    """A service's answer to one request."""

    request: str
    """Its method and its path, as the scenario has them."""
    status: int
    """Or `NO_ANSWER`, or `NOT_SENT`. The body then says why."""
    headers: Sequence[tuple[str, str]] = ()
    """With their names in lower case."""
    body: bytes = b""

    @property
    def is_error(self) -> bool:
        return not 0 < self.status < CLIENT_ERROR


@dataclass(frozen=True)
class Table:
    """A table after a run. Rows are lines of JSON, and a changed row is one removed and one added."""

    columns: Sequence[str]
    key: Sequence[str]
    unchanged: bytes
    added: bytes
    removed: bytes


@dataclass(frozen=True)
class DatabaseState:
    """A run's database at its end."""

    tables: Mapping[str, Table]
    seed_digest: str
    was_opened: bool | None
    """Whether the program connected to it. None if that is not known."""
    schema: Mapping[str, Mapping[str, str]] | None = None
    """By table or view, its column types, constraints, indices and triggers. None if they are not known."""


@dataclass(frozen=True)
class WrittenFile:
    """A file that the run created, changed or removed."""

    kind: Literal["file", "folder", "link", "removed", "special"]
    content: bytes = b""
    """For a link, its target."""
    permissions: str | None = None
    """In octal. None where the system has none."""
    is_new: bool = False
    """Whether the run's folder lacked it at the start."""
    is_kept: bool = False
    """Whether the file had these bytes before the run, and the program cannot produce them from scratch."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """What else is known about it. An attribute is compared if both sides have it."""

    def has_same_content_as(self, path: Path) -> bool:
        """Whether that file has the same bytes, and is not empty."""
        with suppress(OSError):
            size = path.stat().st_size
            return self.kind == "file" and 0 < size == len(self.content) and path.read_bytes() == self.content
        return False


@dataclass(frozen=True)
class ProgramOutput:
    """A plain program's exit status, its stdout and stderr, and the files that it changed."""

    status: int
    """Negative for a signal."""
    stdout: bytes = b""
    stderr: bytes = b""
    files: Mapping[str, WrittenFile] = field(default_factory=dict)
    left_running: bool = False
    """Whether a process that it started was still running well after it had ended."""
    input_unread: bool = False
    """Whether it was given input, and is known to have read none of it."""
    has_read_stdin: bool | None = None
    """None if that is not known."""
    again: "ProgramOutput | None" = None
    """The next run, on what this one left. It has only the files that then differ. None if it was like this one."""
    has_run_again: bool = False
    depends_on_redirection: bool = False
    """Whether it is known to behave differently when stdin is a pipe and it prints to files."""
    variant: "ProgramOutput | None" = None
    """Of a remake: a run from the same state that gave other output, if one was seen."""
    responses: Sequence[Response] | None = None
    """A service's. What a service prints is its log, and is not kept."""
    database: DatabaseState | None = None
    conditions: "Mapping[str, ProgramOutput | None] | None" = None
    """By condition, the output where it is not this one, or None where it is not known. None if none is known."""
    optional_reads: Mapping[str, bool] = field(default_factory=dict)
    """For some absent files of settings, whether it reads them if they are there."""
    written_outside: Sequence[str] = field(default_factory=list)
    """The files outside its private folder that it is known to have changed. The workspace's have relative names."""
    doubts: Mapping[str, str] | None = None
    """By subject, what it does that keeps equal output from being a pass, and the remedy."""
    sources_read: Sequence[str] | None = None
    """The files that the scenario's input comes from, and that it opened unasked. None if that is not known."""

    @property
    def contents(self) -> list[bytes]:
        """All that the run has printed, written, answered or added to a table."""
        tables = self.database.tables.values() if self.database else ()
        others = [*(each.body for each in self.responses or ()), *(each.added for each in tables)]
        return [self.stdout, self.stderr, *(each.content for each in self.files.values()), *others]

    @property
    def is_empty(self) -> bool:
        return not (self.status or self.files or self.responses or any(self.contents))

    def later_runs(self) -> Iterator["ProgramOutput"]:
        """The second run and those after it, as far as they are known, each with the files as all have left them."""
        last, files = self, self.files
        for _ in range(RUNS_MAX - 1):
            if not last.has_run_again:
                return
            last = last.again or last
            files = {**files, **last.files}
            yield replace(last, files=files).without_details()

    def without_details(self) -> "ProgramOutput":
        """Only how it ended, what it printed, and the contents of its files."""
        files = {name: WrittenFile(each.kind, each.content, each.permissions) for name, each in self.files.items()}
        return ProgramOutput(self.status, self.stdout, self.stderr, files)

    def map_contents(self, convert: Callable[[Any], Any]) -> "ProgramOutput":
        """The output with each of its contents converted, without those of later runs."""
        database = self.database
        if database:
            tables = {
                name: Table(tuple(each.columns), tuple(each.key), *(convert(getattr(each, part)) for part in _ROWS))
                for name, each in database.tables.items()
            }
            database = replace(database, tables=tables)
        return replace(
            self,
            stdout=convert(self.stdout),
            stderr=convert(self.stderr),
            files={name: replace(each, content=convert(each.content)) for name, each in self.files.items()},
            responses=self.responses and [replace(each, body=convert(each.body)) for each in self.responses],
            database=database,
        )

    def to_json(self, pack: Callable[[bytes], Any] | None = None) -> dict[str, Any]:
        """`pack` gives the JSON for each content, in place of `pack_bytes`."""
        packed = asdict(replace(self, again=None, variant=None, conditions=None).map_contents(pack or pack_bytes))
        document = {key: each for key, each in packed.items() if each is not None or key not in _OPTIONAL}
        document |= {"variant": self.variant.to_json(pack)} if self.variant else {}
        if self.conditions is not None:
            document["conditions"] = {name: each and each.to_json(pack) for name, each in self.conditions.items()}
        return {**document, "again": self.again and self.again.to_json(pack), "sha256": self.digest()}

    @classmethod
    def from_json(cls, document: Any, unpack: Callable[[Any], bytes] | None = None) -> "ProgramOutput":
        """Raises `ValueError` if it is malformed, or is not what was recorded."""
        try:
            fields = {key: value for key, value in document.items() if key != "sha256"}
            fields["files"] = {name: WrittenFile(**each) for name, each in fields["files"].items()}
            for other in ("again", "variant"):
                fields[other] = fields.get(other) and cls.from_json(fields[other], unpack)
            if conditions := fields.get("conditions"):
                fields["conditions"] = {name: each and cls.from_json(each, unpack) for name, each in conditions.items()}
            if responses := fields.get("responses"):
                fields["responses"] = [Response(**each | {"headers": _pairs(each["headers"])}) for each in responses]
            if state := fields.get("database"):
                tables = {name: Table(**each) for name, each in state["tables"].items()}
                fields["database"] = DatabaseState(**state | {"tables": tables})
            output = cls(**fields).map_contents(unpack or unpack_bytes)
            is_intact = output.digest() == document["sha256"]
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(error) from None
        if not is_intact:
            raise ValueError("the checksum does not match")
        return output

    def digest(self) -> str:
        """A checksum of everything that is compared."""
        digest = hashlib.sha256(f"{self.status} {self.left_running}".encode())
        parts = [self.stdout, self.stderr]
        for name, each in sorted(self.files.items()):
            parts += [f"{name} {each.kind} {each.permissions}".encode(), each.content]
            parts += [f"{key} {value}".encode() for key, value in sorted(each.attributes.items())]
        for response in self.responses or ():
            parts += [ascii([response.request, response.status, *response.headers]).encode(), response.body]
        for name, table in sorted(self.database.tables.items()) if self.database else ():
            parts += [ascii([name, *table.columns, *table.key]).encode(), table.unchanged, table.added, table.removed]
        parts += [self.again.digest().encode()] if self.again else []
        schema = self.database.schema if self.database else None
        conditions = {name: each and each.digest() for name, each in (self.conditions or {}).items()}
        read = sorted(name for name, is_read in self.optional_reads.items() if is_read)
        parts += [json.dumps(each, sort_keys=True).encode() for each in (schema, conditions, read) if each]
        for part in parts:
            digest.update(hashlib.sha256(part).digest())
        return digest.hexdigest()


def _pairs(items: Sequence[Sequence[str]]) -> tuple[tuple[str, str], ...]:
    return tuple((name, value) for name, value in items)


def pack_bytes(content: bytes) -> str | dict[str, str]:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(content).decode()}


def unpack_bytes(packed: Any) -> bytes:
    return packed.encode() if isinstance(packed, str) else base64.b64decode(packed["base64"], validate=True)
