"""What an engine says is taken exactly, or else refused with the line and the remedy."""

import json

import pytest

from lastro.lab import BadInputError, EngineError, TuningReader, load_request
from lastro.lab.protocol.running_engines import close_programs


def test_decimals_keep_every_digit_however_they_are_printed(mock_engine):
    exact = {
        "12345678901234567.89": "12345678901234567.89",
        "0.10": "0.10",
        "123456789012345678901234567890": "123456789012345678901234567890",
        "-1.5e3": "-1500",
        '"0.1000000000000000000000000000000001"': "0.1000000000000000000000000000000001",
        '" +0012.50"': "12.50",
        "null": None,
    }
    mock_engine.run(setup={"print": [f'{{"event": "sold", "price": {price}}}' for price in exact]})
    assert [event["price"] for event in mock_engine.events("sold")] == list(exact.values())


def test_a_long_whole_number_is_not_rounded_beside_a_null(mock_engine):
    mock_engine.run(setup={"print": [json.dumps({"event": "heated", "pot": 2**62 + 1}), '{"event": "heated"}']})
    assert [event["pot"] for event in mock_engine.events("heated") if event["tick"] == 3] == [5, 2**62 + 1, None]


def test_events_keep_their_order_and_what_is_left_out_is_null(mock_engine):
    from_windows = '\xef\xbb\xbf{"event": "rang"}\r'
    lines = ['{"event": "rang"}', from_windows, "", '{"event": "heated", "pot": 8}', '{"event": "rang"}']
    assert mock_engine.run(setup={"print": lines}).verdict == "pass"
    third = [(line["event"], line.get("celsius")) for line in mock_engine.bench.trace() if line.get("tick") == 3]
    assert third[1:] == [("rang", None), ("rang", None), ("heated", None), ("rang", None)]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("Segmentation fault", "'Segmentation fault', is not valid JSON"),
        ('{"event": "sold", "receipt": "\xe9"}', "in UTF-8"),
        ('{"event": "heated", "celsius": nan}', "is not valid JSON"),
        ("[1, 2]", "is not an object"),
        ('{"event": "heatd"}', "the event 'heatd' is not declared; did you mean 'heated'?"),
        ('{"event": ["heated"]}', "is not declared"),
        ('{"event": "heated", "celcius": 1}', "'celcius' is not declared for 'heated'; did you mean 'celsius'?"),
        ('{"event": "heated", "t": 1}', "the lab adds 't'"),
        ('{"event": "heated", "celsius": "9"}', "celsius: '9' is not a number"),
        ('{"event": "heated", "celsius": true}', "celsius: true is not a number"),
        ('{"event": "sold", "receipt": 9}', "receipt: 9 is not text"),
        ('{"event": "sold", "price": "1,50"}', "price: '1,50' is not a decimal"),
        ('{"event": "sold", "price": "1e999999999"}', "is not a decimal"),
        ('{"event": "sold", "day": "2023-02-29"}', "day: '2023-02-29' is not a date"),
        ('{"event": "loaded", "glaze": "ash"}', "did you mean 'Ash'?"),
        ('{"finishd": true}', "did you mean 'finished'?"),
        ('{"finished": 1}', "expected true or false"),
    ],
)
def test_a_wrong_line_is_named(mock_engine, line, complaint):
    result = mock_engine.run(setup={"print": [line]})
    assert result.verdict == "inconclusive"
    assert "failed at 'step': line 10 of its output" in result.problem
    assert complaint in result.problem


def test_an_answer_too_many_is_not_taken_for_the_next(mock_engine):
    result = mock_engine.run(setup={"print": ["{}", "{}"]})
    assert "after line 10 had answered the ask before" in result.problem


def test_an_engine_can_say_that_it_has_failed(mock_engine):
    assert mock_engine.run(setup={"print": ['{"error": "no gas"}']}).problem == "the engine failed at 'step': no gas"


