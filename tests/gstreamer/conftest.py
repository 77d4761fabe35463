import os
import re
import subprocess

import pytest
from harness import Process


@pytest.fixture
def shell(place):
    """Starts a command line with the installed edgepipe, away from the real board and any GPU."""
    environment = {**os.environ, "EDGEPIPE_OPENCL_LIBRARY": "/nonexistent", "LC_ALL": "C",
                   "G_DEBUG": "fatal-criticals",
                   "PATH": f"{os.environ['EDGEPIPE_PREFIX']}/bin:{os.environ['PATH']}"}

    def start(line, **variables):
        line = re.sub(r"! edgepipe\b", r"\g<0> sysfs-root=sys state-dir=state", line)
        line = line.replace("edgepipe stream", "edgepipe stream --sysfs-root sys --state-dir state")
        log = place / f"log-{next(place.numbers)}.txt"
        with open(log, "wb") as messages:
            process = Process(["bash", "-o", "pipefail", "-c", line], cwd=place.root,
                              env={**environment, **variables}, stdin=subprocess.DEVNULL,
                              stdout=messages, stderr=messages)
        process.log = log
        place.processes.append(process)
        return process

    return start
