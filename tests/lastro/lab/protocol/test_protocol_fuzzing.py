"""Fuzzing over the protocol."""

import shlex
import sys
from pathlib import Path

import tomli_w

from lastro.core.workspace import find_workspace
from lastro.lab.fuzz.invariants import InvariantOracle
from lastro.lab.fuzz.starting_points import InventedStart
from lastro.lab.registry import load_engine
from lastro.lab.run.runner import report_nothing


def test_a_program_in_c_supplies_an_invariant_and_a_bug_in_it_is_found(courier):
    sound = Path("fleet.c").read_text()
    # After the first delivery, no order is charged for the way.
    courier.save(
        "fleet.c",
        sound.replace("order->driven_dm += step_dm;", "if (!fleet->delivered_count) order->driven_dm += step_dm;"),
    )
    quick = ("--set", "van.speed_m_per_s=500", "--jobs", 1)
    status, found = courier.lastro_json("lab", "fuzz", "scenarios/one-parcel.json", "--runs", 3, *quick)
    (failure,) = found["failures"]
    assert (status, found["checked"], failure["fault"], failure["commands"]) == (1, ["mileage", "calm"], "mileage", 2)
    words = shlex.split(failure["repeat"])[1:]
    assert courier.lastro(*words).returncode == 1
    courier.save("fleet.c", sound)
    assert courier.lastro(*words).returncode == 0


def test_a_served_engine_invents_and_advises_as_it_does_in_python(bench):
    served = {"command": [sys.executable, "-m", "lastro.lab.protocol_server", "epochal"]}
    bench.save("lastro.toml", tomli_w.dumps({"engines": {"served": served}}))
    streams, oracle = [], InvariantOracle()
    for engine in (load_engine(name, find_workspace()) for name in ("served", "epochal")):
        streams.append(
            oracle.add_checks(oracle.draw(InventedStart(None, {}), 3, engine, report_nothing), engine, report_nothing)
        )
    assert streams[0] == streams[1]
    assert (len(streams[0].commands) > 5, len(streams[0].checks["assert"])) == (True, 2)
