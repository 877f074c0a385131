"""Unusual cases: changes to a case's values, records and arguments that may lead a program somewhere new."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random

from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.cases.json_mutation import mutate_json
from lastro.lab.generators.dates import days_after
from lastro.lab.generators.fields import EXACT, Columns, Field, Record, Style, Value
from lastro.lab.generators.ordinary import OrdinaryValues, draw_from_schema
from lastro.lab.generators.parsing import parse_json
from lastro.lab.generators.patterns import PatternWriter, looks_like_pattern
from lastro.lab.generators.requests import parse_request, request_of
from lastro.lab.generators.unusual import Constants, UnusualValues

ATTEMPTS = 10
ARGUMENTS_MAX = 12
RECORDS_MAX = 120


@dataclass(frozen=True)
class Mutator:
    """Draws changes. Each method returns what it was given if it finds no change that fits."""

    random: Random
    columns: Columns
    constants: Constants = Constants()  # noqa: RUF009 - it is immutable.
    compared: Constants = Constants()  # noqa: RUF009
    """The constants of the comparisons that this case runs, and that have not yet gone both ways."""
    options: Sequence[Record] = ()
    """The options that may be added to the arguments. Without any, no new argument starts with a dash."""
    may_be_empty: bool = True
    """Whether an argument may be empty. A script that removes `$1/*` would then remove `/*`."""

    def mutate_case(self, case: Case, donor: Case) -> Case:
        """A few changes anywhere. `donor` is another case, from which records may be taken."""
        for _ in range(self.random.choice([1, 1, 1, 2, 2, 3])):
            sources = [
                name for name, records in case.sources.items() if records or (name == ARGUMENTS and self.options)
            ]
            if not sources:
                return case
            name = self.random.choice(sources)
            records, donated = list(case.sources[name]), donor.sources.get(name, ())
            at = self.random.randrange(len(records)) if records else 0
            # A regular expression has more cases than all the other arguments together.
            patterns = [at for at, each in enumerate(records) if name == ARGUMENTS and looks_like_pattern(each.text)]
            at = self.random.choice([at, patterns[-1], patterns[-1]]) if patterns else at
            if records and self.random.random() < 0.6:
                others = records if name == ARGUMENTS else records[max(at - 1, 0) : at]
                records[at] = self.mutate_record(records[at], others, is_argument=name == ARGUMENTS)
            elif name == ARGUMENTS:
                self._change_arguments(records, at, donated)
            else:
                self._change_records(records, at, donated)
            case = case.with_source(name, records)
        return case

    def mutate_record(self, record: Record, others: Sequence[Record] = (), *, is_argument: bool = False) -> Record:
        """`others` are the records whose values it may take, such as the other arguments."""
        fields = list(record.fields())
        if (
            not (is_argument or record.is_command or record.is_bounded)
            and record.text.lstrip()[:1] in ("{", "[")
            and self.random.random() < 0.35
        ):
            return mutate_json(record, self.random, self.constants, self.compared) or record
        if record.is_request and self.random.random() < 0.2 and "json" in (request := request_of(record) or {}):
            body = mutate_json(
                parse_json("body", json.dumps(request["json"])), self.random, self.constants, self.compared
            )
            return parse_request(request | {"json": json.loads(body.text)}) if body else record
        siblings = [field for each in (record, *others) for _, field in each.fields()]
        for _ in range(ATTEMPTS if fields else 0):
            index, field = self.random.choice(fields)
            changed = self._mutate_field(field, [each for each in siblings if each != field], is_argument=is_argument)
            if not changed or changed.text == field.text:
                continue
            mutated = record.with_part(index, changed)
            is_allowed = (changed.text == "/" and self.options) or (not changed.text.strip() and self.may_be_empty)
            if is_argument and not (is_allowed or is_safe_argument(mutated, changed)):
                continue
            if isinstance(field.value, date) and isinstance(changed.value, date) and self.random.random() < 0.5:
                return shift_dates(record, (changed.value - field.value).days) or mutated
            return mutated
        return record

    def _mutate_field(self, field: Field, siblings: Sequence[Field], *, is_argument: bool) -> Field | None:
        random, unusual = self.random, UnusualValues(self.random)
        weights = {
            "compared": 8 * bool(self.compared),
            "constant": 5 * bool(self.constants),
            "edge": 5,
            "ordinary": 2,
            "sibling": 3 * bool(siblings),
            "negated": isinstance(field.value, Decimal),
            "schema": 3 * bool(field.style.schema),
            "pattern": 25 if looks_like_pattern(str(field.value)) else 2 * is_argument,
        }
        match random.choices(list(weights), list(weights.values()))[0]:
            case "compared" | "constant" as which:
                constants = self.compared if which == "compared" else self.constants
                return field.with_value(unusual.from_constants(field, constants))
            case "ordinary":
                return OrdinaryValues(random, self.columns).vary(field)
            case "sibling":
                return field.with_value(self._near(random.choice(siblings), field))
            case "negated" if isinstance(field.value, Decimal):
                return field.with_value(field.value.copy_negate())
            case "pattern":
                subjects = [str(each.value) for each in siblings if not looks_like_pattern(each.text)]
                subject = max(random.choices(subjects or ["ab"], k=2), key=len)
                return field.with_value(PatternWriter(random, str(field.value)).write(subject))
            case "schema":
                return draw_from_schema(field, random)
        return field.with_value(unusual.edge_case(field))

    def _near(self, sibling: Field, field: Field) -> Value:
        """Another field's value, or that plus a little or a constant, since programs compare differences."""
        offset = self.random.choice([-1, 0, 0, 1]) + int(
            self.random.choice([Decimal(0), self.random.choice(self.constants.numbers or [Decimal(0)])])
        )
        if isinstance(sibling.value, Decimal) and isinstance(field.value, Decimal):
            return EXACT.quantize(EXACT.fma(Decimal(offset), field.style.unit, sibling.value), field.style.unit)
        return days_after(sibling.value, offset) if isinstance(sibling.value, date) else sibling.value

    def _change_arguments(self, records: list[Record], at: int, others: Sequence[Record]) -> None:
        random, stop = self.random, at + self.random.randint(1, 2)
        blanks = [Field("argument", "1", "1", Style("text")), Field("argument", "1", Decimal(1), Style("number"))]
        blank = Record((random.choice(blanks),))
        new = self.mutate_record(blank, is_argument=True)
        match random.choice(["remove", "insert", "insert", "repeat", "borrow", *["option"] * 5 * bool(self.options)]):
            case "remove":
                del records[at:stop]
            case "insert":
                records.insert(random.randint(0, len(records)), new)
            case "repeat":
                records += records[at:stop]
            case "borrow":
                records[at : random.choice([at, stop, len(records)])] = others[random.randint(0, len(others)) :]
            case "option":
                option = self.mutate_record(random.choice(self.options), is_argument=True)
                option = self._respelt(option) if random.random() < 0.25 else option
                # An option without a field has its value, if any, in the next argument.
                records[:0] = [option, new] if random.random() < 0.25 else [option]
        del records[ARGUMENTS_MAX:]

    def _respelt(self, option: Record) -> Record:
        """The option bundled with another, abbreviated, given a value, or misspelt."""
        text, pick = option.text, self.random.choice
        if text.startswith("--"):
            return Record((pick([text[: max(len(text) - 2, 3)], f"{text}=1", f"{text}zz"]),))
        flags = [each.text for each in self.options if len(each.text) == 2]
        return Record((f"{pick(flags)}{text[1:]}",)) if flags and text.startswith("-") else option

    def _change_records(self, records: list[Record], at: int, others: Sequence[Record]) -> None:
        random, record = self.random, records[at]
        is_declared = any(each.is_command or each.is_bounded for each in (*records, *others))
        match random.choice(["remove", "repeat", "swap", "borrow", "clear", *["damage"] * 4 * (not is_declared)]):
            case "remove":
                del records[at]
            case "repeat":  # A program may limit their number.
                limits = [int(each) for each in self.constants.numbers if 1 < each <= RECORDS_MAX]
                count = random.choice([len(records) + 1, random.choice(limits or [9]) + random.choice([0, 1])])
                records[at:at] = [record] * max(count - sum(not each.is_fixed for each in records), 1)
            case "swap":
                records.insert(random.randrange(len(records)), records.pop(at))
            case "borrow":
                records[at:at] = random.sample(others, min(len(others), 2))
            case "clear":
                records.clear()
            case "damage":
                records[at] = self._damage(record)

    def _damage(self, record: Record) -> Record:
        """A record of another form: blank, cut short, longer, with another line end, or with one character changed."""
        random, (*parts, end) = self.random, record.parts
        index, end = random.randrange(len(record.parts)), end if isinstance(end, str) else end.text
        part = record.parts[index]
        text = part if isinstance(part, str) else part.text
        at = random.randrange(len(text) + 1)
        edited = text[:at] + random.choice("0159 -xZ\t\b\r\0é") + text[at + 1 :]
        choices = [
            ("\n",),
            (*parts[:index], "\n"),
            (*parts, *parts[-2:], end),
            (*parts, end.rstrip("\r\n") + random.choice(["", "\r\n", " \n"])),
            *[record.with_part(index, edited if isinstance(part, str) else part._replace(text=edited)).parts] * 3,
        ]
        return record._replace(parts=random.choice(choices))


def is_safe_argument(argument: Record, field: Field) -> bool:
    """Whether the field's new value cannot be taken for an option or a path, which may act outside the run's folder."""
    is_option = argument.text == field.text and re.match(r"-(?![\d.]+$)", field.text)
    is_path = field.text.strip() in ("", ".") or field.text.startswith(("/", "~", ".."))
    return not (is_option or is_path or re.search("[\0\ud800-\udfff]", field.text))


def shift_dates(record: Record, days: int) -> Record | None:
    """The record with all its dates moved, so that the periods between them stay. None if one does not fit."""
    for index, field in list(record.fields()):
        if isinstance(field.value, date):
            if not (moved := field.with_value(days_after(field.value, days))):
                return None
            record = record.with_part(index, moved)
    return record
