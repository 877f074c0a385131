"""The fuzzer on records of input: patterns, dates, and shrinking to the exact value."""

import json
import re
from datetime import date, timedelta
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

from lastro.cli import lastro
from lastro.lab.fuzz.oracles import StreamResult
from lastro.lab.fuzz.shrinking import Shrinker
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.generators.command_shapes import CommandTypes, SchemaAlternatives
from lastro.lab.generators.hints import Hints
from lastro.lab.generators.regex_sampling import draw_matching
from lastro.lab.generators.schema_sampling import Sampler

DATE = {"type": "string", "format": "date"}


def sampler_of(**properties):
    forms = SchemaAlternatives({"properties": properties, "required": list(properties)})
    return Sampler(forms, Hints(), Random(1)), forms


def shrunk(record, is_faulty):
    def attempt(stream):
        whole = [each for each in stream.commands if each.keys() == record.keys()]
        return StreamResult(stream, {"fault": ""} if any(is_faulty(**each) for each in whole) else {})

    return (
        Shrinker(attempt(CommandStream(1, "production", {}, {}, [record])), "fault", attempt)
        .shrink()
        .stream.commands[0]
    )


@pytest.mark.parametrize(
    "pattern",
    [r"^[A-Z]\d{5}$", r"(GB|DE)-?\w+\.[^a-y\d]", r"^(a|bc)+?\s\S.\1$", r"[^x]{2,}\W\D", "[α-ω]*é"],  # noqa: RUF001
)
def test_text_matches_its_pattern(pattern):
    drawn = {draw_matching(pattern, Random(seed)) for seed in range(50)}
    assert len(drawn) > 20
    assert all(re.fullmatch(pattern, each) for each in drawn)


def test_a_pattern_that_is_unreadable_or_huge_does_no_harm():
    assert draw_matching(r"\p{L}", Random(1)) is None
    assert len(draw_matching("((a{9999}){9999}){9999}", Random(1))) <= 10_000


def test_dates_lie_near_each_other_and_often_end_february():
    sampler, forms = sampler_of(start=DATE, end=DATE)
    periods = [[*map(date.fromisoformat, sampler.draw(forms.top).values())] for _ in range(500)]
    assert sum(0 < (end - start).days <= 120 for start, end in periods) > 250
    assert sum(f"{start + timedelta(1):%m%d}" == "0301" for start, _ in periods) > 25


def test_a_varied_example_keeps_its_shape():
    sampler, _ = sampler_of(code={"pattern": "^[A-Z]{3}$"}, on=DATE)
    varied = [sampler.vary({"code": "ABC", "on": "9999-12-31"}, "") for _ in range(100)]
    assert len({each["code"] for each in varied}) > 10
    assert all(re.fullmatch("[A-Z]{3}", each["code"]) and date.fromisoformat(each["on"]) for each in varied)


def test_a_command_that_leaves_its_sort_out_is_of_the_default_one():
    assert CommandTypes.of(sampler_of(tariff={"enum": ["D", "T"], "default": "T"})[1]).name({}) == "T"


def test_numbers_and_digits_shrink_to_where_the_fault_begins():
    record = {"units": 98765, "credit": -500, "code": "K0912-77"}
    least = shrunk(record, lambda units, credit, code: units > 4731 and credit < -9 and code[1:5] >= "0300")
    assert least == {"units": 4732, "credit": -10, "code": "K0300-00"}


def test_dates_shrink_to_the_first_year_and_the_shortest_period():
    least = shrunk({"start": "2036-02-29", "end": "2037-06-17"}, lambda start, end: "-02-29" in start and end > start)
    assert least == {"start": "2000-02-29", "end": "2000-03-01"}


@pytest.fixture
def fuzz(tmp_path, monkeypatch, need):
    """Two programs with nothing declared, as `lastro init` leaves them. The remake drops the lines that match."""
    need("sed")
    monkeypatch.chdir(tmp_path)

    def run(lines, dropped):
        Path("lastro.toml").write_text(f'engines.old.run = "cat"\nengines.new.run = "sed /{dropped}/d"')
        Path("input").write_text("".join(f"{line}\n" for line in lines))
        Path("case.json").write_text(json.dumps({"tuning": "production", "setup": {"input_file": "input"}}))
        words = ["lab", "fuzz", "case.json", "--engine=new", "--original=old", "--runs=3", "--jobs=1", "--json"]
        (failure,) = json.loads(CliRunner().invoke(lastro, words, catch_exceptions=False).stdout)["failures"]
        return json.loads(Path(failure["scenario"]).read_text())

    return run


def test_an_input_file_shrinks_to_its_one_bad_line(fuzz):
    assert fuzz([*"abcdefgh", "bad", *"ijkl"], "bad")["setup"] == {"input": ["bad"]}


def test_undeclared_input_is_drawn_like_the_scenarios_own(fuzz):
    case = fuzz(["order,cents", "A1,+250"], "^A.,+[5-9]")
    assert (case["commands"], "setup" in case, "seed" in case) == ([{"line": "A0,+500"}], False, False)
