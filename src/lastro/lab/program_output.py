"""The complete output of a plain program's run, as bytes. A trace stores it in its last line.

Bytes that are UTF-8 are written as JSON text, and others in base64. JSON escapes line ends, so git's conversion of the
trace's own line ends cannot change them.
"""

import base64
import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

MODIFIED, HARD_LINKS, EXTENDED = "time of modification", "hard links", "extended attributes"
"""The attributes of a written file."""
IF_PRESENT, IF_SAME_SIZE = "longer content from before", "other content of the same size"
IF_BESIDE = "an earlier file beside it"
"""The attributes that say what a run does to what it finds in a written file's place."""
RUNS_MAX = 8
"""The most runs in a row, each on the files that the last has left."""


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

    def later_runs(self) -> Iterator["ProgramOutput"]:
        """The second run and those after it, as far as they are known, each with the files as all have left them."""
        last, files = self, self.files
        for _ in range(RUNS_MAX - 1):
            if not last.has_run_again:
                return
            last = last.again or last
            files = {
                name: WrittenFile(each.kind, each.content, each.permissions)
                for name, each in {**files, **last.files}.items()
            }
            yield ProgramOutput(last.status, last.stdout, last.stderr, files)

    def to_json(self) -> dict[str, Any]:
        files = {name: {**vars(each), "content": _pack(each.content)} for name, each in self.files.items()}
        streams = {"stdout": _pack(self.stdout), "stderr": _pack(self.stderr)}
        return {
            **vars(self),
            **streams,
            "files": files,
            "again": self.again and self.again.to_json(),
            "sha256": self.digest(),
        }

    @classmethod
    def from_json(cls, document: Any) -> "ProgramOutput":
        """Raises `ValueError` if it is malformed, or is not what was recorded."""
        try:
            fields = {key: value for key, value in document.items() if key != "sha256"}
            files = {
                name: WrittenFile(**each | {"content": _unpack(each["content"])})
                for name, each in document["files"].items()
            }
            fields |= {"stdout": _unpack(document["stdout"]), "stderr": _unpack(document["stderr"]), "files": files}
            fields["again"] = fields.get("again") and cls.from_json(fields["again"])
            output = cls(**fields)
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
        parts += [self.again.digest().encode()] if self.again else []
        for part in parts:
            digest.update(hashlib.sha256(part).digest())
        return digest.hexdigest()


def _pack(content: bytes) -> str | dict[str, str]:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(content).decode()}


def _unpack(packed: Any) -> bytes:
    return packed.encode() if isinstance(packed, str) else base64.b64decode(packed["base64"], validate=True)