@pytest.mark.parametrize(
    ("gauges", "complaint"),
    [
        ({}, "the gauge 'heat.celsius' is missing"),
        ({"heat": {"celsius": 1}}, "the gauge 'heat' is not declared"),
        ({"heat.celsius": "hot"}, "heat.celsius: 'hot' is not a number"),
    ],
)
def test_wrong_gauges(mock_engine, gauges, complaint):
    mock_engine.configure(gauges=gauges)
    assert complaint in mock_engine.run().problem


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"format": 2, "novelty": 1}, "format: 2 is newer than this Lastro reads"),
        ({"evnts": {}}, "did you mean 'events'?"),
        ({"frame": {"tick_s": 1, "scael": [1, 1]}}, "frame.scael: unknown key 'scael'; did you mean 'scale'?"),
        ({"frame": {"tick_s": 0}}, "frame.tick_s: 0 is too short"),
        ({"frame": {"tick_s": 1, "scale": [1, 0]}}, "a scale cannot be 0"),
        ({"frame": {"tick_s": 1, "scale": [1]}}, "differ in length"),
        ({"tunings": [{"name": "gas"}]}, "tunings[0]: the key 'real' is missing"),
        ({"events": {"end": {}}}, "'end' belongs to the lab"),
        ({"events": {"a": {"tick": "number"}}}, "events.a: 'tick' belongs to the lab"),
        ({"events": {"a": {}, "A": {}}}, "'A' repeats 'a'"),
        ({"events": {"a": {"b": "numbr"}}}, "did you mean 'number'?"),
        ({"events": {"a": {"b": {"kind": "number", "axis": 2}}}}, "events.a.b: the frame has no axis 2"),
        ({"events": {"a": {"b": {"kind": "text", "axis": 0}}}}, "only a number has an axis"),
        ({"gauges": {"a": {"kind": "number", "vocabulary": "glazes"}}}, "only text has a vocabulary"),
        ({"gauges": {"a": "number", "a.b": "number"}}, "'a' is also the start of 'a.b'"),
        ({"gauges": {"a": "decimal"}}, "gauges.a: only events have decimals"),
        ({"gauges": {"a..b": "number"}}, "has an empty part"),
        ({"vocabularies": {}}, "the vocabulary 'glazes' is missing"),
        ({"subjects": {"id": "pot", "key": ["glase"], "introduced_by": ["loaded"]}}, "did you mean 'glaze'?"),
        ({"subjects": {"id": "pot", "key": [], "introduced_by": []}}, "at least one name each"),
        ({"subjects": None}, "declare 'subjects'"),
        ({"timelines": {"heat": {"events": ["heated"]}}}, "give 'events' and 'fields'"),
        ({"records": {"sld": ["receipt"]}}, "did you mean 'sold'?"),
        ({"schemas": {"setup": {"type": "objekt"}}}, "schemas.setup.type: unknown value 'objekt'"),
        ({"schemas": {"setup": {"pattern": "("}}}, "schemas.setup.pattern: '(' is not allowed"),
    ],
)
def test_wrong_declarations(mock_engine, changes, complaint):
    mock_engine.configure(describe=changes)
    with pytest.raises(EngineError, match=r"line \d of its output") as caught:
        mock_engine.run()
    assert complaint in str(caught.value)


def test_tuning_values_are_read_and_overridden_in_any_letter_case(mock_engine):
    plan = load_request(mock_engine.write(), overrides={"Flame.Celsius": 25}).plan
    assert plan.read_tuning(["FLAME.celsius", "smoke"]) == [25, None]
    assert mock_engine.run(set={"FLAME.CELSIUS": 25}).end.gauges == {"heat.celsius": 125}


def test_an_engine_that_gives_no_values_is_no_tuning_reader(mock_engine):
    mock_engine.configure(plan={"values": None})
    assert not isinstance(load_request(mock_engine.write()).plan, TuningReader)


def test_the_canonical_request_decides_the_hash(mock_engine):
    def count_hashes():
        return len({load_request(mock_engine.write(setup={"print": [word]})).scenario_hash for word in "aA"})

    assert count_hashes() == 2
    close_programs()
    mock_engine.configure(plan={"canonical": {"setup": {}}})
    assert count_hashes() == 1


def test_a_refusal_is_bad_input_and_the_process_lives_on(mock_engine):
    with pytest.raises(BadInputError, match=r"firing.json: setup.fault: the door is open; shut it"):
        mock_engine.run(setup={"fault": "refuse"})
    assert mock_engine.run().verdict == "pass"
    assert len(mock_engine.noted("started")) == 1


def test_two_runs_at_once_have_a_process_each(mock_engine):
    hot, cool = (
        load_request(mock_engine.write(), overrides={"flame.celsius": flame}).plan.start([]) for flame in (50, 1)
    )
    for run in (hot, cool, hot):
        run.step([])
    assert [run.read_gauges(["heat.celsius"]) for run in (hot, cool)] == [[100], [1]]
    hot.close()
    cool.close()


def test_the_engines_schemas_are_part_of_the_scenarios(mock_engine):
    assert "stoke" in json.dumps(mock_engine.bench.lastro_json("lab", "schema")[1]["$defs"]["command"])
