"""Plays a saved game again from its start, and checks that it is the same game."""

from dataclasses import dataclass

from epochal.data.errors import GameError
from epochal.match.divergence import Divergence, first_difference
from epochal.match.match import SIMULATION_VERSION, Match


@dataclass(frozen=True)
class ReplayResult:
    """The result of replaying a save."""

    last_agreeing_tick: int
    first_differing_tick: int | None
    """The first checkpoint whose hash differs, or None if all agree."""
    divergence: Divergence | None
    """The difference at the saved tick, which is the only one whose state the save has in full."""


def restart(saved: Match) -> Match:
    if saved.simulation_version != SIMULATION_VERSION:
        raise GameError(
            f"this game was begun in another version of Epochal (simulation {saved.simulation_version}, and this is "
            f"{SIMULATION_VERSION}), so a replay would not be the same game. It can still be loaded and played on"
        )
    return Match.begin(saved.definition, saved.scheduled_commands)


def check_replay(saved: Match) -> ReplayResult:
    again = restart(saved)
    agreeing, differing = 0, None
    for tick, expected in sorted({**saved.checkpoints, saved.tick: saved.state_hash()}.items()):
        again.run_to(tick)
        if differing is None and again.state_hash() == expected:
            agreeing = tick
        elif differing is None:
            differing = tick
    return ReplayResult(agreeing, differing, first_difference(saved, again))
