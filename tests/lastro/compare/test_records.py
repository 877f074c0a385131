"""Records, from an imported export against a live batch remake."""

import json
import shutil
from pathlib import Path

import pytest
from fault_injection import compare, read_trace_lines

from lastro.lab import BadInputError, run_scenario
from lastro.lab.importing.importer import ImportOptions, import_recording

INVOICES = [[7, "Åsa & Co", "1234.50", "2024-02-29"], [8, "007", "-0.10", "2024-03-01"], [9, "", "5", "2024-12-13"]]
CLEAN = "number,customer,total,due\n7,Åsa & Co,1234.50,2024-02-29\n8,007,-0.10,2024-03-01\n9,,5,2024-12-13\n"
WORKSPACE = '[engines.billing]\npython = "billing.py:Billing"\n'


@pytest.fixture(autouse=True)
def workspace(in_an_empty_folder, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copy(Path(__file__).with_name("mock_billing_engine.py"), "billing.py")
    Path("lastro.toml").write_text(WORKSPACE)


def compare_export(export=CLEAN, invoices=INVOICES, file="invoice.csv", scenario=(), **options):
    measure = {"sum": "total('invoice.total')"}
    content = {"tuning": "production", "setup": {"invoices": invoices}, "measure": measure, **dict(scenario)}
    Path("case.json").write_text(json.dumps(content))
    Path(file).write_bytes(export if isinstance(export, bytes) else export.encode())
    import_recording(Path("case.json"), [Path(file)], Path("old"), ImportOptions(**options))
    return compare("case.json", "old").to_json()


def test_two_wrong_invoices_that_cancel_both_show():
    document = compare_export(CLEAN.replace("1234.50", "1234.51").replace("-0.10", "-0.11"))
    assert (document["verdict"], document["measures"]["sum"]["within"]) == ("fail", True)
    changed = [(each["what"], each["original"], each["remake"]) for each in document["records"]["invoice"]["changed"]]
    assert changed == [("invoice[7].total", "1234.51", "1234.50"), ("invoice[8].total", "-0.11", "-0.10")]
    assert "invoice[7].total is '1234.51' in the original and '1234.50' in the remake" in document["diagnosis"]


def test_long_texts_are_shown_from_their_first_difference():
    long = "x" * 200
    invoices = [[7, f"{long}b", *INVOICES[0][2:]], *INVOICES[1:]]
    sentence = compare_export(CLEAN.replace("Åsa & Co", f"{long}a"), invoices)["diagnosis"][-1]
    assert sentence.endswith(
        f"a' in the original and '...{long[:20]}b' in the remake, first differing at character 201"
    )


def test_changes_that_are_not_named_are_counted():
    export = CLEAN.replace("2024-", "2020-").replace("Åsa", "Asa").replace("007", "7").replace(",5,", ",6,")
    assert compare_export(export)["diagnosis"][-1] == "invoice: and 1 more changed value"


def test_missing_extra_and_repeated_records_are_listed():
    export = CLEAN.replace("9,,5", "10,,5") + "7,Åsa & Co,0,2024-02-29\n"
    records = compare_export(export, [*INVOICES, INVOICES[1]])["records"]["invoice"]
    assert [[each["what"] for each in records[sort]] for sort in ("missing", "extra", "changed")] == [
        ["invoice[7]", "invoice[10]"],
        ["invoice[8]", "invoice[9]"],
        [],
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [("1234.50", "1234.500000000000000001"), ("Åsa", "åsa"), ("007", "7"), ("2024-03-01", "2024-01-03"), (",,", ",x,")],
)
def test_fields_are_exact(old, new):
    assert compare_export(CLEAN.replace(old, new))["records"]["invoice"]["counts"]["changed"] == 1


@pytest.mark.parametrize(
    ("export", "options"),
    [
        (CLEAN, {}),
        (CLEAN.replace("1234.50", "1234.5").replace("\n7,", "\n007,").replace("-29", "-29 00:00:00"), {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n,,,\r\n", {}),
        (CLEAN.replace("\n", ",\n").replace(",", " , "), {}),
        (CLEAN.replace("number,customer,total", "Number,CUSTOMER,Sum (€)"), {"renames": ["sum (€)=total"]}),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("1234.50", "1.234,50").replace("-0.10", "0,10-"), {}),
        (CLEAN.replace(",", "\t").replace("1234.50", "1,234.50").replace("-0.10", "(0.10)"), {}),
        (
            CLEAN.replace("2024-02-29", "29/2/2024")
            .replace("2024-03-01", "01/03/2024")
            .replace("2024-12-13", "13/12/2024"),
            {},
        ),
        (
            CLEAN.replace("2024-02-", "2402").replace("2024-03-", "2403").replace("2024-12-", "2412"),
            {"date_form": "%y%m%d"},
        ),
        ("March; all customers\n\n" + CLEAN, {"skipped_lines": 1}),
        (CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        (CLEAN.replace("1234.50", '"$1,234.50"').replace("-0.10", "-$0.10"), {}),
        (CLEAN.replace("9,,", "9,N/A,"), {"nulls": ["N/A"]}),
    ],
)
def test_an_export_as_people_save_it_gives_the_same_result(export, options):
    assert compare_export(export, **options)["diagnosis"] == []


def test_json_lines_keep_their_decimals():
    line = '{"event": "invoice", "number": 7, "customer": "A", "total": 0.1000000000000000001, "due": null}\n'
    records = compare_export(line, [[7, "A", "0.1", None]], "dump.jsonl")["records"]["invoice"]
    assert [each["original"] for each in records["changed"]] == ["0.1000000000000000001"]


@pytest.mark.parametrize(
    ("export", "options", "cause"),
    [
        ("number,due\n1,01/02/2024\n", {}, "could be 2024-02-01 or 2024-01-02; pass --date-format"),
        ("number;total\n1;1,234\n", {}, "could be 1234 or 1.234; pass --decimal"),
        (CLEAN.encode("cp1252"), {}, "is not UTF-8 text; name its encoding"),
        (CLEAN.encode("utf-16-le"), {}, "name its encoding"),
        ('n,total\n1,"1,234.50"\n2,N/A\n3,5\n', {}, "line 3 has 'N/A' in the column 'total'"),
        ("n,due\n1,13/02/2024\n2,00/00/0000\n3,14/02/2024\n", {}, "line 3 has '00/00/0000'"),
        (CLEAN + "10,x\n", {}, "line 5 has 2 cells under 4 headings"),
        (CLEAN + '10,"x,1,\n', {}, "is not CSV"),
        ("total,Total\n1,2\n", {}, "names the column 'total' twice"),
        ("number,total\n", {}, "holds no record"),
        ("t,total\n1,2\n", {}, "--rename t=NAME"),
        (CLEAN, {"keys": ["numbr"]}, "did you mean 'number'"),
        (CLEAN, {"renames": ["totl=sum"]}, "did you mean 'total'"),
        (CLEAN, {"encoding": "klingon"}, "is not an encoding"),
    ],
)
def test_a_doubtful_export_is_refused_and_spoils_no_earlier_recording(export, options, cause):
    compare_export()
    before = read_trace_lines("old")
    with pytest.raises(BadInputError, match=cause):
        compare_export(export, **options)
    assert read_trace_lines("old") == before


def test_a_decimal_gauge_is_a_number():
    compare_export(scenario={"assert": ["rate == 12.5"]})
    assert run_scenario("case.json", out="run").verdict == "pass"


def test_records_under_another_name_are_inconclusive():
    document = compare_export(file="invoices.csv", scenario={"measure": {}})
    assert document["verdict"] == "inconclusive"
    assert "only one side recorded invoice" in "\n".join(document["diagnosis"])


def test_two_imports_need_no_engine_and_no_key():
    compare_export()
    Path("invoice.csv").write_text(CLEAN.replace("-0.10", "-0.1").replace(",5,", ",6,"))
    import_recording(Path("case.json"), [Path("invoice.csv")], Path("new"), ImportOptions())
    Path("lastro.toml").unlink()
    counts = compare("case.json", "old", "new").to_json()["records"]["invoice"]["counts"]
    assert counts == {"original": 3, "remake": 3, "accepted": 0, "missing": 1, "extra": 1, "changed": 0}


@pytest.mark.parametrize(
    ("entry", "verdict"),
    [
        ('what = "invoice[8].due"\noriginal = "2024-03-02"\nremake = "2024-03-01"', "pass"),
        ('what = "invoice[8].due"\noriginal = "2024-03-03"\nremake = "2024-03-01"', "fail"),
        ('what = "invoice.due"', "fail"),
        ('what = "record.invoice"', "fail"),
    ],
)
def test_a_record_can_be_accepted(entry, verdict):
    Path("lastro.toml").write_text(f'{WORKSPACE}[[accept]]\nscenario = "case.json"\nreason = "leap year"\n{entry}\n')
    assert compare_export(CLEAN.replace("03-01", "03-02"))["verdict"] == verdict


def test_an_accepted_decimal_may_be_spelt_any_way():
    entry = 'what = "invoice[7].total"\noriginal = "1234.510"\nremake = 1234.50'
    Path("lastro.toml").write_text(f'{WORKSPACE}[[accept]]\nscenario = "case.json"\nreason = "rounding"\n{entry}\n')
    assert compare_export(CLEAN.replace("1234.50", "1234.51"), scenario={"measure": {}})["verdict"] == "pass"


def test_a_whole_field_is_accepted_only_with_the_very_same_differences():
    entry = f'{WORKSPACE}[[accept]]\nscenario = "case.json"\nreason = "leap year"\nwhat = "invoice.due"\n'
    Path("lastro.toml").write_text(entry)
    Path("lastro.toml").write_text(
        entry
        + compare_export(CLEAN.replace("03-01", "03-02"))["diagnosis"][0].split("the current difference, write ")[1]
    )
    assert compare_export(CLEAN.replace("03-01", "03-02"))["verdict"] == "pass"
    assert compare_export(CLEAN.replace("12-13", "12-14"))["verdict"] == "fail"


def test_a_column_that_is_not_there_is_not_a_total_of_nothing():
    document = compare_export(CLEAN.replace("total", "amount"))
    assert document["verdict"] == "inconclusive"
    assert "did not record invoice.total; import it with --event or --rename" in document["diagnosis"][0]
