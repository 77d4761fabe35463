"""Completion, typed into an interactive bash that has bash-completion."""

import os
import subprocess

import pytest
from harness import BUILD, SOURCE

FILES = ["autumn.png", "gallery"]
INSERT_ALL, START_OF_LINE = "\x1b*", "\x01"


def complete(place, line):
    """The words that take the place of the line's last."""
    place.put("work/autumn.png", "")
    place.put("work/gallery/a.png", "")
    place.put("completions/edgepipe", (SOURCE / "packaging/completion.bash").read_bytes())
    keys = f"edgepipe {line}{INSERT_ALL}{START_OF_LINE}echo \n"
    shown = subprocess.run(
        ["bash", "--rcfile", "/usr/share/bash-completion/bash_completion", "-i"], input=keys,
        cwd=place / "work", capture_output=True, text=True, start_new_session=True,
        env={"PATH": f"{BUILD}:{os.defpath}", "HOME": place.root, "TERM": "dumb",
             "INPUTRC": "/dev/null", "BASH_COMPLETION_USER_DIR": place.root}).stdout
    typed = f"edgepipe {line}"
    kept = typed[:max(typed.rfind(" "), typed.rfind("=")) + 1]
    assert shown.startswith(kept.strip()), shown
    return sorted(shown[len(kept):].split())


@pytest.mark.parametrize("line, words", [
    ("st", ["stream"]),
    ("help s", ["score", "stream"]),
    ("run --re", ["--report", "--resize", "--resume"]),
    ("score --re", ["--report", "--resize"]),
    ("run --device=", ["auto", "cpu", "gpu", "opencl"]),
    ("run --device ", ["auto", "cpu", "gpu", "opencl"]),
    ("run --blur=3 --device=g", ["gpu"]),
    ("tune --device=", ["gpu", "opencl"]),
    ("stream --edges l", ["l1", "l2"]),
    ("stream --pixel-format=nv1", ["nv12", "nv15", "nv16"]),
    ("run --sigma=", []),
    ("run --report=", FILES),
    ("run --output ", FILES),
    ("run -o ", FILES),
    ("run --cache-dir=", ["gallery"]),
    ("run --resume ", FILES),
    ("run --device=cpu a", ["autumn.png"]),
    ("doctor ", []),
])
def test_what_is_offered(place, line, words):
    assert complete(place, line) == words
