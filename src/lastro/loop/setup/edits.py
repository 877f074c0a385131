"""Pending edits to a user's files. All are prepared before any is written, so a failed merge changes nothing."""

import codecs
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lastro.core.atomic import atomic_write
from lastro.core.documents import read_document
from lastro.core.errors import BadInputError, in_file
from lastro.loop.setup.instructions import separator
from lastro.memory.store import read_text


class FileEdits:
    """New texts for files under `root`. Writing keeps each file's line ends, byte-order mark and permissions."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._texts: dict[str, str] = {}

    def read(self, name: str) -> str:
        """The pending or current text, with LF line ends. It is empty if there is no such file."""
        if name in self._texts or not (self.root / name).exists():
            return self._texts.get(name, "")
        with in_file(self.root / name):
            return read_text(self.root / name)

    def put(self, name: str, text: str) -> None:
        self._texts[name] = text

    def create(self, name: str, text: str) -> None:
        self.put(name, self.read(name) if (self.root / name).exists() else text)

    def append(self, name: str, text: str, *, unless: bool) -> None:
        old = self.read(name)
        self.put(name, old if unless else old + separator(old) + text)

    def merge_json(self, name: str, merge: Callable[[dict[str, Any]], None]) -> None:
        """A file that already has all that is needed stays as it is, to the byte."""
        text = self.read(name)
        content = read_document(self.root / name) if text.strip() else {}
        before = json.dumps(content)
        try:
            merge(content)
        except (AttributeError, TypeError):
            remedy = "make `hooks` an object with a list for each event, and `mcpServers` an object"
            raise BadInputError(
                f"does not have the structure that its client expects; {remedy}", file=self.root / name
            ) from None
        indent = re.search(r"(?m)^[ \t]+", text)
        merged = json.dumps(content, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        self.put(name, text if json.dumps(content) == before else merged)

    def write(self) -> dict[str, str]:
        """Writes the files, and returns `created`, `merged` or `kept` for each."""
        texts, self._texts = self._texts, {}
        return {name: self._write(name, text) for name, text in texts.items()}

    def _write(self, name: str, text: str) -> str:
        path = (self.root / name).resolve()
        old = path.read_bytes() if path.exists() else None
        if old is not None and self.read(name) == text:
            return "kept"
        with atomic_write(path) as file:
            file.write(codecs.BOM_UTF8 * (old or b"").startswith(codecs.BOM_UTF8))
            file.write(text.replace("\n", "\r\n" if b"\r\n" in (old or b"") else "\n").encode())
            if old is not None:
                shutil.copymode(path, file.name)
        return "created" if old is None else "merged"
