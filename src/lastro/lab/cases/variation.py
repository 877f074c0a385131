"""Ordinary cases: a scenario's input with other values of the same form."""

from collections.abc import Collection
from random import Random

from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.generators.fields import Columns
from lastro.lab.generators.ordinary import OrdinaryValues

SAMPLED_RECORDS_MAX = 6


def main_source(case: Case) -> str | None:
    """The input with the most records, if any has one."""
    sizes = {name: len(case.body(name)) for name in case.sources if name != ARGUMENTS}
    return max(sizes, key=sizes.__getitem__) if any(sizes.values()) else None


def is_list_of_lines(case: Case, source: str) -> bool:
    """Whether more records can follow each of the source's own, as they cannot a JSON document."""
    body = case.body(source)
    return bool(body) and all(each.is_command or each.text.find("\n") == len(each.text) - 1 >= 0 for each in body)


def sample_records(case: Case, random: Random) -> Case:
    """The case with only a few records of its main input, in their order."""
    if (source := main_source(case)) is None:
        return case
    body = case.body(source)
    kept = sorted(random.sample(range(len(body)), min(random.randint(1, SAMPLED_RECORDS_MAX), len(body))))
    return case.with_body(source, [body[index] for index in kept])


def vary_case(case: Case, random: Random, columns: Columns, keywords: Collection[str], *, is_total: bool) -> Case:
    """Changes every field if `is_total`, or else those of some columns. Every record that has a field changes."""
    names = list(dict.fromkeys(field.column for record in case.records() for _, field in record.fields()))
    count = min(random.choice([1, 1, 2, len(names) // 2 + 1]), len(names))
    chosen = None if is_total else set(random.sample(names, count))
    values = OrdinaryValues(random, columns, keywords)
    for source, records in case.sources.items():
        # An argument, a heading or a trailer may allow only one value, so it changes only if it is chosen.
        varied = [
            record
            if (record.is_fixed or source == ARGUMENTS)
            and chosen
            and chosen.isdisjoint(field.column for _, field in record.fields())
            else values.vary_record(record, chosen)
            for record in records
        ]
        case = case.with_source(source, varied)
    return case
