"""The command, the element and Python take the same options, alone and together."""

import random
import subprocess
import sys
from pathlib import Path

from harness import BUILD

# Each has a test of its own. Here they keep the front ends away from this machine's board.
FIXED = {"device", "lock_file", "state_dir", "sysfs_root"}


def values_of(option, kinds):
    """At and past the ends of its range. The element alone takes "no value" as a number."""
    if option.kind == kinds.FLAG:
        return [False, True]
    if option.kind == kinds.CHOICE:
        return [*option.values.decode().split("|"), "other"]
    if option.kind in (kinds.PATH, kinds.WORD):
        return ["performance"]
    if option.kind == kinds.WINDOW:
        return ["auto", "other", (0, 4095), (-9.5, 9), (9, 9), (9, 1)]
    if option.kind == kinds.COLOR:
        return ["ff0000", "00FF7f", "fff", "red"]
    number = float if option.kind in (kinds.REAL, kinds.PAIR) else int
    values = [option.lowest, option.lowest + 1, option.lowest + 2, min(option.highest, 1e300),
              option.highest + 1,
              min(option.lowest, option.initial) - 1, max(option.lowest, option.initial)]
    values = [number(value) for value in values]
    if option.kind == kinds.PAIR:
        return [(low, high) for low in values[:2] for high in values[3:]]
    return values


def draw_cases(edgepipe, count):
    """Every value alone, and then mixtures, in which the filter's options are the likelier."""
    values = {keyword: values_of(option, edgepipe._abi.OptionKind)
              for keyword, option in edgepipe._options.OPTIONS.items() if keyword not in FIXED}
    weights = [1 + 5 * (edgepipe._options.OPTIONS[keyword].scope == 0) for keyword in values]
    chance = random.Random(1)
    return [{keyword: value} for keyword in values for value in values[keyword]] + [
        {keyword: chance.choice(values[keyword])
         for keyword in chance.choices(list(values), weights, k=chance.randint(2, 4))}
        for _ in range(count)]


def dashed(case):
    return [(keyword.replace("_", "-"), value) for keyword, value in case.items()]


def command_takes(place, case):
    words = [f"--{name}" if value is True else
             f"--{name}={','.join(map(str, value)) if isinstance(value, tuple) else value}"
             for name, value in dashed(case) if value is not False]
    status = subprocess.run([BUILD / "edgepipe", "run", *words, "missing", "out.png"],
                            cwd=place.root, stderr=subprocess.DEVNULL).returncode
    return {1: True, 2: False}[status]


def properties(case):
    return " ".join(f"{name}={value}" if not isinstance(value, tuple) else
                    f"{name}={value[0]},{value[1]}" if name == "window" else
                    f"{name}-low={value[0]} {name}-high={value[1]}" for name, value in dashed(case))


def python_takes(edgepipe, open_filter, case):
    try:
        open_filter(**case).close()
    except ValueError:
        return False
    except edgepipe.Error:
        pass  # the options were taken, and the board could not serve them
    return True


def test_one_verdict(edgepipe, open_filter, place, monkeypatch):
    cases = draw_cases(edgepipe, 400)
    for name, value in {"GST_PLUGIN_PATH": BUILD / "gstreamer-1.0", "GST_PLUGIN_SYSTEM_PATH": "",
                        "GST_REGISTRY": place / "registry"}.items():
        monkeypatch.setenv(name, str(value))
    by_element = subprocess.check_output(
        [sys.executable, Path(__file__).with_name("element_verdicts.py")], text=True,
        input="".join(properties(case) + "\n" for case in cases)).split()
    verdicts = [(command_takes(place, case), element == "True",
                 python_takes(edgepipe, open_filter, case))
                for case, element in zip(cases, by_element, strict=True)]
    assert [(case, each) for case, each in zip(cases, verdicts) if len(set(each)) > 1] == []
    assert min(verdicts.count((verdict,) * 3) for verdict in (False, True)) > 150
