"""Sample input is split into fields by its shape, and other values keep that shape."""

import csv
import json
import re
from datetime import date, datetime
from decimal import Decimal
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lastro.lab.cases.case import ARGUMENTS, STDIN, Case
from lastro.lab.cases.json_mutation import mutate_json
from lastro.lab.cases.mutation import Mutator
from lastro.lab.generators.fields import collect_columns
from lastro.lab.generators.ordinary import OrdinaryValues
from lastro.lab.generators.parsing import parse_argument, parse_text
from lastro.lab.generators.patterns import PatternWriter, looks_like_pattern
from lastro.lab.generators.regex_sampling import draw_matching
from lastro.lab.generators.totals import update_totals
from lastro.lab.generators.unusual import Constants

CARDS = "N10444D2406102409140089100912\nN10515T2408242409207151071769\nN10522T2408182409153654436676\n"
TABLE = 'id,name,amount,due\r\n7001,"Ng, Ann",12.50,2024-02-29\r\n7002,Bo,-3.00,2023-01-31\r\n'
DOCUMENT = '{\n  "id": "A-17",\n  "items": [{"price": 2.50, "at": "2024-03-01"}, {"price": 10, "at": "12:30"}]\n}\n'


def values(text, line=0):
    return [field.value for _, field in parse_text("input", text)[line].fields()]


def varied(text, seed, keywords=()):
    records = parse_text("input", text)
    ordinary = OrdinaryValues(Random(seed), collect_columns(records), keywords)
    return "".join(ordinary.vary_record(each).text for each in records)


@pytest.mark.parametrize(
    "text, line, expected",
    [
        (CARDS, 0, ["N", 10444, "D", date(2024, 6, 10), date(2024, 9, 14), 891, 912]),
        (TABLE, 0, []),
        (TABLE, 1, [7001, "Ng, Ann", Decimal("12.50"), date(2024, 2, 29)]),
        (DOCUMENT, 0, ["A-17", Decimal("2.50"), date(2024, 3, 1), 10, "12:30"]),
        ("a;1,50;31.12.1999\n", 0, ["a", Decimal("1.50"), date(1999, 12, 31)]),
        ("PAY A17 -1,200.50 x\n", 0, ["PAY", "A17", Decimal("-1200.50"), "x"]),
        ("ANN LEE       12.50\nBO           300.00\n", 0, ["ANN LEE", Decimal("12.50")]),
        ("A1 15032024\n", 0, ["A1", date(2024, 3, 15)]),
        ("get /etc/rates http://host/a 10.0.0.1 a@b.org 5\n", 0, ["get", 5]),
    ],
)
def test_fields_are_found_by_the_shape_of_the_text(text, line, expected):
    assert values(text, line) == expected


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text(' \t\r\n\0",;|{}[]:.-/\\0129aZé٣²', max_size=60), st.integers(0, 99))
def test_any_text_is_parsed_whole_and_can_be_changed(text, seed):
    records = parse_text("input", text)
    assert "".join(each.text for each in records) == text
    varied(text, seed)
    case = Case({ARGUMENTS: (parse_argument(1, text),), STDIN: tuple(records)})
    Mutator(Random(seed), collect_columns(records), Constants(["x"], [Decimal("1e30")])).mutate_case(case, case)


@pytest.mark.parametrize("seed", range(20))
def test_ordinary_values_keep_the_form(seed):
    for card in varied(CARDS, seed).splitlines():
        assert re.fullmatch(r"[A-Z]\d{5}[A-Z]\d{22}", card) and card not in CARDS
        date(2000 + int(card[7:9]), int(card[9:11]), int(card[11:13]))
    heading, *rows = csv.reader(varied(TABLE, seed).splitlines())
    assert heading == ["id", "name", "amount", "due"]
    assert all(re.fullmatch(r"-?\d+\.\d\d", row[2]) and date.fromisoformat(row[3]) for row in rows)
    assert [each.keys() for each in json.loads(varied(DOCUMENT, seed))["items"]] == [{"price", "at"}] * 2


@pytest.mark.parametrize(
    "text, pattern",
    [
        ("H20240305\nDAC000100001000\nDAC000200002500\nT00020000003500\n", r"T(\d{4})(\d{10})"),
        ("id,sum\nA,10.50\nB,7.25\nC,1.00\nTOTAL,3,18.75\n", r"TOTAL,(\d+),([\d.]+)"),
    ],
)
def test_control_totals_follow_the_records(text, pattern):
    records = parse_text("input", text)
    assert "".join(each.text for each in update_totals(records)) == text
    ordinary = OrdinaryValues(Random(1), collect_columns(records))
    changed = [records[0], *(ordinary.vary_record(records[1]) for _ in range(11)), records[-1]]
    _, *lines, trailer = "".join(each.text for each in update_totals(changed)).splitlines()
    total = sum(Decimal(line[7:] if "," not in line else line.partition(",")[2]) for line in lines)
    assert tuple(map(Decimal, re.fullmatch(pattern, trailer).groups())) == (11, total)


