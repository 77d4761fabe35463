"""The package's structs, enums and prototypes, as the compiler sees them beside the header."""

import ctypes as c
import re
from enum import IntEnum

import pytest
from harness import SOURCE
from installation import call

HEADER = SOURCE / "src/include/edgepipe.h"
PREFIXES = {"Status": "EP_", "OptionKind": "EP_OPTION_", "OptionScope": "EP_SCOPE_",
            "Way": "EP_WAY_", "LogLevel": "EP_LOG_", "Format": "EP_FORMAT_"}
# The kinds of C type that ctypes must tell apart, by the letters that it has for them. An enum
# is an unsigned to the compiler.
KIND_OF = """#define KIND_OF(value) _Generic((value), double: 'd', bool: '?', int: 'i', \\
    unsigned: 'i', long: 'l', unsigned long: 'L', const char *: 'z', default: 0)"""


def classes(abi, base):
    return {name: kind for name, kind in vars(abi).items()
            if isinstance(kind, type) and issubclass(kind, base) and kind is not base}


def kind_of(ctype):
    letter = getattr(c.c_int if ctype is c.c_uint else ctype, "_type_", None)
    return ord(letter) if letter in tuple("d?ilLz") else 0


def holds(place, conditions):
    lines = [f'#include "{HEADER}"', KIND_OF,
             *(f'_Static_assert({condition}, "{condition}");' for condition in conditions)]
    call("gcc", "-std=c11", "-fsyntax-only", place.put("layout.c", "\n".join(lines)))


def struct_conditions(name, struct):
    """The last field of Params is only room."""
    has_room = name == "ep_params"
    yield f"sizeof({name}) {'<=' if has_room else '=='} {c.sizeof(struct)}"
    for field, ctype in struct._fields_[:-1] if has_room else struct._fields_:
        member = f"(({name} *)0)->{field}"
        yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
        yield f"sizeof({member}) == {c.sizeof(ctype)}"
        yield f"KIND_OF({member}) == {kind_of(ctype)}"


def test_structs(edgepipe, place):
    structs = classes(edgepipe._abi, c.Structure)
    assert sorted(structs) == ["Error", "Frame", "Image", "Info", "Option", "Params", "Plane"]
    holds(place, [condition for name, struct in structs.items()
                  for condition in struct_conditions(f"ep_{name.lower()}", struct)])


def test_enums_and_limits(edgepipe, place):
    abi = edgepipe._abi
    values = {f"EP_{name}": value for name, value in vars(abi).items() if name.startswith("MAX_")}
    for name, enum in classes(abi, IntEnum).items():
        values.update({PREFIXES[name] + re.sub(r"(CHANNELS)_(\d)", r"\2_\1", member.name): member
                       for member in enum})
    holds(place, [f"{name} == {int(value)}" for name, value in values.items()])
    declared = re.findall(r"^ +(EP_(?!FORMAT|EDGES|BORDER|RANGE|WINDOW|DEVICE)\w+) = \d+,",
                          HEADER.read_text(), re.MULTILINE)
    assert declared and set(declared) <= set(values)


def test_the_arguments_of_each_function(edgepipe, place):
    conditions = []
    for name, (_, *ctypes) in edgepipe._library._PROTOTYPES.items():
        listed = re.search(rf"EP_API [^;(]*\b{name}\(([^)]*)\);", HEADER.read_text())[1]
        types = [] if listed == "void" else re.findall(r"\s*([^,]*?)\w+(?:,|$)", listed)
        for declared, ctype in zip(types, ctypes, strict=True):
            conditions += [f"sizeof({declared}) == {c.sizeof(ctype)}",
                           f"KIND_OF(({declared})0) == {kind_of(ctype)}"]
    holds(place, conditions)


def test_a_field_of_the_wrong_type_is_noticed(edgepipe, place):
    class Plane(c.Structure):
        _fields_ = [(name, c.c_double if name == "stride" else ctype)
                    for name, ctype in edgepipe._abi.Plane._fields_]

    with pytest.raises(AssertionError, match=r"static assertion failed: .KIND_OF.*stride"):
        holds(place, struct_conditions("ep_plane", Plane))
