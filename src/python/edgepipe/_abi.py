"""The constants, enums and structs of edgepipe.h. A test holds them to the header."""

import ctypes as c
from enum import IntEnum

MAX_SIDE = 32768
MAX_PIXELS = 1 << 28
MAX_PLANES = 3


class Status(IntEnum):
    OK = 0
    END = 1
    TIMEOUT = 2
    CANCELLED = 3
    ERROR_ARGUMENT = 4
    ERROR_MEMORY = 5
    ERROR_NO_DEVICE = 6
    ERROR_DEVICE = 7
    ERROR_HUNG = 8
    ERROR_LOCK = 9
    ERROR_CLOCK = 10
    ERROR_HOT = 11
    ERROR_IO = 12


class Edges(IntEnum):
    L1 = 0
    L2 = 1
    X = 2
    Y = 3
    NONE = 4
    GRADIENTS = 5


class Border(IntEnum):
    REFLECT101 = 0
    REPLICATE = 1


class Device(IntEnum):
    AUTO = 0
    GPU = 1
    OPENCL = 2
    CPU = 3


class LogLevel(IntEnum):
    WARNING = 0
    NOTICE = 1
    DETAIL = 2


class Format(IntEnum):
    """The formats that an array can have."""

    GREY = 0
    CHANNELS_2 = 1
    CHANNELS_3 = 2
    CHANNELS_4 = 3
    GRADIENTS = 10


class Error(c.Structure):
    _fields_ = [("status", c.c_int), ("message", c.c_char * 4096)]


class Params(c.Structure):
    _fields_ = [
        ("struct_size", c.c_size_t),
        ("sigma", c.c_double),
        ("gain", c.c_double),
        ("blur", c.c_int),
        ("threshold", c.c_int),
        ("edges", c.c_int),
        ("border", c.c_int),
        ("device", c.c_int),
        ("device_index", c.c_int),
        ("threads", c.c_int),
        ("max_frames", c.c_int),
        ("memory_bytes", c.c_uint64),
        ("binaries_dir", c.c_char_p),
        ("cache_dir", c.c_char_p),
        ("build_timeout", c.c_double),
        ("lock_file", c.c_char_p),
        ("lock_timeout", c.c_double),
        ("no_lock", c.c_bool),
        ("batch", c.c_int),
        ("max_celsius", c.c_double),
        ("cool_timeout", c.c_double),
        ("governor", c.c_char_p),
        ("min_mhz", c.c_int),
        ("max_mhz", c.c_int),
        ("state_dir", c.c_char_p),
        ("sysfs_root", c.c_char_p),
        ("log", c.c_void_p),
        ("cancelled", c.c_void_p),
        ("user", c.py_object),
        ("share", c.c_void_p),
        ("canny_low", c.c_double),
        ("canny_high", c.c_double),
        ("share_matching", c.c_bool),
    ]


class Plane(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("stride", c.c_ssize_t),
        ("offset", c.c_size_t),
        ("memory", c.c_void_p),
    ]


class Image(c.Structure):
    _fields_ = [
        ("struct_size", c.c_size_t),
        ("format", c.c_int),
        ("width", c.c_int),
        ("height", c.c_int),
        ("planes", Plane * MAX_PLANES),
    ]


class Frame(c.Structure):
    _fields_ = [
        ("width", c.c_int),
        ("height", c.c_int),
        ("stride", c.c_size_t),
        ("input", c.c_void_p),
        ("output", c.c_void_p),
        ("tag", c.c_void_p),
        ("input_image", c.POINTER(Image)),
        ("output_image", c.POINTER(Image)),
    ]


class Info(c.Structure):
    _fields_ = [
        ("device_name", c.c_char_p),
        ("backend", c.c_char_p),
        ("device_type", c.c_char_p),
        ("variant", c.c_char_p),
        ("kernel_origin", c.c_char_p),
        ("kernel_reason", c.c_char_p),
        ("governor", c.c_char_p),
        ("threads", c.c_int),
        ("max_frames", c.c_int),
        ("memory_bytes", c.c_uint64),
        ("buffers_created", c.c_uint64),
        ("peak_bytes", c.c_uint64),
        ("device_seconds", c.c_double),
        ("peak_celsius", c.c_double),
        ("paused_seconds", c.c_double),
        ("pauses", c.c_uint64),
        ("lowest_mhz", c.c_int),
        ("highest_mhz", c.c_int),
        ("throttled_batches", c.c_uint64),
        ("copied_frames", c.c_uint64),
        ("is_tuned", c.c_bool),
    ]
