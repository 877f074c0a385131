"""The four x86 ABIs, and the places in which they pass arguments.

Sources: System V ABI, Intel386 and AMD64 supplements; Microsoft, "x64 calling convention" and "Argument Passing".
"""

from collections.abc import Sequence
from typing import NamedTuple

from lastro.binary.image import Image

X87 = "st0"
FLOATS = ("f32", "f64")


class Argument(NamedTuple):
    """Where one argument is at a call."""

    place: str | int
    """A family of registers, `X87`, or an offset from the stack pointer before the call."""
    width_bytes: int
    is_float: bool = False


class Abi(NamedTuple):
    """Which registers pass arguments, and which a call keeps."""

    pointer_bytes: int
    integers: tuple[str, ...]
    """In 32 bits only some conventions use them."""
    floats: tuple[str, ...]
    preserved: tuple[str, ...]
    home_bytes: int = 0
    """Room on the stack for the register arguments. With it, an integer and a float register share each position."""
    callee_may_pop: bool = False

    @property
    def registers(self) -> tuple[str, ...]:
        return self.integers + self.floats

    def assign(self, types: Sequence[str], convention: str | None = None) -> list[Argument]:
        """The places of arguments with these number types."""
        integers, floats, offset = list(self.integers), list(self.floats), self.home_bytes
        if self.pointer_bytes == 4:
            integers = {"thiscall": ["cx"], "fastcall": ["cx", "dx"]}.get(convention or "", [])
        arguments = []
        for kind in types:
            width = self.pointer_bytes if kind == "ptr" else max(4, int(kind[1:]) // 8)
            free, other = (floats, integers) if kind in FLOATS else (integers, floats)
            if free and width <= self.pointer_bytes:
                arguments.append(Argument(free.pop(0), width, kind in FLOATS))
                del other[: bool(self.home_bytes)]
            else:
                arguments.append(Argument(offset, width, kind in FLOATS))
                offset += max(width, self.pointer_bytes)
        return arguments

    def positions(self, used: Sequence[str]) -> list[str]:
        """The registers of a call that has these among its arguments, in order. Floats come last in System V."""
        if self.home_bytes:
            pairs = list(zip(self.integers, self.floats, strict=True))
            count = max((at + 1 for at, pair in enumerate(pairs) if {*pair} & {*used}), default=0)
            return [second if second in used and first not in used else first for first, second in pairs[:count]]
        found: list[str] = []
        for group in (self.integers, self.floats):
            found += group[: max((at + 1 for at, each in enumerate(group) if each in used), default=0)]
        return found if self.pointer_bytes == 8 else [each for each in found if each in used]


def _xmm(start: int, end: int) -> tuple[str, ...]:
    return tuple(f"xmm{number}" for number in range(start, end))


_HIGH = ("r12", "r13", "r14", "r15")
_ABIS = {
    ("pe", 4): Abi(4, ("cx", "dx"), (), ("bx", "si", "di", "bp"), callee_may_pop=True),
    # GCC passes the arguments of a function that no other file can call in these.
    ("elf", 4): Abi(4, ("ax", "dx", "cx"), (), ("bx", "si", "di", "bp")),
    ("pe", 8): Abi(8, ("cx", "dx", "r8", "r9"), _xmm(0, 4), ("bx", "si", "di", "bp", *_HIGH, *_xmm(6, 16)), 32),
    ("elf", 8): Abi(8, ("di", "si", "dx", "cx", "r8", "r9"), _xmm(0, 8), ("bx", "bp", *_HIGH)),
}


def abi_of(image: Image) -> Abi:
    return _ABIS[image.format, image.pointer_bytes]
