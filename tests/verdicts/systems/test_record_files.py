"""Programs that read and write record files, with a copybook as the layout."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from program_pair import FIRST, RECORDED

COPYBOOK = "01 A. 05 ID PIC X(2). 05 AMOUNT PIC S9(3)V99 COMP-3. 05 AT-TIME PIC 99. 05 FILLER PIC X."
FILE = 'files.OUT = {{ copybook = "a.cpy", encoding = "cp037", key = ["ID"]{} }}'
A, B = "C1F1 01250C F0F1 40", "C2F2 00099D F0F2 40"
LEDGER = Path(__file__).parents[3] / "examples/ledger"


def writing(pair, old, new, more="", remake=""):
    pair.write("a.cpy", COPYBOOK)
    pair.printing(
        bytes.fromhex(old), bytes.fromhex(new) if isinstance(new, str) else new, FILE.format(more), remake=remake
    )
    pair.write("old.sh", "cat old.out > OUT")
    pair.write("new.sh", "cat new.out > OUT")
    return pair


@pytest.mark.parametrize(
    "new, words",
    [
        (B + A.replace("1250", "1251"), "OUT:row[A1].AMOUNT is '12.50' in the original and '12.51' in the remake"),
        (A.replace("0C", "0F") + B, "AMOUNT is x'01250C' in the original and x'01250F'"),
        (A.replace("01250C", "404040") + B, "AMOUNT is '12.50' in the original and x'404040'"),
        (A + B[:-2] + "00", "OUT:row[B2].FILLER#1"),
        (A, "1 missing from the remake: OUT:row[B2]"),
        (A + B + "C3", "the remake's OUT does not fit the copybook: record 3, at offset 16"),
    ],
)
def test_a_difference_names_the_file_the_key_the_field_and_both_values(pair, new, words):
    assert words in writing(pair, A + B, new).diagnosis("fail")


def test_invalid_data_is_not_zero_even_by_value(pair):
    writing(pair, A.replace("01250C", "000000"), A.replace("01250C", "00000C"), ', fields.AMOUNT = "decimal"').compare(
        "fail"
    )


@pytest.mark.parametrize(
    "new, more",
    [
        (B + A, ""),
        (A.replace("0C", "0F") + B, ', fields.AMOUNT = "decimal"'),
        (A.replace("F0F1", "F9F9") + B, ', ignore = ["at_time"]'),
    ],
)
def test_each_loosening_is_one_setting(pair, new, more):
    assert writing(pair, A + B, new, more).compare("pass")["loosenings"]


def test_a_remake_may_write_csv_in_place_of_records(pair):
    remake = 'files.OUT = { key = ["id"], fields = { id = "text", amount = "decimal", at_time = "decimal" } }'
    writing(pair, A + B, b"A1,12.5,1\nB2,-0.99,2\n", remake=remake).compare("pass")
    titled = remake.replace("id", "ID").replace("{ key", "{ heading = true, key")
    writing(pair, A, b"id,amount,at_time\nA1,12.5,1\n", remake=titled).compare("pass")
    writing(pair, A, b"id,at_time,amount\nA1,12.5,1\n", remake=titled).compare("fail")
    writing(pair, "40C1" + A[4:], b"A,12.5,1\n", remake=remake).compare("fail")
    assert "filler" in writing(pair, A[:-2] + "C1", b"A1,12.5,1\n", remake=remake).diagnosis("fail")
    assert "row[B2].amount" in writing(pair, A + B, b"A1,12.5,1\nB2,0.99,2\n", remake=remake).diagnosis("fail")


@pytest.mark.parametrize(
    "old, new, verdict",
    [
        ("C100 01250C 4040 40" + B, b"A\0\x01%\x0c   B2\0\t\x9d02 ", "pass"),
        ("C140 01250C F0F1 40", b" A\x01%\x0c01 ", "fail"),
        ("C100 01250C F0F1 40", b"\xc1\0\x01%\x0c01 ", "fail"),
        (A + B, b"B2\0\t\x9d02 A1\x01%\x0c01 ", "fail"),
    ],
)
def test_in_another_code_page_the_characters_are_compared(pair, old, new, verdict):
    remake = FILE.format("").replace("cp037", "cp1252")
    writing(pair, old, new, ", ordered = true", remake).compare(verdict)


def test_ignoring_a_field_that_no_record_has_is_refused(pair):
    writing(pair, A, A, ', ignore = ["PART"]').append("a.cpy", " 05 PART REDEFINES FILLER PIC X.")
    assert "no rule chooses" in str(pair.json("compare", status=2))


def test_stdout_may_be_lines_of_records_and_feed_a_measure(pair):
    pair.write("a.cpy", "01 A. 05 K PIC X. 05 V PIC S9(4). 05 NOTE PIC X(5).")
    layout = 'output = { copybook = "a.cpy", key = ["K"] }'
    pair.printing("R045J\nT123Enote\n", "R045J \nT123Enote\n", layout, measure={"sum": "total('row.v')"})
    assert pair.compare("fail")["measures"]["sum"]["original"] == 784
    assert "row[R].NOTE" in pair.diagnosis("fail")


def test_a_field_of_a_pattern_may_be_zoned(pair):
    layout = """output = { key = ["k"], pattern = '(?P<k>.)(?P<v>.*)', fields = { k = "text", v = "zoned" } }"""
    pair.printing("P0000{\nT1234E\nR0045J\n", "P0\nT12345\nR-451\n", layout).compare("pass")
    assert "is '-451' in the original and '451'" in pair.printing("R0045J\n", "R451\n", layout).diagnosis("fail")


def test_an_imported_record_file_is_compared_with_a_written_one(pair):
    writing(pair, A + B, B + A, ', record = "account"')
    words = "lab", "import", FIRST, "old.out", "--event", "account", "--copybook", "a.cpy", "--out", "imported"
    assert "old.out: record 1, at offset 0" in pair.json(*words, status=2)
    assert pair.json(*words, "--encoding", "cp037")["records"]["account"]["fields"]["amount"] == "decimal"
    pair.compare("pass", "--original", "imported")
    writing(pair, A + B, A + B.replace("9D", "9C"), ', record = "account"')
    assert "[B2].AMOUNT is '-0.99'" in pair.diagnosis("fail", "--original", "imported")
    for other in (A.replace("0C", "0F"), A[:-2] + "00"):
        writing(pair, A + B, other + B, ', record = "account"').compare("fail", "--original", "imported")


@pytest.mark.parametrize(
    "framing, content",
    [
        ("fixed", A.replace("0C", "0F") + B + "7EF1 404040 0000 FF"),
        ("rdw", f"000C0000 {A} 00080000 C2F2 0009 000E0000 {B} 0102"),
    ],
)
def test_a_pipeline_gives_the_same_bytes_back_and_exports_csv(pair, framing, content):
    pair.write("a.cpy", COPYBOOK)
    pair.write(
        "lastro.toml",
        f'[pipelines.a]\npatterns = ["*.dat"]\ncopybook = "a.cpy"\nencoding = "cp037"\nframing = "{framing}"',
    )
    Path("a.dat").write_bytes(bytes.fromhex(content))
    (file,) = pair.json("pipeline", "run", "a.dat", "--out", "exports")["files"]
    assert file["identical"] and "which is not valid" in file["warnings"][0]
    rows = list(csv.reader(Path("exports/a.dat.csv").read_text("utf-8-sig").splitlines()))
    assert rows[:2] == [["ID", "AMOUNT", "AT-TIME"], ["A1", "12.50", "1"]] and ["B2", "-0.99", "2"] in rows
    assert framing != "fixed" or rows[3][:2] == ["'=1", "x'404040'"]


def test_records_in_a_scenario_need_a_copybook_and_must_fit(pair):
    pair.set_up("cat IN", "cat IN", setup={"files": {"IN": [{"ID": "A"}, {"AMOUNT": 1000}]}})
    assert "give the engine a table" in str(pair.compare("bad_input"))
    pair.write("a.cpy", COPYBOOK)
    pair.replace("lastro.toml", 'old.sh"', 'old.sh"\nfiles.IN.copybook = "a.cpy"')
    assert "setup.files.IN[1].AMOUNT: '1000' does not fit" in str(pair.compare("bad_input"))


def test_to_widen_an_ignored_field_moves_a_goalpost(pair, in_this_process):
    writing(pair, A, A, ', ignore = ["AT-TIME"]').start_history()
    pair.replace("a.cpy", "PIC 99. 05 FILLER PIC X.", "PIC X(3).")
    assert "a.cpy" in str(pair.failing_checks("--since", "HEAD"))


@pytest.fixture
def ledger(pair, need):
    """The example with a right rewrite. Its original is that same Python, so that no test needs the compiler."""
    shutil.copytree(LEDGER, pair.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("recordings", "runs"))
    pair.replace("rewrite/post.py", "HALF_EVEN", "HALF_UP")
    shutil.copy("rewrite/post.py", "legacy/old.py")
    pair.replace("lastro.toml", 'build = "cobc', '# "cobc')
    pair.replace("lastro.toml", 'run = "legacy/gl200"', 'run = "python3 -S legacy/old.py"')
    pair.replace("lastro.toml", f"{RECORDED}\n", "fresh = 6\n")
    pair.replace("lastro.toml", "python3 rewrite", "python3 -S rewrite")
    return pair


def test_the_fuzzer_varies_the_fields_of_record_files(ledger):
    files = {"ACCOUNTS.DAT": [{"ACCT-ID": "A1", "POSTINGS": 1}], "POSTINGS.DAT": [{"POST-ACCT": "A1"}]}
    ledger.edit("scenarios/month-end.json", setup={"files": files})
    ledger.replace("rewrite/post.py", "+ 1, POSTINGS_MAX", "+ 1, 2")
    (failure,) = ledger.json("lab", "fuzz", "--original", "legacy", "--runs", 3, status=1)["failures"]
    assert "POSTINGS" in json.dumps(failure)


def test_fresh_cases_have_other_values_in_ebcdic_files(ledger, in_this_process):
    ledger.replace(
        "rewrite/post.py", "= posting[6:11]", "= posting[6:11] if unpack(posting[6:11]) // 100 == 202403 else bytes(5)"
    )
    assert "LAST-POSTED" in str(ledger.failing_checks())
