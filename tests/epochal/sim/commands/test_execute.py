"""Who may command which units."""

from games import COMMANDS, army_setup, start_match

from epochal.sim.commands.execute import execute


def test_a_sender_commands_only_its_own():
    match = start_match(army_setup(2, at=[5, 5]))
    (move,) = COMMANDS.validate_python([{"do": "move", "units": "army", "to": [9, 9]}])
    assert execute(match.state, move, "blue") == "none of the units is blue's"
    assert execute(match.state, move, "red") is None
