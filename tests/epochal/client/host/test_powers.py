"""What the window is told of calamities, conversions and powers, and what it plays for them."""

import numpy as np
import pytest
from client_driver import ClientDriver
from games import rules, start_match

from epochal.client.audio.sounds import SilentAudio, Sound
from epochal.client.host.game import HostedGame
from epochal.client.session.ambient_sounds import EFFECT_SOUNDS
from epochal.client.world.effects import Condition, EffectKind
from epochal.client.world.scene import EntityAction, ShotKind
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import TerrainKind

TICKS_PER_SCENE = 5
"""As on a machine that cannot draw every tick."""


def unit(player, type_name, x, y=20.5, **fields):
    return {"player": player, "type": type_name, "at": [x, y], "tag": f"{player} {type_name}", **fields}


def match_of(units, commands=(), **setup):
    players = {"blue": {"epoch": 13}, "red": {"epoch": 13}}
    far_houses = [unit(player, "House", x, 60.5) for player, x in (("blue", 3.5), ("red", 60.5))]
    return start_match({"players": players, "units": [*units, *far_houses], **setup}, commands)


def scenes_of(match, seconds, player="blue"):
    game, scenes = HostedGame(match, player), []
    game.opened_message()
    for _ in range(round(seconds * TICKS_PER_S / TICKS_PER_SCENE)):
        for _ in range(TICKS_PER_SCENE):
            game.step()
        scenes.append(game.collect_messages()[0])
    return scenes


def casting(caster, ability, target, player="red", **setup):
    """Blue's caster uses an ability on a unit or building five tiles away, which holds its fire."""
    power = {"power": 100} if rules().units[caster].power else {}
    units = [unit("blue", caster, 15.5, **power), unit(player, target, 20.5), unit("blue", "Hot Air Balloon", 18.5, 23)]
    aim = {"target": {"target": f"{player} {target}"}, "position": {"to": [20.5, 20.5]}, "none": {}}
    cast = {"do": "cast", "units": f"blue {caster}", "type": ability, **aim[rules().abilities[ability].aim]}
    return match_of(units, [cast], **setup)


def kinds_in(scenes):
    return {EffectKind(kind) for scene in scenes for kind in scene.effects["kind"]}


def named(match, scene, type_name):
    return scene.entities[scene.entities["type"] == match.state.type_numbers[type_name]]


@pytest.mark.parametrize(
    ("caster", "ability", "target", "kind", "condition"),
    [
        ("Prophet", "Earthquake", "Barracks", EffectKind.EARTHQUAKE, Condition.SHAKING),
        ("Prophet", "Firestorm", "Barracks", EffectKind.FIRESTORM, Condition.BURNING),
        ("Prophet", "Plague", "Citizen", EffectKind.PLAGUE, Condition.PLAGUED),
        ("Prophet", "Malaria", "Citizen", EffectKind.MALARIA, 0),
        ("Sargon of Akkad", "Battle Cry", "Citizen", EffectKind.BATTLE_CRY, Condition.VULNERABLE),
        ("Apollo", "Ion Pulse", "Citizen", EffectKind.ION_PULSE, Condition.VULNERABLE),
        ("Tempest", "Resonator", "Canine Scout", EffectKind.RESONATOR, 0),
        ("Tempest", "Anti-Matter Storm", "Barracks", EffectKind.ANTI_MATTER_STORM, 0),
        ("Hades", "Nano Virus", "Hades", EffectKind.NANO_VIRUS, Condition.INFECTED),
        ("Furies", "Self-Destruct", "Barracks", EffectKind.SELF_DESTRUCT, 0),
    ],
)
def test_a_cast_shows_and_so_does_what_it_leaves(caster, ability, target, kind, condition):
    match = casting(caster, ability, target)
    scenes = scenes_of(match, 0.75)
    assert kind in kinds_in(scenes)
    victims = named(match, scenes[-1], target)
    assert victims["conditions"][victims["player"] == 2].tolist() == [condition]


def test_a_shield_shows_on_a_friend():
    match = casting("Apollo", "Diffraction Shield", "Citizen", "blue")
    scenes = scenes_of(match, 0.5)
    assert kinds_in(scenes) == {EffectKind.DIFFRACTION_SHIELD}
    assert named(match, scenes[-1], "Citizen")["conditions"] == Condition.SHIELDED


