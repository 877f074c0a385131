"""The grid of commands for the selection: what it can make above, and what it can do below."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import ascii_uppercase

from epochal.client.common.formatting import spoken
from epochal.client.controls import click_orders
from epochal.client.controls.click_orders import Tool
from epochal.client.controls.mouse import Hand
from epochal.client.controls.shortcuts import HOME_KEY
from epochal.client.host.messages import Offer
from epochal.client.hud.control_state import Icon, Look, Tip
from epochal.client.hud.input import Press
from epochal.client.hud.theme import GOLD, PARCHMENT
from epochal.client.screens.tooltip_text import describe_offer
from epochal.client.session.game_session import Session
from epochal.sim.kernel.enums import Formation, Kind, Stance

COLUMNS = 8
OFFER_SLOTS = 2 * COLUMNS
SHIFT_COUNT = 5
HINT = """\
Select soldiers to command them, a citizen to build, or a building to train.

Right click to move, gather or attack.

F1 shows all the controls."""
SITE_OF_JOB = {"hunt": "Deer", "farm": "Farm"}


@dataclass(frozen=True)
class Deed:
    """A command that makes nothing."""

    verb: str
    glyph: str
    hotkey: str | None
    text: str
    type: str | None = None
    is_aimed: bool = False


ATTACK_MOVE = Deed(
    "attack_move", "⚔", "A", "Click a place, and they fight whatever they meet on the way.", is_aimed=True
)
PATROL = Deed("patrol", "⇄", "P", "Click a place, and they walk to and fro, fighting what they meet.", is_aimed=True)
STOP = Deed("stop", "■", "Q", "Drop all orders.")
POPULATE = Deed(
    "populate", "⌂", "G", "Click a town or a granary. They move in for good, and it yields more.", None, True
)
RALLY = Deed("rally", "⚑", "I", "Click where new units should go. Citizens set to work on a resource.", is_aimed=True)
LOCK = Deed("lock", "⊠", "L", "Shut the gate to friends too.")
UNLOCK = Deed("unlock", "⊡", "U", "Let friends through the gate.")
DELETE = Deed("delete", "☠", "Delete", "Destroy the selection. A foundation gives back most of its price.")
STANCES = (
    Deed("stance", "‼", "Z", "Chase any enemy in sight.", "aggressive"),
    Deed("stance", "♜", "X", "Fight nearby enemies, then go back.", "guard"),
    Deed("stance", "⚓", "C", "Fight without moving.", "stand_ground"),
    Deed("stance", "◉", "V", "Never start a fight, and flee from one.", "scout"),
)
FORMATIONS = (
    Deed("formation", "∴", "N", "March as a crowd, each at its own pace.", "none"),
    Deed("formation", "☰", "L", "March abreast, in ranks.", "line"),
    Deed("formation", "▲", "W", "March behind a point.", "wedge"),
    Deed("formation", "◎", "O", "March in rings.", "circle"),
    Deed("formation", "∷", "K", "March far apart, against siege.", "loose"),
)


def command_looks(session: Session, tool: Tool | None) -> dict[str, Look]:
    slots = {index: _deed_look(session, deed, tool) for index, deed in _deeds(session)}
    if session.own(session.samples).any() and not _is_an_army(session):
        offers = session.desk.offers[:OFFER_SLOTS]
        slots |= {index: _offer_look(session, each, tool) for index, each in enumerate(offers) if index not in slots}
    looks = {f"slot_{index + 1}": look for index, look in _with_distinct_keys(slots).items()}
    return looks or {"hint": Look(HINT)}


def carry_out(session: Session, hand: Hand, press: Press) -> None:
    wanted, own = press.control.look.payload, session.chosen[session.own(session.chosen)]
    if isinstance(wanted, Deed) and wanted.is_aimed:
        hand.take_up(Tool(wanted.verb))
    elif wanted == DELETE:
        click_orders.delete(session)
    elif isinstance(wanted, Deed):
        session.order(wanted.verb, own, **({"type": wanted.type} if wanted.type else {}))
    elif isinstance(wanted, Offer):
        _take_offer(session, hand, wanted, press)


def icon_of(session: Session, name: str) -> Icon:
    """For a type, a research or an epoch."""
    rules = session.rules
    if name in rules.types:
        return session.icon(name)
    if name not in rules.researches:
        return Icon(color=GOLD, glyph="★")
    research = rules.researches[name]
    if research.upgrades:
        return session.icon(next(iter(research.upgrades.values())), "▲")
    sites = {site.job: each for each, site in rules.sites.items()} | SITE_OF_JOB
    improved = [sites[job] for job in research.gather_percent if sites.get(job) in rules.types]
    if research.citizen_hp_percent or research.citizen_attack_hp or research.population:
        improved += [each for each, unit in rules.units.items() if unit.role == "citizen"]
    return session.icon([*improved, *research.researched_at][0], "+")


def _take_offer(session: Session, hand: Hand, offer: Offer, press: Press) -> None:
    own, count = session.chosen[session.own(session.chosen)], SHIFT_COUNT if press.modifiers.shift else 1
    if offer.verb == "build":
        hand.take_up(Tool("build", offer.name))
    elif press.is_secondary:
        session.order("cancel", own[own["progress"] >= 1], type=offer.name, count=count)
    elif offer.verb == "advance":
        session.order("advance", own)
    else:
        # One at a time, so that as many are queued as can be paid for.
        for _ in range(count if offer.verb == "train" else 1):
            session.order(offer.verb, own, type=offer.name)


def _is_an_army(session: Session) -> bool:
    """Soldiers and citizens want the same letters, so in a mixed selection the more numerous have the grid."""
    samples, counts = session.samples, session.sample_counts
    is_citizen = session.are_citizens(samples)
    return bool(counts[(samples["kind"] == Kind.UNIT) & ~is_citizen].sum() > counts[is_citizen].sum())


def _deeds(session: Session) -> Iterator[tuple[int, Deed]]:
    own = session.samples[session.own(session.samples)]
    if not len(own):
        return
    if _is_an_army(session):
        for row, deeds in enumerate(((ATTACK_MOVE, PATROL, STOP), STANCES, FORMATIONS)):
            yield from enumerate(deeds, row * COLUMNS)
    elif session.are_citizens(own).any():
        yield from enumerate((POPULATE, STOP), OFFER_SLOTS)
    elif len(click_orders.trainers(session)):
        yield OFFER_SLOTS, RALLY
    elif session.types_where(lambda kind: getattr(kind, "role", None) == "gate")[own["type"]].any():
        yield from enumerate((LOCK, UNLOCK), OFFER_SLOTS)
    yield OFFER_SLOTS + COLUMNS - 1, DELETE


def _deed_look(session: Session, deed: Deed, tool: Tool | None) -> Look:
    name, is_on = spoken(deed.verb), tool == Tool(deed.verb)
    if deed.type:
        codes, present = (Stance, session.desk.stance) if deed.verb == "stance" else (Formation, session.desk.formation)
        name, is_on = f"{name}: {deed.type.replace('_', ' ')}", codes[deed.type.upper()] == present
    icon = Icon(color=PARCHMENT, glyph=deed.glyph)
    return Look(hotkey=deed.hotkey, icon=icon, checked=is_on, tip=Tip(name, deed.text), payload=deed)


def _offer_look(session: Session, offer: Offer, tool: Tool | None) -> Look:
    return Look(
        hotkey=offer.hotkey,
        icon=icon_of(session, offer.name),
        enabled=offer.reason is None,
        checked=tool == Tool("build", offer.name),
        tip=Tip(offer.name, describe_offer(session.rules, offer), offer.price, offer.reason),
        payload=offer,
    )


def _with_distinct_keys(slots: dict[int, Look]) -> dict[int, Look]:
    """The first to ask for a key has it. One with no key left takes a free letter of its name."""
    owners = {look.hotkey: index for index, look in reversed(slots.items())} | {HOME_KEY: -1, None: -1}
    for index, look in slots.items():
        if owners[look.hotkey] != index and look.tip:
            letters = (each for each in look.tip.name.upper() if each in ascii_uppercase and each not in owners)
            slots[index] = replace(look, hotkey=next(letters, None))
            owners.setdefault(slots[index].hotkey, index)
    return slots
