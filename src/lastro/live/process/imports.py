"""The functions that a running program takes from libraries."""

from collections import defaultdict
from functools import cached_property

from lastro.binary.image import Image
from lastro.core.errors import BadInputError
from lastro.core.names import quote, unknown
from lastro.live.process.agent_link import AgentLink

EPOCH_S = 1_000_000_000
"""The date at which virtual time starts, before the seed is added."""


class Imports:
    """Finds imports by name in the process, and replaces those that tell the time."""

    def __init__(self, link: AgentLink, image: Image, base: int) -> None:
        self._link, self._image, self._base = link, image, base

    @cached_property
    def slots(self) -> dict[str, list[str]]:
        """By name, the addresses that the loader fills with it."""
        slots = defaultdict(list)
        for address, name in self._image.imports.items():
            slots[name].append(hex(self._base + address))
        return dict(slots)

    def imported(self, name: str) -> int:
        """An address through which the program's own calls of an import pass, and no library's."""
        if name not in self.slots:
            raise BadInputError(unknown("import", str(name), self.slots))
        span = [hex(self._base + each) for each in (self._image.sections[0].address, self._image.sections[-1].end)]
        return int(self._link.set_hook("imported", name=name, slots=self.slots[name], image=span), 16)

    def exported(self, name: str) -> int:
        """The address of a function in any library that is loaded."""
        if not (address := self._link.agent_request("exported", name=str(name))):
            raise BadInputError(f"no library of the program exports {quote(name)}; check its spelling")
        return int(address, 16)

    def use_virtual_time(self, tick_s: float, seed: int) -> None:
        """The seed moves the date, from which most programs seed their random numbers."""
        is_pe = self._image.format == "pe"
        conventions = ["cdecl", "stdcall"] if self._image.pointer_bytes == 4 else ["win64" if is_pe else "system-v"] * 2
        self._link.agent_request(
            "virtual_time", slots=self.slots, tick_s=tick_s, epoch_s=EPOCH_S + seed % EPOCH_S, conventions=conventions
        )
