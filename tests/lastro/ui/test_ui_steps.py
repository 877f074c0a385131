"""Scenario steps, and `click`."""

import json
from pathlib import Path

import jsonschema
import pytest
from mock_kiosk_engine import Kiosk

from lastro.lab import BadInputError, load_request, measure_recording, run_scenario
from lastro.lab.run.scenario_schema import scenario_schema
from lastro.ui.clicking import click

ADD = {"do": "click", "control": "add"}


def write(*steps, **more):
    Path("case.json").write_text(json.dumps({"tuning": "plain", "steps": steps, **more}))
    return "case.json"


def run(*steps, engine=None, **more):
    return run_scenario(write(*steps, **more), out="out", engine=engine or Kiosk())


def test_steps_go_before_the_commands_of_their_time_and_show_in_the_trace():
    checks = {"assert": ["total('sold.tickets') == 2", "first('sold') == 1.5", "tickets == 10", "ui.form == 'sale'"]}
    steps = [{"t": 1, "do": "key", "key": "Ctrl+P"}, ADD, {"do": "click", "control": "SALE/Add"}]
    assert run(*steps, commands=[{"t": 1}], **checks).verdict == "pass"
    assert run(*steps, commands=[{"t": 1}], engine=Kiosk("dead add"), **checks).verdict == "fail"


@pytest.mark.parametrize(
    ("step", "inputs"),
    [
        ({"do": "hover", "control": "pay", "within": [1, 0]}, ["move (179, 40)"]),
        (
            {"do": "click", "at": [30, 2], "button": "right", "holding": ["shift"]},
            ["key_down shift", "move (300.0, 20.0)", "button_down right", "button_up right", "key_up shift"],
        ),
        ({"do": "double_click", "point": [1, 2]}, ["move (1.0, 2.0)", *["button_down left", "button_up left"] * 2]),
        (
            {"do": "drag", "point": [0, 0], "to": [4, 0]},
            ["move (0.0, 0.0)", "button_down left", *(f"move ({x}.0, 0.0)" for x in (1, 2, 3, 4)), "button_up left"],
        ),
        ({"do": "scroll", "point": [1, 2], "notches": -2}, ["move (1.0, 2.0)", "wheel -2.0"]),
        ({"do": "key", "key": "ctrl++"}, ["key_down ctrl", "key_down +", "key_up +", "key_up ctrl"]),
        (
            {"do": "type", "text": "Z "},
            ["key_down shift", "key_down z Z", "key_up z", "key_up shift", "key_down space  ", "key_up space"],
        ),
    ],
)
def test_a_step_is_what_a_mouse_and_keyboard_would_do(step, inputs):
    run(step, engine=(engine := Kiosk()))
    assert [" ".join(str(part) for part in vars(each).values() if part) for each in engine.inputs] == inputs


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([{"do": "click", "control": "sale/ad"}], "steps[0]: 'sale/ad' is not shown; did you mean 'sale/add'?"),
        ([{"do": "click", "control": "help"}, ADD], "steps[1]: 'sale/add' lies beneath a modal form"),
        ([{"do": "resize", "size": [5, 5]}, ADD], "steps[1]: 'sale/add' is covered, or outside the window"),
        ([{"do": "click", "at": [-1, 0]}], "steps[0]: the engine cannot bring [-1.0, 0.0] into view"),
        ([{"do": "see", "control": "pay", "enabled": True}], "steps[0]: 'sale/pay' has enabled false, not true"),
        ([ADD, {"do": "see", "control": "total", "text": "0"}], "steps[1]: 'sale/total' has text '1 at 0', not '0'"),
        ([{"do": "see", "control": "0 at 0", "shown": False}], "steps[0]: '0 at 0' is shown"),
    ],
)
def test_a_step_that_misses_fails_the_run_and_its_recording(steps, reason):
    result = run(*steps, stop_when="t > 60")
    assert (result.verdict, result.end.tick, result.end.gauges["ui.missed"]) == ("fail", 1, reason)
    assert measure_recording("case.json", "out", engine=Kiosk()).verdict == "fail"


