"""Reads a PE or ELF file into an `Image`."""

import warnings

import lief

from lastro.binary.image import FILE_BYTES_MAX, Image
from lastro.binary.loading.elf import load_elf
from lastro.binary.loading.packer_detection import packing_warnings
from lastro.binary.loading.pe import load_pe
from lastro.core.errors import BadInputError

__all__ = ["load_image"]

_MACH_O_MAGICS = (b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe", b"\xfe\xed\xfa\xce", b"\xca\xfe\xba\xbe")
_ADVICE = "give an x86 or x86-64 executable or library for Windows (PE) or Linux (ELF)"

lief.disable_leak_warning()  # Lastro does not collect reference cycles when it exits.


def load_image(data: bytes) -> Image:
    """Loads a file. One that can be analysed only in part gets `warnings`, and any other bad file is refused."""
    lief.logging.disable()
    if len(data) > FILE_BYTES_MAX:
        raise BadInputError(
            f"has {len(data):,} bytes, and the limit is {FILE_BYTES_MAX:,}; strip it, if it has symbols"
        )
    if not data.startswith((b"MZ", b"\x7fELF")):
        raise BadInputError(f"{_describe(data)}; {_ADVICE}")
    with warnings.catch_warnings():
        # LIEF warns of each number that is not in one of its enumerations.
        warnings.simplefilter("ignore", RuntimeWarning)
        image = load_pe(data) if data.startswith(b"MZ") else load_elf(data)
    image.warnings += packing_warnings(image, data)
    return image


def _describe(data: bytes) -> str:
    if not data:
        return "is empty"
    if data.startswith(_MACH_O_MAGICS):
        return "is a Mach-O file for macOS, or a Java class"
    return f"is not an executable: it starts with {data[:4].hex(' ')}, not with 'MZ' or 7f 'ELF'"
