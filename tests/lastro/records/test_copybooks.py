"""Copybooks as people keep them, and record files that do and do not fit them."""

from pathlib import Path
from random import Random

import pytest

from lastro.core.errors import BadInputError
from lastro.core.layout_settings import RecordFormat
from lastro.records.building import build_record
from lastro.records.framing import join_records
from lastro.records.layout import RecordLayout
from lastro.records.record_file import RecordFile

ENTRIES = ["01 ACCOUNT.", "05 ID PIC X(4).", "05 AMOUNT PIC S9(5)V99 COMP-3.", "05 DAYS PIC S999."]
FIXED = "".join(f"       {line}\n" for line in ENTRIES)
VALUES = {"ID": "A1", "AMOUNT": "-12.50", "DAYS": "45"}
BYTES = bytes.fromhex("C1F14040 0001250D F0F4C5")
TYPES = """01 REC. 05 KIND PIC X. 88 IS-NAME VALUE 'N' 'A' THRU 'C'. 05 N PIC 9.
  05 BODY. 10 AMOUNT PIC 999. 10 FILLER PIC X. 05 NAMED REDEFINES BODY. 10 NAME PIC XX.
  05 ITEM OCCURS 0 TO 3 DEPENDING ON N INDEXED BY I. 10 PRICE PIC 99. 05 LAST-ONE PIC X."""


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def layout(source, encoding="cp037", **settings):
    Path("a.cpy").write_bytes(source if isinstance(source, bytes) else source.encode())
    return RecordLayout(RecordFormat.model_validate({"copybook": "a.cpy", **settings}), Path(), encoding)


@pytest.mark.parametrize(
    "source",
    [
        FIXED,
        "\n".join(ENTRIES),
        " ".join(ENTRIES).lower().replace("id pic", "ID pic").replace("amount", "AMOUNT").replace("days", "DAYS"),
        "".join(f"    {line} *> don't\n" for line in ENTRIES),
        "".join(f"\t{line}\r\n" for line in ENTRIES) + "\x1a",
        "".join(f"{number:06} {line:65}ACCT{number:04}\n" for number, line in enumerate(ENTRIES)),
        "".join(f"CHG01  {line}\n      * 05 OLD PIC X.\n      /\n       SKIP1\n" for line in ENTRIES),
        "".join(f"{' ' * 60}{line}\n" for line in ENTRIES),
        "       >>SOURCE FORMAT IS FREE\n" + "\n".join(ENTRIES),
        "\ufeff" + FIXED.replace("01 ACCOUNT.", ""),
        b"      * Gr\xf6\xdfe\n" + FIXED.encode(),
        FIXED.replace("AMOUNT PIC", "AMO\n      -    UNT PICTURE IS").replace("COMP-3", "USAGE COMPUTATIONAL-3"),
        FIXED.replace("X(4).", "X (4), VALUE 'A. B'.\n       88 IS-A VALUES ARE 'A', 'B' THRU 'D'; SPACES."),
        FIXED.replace("X(4).", "X(4) VALUE 'A\n      -    'B'.") + "       66 BOTH RENAMES ID THRU DAYS.",
        "01 ACCOUNT. 05 ID PIC X(4). 05 G COMP-3. 10 AMOUNT PIC S9(5)V99. 05 DAYS PIC S999",
        "01 ACCOUNT. COPY inner REPLACING ==:T:== BY ==AMOUNT== OLD BY ID LEADING ==X-== BY ====.",
    ],
)
def test_every_form_of_a_copybook_gives_the_same_layout(source):
    Path("INNER.CPY").write_text("05 OLD PIC X(4). 05 :T: PIC S9(5)V99 COMP-3. 05 X-DAYS PIC S999.")
    assert layout(source).read(BYTES) == VALUES
    assert build_record(layout(source), VALUES) == BYTES


@pytest.mark.parametrize(
    "entry, words",
    [
        ("05 A PIC S9(4) COMP SYNC.", "line 2: the clause SYNC of A is not supported"),
        ("05 A COMP-2.", "line 2: the clause COMP-2 of A"),
        ("05 A USAGE POINTER.", "the clause POINTER"),
        ("05 A PIC N(4).", "line 2: A: PIC N(4) is not supported"),
        ("05 A PIC X(4) COMP-3.", "COMP-3 is not supported for A"),
        ("05 A PIC X\n05 B PIC X.", "line 3: the entry of A has no full stop"),
        ("05 A PIC X OCCURS 3 DEPENDING ON B.", "depends on B"),
        ("05 A PIC X. 05 B PIC X. 05 C REDEFINES A PIC X.", "not the item before it"),
        ("05 A PIC X(999999999).", "limit"),
        ("05 A OCCURS 99999. 10 B PIC X OCCURS 99999.", "limit"),
        ("COPY a.", "copies itself"),
        ("COPY missing.", "line 2: COPY missing finds no such file"),
        ("FD MASTER.", "'FD' is not a level number"),
        ("05 A PIC X VALUE 'B.", "a quote is left open"),
    ],
)
def test_what_is_not_supported_is_refused_by_name_and_line(entry, words):
    with pytest.raises(BadInputError) as raised:
        layout(f"01 REC.\n{entry}\n")
    assert str(raised.value).startswith("a.cpy: ") and words in str(raised.value)


