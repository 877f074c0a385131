import pytest
from games import demo

from lastro.lab import BadInputError, load_request


def changed(path, value):
    scenario = holder = demo()
    *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    for step in steps:
        holder = holder[step]
    holder[last] = value
    return scenario


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("setup.units.0.type", "Spearmen", "setup.units[0].type: unknown type 'Spearmen'; did you mean 'Spearman'?"),
        ("setup.units.0.type", "Wall", "did you mean 'Wall - Copper'?"),
        ("setup.units.0.power", 5, "has no power"),
        ("setup.wonders_to_win", 7, "setup.wonders_to_win"),
        ("setup.players.red.civilisation", "Babilon", "did you mean 'Babylon'?"),
        ("setup.players.red.civilisation", ["Tanks:hp", "tanks: HP"], "'Tanks:hp' is listed twice"),
        ("setup.players.red.civilisation", ["Tanks:wings"], "unknown bonus 'Tanks:wings'"),
        (
            "setup.players.red.civilisation",
            [f"Economy:{job}_time" for job in ("wood", "gold", "farm", "stone", "iron")],
            "cost 113 points with their surcharges, and a civilisation has 100",
        ),
        ("setup.units.0.player", "rde", "unknown player 'rde'; did you mean 'red'?"),
        ("setup.units.0.cuont", 3, "did you mean 'count'?"),
        ("setup.units.0.at", [64.5, 3], "setup.units[0].at: [64.5, 3] is off the map"),
        ("setup.units.0.area", [1, 1, 2, 2], "give either `at` or `area`"),
        ("setup.units.0.count", 10**9, "262143"),
        ("setup.units.0.count", 200_000, "too many for the free ground"),
        ("setup.units.1.count", 5000, "too many for the open ground"),
        ("setup.units.1.area", [60, 28, 6, 8], "reaches off the map"),
        ("setup.units.2.at", [30.5, 5.5], "blocked or taken"),
        ("setup.units.2.player", "red", "belongs to nature"),
        ("setup.unit_limit", 50, "the units have a population of 60"),
        ("setup.map.size", [513, 64], "512"),
        ("setup.map.blocked", [[0, 0, 0, 3]], "is empty"),
        ("setup.map.generate", "plains", "leave out `blocked` or `generate`"),
        ("setup.players.red.ai", "hrad", "did you mean 'hard'?"),
        ("setup.players.red.epoch", 14, "13"),
        ("setup.players.red.stock", {"woood": 1}, "did you mean 'wood'?"),
        ("setup.players.RED", {}, "this is 'red' again"),
        ("setup.players", {str(number): {} for number in range(9)}, "at most 8"),
        ("commands.0.do", "atack_move", "did you mean 'attack_move'?"),
        ("commands.0.units", "redz", "commands[0].units: unknown tag 'redz'; did you mean 'reds'?"),
        ("commands.0.units", 1.5, "a tag"),
        ("commands.0.units", {"plyer": "red"}, "did you mean 'player'?"),
        ("commands.0.to", [-1, 3], "commands[0].to: [-1, 3] is off the map"),
        ("commands.0", {"t": 0, "do": "move", "units": "reds"}, "'to' is missing"),
        ("commands.0", {"t": 0, "do": "formation", "units": "reds", "type": "wegde"}, "did you mean 'wedge'?"),
        ("commands.0", {"t": 0, "do": "delete", "units": "reds", "queue": True}, "cannot be queued"),
        ("measure.hit", "count('died', type='Clubmen')", "did you mean 'Clubman'?"),
        ("tuning", "tournamnet", "did you mean 'tournament'?"),
        ("set", {"units.Clubman.speed": 1}, "did you mean 'speed_tiles_per_s'?"),
        ("set", {"units.Clubman.hp": -1}, "set.units.Clubman.hp: -1 is not valid"),
        ("set", {"units.Clubman.hp": 9, "units.Slinger.min_range_tiles": 5}, "set.units.Slinger.min_range_tiles"),
        ("set", {"units.Clubman.attack_type": "sord"}, "did you mean 'sword'?"),
    ],
)
def test_it_is_refused_with_the_place_and_the_remedy(write, path, value, message):
    with pytest.raises(BadInputError) as refusal:
        load_request(write(changed(path, value)), "epochal")
    assert message in str(refusal.value)
    assert "scenario.json" in str(refusal.value)
