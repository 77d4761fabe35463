"""Installs the package as its users do, from a copy of the source that is then removed."""

import os
import shutil
import subprocess
import textwrap

from harness import SOURCE

PYTHON = "/usr/bin/python3"
OFFLINE = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]

# Python 3.12 and later say this of any fork() beside a thread, and an open device has threads.
FORKS_KNOWINGLY = "ignore:This process (pid=:DeprecationWarning"


def environment(**variables):
    """Without what would let Python or the build find anything but the installed package."""
    hidden = {"PYTHONPATH", "EDGEPIPE_PREBUILT_LIBRARY", "CMAKE_ARGS"}
    kept = {name: value for name, value in os.environ.items()
            if name not in hidden and not name.startswith("GIT_")}
    return {**kept, **{name: str(value) for name, value in variables.items()}}


def call(*line, cwd=None, **variables):
    result = subprocess.run([str(word) for word in line], cwd=cwd, env=environment(**variables),
                            capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def copy_checkout(to):
    return shutil.copytree(SOURCE, to, ignore=shutil.ignore_patterns(
        ".git", "build", "dist", "edges", "tests", "*.egg-info", "*.so.0", "__pycache__", "*.bin",
        "*.tuning"))


def commit_checkout(to):
    source = copy_checkout(to)
    for arguments in ["init"], ["add", "."], ["commit", "-m", "Everything"]:
        call("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments,
             cwd=source, GIT_CONFIG_GLOBAL="/dev/null")
    return source


class Venv:
    """It takes pip, setuptools and NumPy from Debian."""

    def __init__(self, root):
        call(PYTHON, "-m", "venv", "--system-site-packages", "--without-pip", root)
        self.python, self.command = root / "bin/python", root / "bin/edgepipe"
        (self.site,) = root.glob("lib/python*/site-packages")

    def install(self, requirement, **variables):
        call(self.python, "-m", "pip", "install", *OFFLINE, requirement, **variables)


class Script(subprocess.Popen):
    """A program of its own, in which BOARD holds the options for the place's fake board."""

    def __init__(self, venv, place, text, **variables):
        board = {name: str(value) for name, value in board_options(place).items()}
        path = place.put(f"script-{next(place.numbers)}.py", "\n".join([
            "import os, signal, sys, threading, time",
            "import edgepipe, numpy as np",
            "signal.signal(signal.SIGINT, signal.default_int_handler)",  # a shell's & ignores it
            f"BOARD = {board!r}",
            "IMAGE = np.arange(48 * 64).reshape(48, 64).astype(np.uint8)",
            textwrap.dedent(text)]))
        super().__init__([venv.python, "-u", path], cwd=place.root, text=True,
                         env=environment(OPENBLAS_NUM_THREADS=1, **variables),
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        place.processes.append(self)

    def expect(self, start):
        line = self.stdout.readline()
        assert line.startswith(start), line or self.stderr.read()

    def finish(self, code=0):
        """Gives the rest of its output. It must have had nothing to complain of."""
        output, complaints = self.communicate(timeout=120)
        assert self.returncode == code and not complaints, complaints
        return output


def board_options(place):
    return {"device": "cpu", "sysfs_root": place / "sys", "state_dir": place / "state",
            "lock_file": place / "gpu.lock"}
