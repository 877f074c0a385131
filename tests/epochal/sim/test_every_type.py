"""Every trainable type of the base game can be trained in a game, with the upgrades that its epoch offers."""

from games import COMMANDS, rules, start_match

from epochal.data.fields import LAST_EPOCH, RESOURCES
from epochal.sim.commands.execute import execute

PRODUCERS = sorted({name for unit in rules().units.values() for name in unit.trained_at})


def test_all_212_types_can_be_trained():
    """One player goes through the epochs. It buys each upgrade, and trains each type as soon as it may."""
    units = [
        {
            "player": "red",
            "type": name,
            "at": [6 + 6 * index, 30 if name in ("Dock", "Naval Yard") else 40 if "Carrier" in name else 10],
        }
        for index, name in enumerate(PRODUCERS)
    ]
    setup = {
        "map": {"size": [128, 64], "water": [[0, 30, 128, 34]]},
        "players": {"red": {"stock": dict.fromkeys(RESOURCES, 10**7)}},
        "units": units,
    }
    match, trained = start_match(setup), set()
    state = match.state

    def buy(verb, name):
        if execute(state, *COMMANDS.validate_python([{"do": verb, "units": {"player": "red"}, "type": name}])):
            return False
        for queue in state.python_state.production_queues.values():
            queue.due_us = state.next_due_us = 0
        match.step()
        return True

    def train_all():
        for name in [name for name, unit in rules().units.items() if name not in trained and unit.first_epoch <= epoch]:
            if buy("train", name):
                (made,) = [
                    each
                    for each in state.ids_where(state.used["type"] == state.type_numbers[name]).tolist()
                    if each > len(units)
                ]
                trained.add(name)
                execute(state, *COMMANDS.validate_python([{"do": "delete", "units": made}]))

    for epoch in range(LAST_EPOCH + 1):
        state.world.players[1].epoch = epoch
        train_all()
        for name, research in rules().researches.items():
            if research.upgrades and research.first_epoch <= epoch and buy("research", name):
                train_all()
    assert rules().units.keys() - trained == {"Naval Mine"}
    assert len(trained) == 212
