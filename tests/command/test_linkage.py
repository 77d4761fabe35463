"""Programs that use the library, however they are linked and wherever it is unpacked."""

import fcntl
import os
import re
import shutil
import subprocess

import pytest
from harness import BUILD, NOBODY, SOURCE, needs_root, read_counters, unsanitized

pytestmark = unsanitized
DRIVER = {"EDGEPIPE_OPENCL_LIBRARY": str(BUILD / "libtest_driver.so")}
BINARIES = "package/share/edgepipe/binaries"


def link(folder, *options):
    subprocess.run(["cc", SOURCE / "tests/command/linked_program.c", "-I", SOURCE / "src/include",
                    "-o", folder / "program", *options], check=True)
    return folder / "program"


@pytest.fixture(scope="module")
def dynamic_program(tmp_path_factory):
    return link(tmp_path_factory.mktemp("dynamic"), "-L", BUILD, "-ledgepipe")


def output_of(place, *line, **variables):
    return subprocess.run(line, cwd=place.root, env={**os.environ, **variables}, check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def own_board(place):
    return ["sysfs-root", place / "sys", "state-dir", place / "state",
            "lock-file", place / "gpu.lock", "cache-dir", place / "cache"]


def unpack(place, folder):
    """Gives the library of a package with kernel binaries, and the variables that select it."""
    place.run("precompile", "--cache-dir", "scratch", BINARIES, driver={})
    (source,) = BUILD.glob("libedgepipe.so.*.*.*")
    library = place.put(f"package/{folder}/{source.stem}", source.read_bytes())
    return library, {"LD_LIBRARY_PATH": f"package/{folder}", **DRIVER}


@pytest.mark.parametrize("folder", ["lib", "lib/aarch64-linux-gnu",
                                    "lib/python3.11/site-packages/edgepipe"])
def test_kernel_binaries_are_found_above_the_library(place, dynamic_program, folder):
    _, variables = unpack(place, folder)
    line = [dynamic_program, "device", "gpu", *own_board(place)]
    assert output_of(place, *line, **variables) == "binary 160\n"
    shutil.rmtree(place / BINARIES)
    shutil.rmtree(place / "cache", ignore_errors=True)
    assert output_of(place, *line, **variables) == "source 160\n"


@needs_root
def test_another_users_binaries_serve_only_if_the_library_is_theirs(place, dynamic_program):
    library, variables = unpack(place, "lib")
    os.chown(*(place / BINARIES).iterdir(), NOBODY, NOBODY)
    line = [dynamic_program, "device", "gpu", *own_board(place)]
    assert output_of(place, *line, **variables) == "source 160\n"
    shutil.rmtree(place / "cache")
    os.chown(library, NOBODY, NOBODY)
    assert output_of(place, *line, **variables) == "binary 160\n"


def test_kernel_binaries_reach_the_element(place):
    _, variables = unpack(place, "lib")
    pipeline = ("videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8 ! edgepipe device=gpu "
                "sysfs-root=sys state-dir=state lock-file=gpu.lock cache-dir=cache ! fakesink")
    output_of(place, "gst-launch-1.0", "--gst-plugin-load",
              BUILD / "gstreamer-1.0/libgstedgepipe.so", *pipeline.split(), **variables,
              GST_REGISTRY=str(BUILD / "linkage-registry"), DRIVER_COUNTERS="element.counters")
    assert read_counters(place / "element.counters").binaries_seen == 1


@pytest.mark.parametrize("linking", ["-static", "-static-pie"])
def test_a_static_program_runs_natively_and_says_why_it_has_no_opencl(place, linking):
    program = link(place.root, linking, BUILD / "src/libedgepipe.a", "-lm", "-ldl", "-pthread")
    assert output_of(place, program, *own_board(place)) == "native 160\n"
    assert output_of(place, program, *own_board(place), **DRIVER) == "native 160\n"
    assert "fully static" in output_of(place, program, "device", "opencl", *own_board(place))
    # Giving up on the lock cancels a thread, for which a dynamic program loads a library too.
    with open(place / "gpu.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "gpu.lock" in output_of(place, program, "device", "cpu", "lock-timeout", "0.1",
                                       *own_board(place))


def test_a_program_that_is_started_through_the_dynamic_linker_has_opencl(place, dynamic_program):
    _, variables = unpack(place, "lib")
    linker = re.search(r"interpreter: (.*)]",
                       output_of(place, "readelf", "-l", dynamic_program, LC_ALL="C"))[1]
    assert output_of(place, linker, dynamic_program, "device", "gpu", *own_board(place),
                     **variables) == "binary 160\n"
