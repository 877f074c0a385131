"""What expressions mean, and which are refused before the run."""

import math
import random
from fractions import Fraction
from pathlib import Path

import pytest

from lastro.lab import BadInputError, measure_recording

NOTHING = "mean('drip.ml')"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("t", 2),
        ("level['Old Mill']", 22.5),
        ("full", None),
        ("count('poured')", 4),
        ("count('poured', tank='north')", 2),
        ("count('poured', tank=null)", 1),
        ("count('poured', tank=['Old Mill', None])", 2),
        ("count('poured', tank='North', litres=0.2)", 1),
        ("count('poured', tick=4)", 2),
        ("count('poured', t=0.2)", 2),
        ("count('poured', note='top-up')", 0),
        ("total('poured.litres', tank='North')", 0.3),
        ("mean('poured.litres', tank='North')", 0.15),
        ("min('poured.litres')", 0.1),
        ("max('poured.t')", 1.05),
        ("first('poured')", 0.05),
        ("last('poured.tick')", 21),
        ("first('poured.tank', tick=4)", "North"),
        ("last('poured.tank') == null", True),
        ("percentile('poured.litres', 50)", 0.2),
        ("percentile('poured.litres', 50.1)", 3.75),
        ("percentile('poured.litres', 0)", 0.1),
        ("interval('poured', tank='North')", 0.15),
        ("interval('poured', tank='Old Mill')", None),
        ("rate('poured')", 2),
        ("rate('poured.litres')", 13.275),
        ("count('drip') + total('drip.ml') + rate('drip') + rate('drip.ml')", 0),
        *[(f"{name}('drip.ml')", None) for name in ("mean", "min", "max", "first", "last")],
        ("percentile('drip.ml', 99)", None),
        ("last('poured') - first('poured', tick=4)", 0.85),
        ("0.1 * 3", 0.3),
        ("-7 // 2 + -7 % 2", -3),
        ("(3 ** 2 + 4 ** 2) ** 0.5", 5),
        ("abs(min(t, -3, 1)) + max(1, t)", 5),
        ("1 / count('drip')", None),
        ("(-1) ** 0.5", None),
        ("(1e300 ** 100) ** 100", None),
    ],
)
def test_values(bench, expression, expected):
    assert bench.run(measure={"m": expression}).measures == {"m": expected}


@pytest.mark.parametrize(
    ("assertion", "verdict"),
    [
        ("1 < t <= 2", "pass"),
        ("1 < t < 2", "fail"),
        ("full == None and full == null and full is None", "pass"),
        ("full != 'north'", "pass"),
        ("full == 'north'", "fail"),
        ("full not in ['north', 'old mill']", "pass"),
        ("first('poured.tank') in ['NORTH']", "pass"),
        (f"{NOTHING} > 0", "inconclusive"),
        (f"{NOTHING} != 0", "inconclusive"),
        (f"not {NOTHING} + 1 > 0", "inconclusive"),
        (f"{NOTHING} > 0 or t == 2", "pass"),
        (f"{NOTHING} > 0 or t == 3", "inconclusive"),
        (f"{NOTHING} > 0 and t == 2", "inconclusive"),
        (f"{NOTHING} > 0 and t == 3", "fail"),
        (f"{NOTHING} < t < 1", "fail"),
        ("empty > 0", "inconclusive"),
        ("which == 'north'", "fail"),
    ],
)
def test_verdicts(bench, assertion, verdict):
    assert bench.run(measure={"empty": NOTHING, "which": "full"}, holds=[assertion]).verdict == verdict


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("level.nort > 1", "unknown name 'level.nort'; did you mean 'level.North'?"),
        ("level > 1", "such as 'level.North'"),
        ("cout('poured') > 1", "did you mean 'count'?"),
        ("count('pored') > 1", "did you mean 'poured'?"),
        ("total('poured.liters') > 1", "did you mean 'litres'?"),
        ("count('poured', tnak='North') > 1", "did you mean 'tank'?"),
        ("count('poured', tank='Nort') > 1", "unknown tank 'Nort'; did you mean 'North'?"),
        ("count('poured', litres='1') > 1", "litres is a number"),
        ("count('poured', tank=North) > 1", "text in quotes"),
        ("count('poured', tank='North', Tank='North') > 1", "given twice"),
        ("count(poured) > 1", "write count('EVENT'"),
        ("count('poured.litres') > 1", "takes no field"),
        ("mean('poured') > 1", "mean('poured.litres')"),
        ("max('poured.tank') > 1", "is text"),
        ("percentile('drip.ml') > 1", "wrong arguments"),
        ("percentile('drip.ml', 101) > 1", "from 0 to 100"),
        ("full == 'Nort'", "did you mean 'North'?"),
        ("full == 1", "compare like with like"),
        ("full == 'North' or 'Old Mill'", "not a condition"),
        ("count('poured')", "not a condition"),
        ("t = 2", "is not an expression"),
        ("", "is not an expression"),
        ("t > 1; t > 2", "is not an expression"),
        ("__import__('os').mkdir('ran')", "cannot run code"),
        ("open('ran', 'w')", "unknown function 'open'"),
        ("t.__class__ == 1", "unknown name"),
        ("[x for x in (1,)] == 1", "cannot run code"),
        ("(lambda: 1)() == 1", "cannot run code"),
        ("f'{t}' == 'a'", "cannot run code"),
        ("9 ** 9 ** 9 > 1", "exponent"),
        ("'a' * 999999999999 == 'b'", "not a number"),
        ("1 << 9999999999 > 1", "cannot run code"),
        ("1e999 > 1", "smaller"),
        ("-" * 500 + "1 > 0", "nested more than 100"),
        ("t > 1 or " * 300 + "t > 1", "longer than 2,000"),
    ],
    ids=lambda value: value[:40],
)
def test_refusals(bench, expression, complaint):
    message = bench.refusal(holds=["t > 0", expression])
    assert message.startswith("case.json: assert[1]: ")
    assert complaint in message
    assert not Path("out").exists()
    assert not Path("ran").exists()


