"""Makes one of the program's own messages in its memory, and hands it to its own handler."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lastro.binary.wire.encoding import encode
from lastro.binary.wire.layouts import Layouts
from lastro.binary.wire.objects import build_object
from lastro.core.errors import BadInputError, in_file
from lastro.live.profile.model import Messages, Profile, Sending
from lastro.live.structures import plain

if TYPE_CHECKING:
    from lastro.live.session.session import Session


def read_layouts(profile: Profile) -> Layouts | None:
    """None if it uses no file, or has none yet: a program can be read before its messages are recovered."""
    table = profile.messages
    if table and table.layouts and not table.build and Path(table.layouts).is_file():
        return Layouts.read(Path(table.layouts))
    return None


class Postbox:
    def __init__(self, session: Session, table: Messages) -> None:
        self._session = session
        self._table = table

    def send(self, sendings: list[Sending], names: Mapping[str, Any]) -> None:
        """All are made before any is delivered, so a value that does not fit leaves the program as it was."""
        evaluate, made = self._session.scope.evaluate, []
        for sending in sendings:
            for item in evaluate(sending.each, names) if sending.each else [None]:
                values = {field: evaluate(code, {**names, "item": item}) for field, code in sending.values.items()}
                with in_file(None, (sending.message,)):
                    made.append(self._make(sending.message, plain(values, is_inner=True)))
        for message in made:
            self._session.scope.run(self._table.deliver, message)

    def _make(self, name: str, values: dict[str, Any]) -> dict[str, Any]:
        session = self._session
        if self._table.build:
            return {
                "name": name,
                "size": None,
                "message": session.evaluate(self._table.build, name=name, values=values),
            }
        size = len(self._bytes(name, values, 0))
        address = session.evaluate(self._table.allocate, size=size)
        session.memory.write(address, self._bytes(name, values, address))
        offset = self._layouts.message(name).base_offset if self._table.form == "object" else 0
        return {"name": name, "size": size, "message": address + offset}

    def _bytes(self, name: str, values: dict[str, Any], address: int) -> bytes:
        layout = self._layouts.message(name)
        if self._table.form == "wire":
            return encode(layout, values)
        return build_object(layout, values, address, self._session.profile.pointer_bytes, self._session.base)

    @cached_property
    def _layouts(self) -> Layouts:
        path = Path(self._table.layouts or "")
        layouts = Layouts.read(path)
        if layouts.sha256 not in (None, self._session.build.sha256):
            raise BadInputError("describes another build; recover it again with `lastro binary messages`", file=path)
        return layouts
