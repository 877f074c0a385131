"""Each check of the conformance test can fail, and then says what to fix."""

from pathlib import Path

import pytest

from lastro.core.processes import tree as process_tree
from lastro.core.workspace import find_workspace
from lastro.lab.conformance import checks as examination
from lastro.lab.conformance.runner import CHECKS, check_engine

LENIENT = {"schemas": {"overrides": {}}}
CLOSED = {"additionalProperties": False}
FLAWS = [
    ("description", {"describe": {"frame": {}}}, "the key 'tick_s' is missing"),
    ("plans", {"flaw": "restless plan"}, "planned it differently"),
    ("runs", {"gauges": {}}, "firing.json: the engine failed at 'gauges'"),
    ("events", {"flaw": "wrong name"}, "'Tenmoku'"),
    ("gauges", {"describe": {"timelines": {"heat": {"gauges": "haet"}}}}, "follows 'haet', which is not a gauge"),
    ("determinism", {"flaw": "unseeded"}, "at tick 1, heated.celsius was"),
    ("determinism", {"flaw": "never cools"}, "reset everything at 'start'"),
    ("kinds", {"flaw": "talkative"}, "it printed 'heated' unasked"),
    ("kinds", {"flaw": "lazy draws"}, "changed the run: at tick 5, state_hash was"),
    ("keys", {"flaw": "stranger"}, "no subject on a timeline is ever introduced"),
    ("keys", {"flaw": "one receipt"}, """5 'sold' records have the key ["A"]"""),
    ("values", {"flaw": "stale values"}, "'flame.celsius' still reads 10"),
    ("refusals", {"describe": LENIENT}, "accepted 'no_such_name' in 'setup'"),
    ("refusals", {"describe": {"schemas": {"setup": CLOSED}}}, "in 'commands'"),
    ("refusals", {"describe": {"schemas": {"setup": CLOSED, "command": CLOSED, "overrides": {}}}}, "in 'overrides'"),
    ("refusals", {"describe": LENIENT, "flaw": "misplaced refusal"}, "start 'place' with 'setup'"),
    ("refusals", {"describe": {"schemas": {"command": CLOSED}}, "flaw": "grudge"}, "it refused a good scenario"),
    ("unknown_asks", {"flaw": "fussy"}, "answer {} to an ask that it does not know"),
    ("exit", {"flaw": "lingers"}, "still running"),
    ("exit", {"flaw": "sulks"}, "exit status 4"),
    ("exit", {"flaw": "says goodbye"}, "it printed 'goodbye' after its last answer"),
    ("exit", {"flaw": "litters"}, "left 1 of its processes running"),
    ("description", {"flaw": "restless description"}, "differs from what its first process said"),
]


@pytest.mark.parametrize(("name", "settings", "remedy"), FLAWS)
def test_a_flaw_fails_its_check_and_no_other(mock_engine, monkeypatch, name, settings, remedy):
    monkeypatch.setattr(examination, "EXIT_S_MAX", 2)
    monkeypatch.setattr(process_tree, "GRACE_S", 0.3)
    mock_engine.configure(**settings)
    mock_engine.write()
    conformance = check_engine("kiln", [], find_workspace())
    failures = {check.name: check.detail for check in conformance.checks if check.verdict == "fail"}
    assert (conformance.verdict, list(failures)) == ("fail", [name])
    assert remedy in failures[name]
    assert not mock_engine.survivors()


def test_every_check_has_a_flaw_and_a_line_in_the_manual():
    manual = (Path(__file__).parents[4] / "docs" / "lastro/reference/protocol.md").read_text(encoding="utf-8")
    assert {name for name, *_ in FLAWS} == {check.__name__ for check in CHECKS}
    assert all(f"| `{check.__name__}` |" in manual.partition("| Check |")[2] for check in CHECKS)


def test_exit_statuses(mock_engine):
    def check(*scenarios):
        status, document = mock_engine.bench.lastro_json("engine", "check", "kiln", *scenarios)
        return status, document["verdict"]

    foreign = mock_engine.write("scenarios/foreign.json", tuning="wood")
    assert check() == (3, "inconclusive")
    assert check(foreign) == (2, "bad_input")
    mock_engine.write()
    assert check() == (0, "pass")
    mock_engine.configure(flaw="unseeded")
    done = mock_engine.bench.lastro("engine", "check", "kiln")
    assert done.returncode == 1
    assert "derive all randomness from the seed" in " ".join(done.stdout.split())


def test_an_engine_in_python_is_checked_the_same_way(bench):
    assert check_engine("waterworks", [bench.write()], find_workspace()).verdict == "pass"
    source = Path("engines/waterworks.py").read_text()
    bench.save("engines/waterworks.py", source.replace(" if batch.kind in self.kinds", ""))
    checks = check_engine("waterworks", [bench.write()], find_workspace()).checks
    assert [check.name for check in checks if check.verdict != "pass"] == ["kinds"]


def test_epochal_conforms_outside_any_workspace(bench):
    Path("lastro.toml").unlink()
    status, document = bench.lastro_json("engine", "check", "epochal")
    assert (status, len(document["checks"])) == (0, len(CHECKS))