@pytest.mark.parametrize(
    "clauses, encoding, raw, value",
    [
        ("S9(5)", "ascii", b"0045J", "-451"),
        ("S9(5)", "ascii", b"0045q", "-451"),
        ("S9(3)", "cp273", b"\xf1\xf2\xc0", "120"),
        ("S9(3)", "cp1047", b"\xf1\xf2\xf3", "123"),
        ("S9(3)", "cp037", b"\xf1\xf2\x98", "x'F1F298'"),
        ("9(3)", "cp037", b"\x40\x40\x40", "x'404040'"),
        ("S9(3) COMP-3", "cp037", b"\x00\x00", "x'0000'"),
        ("S9(3) COMP-3", "cp037", b"\x1a\x3c", "x'1A3C'"),
        ("9(3) COMP-3", "cp037", b"\x12\x3d", "x'123D'"),
        ("S9(31) COMP-3", "cp037", b"\x99" * 15 + b"\x9d", "-" + "9" * 31),
        ("SVPP99", "ascii", b"12", "0.0012"),
        ("99 COMP", "cp037", b"\x01\x00", "256"),
        ("Z.ZZ9,99", "ascii", b"1.234,50", "1234.50"),
        ("Z.ZZZ.ZZ9", "ascii", b"1.234.567", "1234567"),
        ("ZZZ9,99", "ascii", b"1234,50", "1234.50"),
        ("ZZ9", "ascii", b"012", "x'303132'"),
        ("X(3)", "cp037", b"\xc1\x00\x00", "x'C10000'"),
    ],
)
def test_a_field_is_read_exactly_or_shown_as_bytes(clauses, encoding, raw, value):
    assert layout(f"01 A PIC {clauses}.", encoding).read(raw) == {"A": value}


@pytest.mark.parametrize("rule", ["IS-NAME", {"KIND": ["N", "B"]}])
def test_a_rule_chooses_a_redefinition_and_a_count_moves_what_follows(rule):
    types = layout(TYPES, "ascii", redefines={"NAMED": rule})
    assert types.read(b"P0123 Z") == {"KIND": "P", "N": "0", "AMOUNT": "123", "FILLER#1": "", "LAST-ONE": "Z"}
    named = {"NAME": "AB", "PRICE[1]": "7", "PRICE[2]": "8", "LAST-ONE": "Z"}
    assert types.read(b"B2AB??0708Z") == {"KIND": "B", "N": "2", "FILLER@4": "??", **named}
    assert build_record(types, named) == b"N2AB  0708Z"


def test_names_that_differ_only_in_punctuation_stay_apart():
    record = layout("01 R. 05 AMT PIC 9 OCCURS 2. 05 AMT-1 PIC 9. 05 FILLER PIC X. 05 FILLER-1 PIC X.", "ascii")
    assert build_record(record, record.read(b"123ab")) == b"123ab"


def test_a_groups_value_fills_its_fields():
    assert (
        build_record(layout("01 R. 05 A PIC X. 05 G VALUE 'XY12'. 10 C PIC XX. 10 D PIC 99.", "ascii"), {}) == b" XY12"
    )


def test_text_that_is_padded_with_low_values_is_no_sign_of_a_wrong_length():
    assert RecordFile(layout(FIXED), (BYTES + BYTES.replace(b"@@", b"\0\0")) * 20).find_problem() is None


def test_any_bytes_are_built_again_from_their_values():
    types, random = layout(TYPES, "ascii", redefines={"NAMED": "IS-NAME"}), Random(1)
    for _ in range(500):
        record = bytes(random.choices(b"NP0123 \0{x'", k=random.randint(0, 16)))
        values = {name: each for name, each in types.read(record, is_exact=True).items() if each != "x''"}
        assert build_record(types, values, is_lenient=True, length=len(record)) == record


@pytest.mark.parametrize(
    "values, words",
    [
        ({"AMOUNT": "1.005"}, "AMOUNT: '1.005' does not fit; write a number from -99999.99 to 99999.99"),
        ({"AMOUNT": "100000"}, "does not fit"),
        ({"ID": "ABCDE"}, "up to 4 characters"),
        ({"ID": "日"}, "of cp037"),
        ({"AMUONT": "1"}, "did you mean 'AMOUNT'"),
    ],
)
def test_a_value_is_never_cut_or_rounded(values, words):
    with pytest.raises(BadInputError, match=words):
        build_record(layout(FIXED), values)


@pytest.mark.parametrize(
    "content, settings, words",
    [
        (BYTES * 3 + BYTES[:5], {}, "record 4, at offset 33: it has only 5 of its 11 bytes; the file was probably cut"),
        (BYTES * 3, {"encoding": "utf-8"}, "record 1, at offset 0: ID is x'C1F14040', which is not valid; the file is"),
        (b"A1  \0\1%\r04E" * 3, {}, "the file is probably in ASCII"),
        ((BYTES + b"@@") * 5, {}, "the records probably have 13 bytes, not 11"),
        ((BYTES + b"@@") * 11, {}, "record 2, at offset 15: AMOUNT is x'40400001', which is not valid; the records"),
        ((b"\0\x0f\0\0" + BYTES) * 3, {}, "the framing is probably rdw"),
        ((b"\0\x0b\0\0" + BYTES) * 3, {"framing": "rdw"}, "the framing is probably gnucobol"),
        (b"\0\x22\0\0" + (b"\0\x0f\0\0" + BYTES) * 2, {"framing": "rdw"}, "it is a block of records"),
        ((BYTES + b"\r\n") * 3, {}, "the framing is probably lines"),
    ],
)
def test_a_file_that_does_not_fit_gets_its_likely_cause(content, settings, words):
    assert words in RecordFile(layout(FIXED, **settings), content).find_problem()


@pytest.mark.parametrize("framing", ["fixed", "lines", "rdw", "gnucobol"])
def test_a_few_invalid_fields_are_data(framing):
    account, records = layout(FIXED, framing=framing), [BYTES[:4] + b"\x25\x15\x0a\xbb" + BYTES[8:], BYTES]
    assert list(RecordFile(account, join_records(account, records, framing)).records()) == records
