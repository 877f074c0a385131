"""What a held session can take over from an edited profile."""

from lastro.live.profile.model import Profile

_READ_EACH_TIME = {"ticks", "time_s"}


def without_start_up_changes(edited: Profile, held: Profile, build: str) -> tuple[Profile, list[str]]:
    """The edited profile with the held one's launch, hooks and settings, and the names of those that it has changed."""
    clock = held.clock.model_copy(update={key: getattr(edited.clock, key) for key in _READ_EACH_TIME})
    kept = {
        "launch": held.launch,
        "clock": clock,
        "pointer_bytes": held.pointer_bytes,
        "settings": edited.settings | held.settings,
        "builds": {build: held.builds[build]} | edited.builds,
        "scripts": held.scripts,
    }
    return edited.model_copy(update=kept), [key for key, value in kept.items() if getattr(edited, key) != value]
