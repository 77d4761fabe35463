"""The board's package and the arm64 pixel tests, under QEMU. run.sh builds what this needs."""

import os
import subprocess

import numpy as np
import pytest
from harness import SOURCE, encode, package, picture, read, tree
from PIL import Image

ROOT = SOURCE / "build/arm64-pocl"
BARE_ROOT = SOURCE / "build/sysroot"  # it has no OpenCL


def qemu(root, cpu="cortex-a72"):
    return ["qemu-aarch64-static", "-cpu", cpu, "-L", str(root)]


@pytest.fixture
def pocl(place):
    """PoCL links each kernel with `ld`, which must be one for arm64."""
    place.put("linker/ld", f"""#!/bin/sh
        exec aarch64-linux-gnu-ld --sysroot='{ROOT}' -L'{ROOT}/usr/lib/aarch64-linux-gnu' \\
            -L'{ROOT}/usr/lib/gcc/aarch64-linux-gnu/12' "$@"
        """).chmod(0o755)
    return {"COMPILER_PATH": str(place / "linker"), "POCL_CACHE_DIR": str(place / "pocl"),
            "OCL_ICD_VENDORS": str(ROOT / "usr/lib/aarch64-linux-gnu/libpocl.so.2"),
            "XDG_CACHE_HOME": str(place / "cache")}


@pytest.mark.parametrize("arguments, ways", [
    ("cpu 40", ["neon", "portable"]),
    ("opencl 4 turns", ["fused-8", "fused-64", "two-pass-8", "two-pass-64"])])
def test_pixels(pocl, arguments, ways):
    result = subprocess.run([*qemu(ROOT), SOURCE / "build/rk3576/pixels", *arguments.split()],
                            env={**os.environ, **pocl}, stdout=subprocess.PIPE, text=True)
    assert result.returncode == 0 and all(way in result.stdout for way in ways), result.stdout


def test_row_kernels_between_guard_pages():
    result = subprocess.run([*qemu(ROOT), SOURCE / "build/rk3576/row_kernels"],
                            stdout=subprocess.PIPE, text=True)
    assert result.returncode == 0 and "neon" in result.stdout, result.stdout


@pytest.mark.parametrize("program", ["saturation", "caller_memory", "any_format"])
def test_extreme_pictures_and_frames_between_guard_pages(program):
    subprocess.run([*qemu(BARE_ROOT), SOURCE / "build/rk3576" / program],
                   env={**os.environ, "TEST_DEVICE": "cpu"}, check=True)


@pytest.mark.parametrize("program", ["png_reading", "png_writing"])
def test_the_fast_png_paths(program):
    subprocess.run([*qemu(BARE_ROOT), SOURCE / "build/rk3576" / program], check=True)


def put_folder(place):
    place.put("in/scene.jpg", (SOURCE / "images/harbour.jpg").read_bytes())
    place.put("in/sub/alpha.png", encode(picture(1, 333, 77, 4)))
    place.put("in/colour.ppm", encode(picture(2, 65, 130, 3), ".ppm"))
    place.put("in/camera.bmp", encode(picture(3), ".bmp"))
    for compression in "tiff_lzw", "tiff_adobe_deflate", "jpeg", "group4":
        Image.fromarray(picture(4, channels=3)).convert("1" if "4" in compression else "RGB").save(
            place / f"in/{compression}.tif", compression=compression)
    place.run("run", "in", "x86")


def check_against_x86(place, outputs):
    assert sorted(tree(place / outputs)) == sorted(tree(place / "x86"))
    for name in tree(place / "x86"):
        assert np.array_equal(read(place / outputs / name), read(place / "x86" / name))


def test_a_folder_from_source_and_then_from_the_shipped_binary(place, command, pocl):
    def run(*arguments):
        return place.run(*arguments, "--build-timeout", "900", device="opencl", prefix=qemu(ROOT),
                         program=command, env=pocl).report

    put_folder(place)
    assert run("run", "in", "source")["kernels"]["origin"] == "source"
    check_against_x86(place, "source")
    run("precompile", command.parents[1] / "share/edgepipe/binaries")
    pocl.update(POCL_CACHE_DIR="new-pocl", XDG_CACHE_HOME=place / "new-cache", COMPILER_PATH="")
    assert run("run", "in", "binary")["kernels"]["origin"] == "binary"
    check_against_x86(place, "binary")


def test_it_starts_with_no_opencl_on_a_little_core(place, command):
    put_folder(place)
    result = place.run("run", "in", "out", device="auto", prefix=qemu(BARE_ROOT, "cortex-a53"),
                       env={"OCL_ICD_VENDORS": place / "no-vendors"}, program=command)
    assert "no OpenCL library" in result.messages and "neon" in result.report["device"]["name"]
    check_against_x86(place, "out")


def test_the_full_examination_passes(place, command):
    claims = place.run("doctor", "--full", "--seconds", "0.1", "--size", "320x180", "--lock-file",
                       "gpu.lock", device="auto", prefix=qemu(BARE_ROOT),
                       program=command).report["doctor"]["claims"]
    passed = {claim["name"] for claim in claims if claim["result"] == "passed"}
    assert {"lock", "pixels_native", "queue", "plain", "sustained_load"} <= passed


def test_the_deb_holds_the_same_command_and_needs_only_glibc(place, command):
    fields = subprocess.run(["dpkg-deb", "-f", package("deb"), "Architecture", "Depends"],
                            capture_output=True, text=True, check=True).stdout
    assert fields == "Architecture: arm64\nDepends: libc6 (>= 2.31)\n"
    subprocess.run(["dpkg-deb", "-x", package("deb"), place / "deb"], check=True)
    assert (place / "deb/usr/bin/edgepipe").read_bytes() == command.read_bytes()
    assert command.stat().st_size < 3000000


def test_the_deb_has_what_debian_asks_for(place):
    """tests/lintian.sh is the whole check."""
    subprocess.run(["dpkg-deb", "-R", package("deb"), place / "deb"], check=True)
    assert {"DEBIAN/shlibs", "DEBIAN/triggers", "usr/share/man/man1/edgepipe.1.gz",
            "usr/share/lintian/overrides/edgepipe",
            *(f"usr/share/doc/edgepipe/{name}"
              for name in ("copyright", "changelog.gz", "CHANGELOG.md"))} <= {*tree(place / "deb")}


def test_the_build_fails_on_a_newer_glibc_than_it_states(command):
    result = subprocess.run(["cmake", "-DREADELF=readelf", "-DGLIBC=2.17",
                             f"-DCOMMAND_FILE={command}",
                             "-P", SOURCE / "packaging/portable.cmake"],
                            capture_output=True, text=True)
    assert result.returncode != 0 and "needs glibc 2.2" in " ".join(result.stderr.split())


@pytest.mark.parametrize("board", ["rk3588", "rk3568", "rk3399"])
def test_the_other_presets_with_a_named_compiler_and_sysroot(place, board):
    compiler = place.put("sdk/aarch64-vendor-gcc", '#!/bin/sh\nexec aarch64-linux-gnu-gcc "$@"\n')
    compiler.chmod(0o755)
    (place / "sdk/sysroot").symlink_to(BARE_ROOT)
    subprocess.run(["cmake", "--preset", board, "-B", place / "build"], cwd=SOURCE, check=True,
                   env={**os.environ, "EDGEPIPE_CROSS_COMPILER": str(compiler),
                        "EDGEPIPE_SYSROOT": str(place / "sdk/sysroot")})
    commands = (place / "build/compile_commands.json").read_text()
    assert str(compiler) in commands and "sdk/sysroot" in commands and "cpu/neon/" in commands
