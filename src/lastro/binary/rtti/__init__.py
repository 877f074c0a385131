"""Classes and vtables, from the records that a C++ compiler leaves for `dynamic_cast`. Symbols are not needed."""

from lastro.binary.image import Image
from lastro.binary.structure import Class

__all__ = ["find_classes"]


def find_classes(image: Image) -> list[Class]:
    """By name, and none if the file has no RTTI. Damage that is found on the way is added to `image.warnings`."""
    from lastro.binary.rtti.classes import read_classes

    return read_classes(image)
