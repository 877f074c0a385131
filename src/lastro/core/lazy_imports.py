"""Lazy imports, which keep the start of a command cheap: of a package's public names, and of NumPy."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["lazy_getattr", "np"]


class _LazyNumPy:
    """Stands for NumPy, and imports it on first use. Many commands never use it."""

    def __getattr__(self, name: str) -> Any:
        value = vars(self)[name] = getattr(import_module("numpy"), name)
        return value


if TYPE_CHECKING:
    import numpy as np
else:
    np = _LazyNumPy()


def lazy_getattr(package: str, modules: Mapping[str, str]) -> Callable[[str], Any]:
    """A `__getattr__` for the package. `modules` maps each name to the module that defines it."""

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return find
