"""Errors whose message is written for the user and is shown without a traceback."""


class SuperGATError(Exception):
    """Base of every error that the app and the command line report as one plain message."""


class SpecError(SuperGATError, ValueError):
    """A setting is out of range, or the work asked for is past a limit."""


class DataError(SuperGATError, ValueError):
    """A graph cannot be found, read or used."""


class StoreError(SuperGATError):
    """Something saved cannot be opened, or something cannot be saved."""


class TrainingError(SuperGATError):
    """Training started and could not finish."""
