"""The shared library inside the package. ctypes releases the GIL for every call to it."""

from __future__ import annotations

import ctypes as c
from pathlib import Path
from typing import Any

from . import _abi

_CONTEXT = c.c_void_p
_PARAMS = c.POINTER(_abi.Params)
_IMAGE = c.POINTER(_abi.Image)
_IMAGE_BYTES = c.c_void_p
_FRAME = c.POINTER(_abi.Frame)
_ERROR = c.POINTER(_abi.Error)

# Each function's result, and then its arguments.
_PROTOTYPES: dict[str, list[Any]] = {
    "ep_version": [c.c_char_p],
    "ep_options": [c.POINTER(_abi.Option)],
    "ep_params_init": [None, _PARAMS],
    "ep_params_set": [c.c_int, _PARAMS, c.c_char_p, c.c_char_p, _ERROR],
    "ep_open": [c.c_int, _PARAMS, c.POINTER(_CONTEXT), _ERROR],
    "ep_close": [None, c.POINTER(_CONTEXT)],
    "ep_set_filter": [c.c_int, _CONTEXT, _PARAMS, _ERROR],
    "ep_process_image": [c.c_int, _CONTEXT, _IMAGE_BYTES, _IMAGE_BYTES, _ERROR],
    "ep_score_image": [c.c_int, _CONTEXT, _IMAGE_BYTES, c.POINTER(c.c_double), _ERROR],
    "ep_get_info": [None, _CONTEXT, c.POINTER(_abi.Info)],
    "ep_restore_clocks": [None, _CONTEXT],
    # Only the benchmarks use the queue.
    "ep_acquire_image": [c.c_int, _CONTEXT, _IMAGE, _IMAGE, c.c_size_t, c.c_double,
                         c.POINTER(_FRAME), _ERROR],
    "ep_submit": [c.c_int, _CONTEXT, _FRAME, _ERROR],
    "ep_receive": [c.c_int, _CONTEXT, c.c_double, c.POINTER(_FRAME), _ERROR],
    "ep_release": [None, _CONTEXT, _FRAME],
}


def _load() -> c.CDLL:
    try:
        loaded = c.CDLL(str(Path(__file__).with_name("libedgepipe.so.0")))
    except OSError as failure:
        raise ImportError(f"edgepipe's library cannot be loaded: {failure}. Install the package "
                          "with pip, from source or from a wheel for this machine") from failure
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


library = _load()
