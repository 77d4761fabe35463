"""What a filter runs on, and what it has done."""

from __future__ import annotations

import dataclasses
from typing import Any, Optional

from . import _abi


@dataclasses.dataclass(frozen=True)
class Info:
    """A snapshot. Filters that share a device share its counts, except for `copied_frames`."""

    device_name: str
    backend: str  # "opencl" or "cpu"
    device_type: str  # "gpu", "cpu" or "other"
    reason: str  # why this device
    gpu_failure: str  # why "auto" has left the GPU for good; otherwise ""
    variant: str  # the kernels or the instruction set in use
    is_building: bool  # native code does the work while the GPU is got ready
    is_tuned: bool  # it runs with a result of `edgepipe tune`
    kernel_origin: Optional[str]  # "binary" or "source"; None for native code
    kernel_reason: str  # why no stored binary could be used; otherwise ""
    threads: int
    memory_bytes: int  # the budget
    peak_bytes: int
    buffers_created: int
    opencl_frames: int  # frames that OpenCL has done
    copied_frames: int  # frames that the library had to copy in or out
    device_seconds: float  # time with at least one frame on the device
    holds_lock: bool
    governor: str  # "" if unknown
    lowest_mhz: int  # GPU clocks seen between batches; 0 if unknown
    highest_mhz: int
    peak_celsius: float  # NaN if no sensor could be read
    paced_seconds: float  # by which frames were spaced out, to stay below max_temp
    pauses: int
    paused_seconds: float
    throttled_batches: int  # batches that began while the kernel was cooling the GPU


def _decode(value: Any) -> Any:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def copy_info(raw: _abi.Info) -> Info:
    """The context must still be open, because it owns the strings."""
    return Info(**{field.name: _decode(getattr(raw, field.name))
                   for field in dataclasses.fields(Info)})
