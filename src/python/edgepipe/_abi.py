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


class OptionKind(IntEnum):
    FLAG = 0
    INTEGER = 1
    REAL = 2
    PAIR = 3
    MEBIBYTES = 4
    CHOICE = 5
    DEVICE = 6
    PATH = 7
    WORD = 8
    WINDOW = 9
    COLOR = 10


class OptionScope(IntEnum):
    FILTER = 0
    DEVICE = 1
    OPENING = 2


class Way(IntEnum):
    QUEUE = 0
    PLAIN = 1
    DMABUF = 2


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
    RGB = 13
    BGR = 14
    RGBA = 15
    BGRA = 16
    GREY16 = 19


class Error(c.Structure):
    _fields_ = [("status", c.c_int), ("message", c.c_char * 4096)]


class Params(c.Structure):
    """Only ep_params_set() touches the options, so it is enough that they have room."""

    _fields_ = [
        ("log", c.c_void_p),
        ("cancelled", c.c_void_p),
        ("user", c.py_object),
        ("share", c.c_void_p),
        ("share_matching", c.c_bool),
        ("ways", c.c_uint),
        ("max_frames", c.c_int),
        ("are_stills", c.c_bool),
        ("options", c.c_double * 128),
    ]


class Option(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("help", c.c_char_p),
        ("heading", c.c_char_p),
        ("other_name", c.c_char_p),
        ("values", c.c_char_p),
        ("further_word", c.c_char_p),
        ("kind", c.c_int),
        ("scope", c.c_int),
        ("offset", c.c_size_t),
        ("lowest", c.c_double),
        ("highest", c.c_double),
        ("initial", c.c_double),
        ("is_odd", c.c_bool),
    ]

    @property
    def keyword(self) -> str:
        return str(self.name.decode().replace("-", "_"))

    @property
    def annotation(self) -> str:
        if self.kind == OptionKind.CHOICE:
            words = b"|".join(filter(None, [self.values, self.further_word])).decode()
            return 'Literal["' + words.replace("|", '", "') + '"] | None'
        return _TYPES.get(self.kind, "str") + " | None"


_TYPES = {OptionKind.FLAG: "bool", OptionKind.INTEGER: "int", OptionKind.MEBIBYTES: "int",
          OptionKind.REAL: "float", OptionKind.PAIR: "Sequence[float]",
          OptionKind.PATH: "str | bytes | os.PathLike[Any]",
          OptionKind.WINDOW: 'Sequence[float] | Literal["auto"]'}

# Where the keywords differ from the table: score() stands for this option, and takes only those
# of the filter that lead up to the blurred grey. The order of channels belongs to no option.
SCORE = "score"
GREY_KEYWORDS = ("blur", "sigma", "border", "window", "depth")
PIXEL_FORMAT_TYPE = 'Literal["bgr", "rgb", "bgra", "rgba"] | None'


class Plane(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("stride", c.c_ssize_t),
        ("offset", c.c_size_t),
        ("memory", c.c_void_p),
    ]


class Image(c.Structure):
    _fields_ = [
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
        ("sharpness", c.c_double),
    ]


class Info(c.Structure):
    _fields_ = [
        ("device_name", c.c_char_p),
        ("backend", c.c_char_p),
        ("device_type", c.c_char_p),
        ("variant", c.c_char_p),
        ("kernel_origin", c.c_char_p),
        ("kernel_reason", c.c_char_p),
        ("reason", c.c_char * 256),
        ("gpu_failure", c.c_char_p),
        ("governor", c.c_char_p),
        ("threads", c.c_int),
        ("max_frames", c.c_int),
        ("memory_bytes", c.c_uint64),
        ("buffers_created", c.c_uint64),
        ("peak_bytes", c.c_uint64),
        ("device_seconds", c.c_double),
        ("peak_celsius", c.c_double),
        ("paced_seconds", c.c_double),
        ("paused_seconds", c.c_double),
        ("pauses", c.c_uint64),
        ("lowest_mhz", c.c_int),
        ("highest_mhz", c.c_int),
        ("throttled_batches", c.c_uint64),
        ("opencl_frames", c.c_uint64),
        ("copied_frames", c.c_uint64),
        ("holds_lock", c.c_bool),
        ("is_building", c.c_bool),
        ("is_tuned", c.c_bool),
    ]
