"""Finds classes and vtables from run-time type information (RTTI), which C++ compilers emit for `dynamic_cast`.

Symbols are not needed.
"""

from lastro.binary.image import Image
from lastro.binary.structure import Class

__all__ = ["find_classes"]


def find_classes(image: Image) -> list[Class]:
    """The classes, sorted by name, or none without RTTI. Any damage that is found is added to `image.warnings`."""
    from lastro.binary.rtti.classes import read_classes

    return read_classes(image)
