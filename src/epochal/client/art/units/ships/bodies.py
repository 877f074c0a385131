"""The builder and the missile of each kind of ship, by the name that `looks.toml` gives it."""

from collections.abc import Callable

from epochal.client.art.model import Missile
from epochal.client.art.modelling.shapes import Paint, Shape
from epochal.client.art.units.ships import civilian, rafts, steel, submarines, wooden

_BY_MISSILE: dict[Missile, tuple[Callable[[Paint], Shape], ...]] = {
    Missile.ARROW: (wooden.reed_frigate, wooden.oared_frigate, wooden.two_masted_frigate, wooden.cog),
    Missile.SPEAR: (
        *(civilian.fishing_raft, civilian.fishing_boat, civilian.fishing_smack),
        *(civilian.trawler, civilian.fishing_catamaran),
        *(civilian.transport_raft, civilian.barge, civilian.round_ship, civilian.merchantman),
        *(rafts.war_raft, wooden.open_galley, wooden.bireme, wooden.great_galley),
    ),
    Missile.STONE: (wooden.catapult_barge, wooden.trireme, wooden.tower_ship, wooden.carrack),
    Missile.FLAME: (wooden.dromon, submarines.mine),
    Missile.SHELL: (
        *(wooden.galleass, wooden.galleon, wooden.steam_galleon),
        *(wooden.caravel, wooden.sailing_frigate, wooden.paddle_frigate),
        *(wooden.great_carrack, wooden.ship_of_the_line, wooden.ironclad, wooden.gunboat),
        *(steel.armoured_frigate, steel.destroyer, steel.dreadnought, steel.fast_battleship, steel.flak_cruiser),
        *(civilian.landing_ship, civilian.hovercraft, steel.carrier, steel.catamaran_carrier),
    ),
    Missile.ROCKET: (
        *(submarines.u_boat, submarines.attack_submarine, submarines.hammerhead),
        *(submarines.missile_submarine, submarines.finned_missile_submarine, steel.missile_cruiser),
    ),
    Missile.BEAM: (steel.trimaran, steel.beam_battleship),
}
SHIPS = {build.__name__: (build, missile) for missile, builders in _BY_MISSILE.items() for build in builders}
