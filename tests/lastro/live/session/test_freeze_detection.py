"""A command is called failed only if the program had the chance to obey it."""

from functools import partial

import pytest

from lastro.live import launch
from lastro.live.errors import FrozenError
from lastro.live.profile.loader import find_profile
from lastro.live.proofs.proving import prove
from lastro.live.session.freeze_detection import why_frozen

IGNORED = '[{ message = "Order", values = { kind = 9, boat = 1, x = 0 } }]'
OPENS_A_SCREEN = IGNORED.replace("9", "3")


@pytest.mark.parametrize(
    "changes, verdict, words",
    [
        (f"commands.sail.send = {IGNORED}", "failed", "did not hold within 5 ticks"),
        (f"commands.sail.send = {OPENS_A_SCREEN}", "inconclusive", "modal screen"),
        ("commands.sail.proof.given = \"write('u8', base + AT_is_modal, 1)\"", "inconclusive", "modal screen"),
        ("commands.sail.proof.given = \"write('u8', base + AT_is_paused, 1)\"", "inconclusive", "stands still"),
        (f'commands.sail.send = {IGNORED}\nguards.modal = {{ unknown = "?" }}', "inconclusive", "no modal guard"),
        ('commands.sail.proof.given = "sail(1, 50)"', "inconclusive", "without the command too"),
    ],
)
def test_a_missing_effect(example_game, changes, verdict, words):
    profile = find_profile(example_game.extend(changes))
    answer = prove(profile, partial(launch, profile), ["sail"], "fresh")
    assert answer["commands"]["sail"]["verdict"] == verdict
    assert words in answer["commands"]["sail"]["reason"]
    assert answer["proved"] == []


def test_ticks_rise_under_a_modal_screen(example_game):
    with launch("ferry") as session:
        session.evaluate("write('u8', base + AT_is_modal, 1)")
        session.step(7)
        assert (session.ticks, session.time_s) == (7, 0)
        assert "modal screen" in why_frozen(session, 0)


def test_a_program_that_leaves_its_tick_is_not_waited_for(example_game):
    with launch(example_game.extend("clock.timeout_s = 0.4")) as session:
        session.evaluate("write('u8', base + AT_is_deaf, 1)")
        with pytest.raises(FrozenError, match="has not reached its tick hook"):
            session.step(2)


def test_such_a_program_can_be_read_where_it_idles(example_game):
    with launch(example_game.extend('clock.idle = "base + AT_fetch_input"')) as session:
        session.evaluate("write('u8', base + AT_is_deaf, 1)")
        session.step(5)
        assert session.ticks == 1
