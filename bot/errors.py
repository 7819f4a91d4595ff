"""Failures that are the input's, not ours. Their text is written for the user."""

from bot.limits import NESTING_LEVELS


class InputError(Exception):
    """The job cannot be done. The command line prints this as one line and exits with 2."""


class UnreadableError(Exception):
    """One file cannot be analysed. The rest of the job goes on."""


class TooDeepError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(f"nested deeper than the limit of {NESTING_LEVELS} levels")


class NotFetchedError(UnreadableError):
    """Nothing is known to be wrong with the file. The caller fetches it and runs the engine again."""


class NoSuchTagError(UnreadableError):
    """The tag is not there, as distinct from one that cannot be read."""
