"""Changes to a case's arguments that are tried in turn, since chance would seldom draw them."""

import re
from collections.abc import Iterator
from datetime import date

from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.cases.mutation import is_safe_argument
from lastro.lab.generators.fields import Record
from lastro.lab.generators.parsing import parse_argument

SAMPLE_DAY = date(2024, 2, 29)
_BUNDLE = re.compile(r"\[-(\w{2,})\]")
_OPTION = re.compile(
    r"(?<![\w-])(--[A-Za-z][\w-]*|-\w(?!\w))"
    r"((?:\[?=| <)[\w/.-]*| [A-Z]{2,}\b[\w/.-]*| [a-z][a-z_ /.-]*\])?"
)
"""An option's name, and the placeholder of its value: `=N`, ` <n>`, ` FILE`, or ` words]` in a usage line."""
_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "mm": "%m", "dd": "%d"}


def parse_options(help_text: str) -> list[Record]:
    """The options that a help text lists. One that is shown with a value is given both without and with one."""
    options = [Record((f"-{letter}",)) for group in _BUNDLE.findall(help_text) for letter in group]
    for name, placeholder in _OPTION.findall(help_text):
        options.append(Record((name,)))
        if placeholder:
            options.append(_with_value(name + "=" * name.startswith("--"), _sample_value(placeholder)))
    return list({each.text: each for each in options}.values())


def _with_value(prefix: str, value: str) -> Record:
    if value.isdigit():
        return parse_argument(0, prefix + value) if not prefix[1:].isdigit() else Record((prefix + value,))
    return Record((prefix, *parse_argument(0, value).parts))


def _sample_value(placeholder: str) -> str:
    """A date if the placeholder is one such as `yyyy-mm-dd`, and otherwise a small number."""
    pieces = re.split(r"([/.-])", placeholder.strip("[]=< ").lower())
    if len(pieces) > 1 and all(each in _DATE_PARTS for each in pieces[::2]):
        return SAMPLE_DAY.strftime("".join(_DATE_PARTS.get(each, each) for each in pieces))
    return "2"


def with_option(case: Case, option: Record) -> Iterator[Case]:
    """The option before all the case's arguments, before only the last, and alone. It may stand in for some of them."""
    own = case.sources[ARGUMENTS]
    for kept in sorted({len(own), min(len(own), 1), 0}, reverse=True):
        yield case.with_source(ARGUMENTS, [option, *own[len(own) - kept :]])


def with_string(case: Case, string: str) -> Iterator[Case]:
    """The string as each value in the arguments. A single character is also tried at its end, as a unit would be."""
    for at, record in enumerate(case.sources[ARGUMENTS]):
        for index, field in record.fields():
            ends = [field.text + string, field.text[:-1] + string] if len(string) == 1 else []
            for changed in filter(None, map(field.with_value, dict.fromkeys([string, *ends]))):
                argument = record.with_part(index, changed)
                if changed.text != field.text and is_safe_argument(argument, changed):
                    yield case.with_record(ARGUMENTS, at, argument)
