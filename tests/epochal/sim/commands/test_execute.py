"""Who may command which units."""

from games import COMMANDS, army_setup, start_match

from epochal.sim.commands.execute import execute


def test_a_sender_commands_only_its_own():
    match = start_match(army_setup(2, at=[5, 5]))
    (move,) = COMMANDS.validate_python([{"do": "move", "units": "army", "to": [9, 9]}])
    assert execute(match.state, move, "blue") == "none of the units is blue's"
    assert execute(match.state, move, "red") is None


FOGGED = {
    "players": {"red": {"stock": {"wood": 500, "stone": 500}}, "blue": {"stock": {"wood": 500, "stone": 500}}},
    "units": [
        {"tag": "man", "player": "red", "type": "Citizen", "at": [5, 5]},
        {"tag": "dog", "player": "red", "type": "Canine Scout", "at": [28, 30]},
        {"tag": "house", "player": "blue", "type": "House", "at": [30.5, 30.5]},
        {"tag": "folk", "player": "blue", "type": "Citizen", "at": [30, 32]},
        {"tag": "mine", "type": "Gold Mine", "at": [50.5, 50.5]},
    ],
}


def answer(match, sender, **command):
    return execute(match.state, *COMMANDS.validate_python([{"units": "man", **command}]), sender)


def test_a_player_may_name_only_what_it_knows_of_and_a_scenario_anything():
    match = start_match(FOGGED, [{"t": 1, "do": "delete", "units": "dog"}])
    assert answer(match, "red", do="attack", target="folk") is None
    match.run_to(40)
    unknown = answer(match, "red", do="attack", target=99)
    assert (
        unknown == answer(match, "red", do="attack", target="folk") == answer(match, "red", do="gather", target="mine")
    )
    assert unknown is not None
    assert answer(match, "red", do="attack", target="house") is None
    assert answer(match, "red", do="build", type="House", at=[50, 20]) == "the ground there is not explored"
    assert answer(match, None, do="attack", target="folk") is None
    assert answer(match, None, do="build", type="House", at=[50, 20]) is None


def test_the_answer_to_a_plan_does_not_reveal_what_was_built_in_the_fog():
    house = {"do": "build", "type": "House", "at": [28.5, 31.5]}
    match = start_match(FOGGED, [{"do": "delete", "units": "dog"}, {"t": 1, "units": "folk", **house}])
    match.run_to(20 * 10)
    assert answer(match, "red", do="attack", target={"player": "blue", "type": "House"}) is not None
    assert answer(match, None, **house) == "the ground there is blocked or taken"
    assert answer(match, "red", **house) is None
    match.run_to(20 * 90)
    assert match.state.world.players[1].stock[1] == 500
