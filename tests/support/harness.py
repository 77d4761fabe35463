"""Runs the command in a folder of its own, away from the real /sys, /run and /var/lock."""

import itertools
import json
import os
import shutil
import struct
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("EDGEPIPE_BUILD", SOURCE / "build/test"))
IS_ROOT = os.geteuid() == 0
NOBODY = 65534
COUNTERS = ("calls objects kernels binaries_seen launches last_group_width maps transfers hanging"
            " inputs_read_back row_transfers".split())
# With these the output is the decoded input.
UNFILTERED = ["--blur", "1", "--edges", "none"]

needs_root = pytest.mark.skipif(not IS_ROOT, reason="only root can act as a second user")
unsanitized = pytest.mark.skipif(bool(os.environ.get("EDGEPIPE_SANITIZE")),
                                 reason="sanitizers change how memory is used")


def picture(seed=0, width=67, height=41, channels=1):
    """Blocks with a little noise: it has edges, and a JPEG keeps most of it."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 224, (height // 8 + 1, width // 8 + 1, channels))
    pixels = blocks.repeat(8, 0).repeat(8, 1)[:height, :width]
    pixels = (pixels + random.integers(0, 32, pixels.shape)).astype(np.uint8)
    return pixels[..., 0] if channels == 1 else pixels


def encode(pixels, extension=".png", *settings):
    return cv2.imencode(extension, pixels, list(settings))[1].tobytes()


def read(path):
    return cv2.imdecode(np.frombuffer(Path(path).read_bytes(), np.uint8), cv2.IMREAD_GRAYSCALE)


def opencv_border(border):
    return cv2.BORDER_REPLICATE if border == "replicate" else cv2.BORDER_REFLECT_101


def opencv_blur(pixels, blur=5, sigma=0.0, border="reflect101"):
    return cv2.GaussianBlur(pixels, (blur, blur), sigma, borderType=opencv_border(border))


def opencv_edges(grey, blur=5, sigma=0.0, edges="l1", gain=1.0, threshold=None,
                 border="reflect101"):
    rule, blurred = opencv_border(border), opencv_blur(grey, blur, sigma, border)
    gx, gy = (np.abs(cv2.Sobel(blurred, cv2.CV_16S, dx, 1 - dx, borderType=rule).astype(np.int64))
              for dx in (1, 0))
    magnitude = {"l1": gx + gy, "l2": np.rint(np.hypot(gx, gy)), "x": gx, "y": gy,
                 "none": blurred}[edges].astype(np.int64)
    out = np.minimum(255, (magnitude * round(256 * gain) + 128) >> 8).astype(np.uint8)
    return out if threshold is None else cv2.threshold(out, threshold, 255, cv2.THRESH_BINARY)[1]


def package(extension):
    (path,) = (SOURCE / "dist").glob(f"edgepipe-*-rk3576.{extension}")
    return path


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def tree(folder):
    """Every file under a folder, hidden ones too, with its bytes."""
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in Path(folder).rglob("*") if path.is_file()}


def read_counters(path):
    """What the test driver has counted."""
    data = path.read_bytes() if path.exists() else b""
    values = struct.unpack(f"{len(COUNTERS)}q", data.ljust(8 * len(COUNTERS), b"\0"))
    return SimpleNamespace(**dict(zip(COUNTERS, values)))


class Process(subprocess.Popen):
    """A running command. Its messages go to a file, where a test can watch them."""

    @property
    def messages(self):
        return self.log.read_text()

    @property
    def counters(self):
        return read_counters(self.log.with_suffix(".counters"))

    @property
    def report(self):
        return json.loads(self.log.with_suffix(".json").read_bytes().decode("utf-8"))

    def wait_for(self, message):
        wait_until(lambda: message in self.messages or self.poll() is not None)
        assert message in self.messages

    def finish(self, code=0, data=None):
        self.output = self.communicate(data, timeout=300)[0]
        assert code is None or self.returncode == code, self.messages
        return self


class Place:
    def __init__(self, root):
        self.root = root
        self.processes = []
        self.numbers = itertools.count()

    def __truediv__(self, name):
        return self.root / name

    def put(self, name, data):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else str(data).encode())
        return path

    def open(self, name):
        """An image's pixels, grey or RGB as they are stored."""
        pixels = cv2.imread(str(self / name), cv2.IMREAD_UNCHANGED)
        return pixels if pixels.ndim == 2 else pixels[..., ::-1]

    def put_pictures(self, count, folder="in"):
        for number in range(count):
            self.put(f"{folder}/{number:03}.png", encode(picture(number, 40 + number % 3 * 50)))

    def check_outputs(self, count=None, inputs="in", outputs="out"):
        """Each output there is must be right, and there must be `count` of them."""
        names = sorted(tree(self / outputs))
        for name in names:
            assert np.array_equal(read(self / outputs / name),
                                  opencv_edges(read(self / inputs / name))), name
        assert count is None or len(names) == count
        return len(names)

    def program(self, name, is_unprivileged):
        """Another user may not be able to reach the build folder, and gets a copy."""
        if not is_unprivileged:
            return BUILD / name
        if not (self / name).exists():
            shutil.copy(BUILD / name, self.root)
        return self / name

    def start(self, command, *arguments, device="cpu", driver=None, env=None, rigged=False,
              unprivileged=False, prefix=(), program=None, **popen):
        """`driver` holds the test driver's settings, and makes the device its GPU."""
        log = self / f"log-{next(self.numbers)}.txt"
        environment = {**os.environ, **(env or {})}
        options = ["--sysfs-root", self / "sys", "--state-dir", self / "state",
                   "--report", log.with_suffix(".json")]
        if driver is not None:
            device = "gpu" if device == "cpu" else device
            environment["EDGEPIPE_OPENCL_LIBRARY"] = self.program("libtest_driver.so", unprivileged)
            environment["DRIVER_COUNTERS"] = log.with_suffix(".counters")
            environment.update({f"DRIVER_{key.upper()}": value for key, value in driver.items()})
        if not rigged and (driver is not None or "--governor" in arguments):
            options += ["--lock-file", self / "gpu.lock"]
        if unprivileged and IS_ROOT:
            popen.update(user=NOBODY, group=NOBODY, extra_groups=[])
            environment.update(HOME=self.root, POCL_CACHE_DIR=self / "pocl",
                               XDG_CACHE_HOME=self / "nobody", LSAN_OPTIONS="detect_leaks=0")
        program = program or self.program("edgepipe_rigged" if rigged else "edgepipe", unprivileged)
        line = [*prefix, program, command, "--device", device, *options, *arguments]
        popen = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **popen}
        with open(log, "wb") as messages:
            process = Process([str(word) for word in line], cwd=self.root,
                              env={key: str(value) for key, value in environment.items()},
                              **{"stderr": messages, **popen})
        process.log = log
        self.processes.append(process)
        return process

    def run(self, *arguments, code=0, data=None, **settings):
        return self.start(*arguments, **settings).finish(code, data)

    def hold(self, *arguments, **settings):
        """Starts a stream and leaves it open, once a frame has shown that it is under way."""
        process = self.start("stream", "--size", "1x1", *arguments, **settings)
        process.stdin.write(b"\0")
        process.stdin.flush()
        assert process.stdout.read(1) == b"\0", process.messages
        return process

    def decode(self, data, *options, name="picture"):
        """The grey plane that the command makes of a file."""
        self.put(name, data)
        self.run("run", *UNFILTERED, *options, name, "decoded.pgm")
        return read(self / "decoded.pgm")

    def refusal(self, data, name="picture.jpg", **settings):
        self.put(name, data)
        result = self.run("run", name, "refused.png", code=1, **settings)
        assert not (self / "refused.png").exists()
        (failure,) = result.report["failures"]
        assert f"{name}: {failure['reason']}\n" in result.messages
        return failure["reason"]
