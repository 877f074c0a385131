"""The process that shares the first compile with the one that started it."""

from epochal.match import match  # noqa: F401  It registers every system.
from epochal.sim.kernel.runtime.compiler import help_compile

if __name__ == "__main__":
    help_compile()
