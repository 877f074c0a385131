"""Models of riders and their mounts."""

from epochal.client.art.looks import UnitLook
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import BOUNCE, SWING, keeled
from epochal.client.art.modelling.shapes import NOTHING, Shape, box, rod
from epochal.client.art.units.animals import ANIMALS, animal_shape, horse
from epochal.client.art.units.people import astride
from epochal.client.art.units.siege_engines import wheel

RIDER_SIZE = 0.92


def cavalry(look: UnitLook) -> Shape:
    return _horseman(look, box(0.3, 0.29, 0.15, p.PLAYER, (1, 0.62)).at(-0.02, 0, -0.03))


def barded_cavalry(look: UnitLook) -> Shape:
    hem = box(0.6, 0.305, 0.04, p.PLAYER_LIGHT).at(z=-0.145).detail()
    return _horseman(look, box(0.58, 0.29, 0.23, p.PLAYER, (0.86, 0.76)).at(z=-0.11), hem)


def _horseman(look: UnitLook, cloth: Shape, hem: Shape = NOTHING) -> Shape:
    steed = horse(p.PAINTS[look.paint])
    rider = astride(look, 0.17).scaled(RIDER_SIZE).at(-0.02, 0, steed.girth * 0.9)
    return keeled(animal_shape(steed._replace(on_body=steed.on_body + cloth.vital() + hem + rider)), steed.girth)


def chariot(look: UnitLook) -> Shape:
    steed = animal_shape(horse(p.PAINTS[look.paint])).scaled(0.8).at(0.22)
    car = box(0.24, 0.28, 0.2, p.PLAYER, (1.15, 1.1)).vital().at(z=0.14) + wheel(0.15, spokes=0).at(0, 0.18).paired()
    shafts = rod((0.1, 0.11, 0.2), (0.55, 0.11, 0.32), 0.016, p.TIMBER, 0, 3).paired().detail()
    archer = astride(look, 0.05).scaled(RIDER_SIZE).at(z=0.36 + 0.012 * BOUNCE)
    return keeled(steed + (car + shafts + archer).at(-0.26), 0.15)


def elephant(look: UnitLook) -> Shape:
    mount = ANIMALS["wild_elephant"]
    cloth = box(0.38, 0.57, 0.29, p.PLAYER, (1, 0.56)).at(z=-0.04).vital()
    howdah = box(0.26, 0.26, 0.13, p.PAINTS[look.paint], (1.15, 1.15)).at(z=0.25)
    rider = astride(look, 0.04).scaled(0.82).at(z=0.38)
    return keeled(animal_shape(mount._replace(on_body=cloth + howdah + rider)).pitched(3 * SWING), mount.girth)
