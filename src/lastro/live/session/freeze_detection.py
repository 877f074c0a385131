"""Tells a program that ignored a command from one that never had the chance to obey it.

A modal screen freezes a game while its tick counter keeps rising, so ticks prove nothing. Only the modal guard and the
program's own time do.
"""

from lastro.live.session.session import Session

MODAL = "a modal screen has frozen the program, even if its ticks keep rising; close it"


def why_frozen(session: Session, since_s: float) -> str | None:
    """The reason to think that the program has not run since its clock read `since_s`, or None."""
    if session.guard("modal"):
        return MODAL
    if session.time_s <= since_s:
        return f"the program's time stands still at {since_s:g} s: it is paused, or a screen has frozen it"
    return None


def why_not_failed(session: Session, since_s: float) -> str | None:
    """The reason that a missing effect cannot be called a failure."""
    if reason := why_frozen(session, since_s):
        return reason
    if session.guard("modal") is None:
        return "no effect was seen, but the profile has no modal guard to rule out a frozen program; add one"
    return None