def test_a_json_document_gets_other_lengths_and_the_keys_that_the_program_knows():
    (record,), random = parse_text("input", DOCUMENT), Random(1)
    changed = [
        json.loads(mutate_json(record, random, Constants(["coupon"], [Decimal(40)]), Constants()).text)
        for _ in range(300)
    ]
    assert {0, 6, 40, 41} <= {len(each["items"]) for each in changed if isinstance(each.get("items"), list)}
    assert any("coupon" in each for each in changed)


@pytest.mark.parametrize("text", ["ACCT-A150324Y\n", "A 150324\n"])
def test_digits_that_may_be_a_date_stay_one_in_each_format(text):
    drawn = {re.search(r"\d{6}", varied(text, seed))[0] for seed in range(40)}
    assert len(drawn) > 20 and all(datetime.strptime(each, form) for each in drawn for form in ("%d%m%y", "%y%m%d"))


def test_a_key_stays_equal_to_itself_and_a_keyword_stays_a_keyword():
    lines = [each.split() for each in varied("OPEN 4711 ann\nPAY 4711 ann\n", 1, {"open", "pay"}).splitlines()]
    assert lines[0][1:] == lines[1][1:] and "4711" not in lines[0] and "ann" not in lines[0]
    assert {lines[0][0], lines[1][0]} <= {"OPEN", "PAY"}


def test_no_change_makes_an_option_or_a_path():
    words = ["-w20", "--name=ann", "report", "/srv/data", "host:8080"]
    case = Case({ARGUMENTS: tuple(map(parse_argument, range(9), words)), STDIN: tuple(parse_text("input", "a 1\n"))})
    constants = Constants(["--force", "-rf", "/etc/passwd", "../up", "/", "..", "~", "$(reboot)", "http://a"], [])
    mutator = Mutator(Random(1), {}, constants, constants, may_be_empty=False)
    for _ in range(2_000):
        changed = mutator.mutate_case(case, case)
        for word in {each.text for each in changed.sources[ARGUMENTS]} - {*words}:
            assert re.match(r"-w|--name=|-[\d.]+$|[^-/~]", word) and word.strip() not in ("", ".", "..")
        assert not re.search(r"(^|[\s=])(/etc|\.\./)|://|\$\(", " ".join(each.text for each in changed.records()))


def test_text_reaches_the_lengths_that_a_pattern_allows():
    lengths = {len(draw_matching("^[A-Z]{1,30}$", Random(seed))) for seed in range(200)}
    assert {1, 30} < lengths <= set(range(1, 31)) and len(lengths) > 15
    assert max(len(draw_matching("^[a-z]+-[0-9]+$", Random(seed), 20)) for seed in range(200)) in range(15, 21)


@pytest.mark.filterwarnings("ignore:Possible nested set")
def test_generated_patterns_are_valid_and_many_match_their_subject():
    patterns = [PatternWriter(Random(seed), "(a|b)+").write("abc") for seed in range(200)]
    matched = [each for each in patterns if re.match(each, "abc")]
    assert 60 < len(matched) < 180
    assert all(any(part in each for each in patterns) for part in ("|", "{", "\\1", "[^"))
    assert not any(map(looks_like_pattern, ["Smith (Jr)", "1.50", "*", "$5", "a@b.c"]))


def test_ordinary_values_keep_their_check_digits():
    table = "card,product,account\n4111111111111111,4006381333931,DE89370400440532013000\n"
    table += "5555555555554444,9780306406157,GB82WEST12345698765432\n"
    for seed in range(20):
        for card, product, account in list(csv.reader(varied(table, seed).splitlines()))[1:]:
            assert f"{card},{product},{account}" not in table
            doubled = "".join(str(2 * int(digit)) for digit in card[-2::-2])
            assert sum(map(int, doubled + card[::-2])) % 10 == 0
            assert (sum(map(int, product[::-2])) + 3 * sum(map(int, product[-2::-2]))) % 10 == 0
            assert int("".join(str(int(each, 36)) for each in account[4:] + account[:4])) % 97 == 1
            assert account[:2] in ("DE", "GB")


def test_listed_options_are_also_bundled_abbreviated_and_misspelt():
    case = Case({ARGUMENTS: (), STDIN: ()})
    mutator = Mutator(Random(1), {}, options=[parse_argument(0, word) for word in ("-b", "-s", "--bytes")])
    words = {each.text for _ in range(500) for each in mutator.mutate_case(case, case).sources[ARGUMENTS]}
    assert words >= {"-bs", "--byt", "--bytes=1", "--byteszz"}
