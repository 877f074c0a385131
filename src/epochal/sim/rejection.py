"""Why a command was not carried out."""


class RejectedError(Exception):
    """Raised before anything has changed. Its message is the reason that the player sees."""
