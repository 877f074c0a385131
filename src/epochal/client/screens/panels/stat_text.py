"""The words for a type's stats and matchups."""

from epochal.client.common.formatting import ARMOR, attribute_name
from epochal.client.host.messages import Matchup, Stat, TypeProfile
from epochal.data.objects import Fighter
from epochal.data.schema import GameRules
from epochal.sim.type_stats import COUNTERS

MEANINGS = {
    "hp": "The damage that it can take.",
    "speed": "In tiles a second.",
    "range": "In tiles.",
    "splash": "Everything within this many tiles of the impact is hit.",
    "flight_time": "The seconds that it flies before it turns for home.",
    "power": "What it spends on its abilities.",
}


def format_figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 2):.3g}"


def stat_text(rules: GameRules, type_name: str, stat: Stat) -> str:
    """Returns a name and a figure, such as "Pierce attack 15"."""
    if stat.attribute == "attack":
        return f"{(_fighter(rules, type_name).weapon or '').capitalize()} attack {format_figure(stat.value)}"
    if stat.attribute == "range" and stat.value <= rules.combat.melee_range_tiles:
        return "Range: melee"
    return f"{attribute_name(stat.attribute)} {format_figure(stat.value)}"


def stat_meaning(rules: GameRules, type_name: str, attribute: str) -> str:
    kind = _fighter(rules, type_name)
    if attribute.startswith(ARMOR):
        return f"Taken off each hit from a weapon of the {attribute.removeprefix(ARMOR)} class."
    if attribute == "attack":
        text = f"A weapon of the {kind.weapon} class, which strikes every {kind.reload_s:g} s."
        if kind.weapon in COUNTERS:
            victim = COUNTERS[kind.weapon].name.lower()
            text += f" It deals {rules.combat.counter_percent:g}% to those who carry {victim} weapons."
        return text
    if attribute == "range" and kind.min_range_tiles:
        return f"In tiles. It cannot hit what is nearer than {kind.min_range_tiles:g}."
    return MEANINGS.get(attribute, "")


def matchup_text(type_name: str, matchup: Matchup) -> str:
    dealt, taken = format_figure(matchup.dealt_hp), format_figure(matchup.taken_hp)
    lines = (
        f"{type_name} hits it for {dealt}." if matchup.dealt_hp else f"{type_name} cannot harm it.",
        f"It hits back for {taken}." if matchup.taken_hp else "It cannot hit back.",
        "That is on level ground, before any research.",
    )
    return "\n".join(lines)


def profile_lines(rules: GameRules, profile: TypeProfile) -> list[str]:
    """Returns the whole profile as paragraphs, for the tooltip of a training button."""
    armours = [each for each in profile.stats if each.attribute.startswith(ARMOR)]
    figures = (stat_text(rules, profile.name, each) for each in profile.stats if each not in armours)
    lists = {
        "Armour": [f"{each.attribute.removeprefix(ARMOR)} {format_figure(each.value)}" for each in armours],
        "Strong against": [each.name for each in profile.strong],
        "Weak against": [each.name for each in profile.weak],
    }
    first = ", ".join(figures).capitalize().replace("range: ", "")
    return [f"{first}.", *(f"{title}: {', '.join(names)}." for title, names in lists.items() if names)]


def _fighter(rules: GameRules, type_name: str) -> Fighter:
    kind = rules.types[type_name]
    assert isinstance(kind, Fighter)
    return kind
