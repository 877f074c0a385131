"""Collects the strings and numbers that a program contains, from its sources, its data and its executables."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal

from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import LastroError
from lastro.core.workspace import Workspace
from lastro.coverage.instrumenters import own_executables
from lastro.coverage.model import NoCoverageError
from lastro.explore.arguments import SAMPLE_DAY
from lastro.explore.probes.machine_code import MachineCode
from lastro.lab.generators.unusual import Constants
from lastro.lab.provenance.engine_files import own_text

STRING_CHARACTERS_MAX = 40
CONSTANTS_MAX = 5_000
_QUOTED = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")
_WORD = re.compile(r"(?<![\w-])(?:[A-Z][A-Z0-9_-]+|[\w-]+(?=[|)]))(?![\w-])")
"""Text that needs no quotes, such as a pattern of a shell's `case`, or a code in a table."""
_NUMBER = re.compile(r"(?<![\w.])(?:0[xX][\da-fA-F]{1,16}|\d[\d_]{0,30}(?:\.\d{1,12})?(?:[eE]\d\d?)?)")
_DATE_FORMAT = re.compile(r"(?=.*%[EO]?[YbB])(?:%[EO]?[YymdbBaAjHMS]|[ ,./:T-])+")
"""A format of `strptime`. It must have a year or a month's name, or it may be one of `printf`."""


def find_constants(workspace: Workspace, engine: str, entry: EngineEntry) -> Constants:
    text = own_text(workspace, engine, binaries=False)
    quoted = [first or second for first, second in _QUOTED.findall(text)]
    found = [Constants([*quoted, *_WORD.findall(text)], list(_numbers(text)))]
    for name in own_executables(workspace, entry):
        with suppress(LastroError, NoCoverageError):
            found.append(MachineCode.of(workspace.root / name).constants())
    return join_constants(found)


def join_constants(parts: Iterable[Constants]) -> Constants:
    """Without repeats, and without strings that are messages and not values."""
    strings, numbers = dict[str, None](), dict[Decimal, None]()
    for part in parts:
        short = (each for each in part.strings if 0 < len(each) <= STRING_CHARACTERS_MAX and each.count(" ") < 3)
        strings |= dict.fromkeys(_as_value(each) for each in short if "\n" not in each)
        numbers |= dict.fromkeys(each for each in part.numbers if each.is_finite() and abs(each.adjusted()) < 40)
    return Constants(list(strings)[:CONSTANTS_MAX], list(numbers)[:CONSTANTS_MAX])


def _as_value(string: str) -> str:
    """A date format stands for a date that is written in it."""
    return SAMPLE_DAY.strftime(re.sub("%[EO]", "%", string)) if _DATE_FORMAT.fullmatch(string) else string


def _numbers(text: str) -> Iterator[Decimal]:
    for written in _NUMBER.findall(text):
        yield Decimal(int(written, 16) if written[:2].lower() == "0x" else written.replace("_", ""))
