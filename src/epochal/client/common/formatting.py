"""Formats numbers, times and names for the HUD."""

import sys

COMMAND_KEY = "Cmd" if sys.platform == "darwin" else "Ctrl"
ARMOR = "armor_"
ATTRIBUTE_NAMES = {"hp": "Health", "flight_time": "Fuel"}


def format_time(time_s: float) -> str:
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def format_amount(number: int) -> str:
    """Formats a number in at most six characters."""
    for least, unit, suffix in ((10**7, 10**6, "M"), (10**5, 10**3, "k")):
        if number >= least:
            return f"{number // unit:,}{suffix}"
    return f"{number:,}"


def format_count(number: int) -> str:
    """Formats a number briefly enough for the corner of a button."""
    return str(number) if number < 1000 else f"{number // 1000}k"


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def display_name(name: str) -> str:
    return capitalise(name.replace("_", " "))


def attribute_name(attribute: str) -> str:
    if attribute.startswith(ARMOR):
        return f"{attribute.removeprefix(ARMOR).capitalize()} armour"
    return ATTRIBUTE_NAMES.get(attribute, attribute.capitalize())


def platform_keys(text: str) -> str:
    """Writes Ctrl as Cmd on macOS."""
    return text.replace("Ctrl", COMMAND_KEY)
