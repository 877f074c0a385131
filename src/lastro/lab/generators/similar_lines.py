"""Lines for the fuzzer to give a plain program that declares no input. Few programs accept arbitrary ones."""

from collections.abc import Sequence
from random import Random

from lastro.lab.generators.fields import collect_columns
from lastro.lab.generators.ordinary import OrdinaryValues
from lastro.lab.generators.parsing import parse_text
from lastro.lab.generators.totals import update_totals
from lastro.lab.generators.unusual import UnusualValues

SAMPLED_CHARACTERS_MAX = 20_000
LINES = 60
UNUSUAL_EVERY = 4
"""One seed in this many also gets unusual values. A program may stop at the first, and so test nothing after it."""


def similar_lines(text: str, seed: int) -> tuple[Sequence[str], Sequence[str]]:
    """Lines like those of the text: some with ordinary values, and for some seeds others with one unusual value."""
    random, records = Random(f"lines {seed}"), parse_text("input", text[:SAMPLED_CHARACTERS_MAX])
    models = [each for each in records if any(each.fields()) and not each.is_fixed]
    columns, ordinary, unusual = collect_columns(records), [], []
    for model in random.choices(models, k=LINES) if models else ():
        # Nothing says which words the program knows, so they mostly stay.
        changed = [field.column for _, field in model.fields() if random.random() < _share_changed(field.text)]
        record = OrdinaryValues(random, columns).vary_record(model, changed) if changed else model
        ordinary.append(record)
        index, field = random.choice(list(record.fields()))
        if seed % UNUSUAL_EVERY == 0 and (odd := field.with_value(UnusualValues(random).edge_case(field))):
            unusual.append(record.with_part(index, odd))
    lines = ([" ".join(each.text.splitlines()) for each in group] for group in (ordinary, unusual))
    return next(lines), next(lines)


def varied_text(text: str, seed: int) -> str:
    """The text with other values in some of its fields. A long one stays as it is."""
    if len(text) > SAMPLED_CHARACTERS_MAX:
        return text
    random, records = Random(f"text {seed}"), parse_text("input", text)
    values, varied = OrdinaryValues(random, collect_columns(records)), []
    for record in records:
        changed = [field.column for _, field in record.fields() if random.random() < _share_changed(field.text)]
        varied.append(values.vary_record(record, changed) if changed else record)
    return "".join(each.text for each in update_totals(varied))


def _share_changed(text: str) -> float:
    return 0.7 if any(map(str.isdigit, text)) else 0.1
