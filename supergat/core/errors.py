"""Errors whose message is written for the user and is shown without a traceback."""

# Failures to allocate that come as some other type: torch's, the loader's and the system's.
_SHORTAGES = (
    *("DefaultCPUAllocator", "CUBLAS_STATUS_ALLOC_FAILED", "std::bad_alloc"),
    *("failed to map segment", "can't start new thread", "Cannot allocate memory"),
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
        self.name, self.words = name, f"{label} must be {requirement}."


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
    """Known before it starts."""


class OutOfMemoryError(NoRoomError, TrainingError):
    """Found on the way."""


def is_out_of_memory(error: BaseException | None) -> bool:
    """Also behind another error: a capture that runs out of memory may then fail to end."""
    return error is not None and (
        isinstance(error, MemoryError)
        or type(error).__name__ == "OutOfMemoryError"  # torch's, without importing it
        or getattr(error, "error_code", None) == _CUDA_ERROR_MEMORY_ALLOCATION
        or any(mark in str(error) for mark in _SHORTAGES)
        or is_out_of_memory(error.__context__)
    )


def cause_of(error: BaseException) -> str:
    """The first line of an error, to quote in a message."""
    line = str(error).strip().partition("\n")[0].rstrip(".")[:200]
    name = "" if isinstance(error, SuperGATError) else type(error).__name__
    return ": ".join(filter(None, (name, line)))
