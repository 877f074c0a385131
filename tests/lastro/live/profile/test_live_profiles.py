"""Reading profiles, and their expressions."""

import shutil

import pytest

from lastro.core.errors import BadInputError
from lastro.live import launch
from lastro.live.profile.expressions import compile_expression
from lastro.live.profile.loader import find_profile, pack, unpack


def evaluate(text, **names):
    return compile_expression(text)(names.__getitem__)


def test_a_comprehension_has_names_of_its_own():
    assert evaluate("[x * y for x in x for y in [x, z]]", x=[2, 3], z=10) == [4, 20, 9, 30]
    assert evaluate("[_lookup + z for _lookup in [1]]", z=1) == [2]


@pytest.mark.parametrize(
    "text", ["().__class__", "(x for x in []).gi_frame", "'{0.real}'.format(1)", "lambda: 1", "9 ** 9 ** 9", "", "1 +"]
)
def test_an_expression_stays_in_its_scope(text):
    with pytest.raises(BadInputError):
        evaluate(text)


@pytest.mark.parametrize(
    "changes, words",
    [
        ('values.first_boat = "boatss[0]"', "values.first_boat: unknown name 'boatss'; did you mean 'boats'"),
        ('values.sail = "1"', "commands.sail: this name is among values too"),
        ('guards.modal = "tide = 1"', "to compare, write =="),
        ('commands.sail.parameters.x = "float"', "unknown type 'float'"),
        ('launch.arguments = ["{sed}"]', "did you mean 'seed'"),
        ('functions.crash.convention = "thiscall"', "needs pointers of 4 bytes"),
        ("clock.tick = 1", "unknown key 'tick'"),
        ('script = "absent.py"', "no such Python file"),
        ('commands.sail.send = [{ message = "Ordre" }]', r"sail.send\[0\].message: .*did you mean 'Order'"),
        ('engine.given = "boats = 1"', "'boats' is already defined by the profile"),
        ('engine.gauges.last = { vocabulary = "sides", value = 1 }', "did you mean 'side'"),
        ('engine.events.joined = { on = "call" }', "events.joined: add 'address', which an event on"),
        ("functions.new = {}\nlaunch.hooks = [{}]", "'address' is missing.* Also missing: functions.new.address"),
        ('engine.events.scraped.on = "tick"', "events.scraped: 'address' and 'subject' are only for an event on"),
        ("format = 2", "upgrade Lastro"),
    ],
)
def test_a_mistake_is_named_when_the_profile_is_read(example_game, changes, words):
    with pytest.raises(BadInputError, match=words):
        find_profile(example_game.extend(changes))


def test_profiles_that_extend_each_other_are_refused(example_game):
    for name, base in ("ab", "ba"):
        (example_game.root / f"profiles/{name}.toml").write_text(f'extends = "{base}"')
    with pytest.raises(BadInputError, match="in a circle"):
        find_profile("a")


def test_a_profile_saved_by_notepad_is_the_same(example_game):
    clean, path = find_profile("ferry"), example_game.root / "profiles/ferry.toml"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert find_profile("Ferry") == clean


def test_a_hook_that_fails_ends_the_step_that_reached_it(example_game):
    hook = '{ address = "base + AT_fetch_input", do = "1 // (u32(base + AT_ticks) - 3)" }'
    with launch(example_game.extend(f"launch.hooks = [{hook}]")) as session:
        with pytest.raises(BadInputError, match="by zero"):
            session.step(1000)
        assert session.ticks < 1000


def test_a_packed_profile_needs_none_of_its_files(example_game):
    bundle, program = pack(find_profile("ferry")), shutil.copy(example_game.program, example_game.root)
    shutil.rmtree(example_game.root / "profiles")
    with launch(unpack(bundle, example_game.root / "far"), program) as session:
        session.inject("tow", 1, 1)
        assert session.evaluate("len(boats), rename('Far')") == (3, "Far")
