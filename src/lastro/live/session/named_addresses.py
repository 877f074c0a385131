"""What the names of `lastro binary name` mean in an expression, where they have no type."""

from collections.abc import Callable
from typing import Any, Self

from lastro.core.errors import BadInputError


class NamedFunction(int):
    """The address of a function, which can also be called."""

    call: Callable[..., Any]

    def __new__(cls, address: int, call: Callable[..., Any]) -> Self:
        function = super().__new__(cls, address)
        function.call = call
        return function

    def __call__(self, *arguments: Any) -> Any:
        return self.call(*arguments)


def untyped_error(name: str) -> BadInputError:
    """Its address would be mistaken for its value."""
    return BadInputError(f"{name} has no type; give it one with `lastro binary name`, or write address({name!r})")
