"""Builds one of the program's own messages in its memory, and passes it to the program's handler."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from lastro.binary.wire.encoding import encode
from lastro.binary.wire.layouts import Layouts
from lastro.binary.wire.objects import build_object
from lastro.core.errors import BadInputError, in_file
from lastro.live.process.memory import ProcessMemory
from lastro.live.profile.builds import ProgramBuild
from lastro.live.profile.model import MessageSpec, MessagesTable
from lastro.live.session.scope import ExpressionScope
from lastro.live.structures import to_json_value


class MessageInjector:
    """Sends the messages of a profile's commands."""

    def __init__(
        self, table: MessagesTable, scope: ExpressionScope, memory: ProcessMemory, build: ProgramBuild, base: int
    ) -> None:
        self._scope, self._memory, self._build, self._base = scope, memory, build, base
        self._table = table

    def send(self, specs: list[MessageSpec], names: Mapping[str, Any]) -> None:
        """Build all before delivering any, so that a value that does not fit leaves the program unchanged."""
        evaluate, made = self._scope.evaluate, []
        for spec in specs:
            for item in evaluate(spec.each, names) if spec.each else [None]:
                values = {field: evaluate(code, {**names, "item": item}) for field, code in spec.values.items()}
                with in_file(None, (spec.message,)):
                    made.append(self._make(spec.message, to_json_value(values, is_inner=True)))
        for message in made:
            self._scope.run(self._table.deliver, message)

    def _make(self, name: str, values: dict[str, Any]) -> dict[str, Any]:
        if self._table.build:
            return {
                "name": name,
                "size": None,
                "message": self._scope.evaluate(self._table.build, {"name": name, "values": values}),
            }
        size = len(self._bytes(name, values, 0))
        address = self._scope.evaluate(self._table.allocate, {"size": size})
        self._memory.write(address, self._bytes(name, values, address))
        offset = self._layouts.message(name).base_offset if self._table.form == "object" else 0
        return {"name": name, "size": size, "message": address + offset}

    def _bytes(self, name: str, values: dict[str, Any], address: int) -> bytes:
        layout = self._layouts.message(name)
        if self._table.form == "wire":
            return encode(layout, values)
        return build_object(layout, values, address, self._memory.pointer_bytes, self._base)

    @cached_property
    def _layouts(self) -> Layouts:
        path = Path(self._table.layouts or "")
        layouts = Layouts.read(path)
        if layouts.sha256 not in (None, self._build.sha256):
            raise BadInputError("describes another build; recover it again with `lastro binary messages`", file=path)
        return layouts
