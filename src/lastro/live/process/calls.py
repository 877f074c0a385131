"""Calls a function of the program, on the program's own thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from lastro.core.errors import BadInputError
from lastro.core.names import counted, match_name
from lastro.live.process.agent_link import AgentLink
from lastro.live.process.memory import ProcessMemory
from lastro.live.profile.model import Convention

_NATIVE = {f"{sign[0]}{bits}": f"{sign}{bits}" for sign in ("int", "uint") for bits in (8, 16, 32, 64)}
_NATIVE |= {"f32": "float", "f64": "double", "ptr": "pointer"}


@dataclass(frozen=True)
class NativeFunction:
    """A function at an address in the program, which Python can call."""

    link: AgentLink
    memory: ProcessMemory
    address: int
    convention: str
    returns: str
    types: Sequence[str]

    def __call__(self, *arguments: Any) -> Any:
        types = [match_name("type", name, _NATIVE) for name in self.types]
        returns = match_name("type", self.returns, ["void", *_NATIVE])
        if len(arguments) != len(types):
            raise BadInputError(f"the function takes {counted(len(types), 'argument')}, and got {len(arguments)}")
        values = [self._encode(kind, value) for kind, value in zip(types, arguments, strict=True)]
        # Calling an unmapped address would crash the program, whereas reading it only fails.
        self.memory.read(self.address, 1)
        try:
            answer, _ = self.link.request(
                "call",
                address=hex(self.address),
                convention=match_name("convention", self.convention, get_args(Convention)),
                returns=_NATIVE.get(returns, "void"),
                types=[_NATIVE[kind] for kind in types],
                values=values,
            )
        finally:
            self.memory.clear_cache()
        if returns == "void":
            return None
        return float(answer) if returns.startswith("f") else int(answer, 0)

    def _encode(self, kind: str, value: Any) -> str:
        (converted,) = self.memory.formats[kind].unpack(self.memory.pack(kind, value or 0))
        return hex(converted) if kind == "ptr" else str(converted)