def test_measures_use_earlier_measures_only(bench):
    assert bench.run(measure={"a": "t + 1", "b": "A * a"}).measures == {"a": 3, "b": 9}
    assert "measure.a: the measure 'b' is not defined yet" in bench.refusal(measure={"a": "b", "b": "t"})
    assert "only in letter case" in bench.refusal(measure={"a": "t", "A": "t"})


def test_a_long_chain_of_measures_neither_recurses_nor_explodes(bench):
    chain = {"m0": "3", **{f"m{n}": f"m{n - 1} * m{n - 1}" for n in range(1, 1000)}}
    measures = bench.run(measure=chain).measures
    assert (measures["m2"], measures["m999"]) == (81, None)


def test_a_failure_shows_the_values_behind_it(bench):
    result = bench.run(
        measure={"Spilt": "count('poured', tank=null)"}, holds=["spilt + COUNT('Drip') > level['old mill']"]
    )
    assert result.to_json()["assertions"][0]["values"] == {"Spilt": 1, "count('drip')": 0, "level.Old Mill": 22.5}


def test_an_engines_missing_numbers_are_null_and_left_out(bench):
    commands = [{"t": 0, "do": "pour", "tank": None, "litres": litres} for litres in (None, 2, 4)]
    measure = {"mean": "mean('poured.litres')", "gaps": "count('poured', litres=null)"}
    assert bench.run(commands=commands, measure=measure).measures == {"mean": 3, "gaps": 1}


@pytest.mark.parametrize("seed", range(10))
def test_aggregates_match_exact_arithmetic_live_and_recorded(bench, seed):
    draw = random.Random(seed)
    pours = [(draw.randrange(39), draw.randrange(-500, 500), draw.choice(["North", "Old Mill"])) for _ in range(200)]
    commands = [{"t": tick / 20, "do": "pour", "tank": tank, "litres": cents / 100} for tick, cents, tank in pours]
    kept = sorted(
        ((tick + 1, Fraction(cents, 100)) for tick, cents, tank in pours if tank == "North"), key=lambda p: p[0]
    )
    values, percent = [value for _, value in kept], draw.randrange(1, 101)
    expected = {
        "total('poured.litres'": sum(values),
        "mean('poured.litres'": sum(values) / len(values),
        "rate('poured.litres'": sum(values) / 2,
        "min('poured.litres'": min(values),
        "max('poured.litres'": max(values),
        "first('poured.litres'": values[0],
        "last('poured.litres'": values[-1],
        f"percentile('poured.litres', {percent}": sorted(values)[math.ceil(Fraction(percent * len(values), 100)) - 1],
        "interval('poured'": Fraction(kept[-1][0] - kept[0][0], 20 * (len(kept) - 1)),
    }
    live = bench.run(commands=commands, measure={call: f"{call}, tank='north')" for call in expected})
    assert live.measures == {call: float(value) for call, value in expected.items()}
    assert measure_recording("case.json", "out").to_json() == live.to_json()


def test_any_expression_is_either_refused_or_evaluated(bench):
    draw = random.Random(1)
    atoms = [
        "t",
        "0",
        "-1.5",
        "1e300",
        "null",
        "true",
        "'north'",
        "full",
        "level.north",
        NOTHING,
        "last('poured.tank')",
    ]
    forms = [f"({{}} {operator} {{}})" for operator in "+ - * / // % ** < == != and or".split()]  # noqa: SIM905
    forms += ["(not {})", "(-{})", "abs({})", "min({}, {})", "({} in [{}])", "count('poured', t={})", "level[{}]"]

    def build(depth):
        return (
            draw.choice(forms).format(build(depth - 1), build(depth - 1))
            if draw.randrange(depth + 1)
            else draw.choice(atoms)
        )

    evaluated = 0
    for _ in range(400):
        try:
            result = bench.run(commands=None, stop_when="t > 0", measure={"m": build(2)})
        except BadInputError:
            continue
        assert result.verdict == "pass"
        evaluated += 1
    assert 100 < evaluated < 350
