"""Numbers and names as the HUD spells them."""

import sys

COMMAND_KEY = "Cmd" if sys.platform == "darwin" else "Ctrl"


def clock_time(time_s: float) -> str:
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def amount(number: int) -> str:
    """In at most six letters."""
    for least, unit, suffix in ((10**7, 10**6, "M"), (10**5, 10**3, "k")):
        if number >= least:
            return f"{number // unit:,}{suffix}"
    return f"{number:,}"


def brief(number: int) -> str:
    """For the corner of a button."""
    return str(number) if number < 1000 else f"{number // 1000}k"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def spoken(name: str) -> str:
    return sentence(name.replace("_", " "))


def keys_here(text: str) -> str:
    return text.replace("Ctrl", COMMAND_KEY)
