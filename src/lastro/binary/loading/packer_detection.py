"""Detects packed or encrypted executables, whose real code appears only at run time."""

import numpy as np

from lastro.binary.image import Image

ENTROPY_BITS_MAX = 7.4
"""In bits per byte. Compiled x86 code has 5.5 to 6.9, and compressed or encrypted data nearly 8."""
_SAMPLE_BYTES_MIN = 2048
_SAMPLE_BYTES_MAX = 1 << 20
_PACKERS = {
    "UPX": "UPX",
    ".aspack": "ASPack",
    ".MPRESS": "MPRESS",
    ".petite": "Petite",
    ".themida": "Themida",
    ".vmp": "VMProtect",
    ".securom": "SecuROM",
    "stxt": "SafeDisc",
}


def packing_warnings(image: Image, data: bytes) -> list[str]:
    sign = _packer_name(image, data) or _unreadable_code(image)
    if not sign:
        return []
    return [
        f"The file looks packed or encrypted: {sign}. Classes and references may be missing; "
        "analyse an unpacked copy (for UPX, `upx -d` makes one)."
    ]


def _packer_name(image: Image, data: bytes) -> str | None:
    for section in image.sections:
        for prefix, packer in _PACKERS.items():
            if section.name.startswith(prefix):
                return f"{packer} makes sections such as its {section.name}"
    return "its header has the mark of UPX" if b"UPX!" in data[:1024] else None


def _unreadable_code(image: Image) -> str | None:
    for section in image.sections:
        # An incremental link reserves .textbss for code that is edited in the debugger.
        if not section.is_code or section.name == ".textbss":
            continue
        if not section.data and not image.warnings:
            return f"its code section {section.name} is empty in the file"
        if len(section.data) >= _SAMPLE_BYTES_MIN and (bits := _entropy_bits(section.data)) > ENTROPY_BITS_MAX:
            return f"its code section {section.name} is nearly random ({bits:.1f} bits a byte)"
    return None


def _entropy_bits(data: bytes) -> float:
    counts = np.bincount(np.frombuffer(data[:_SAMPLE_BYTES_MAX], np.uint8))
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())
