"""The fuzzer on engines that are not games, and that tell it little or nothing."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from random import Random

import jsonschema
import pytest

from lastro.cli.lab.fuzz import fuzz
from lastro.lab import Advice
from lastro.lab.fuzz import campaign
from lastro.lab.fuzz.oracles import StreamResult
from lastro.lab.fuzz.shrinking import Shrinker
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.generators.command_shapes import CommandTypes, SchemaAlternatives
from lastro.lab.generators.hints import Hints
from lastro.lab.generators.schema_sampling import Sampler
from lastro.lab.scenario.model import Scenario

FUZZ = ("lab", "fuzz", "case.json", "--jobs", 1, "--calm", 1)
BRITTLE = """
from waterworks import Flow, Waterworks

class Brittle(Waterworks):
    def plan(self, request):
        plan = super().plan(request)
        plan.start = lambda kinds: Strained(plan, kinds)
        return plan

class Strained(Flow):
    def step(self, commands):
        super().step(commands)
        if self.levels.get("Old Mill", 0) > 25:
            {}
"""


@pytest.fixture
def brittle(bench):
    """Adds an engine that does something else once a tank is a quarter full."""

    def add(statement):
        bench.save("engines/brittle.py", BRITTLE.format(statement))
        bench.save(
            "lastro.toml", Path("lastro.toml").read_text() + '[engines.brittle]\npython = "engines/brittle.py:Brittle"'
        )
        bench.write()

    return add


def repeat(bench, failure, *changes):
    return bench.lastro(*shlex.split(failure["repeat"])[1:], *changes).returncode


def test_an_assertion_is_the_invariant_of_an_engine_with_only_schemas(bench):
    bench.write()
    words = (*FUZZ, "--runs", 8, "--assert", "total('poured.litres', tank='North') < 15")
    status, found = bench.lastro_json(*words)
    (failure,) = found["failures"]
    assert (status, found["runs"], failure["shrunk"]) == (1, 8, True)
    assert failure["commands"] <= 2 < failure["commands_drawn"]
    assert all(found["coverage"]["commands"]["pour"][outcome] for outcome in ("accepted", "refused"))
    assert found["coverage"]["unreached"] == {"commands": [], "events": ["drip"], "states": []}
    assert (repeat(bench, failure), repeat(bench, failure, "--set", "pump.factor=0")) == (1, 0)
    kept = Path(failure["scenario"]).read_text()
    alone = bench.lastro(*words, "--seed", failure["seed"], "--runs", 1, "--jobs", 2)
    assert Path(failure["scenario"]).read_text() == kept
    assert failure["repeat"] in alone.stdout
    assert "events never reached: drip" in alone.stdout


def test_a_campaign_interrupted_while_it_shrinks_keeps_the_stream_that_failed(bench, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    bench.write()
    monkeypatch.setattr(campaign, "_shrink", interrupt)
    words = ["case.json", "--jobs", "1", "--calm", "1", "--runs", "2", "--out", "kept", "--assert", "t < 0"]
    with pytest.raises(KeyboardInterrupt), fuzz.make_context("fuzz", words) as context:
        fuzz.invoke(context)
    (kept,) = Path("kept").iterdir()
    assert bench.lastro("lab", "run", kept).returncode == 1


@pytest.mark.parametrize(
    ("misdeed", "fault", "detail"),
    [
        ("raise", "breakdown", "a pipe burst"),
        ("die", "breakdown", "exit status 9"),
        ("hang", "hang", "no sign of life"),
    ],
)
def test_an_engine_that_crashes_or_hangs_has_failed(bench, brittle, misdeed, fault, detail):
    brittle(f"self.misbehave({misdeed!r})")
    pours = [{"t": 0, "do": "pour", "tank": "Old Mill", "litres": 30}]
    bench.write(commands=pours, setup={"tanks": {"Old Mill": 0}})
    status, found = bench.lastro_json(*FUZZ, "--engine", "brittle", "--runs", 1, "--timeout", 0.5)
    (failure,) = found["failures"]
    assert (status, failure["fault"], failure["commands"], failure["shrunk"]) == (1, fault, 1, True)
    assert detail in failure["detail"]


def test_a_difference_between_two_engines_is_shrunk(bench, brittle):
    brittle("self.levels['Old Mill'] = 25")
    bench.write(commands=[{"t": 1, "do": "pour", "tank": "Old Mill", "litres": 22.5}])
    status, found = bench.lastro_json(*FUZZ, "--runs", 5, "--engine", "brittle", "--original", "waterworks")
    (failure,) = found["failures"]
    assert (status, failure["fault"], failure["commands"] <= 2) == (1, "difference", True)
    assert Scenario.read(Path(failure["scenario"])).measures["final level.Old Mill"] == "level['Old Mill']"
    assert (repeat(bench, failure), repeat(bench, failure, "--remake", "waterworks")) == (1, 0)


def test_a_scenarios_own_tolerance_decides_what_a_difference_is(bench):
    measure = {"litres": "total('poured.litres')"}
    bench.write(measure=measure, tolerance={"litres": "2.5%"})
    words = (*FUZZ, "--runs", 2, "--original", "waterworks", "--set")
    assert bench.lastro(*words, "pump.factor=1.02").returncode == 0
    (failure,) = bench.lastro_json(*words, "pump.factor=1.03")[1]["failures"]
    assert ("litres is 3.0% higher" in failure["detail"], repeat(bench, failure)) == (True, 1)


def test_an_engine_without_ticks_gets_its_commands_at_once(bench):
    bench.write(tuning="production", stop_when=None, commands=[{"do": "shut"}])
    status, found = bench.lastro_json(*FUZZ, "--engine", "audit", "--runs", 3, "--assert", "t == 0")
    assert (status, found["coverage"]["ticks"], found["coverage"]["events"]["poured"] > 0) == (0, 3, True)


def test_an_idle_fuzzer_proves_nothing(bench):
    manual = (Path(__file__).parents[4] / "docs" / "lastro/how-to/engines.md").read_text(encoding="utf-8")
    for language, file in (("toml", "lastro.toml"), ("python", "engines/kettle.py"), ("json", "scenarios/boil.json")):
        bench.save(file, re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1])
    done = bench.lastro("lab", "fuzz", "--runs", 1)
    assert (done.returncode, "the engine accepted no command" in done.stdout) == (3, True)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "waterworks invents no starting point"),
        (["case.json", "--runs", 100_001], "--runs: choose from 1 to 100,000"),
        (["case.json", "--seed", 2**63 - 1], "--seed: the streams' seeds must lie"),
        (["case.json", "--assert", "levle.North > 0"], "--assert: unknown name 'levle"),
        (["case.json", "--original", "audi"], "--original: unknown engine 'audi'; did you mean 'audit'?"),
    ],
)
def test_bad_input_is_named(bench, words, complaint):
    bench.write()
    done = bench.lastro("lab", "fuzz", "--jobs", 1, *words)
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


def test_drawn_values_fit_their_schema_and_cover_it():
    size = {"type": "integer", "exclusiveMinimum": 0, "maximum": 12, "multipleOf": 3}
    pair = {"type": "array", "prefixItems": [{"type": "number", "maximum": -2.5}, {"type": ["boolean", "null"]}]}
    names = {"type": "array", "items": {"type": "string", "minLength": 6, "maxLength": 7}, "minItems": 1, "maxItems": 2}
    cut = {"properties": {"op": {"const": "cut"}, "size": {"$ref": "#/$defs/size"}, "pair": pair}, "required": ["size"]}
    join = {"properties": {"op": {"enum": ["glue", "nail"]}, "names": names}, "required": ["names"]}
    common = {"type": "object", "properties": {"op": {"type": "string"}}, "required": ["op"]}
    forms = SchemaAlternatives(schema := {"allOf": [common], "oneOf": [cut, join], "$defs": {"size": size}})
    sampler = Sampler(forms, Hints(), Random(1))
    drawn = [sampler.draw(forms.top) for _ in range(300)]
    validator = jsonschema.Draft202012Validator(schema)
    assert [each for each in drawn if not validator.is_valid(each)] == []
    assert {each["op"] for each in drawn} == set(CommandTypes.of(forms).names) == {"cut", "glue", "nail"}
    assert {each.get("size") for each in drawn} == {None, 3, 6, 9, 12}
    assert {"pair" in each for each in drawn} == {True, False}


def test_shrinking_reaches_the_smallest_stream():
    def attempt(stream):
        verbs = "".join(each.get("do", "") for each in stream.commands)
        valves = [each.get("name") for each in stream.setup.get("valves", [])]
        closed = [each.get("valve") for each in stream.commands if each.get("do") == "c"]
        shuts_the_main = "main" in valves and ("main" in closed or valves.index("main") + 1 in closed)
        return StreamResult(stream, {"leak": ""} if re.search("o.*c", verbs) and shuts_the_main else {"other": ""})

    valves = [{"name": name, "bore": 2.5} for name in ("inlet", "main", "drain")]
    commands = [
        {"t": index * 1.35, "do": verb, "valve": 2 if verb == "c" else "main"}
        for index, verb in enumerate("xcyyoxoyxcxx")
    ]
    stream = CommandStream(1, "mains", {"pump.factor": 2}, {"valves": valves, "town": "Bath"}, commands, 30)
    smallest = replace(stream, overrides={}, setup={"valves": [{"name": "main"}]}, calm_from_s=0)
    smallest = replace(smallest, commands=[{"t": 0, "do": "o"}, {"t": 0, "do": "c", "valve": "main"}])
    assert Shrinker(attempt(stream), "leak", attempt).shrink().stream == smallest


def test_the_manual_lists_every_piece_of_advice():
    manual = (Path(__file__).parents[4] / "docs" / "lastro/how-to/fuzz.md").read_text(encoding="utf-8")
    for name in vars(Advice()):
        assert f"`{name}" in manual