def test_a_step_whose_time_never_comes_fails_the_run():
    result = run({"t": 5, "do": "see", "control": "add"}, stop_when="t > 1")
    assert (result.verdict, result.end.gauges["ui.steps_left"]) == ("fail", 1)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"do": "clik"}, "steps[0].do: unknown value 'clik'; did you mean 'click'?"),
        ({"do": "click"}, "steps[0]: the pointer needs one target"),
        ({"do": "click", "point": [1, 1], "within": [0, 0]}, "steps[0]: 'within' has no effect"),
        ({"do": "drag", "point": [1, 1], "to": [1]}, "steps[0]: 'to' is [1.0]; give it 2 numbers"),
        ({"do": "key", "key": "cmd+s"}, "steps[0].key: 'cmd+s' is not a key"),
        ({"do": "resize", "size": [0, 5]}, "steps[0].size[0]: 0 is not allowed"),
        ({"do": "see", "control": "a", "shown": False, "text": ""}, "steps[0]: 'text' has no effect"),
    ],
)
def test_a_bad_step_gets_one_message(step, message):
    with pytest.raises(BadInputError) as caught:
        run(step)
    assert str(caught.value).startswith(f"case.json: {message}")


def test_an_engine_without_an_interface_refuses_steps():
    engine = Kiosk()
    engine.interface = lambda: None
    with pytest.raises(BadInputError, match="steps: kiosk has no user interface"):
        run(ADD, engine=engine)


def test_steps_and_the_window_are_hashed_only_where_there_are_any():
    def hashed(*steps, **more):
        return load_request(write(*steps, stop_when="t > 1", **more), Kiosk()).scenario_hash

    assert hashed() == "1b74f2bd3aba8d57d139c321ae030834d80cc18fc4d2d80aa39e994d08982c60"
    assert len({hashed(), hashed(ADD), hashed(ADD | {"t": 1}), hashed(ADD, window=[640, 480])}) == 4
    assert hashed(ADD) == hashed(ADD | {"t": 0, "button": "left"})


def test_the_schema_knows_steps(navigator):
    is_valid = jsonschema.Draft202012Validator(scenario_schema(navigator().engine)).is_valid
    assert is_valid({"tuning": "plain", "steps": [ADD]})
    assert not is_valid({"tuning": "plain", "steps": [ADD | {"key": "a"}]})
    assert not is_valid({"tuning": "plain"})


def test_a_click_says_what_it_did_and_is_judged_by_its_trace(navigator):
    clicked = click(navigator(), ["pay"], out=Path("out"), assertions=["total('sold.tickets') == 1"])
    assert (clicked.verdict, clicked.screen) == ("pass", "basket")
    assert {"1 'sold' event instead of 0", "tickets is 0 instead of 1"} < set(clicked.effects)
    assert '"event":"sold"' in Path("out/events.jsonl").read_text()
    assert (
        click(navigator(), ["add", "add", "pay"], out=Path("out"), assertions=["total('sold.tickets') == 1"]).verdict
        == "fail"
    )


def test_a_click_that_does_nothing_fails_unless_that_is_asserted(navigator):
    dead = click(navigator("dead pay"), ["add", "pay"], out=Path("out"))
    assert (dead.verdict, dead.effects) == ("fail", [])
    assert click(navigator(), ["clear"], out=Path("out"), assertions=["tickets == 0"]).verdict == "pass"


@pytest.mark.parametrize(
    ("controls", "options", "message"),
    [
        (["sale/pya"], {}, "no screen offers 'sale/pya'; did you mean 'sale/pay'"),
        (["close"], {"screen": "idle"}, "the screen 'idle' does not offer 'close'"),
        (["add"], {"screen": "idel"}, "unknown screen 'idel'; did you mean 'idle'"),
        (["help", "add"], {}, "on the screen 'idle', 'sale/add' lies beneath a modal form"),
        (["add"], {"assertions": ["tikets > 0"]}, "--assert: .*did you mean 'tickets'"),
    ],
)
def test_a_bad_click_gets_one_message(navigator, controls, options, message):
    with pytest.raises(BadInputError, match=message):
        click(navigator(), controls, out=Path("out"), **options)