def test_a_volcano_rises_and_throws_each_rock_once_and_its_ground_stays_land():
    match = casting("Prophet", "Volcano", "Citizen")
    scenes = scenes_of(match, 13)
    rising, risen = (scenes[at].effects[0] for at in (19, -1))
    assert (rising["kind"], risen["kind"]) == (EffectKind.UPHEAVAL, EffectKind.ERUPTION)
    assert (rising["progress"], risen["progress"]) == pytest.approx((0.5, 1), abs=0.02)
    assert sum((scene.shots["kind"] == ShotKind.LAVA).sum() for scene in scenes) == 2
    rows, columns = np.nonzero(match.state.grid(match.state.world.terrain) == TerrainKind.VOLCANO)
    assert (risen["x"], risen["y"]) == (columns.mean() + 0.5, rows.mean() + 0.5)
    assert not HostedGame(match, "blue").opened_message().land.terrain.any()


def test_a_teleport_shows_at_both_ends_and_leaves_no_corpse():
    cast = {"do": "cast", "units": "blue Hades", "type": "Teleport", "to": [45, 45]}
    scenes = scenes_of(match_of([unit("blue", "Hades", 15.5, power=100)], [cast]), 14.5)
    assert scenes[0].effects["kind"].tolist() == scenes[-1].effects["kind"].tolist() == [EffectKind.TELEPORT]
    assert (scenes[0].effects["x"][0], scenes[-1].effects["x"][0]) == pytest.approx((15.5, 45), abs=5)
    assert not any(len(scene.deaths) for scene in scenes)


def test_a_calamity_out_of_sight_is_not_shown():
    units = [unit("red", "Prophet", 40.5, power=100)]
    cast = {"do": "cast", "units": "red Prophet", "type": "Earthquake", "to": [44, 20]}
    assert not kinds_in(scenes_of(match_of(units, [cast]), 0.5))
    assert EffectKind.EARTHQUAKE in kinds_in(scenes_of(match_of(units, [cast]), 0.5, "red"))


def conversion():
    units = [unit("blue", "Priest", 18.5, power=100), unit("red", "Canine Scout", 30.5), unit("red", "Citizen", 20.5)]
    return match_of(units, [{"do": "convert", "units": "blue Priest", "target": "red Citizen"}])


def test_a_priest_chants_at_its_subject_until_it_is_converted():
    scenes = scenes_of(match := conversion(), 9)
    (chant,) = scenes[4].effects
    assert (chant["kind"], chant["source_x"], chant["x"]) == (EffectKind.CHANT, 18.5, 20.5)
    assert named(match, scenes[4], "Priest")["action"] == EntityAction.ATTACK
    first = next(scene for scene in scenes if named(match, scene, "Citizen")["player"] == 1)
    assert first.effects[["kind", "player"]].tolist() == [(EffectKind.CONVERSION, 1)]


def test_a_chant_is_heard_while_it_lasts_and_a_conversion_once(tmp_path):
    class Listener(SilentAudio):
        def play(self, sound, volume=1, pan=0):
            heard.append(sound)

    heard = []
    client = ClientDriver(tmp_path, conversion(), audio=Listener())
    client.session.camera.focus = 20, 20
    client.wait(10)
    assert heard.count(Sound.CHANT) > 1 == heard.count(Sound.CONVERSION)
    assert Sound.CLASH not in heard
    assert set(EFFECT_SOUNDS) == set(EffectKind)


def test_a_medic_is_seen_to_heal_only_the_wounded():
    for hp, expected in ((5, {EffectKind.FIRST_AID}), (None, set())):
        units = [unit("blue", "Medic - Digital", 19.5), unit("blue", "Sentinel", 20.5, hp=hp)]
        assert kinds_in(scenes_of(match_of(units), 1.5)) == expected


def test_a_cloaked_unit_is_faint_to_its_owner_and_absent_for_the_enemy():
    units = [unit("blue", "Sniper", 15.5), unit("red", "Hot Air Balloon", 21.5), unit("blue", "Napoleon", 5.5, 5.5)]
    own = scenes_of(match := match_of(units), 1.5)[-1]
    assert named(match, own, "Sniper")["conditions"] == Condition.CLOAKED
    assert named(match, own, "Napoleon")["conditions"] == Condition.HEROIC
    enemy = scenes_of(match, 0.25, "red")[-1]
    assert enemy.fog[20, 15] == enemy.fog.max() and not len(named(match, enemy, "Sniper"))


def test_the_library_shows_each_enemy_building_once():
    match = match_of([unit("blue", "Library of Alexandria", 10, 10)])
    assert sorted(named(match, scenes_of(match, 1.5)[-1], "House")["player"]) == [1, 2]
