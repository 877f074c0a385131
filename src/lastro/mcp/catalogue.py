"""The tools that the MCP server has. A command joins one with `declarations.Offer`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CatalogueEntry:
    """A tool's name, and what an agent is told about it besides the help of its commands."""

    name: str
    advice: str = ""
    is_read_only: bool = False


NEXT = CatalogueEntry("next", "Start here.")
RECALL = CatalogueEntry(
    "recall",
    "Read the project's memory, before you build or guess. Do not rely on a finding whose `cite` is false.",
    is_read_only=True,
)
PIPELINE = CatalogueEntry(
    "pipeline",
    "Parse and export the original's data files, and prove that they were understood. A `path` may lead into an "
    "archive, as in data.pak/tables/prices.dat.",
)
BINARY = CatalogueEntry(
    "binary",
    "Read the structure of an x86 executable, PE or ELF. It is never run. Addresses are at the preferred base. If a "
    "list has `omitted` items, continue with `skip`. Cite an answer's `evidence` in your finding.",
)
LIVE = CatalogueEntry(
    "live",
    "Drive the running original, for the person's own copy, offline. It is paused between calls, and runs only when "
    "stepped. Stop it when you are done.",
)
LAB = CatalogueEntry("lab", "Run scenarios on one engine.")
COMPARE = CatalogueEntry("compare")
COVERAGE = CatalogueEntry(
    "coverage", "`explore` finds scenarios for much of what is unreached. Write the rest, and record them."
)
EXPLORE = CatalogueEntry("explore", "Run this when every scenario passes, before you call the remake done.")
FUZZ = CatalogueEntry("fuzz")
FIT = CatalogueEntry("fit")
FIX = CatalogueEntry("fix", "Judge a change that you have made.")
REMEMBER = CatalogueEntry(
    "remember",
    "Write to the project's memory. Nothing is ever deleted. Cite a new finding's id in knowledge/canon/TOPIC.md.",
)
RULES = CatalogueEntry(
    "rules", "The operating rules. Turn a costly mistake into a rule, with a check that is shown to catch it."
)
CHECK = CatalogueEntry("check", "This must pass before you stop.")

IN_ORDER = (
    NEXT,
    RECALL,
    PIPELINE,
    BINARY,
    LIVE,
    LAB,
    COMPARE,
    COVERAGE,
    EXPLORE,
    FUZZ,
    FIT,
    FIX,
    REMEMBER,
    RULES,
    CHECK,
)
"""The order in which a lap uses them."""
