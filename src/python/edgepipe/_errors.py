"""The library's failures as exceptions."""

from . import _abi


class Error(Exception):
    """A failure of the device or the board.

    `status` names its kind: "no_device", "device", "hung", "lock", "clock", "hot", "memory", "io",
    "timeout" or "closed".
    """

    def __init__(self, message: str, status: str = "device") -> None:
        super().__init__(message)
        self.status = status


class ClosedError(Error, ValueError):
    """A call that came after close(). As with a closed file, that is a ValueError."""

    def __init__(self, message: str = "the filter is closed") -> None:
        super().__init__(message, "closed")


def exception_for(error: _abi.Error) -> Exception:
    status, message = _abi.Status(error.status), error.message.decode(errors="backslashreplace")
    if status == _abi.Status.ERROR_ARGUMENT:
        return ValueError(message)
    if status == _abi.Status.CANCELLED:
        return Error("the filter was closed while this call waited", "closed")
    return Error(message, status.name.removeprefix("ERROR_").lower())
