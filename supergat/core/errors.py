"""Errors whose message is written for the user and is shown without a traceback."""

# Failures to allocate that come as some other type: torch's, the loader's and the system's.
_SHORTAGES = (
    "DefaultCPUAllocator",
    "CUBLAS_STATUS_ALLOC_FAILED",
    "std::bad_alloc",
    "failed to map segment",
    "can't start new thread",
    "Cannot allocate memory",
)
_CUDA_ERROR_MEMORY_ALLOCATION = 2


class SuperGATError(Exception):
    """Base of every error that the app and the command line report as one plain message."""


class SpecError(SuperGATError, ValueError):
    """A setting is out of range, or the work asked for is past a limit."""


class SettingError(SpecError):
    """One setting's value is not allowed. `words` says so in the terms of its control."""

    def __init__(self, name: str, label: str, requirement: str, value: object) -> None:
        super().__init__(f"{name} must be {requirement}, not {value!r}.")
        self.name = name
        self.words = f"{label} must be {requirement}."


class DataError(SuperGATError, ValueError):
    """A graph cannot be found, read or used."""


class StoreError(SuperGATError):
    """Something saved cannot be opened, or something cannot be saved."""


class NewerFormatError(StoreError):
    """Something saved is not damaged, but needs a later version."""


class TrainingError(SuperGATError):
    """Training started and could not finish."""


class RecordingError(SuperGATError, ValueError):
    """A user's model or arrays cannot be recorded."""


class NoRoomError(SuperGATError):
    """Work does not fit in a device's memory."""


class TooLargeError(NoRoomError, SpecError):
    """Work is known, before it starts, not to fit in memory."""


class OutOfMemoryError(NoRoomError, TrainingError):
    """Work ran out of memory on the way."""


def is_out_of_memory(error: BaseException | None) -> bool:
    """Tell whether an error, or one that led to it, is a failure to allocate."""
    if error is None:
        return False
    return (
        isinstance(error, MemoryError)
        or type(error).__name__ == "OutOfMemoryError"  # torch's, without importing it
        or getattr(error, "error_code", None) == _CUDA_ERROR_MEMORY_ALLOCATION
        or any(words in str(error) for words in _SHORTAGES)
        # A CUDA capture that runs out of memory may then fail to end, with another error.
        or is_out_of_memory(error.__context__)
    )


def cause_of(error: BaseException) -> str:
    """Return the first line of an error, to quote in a message."""
    first_line = str(error).strip().partition("\n")[0]
    words = first_line.rstrip(".")[:200]
    if isinstance(error, SuperGATError):
        return words
    name = type(error).__name__
    return f"{name}: {words}" if words else name
