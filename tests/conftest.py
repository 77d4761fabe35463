import shutil
import tempfile
from pathlib import Path

import pytest
from harness import Place


@pytest.fixture
def place():
    # Not pytest's own folder: some tests run as another user, who must be able to reach it.
    root = Path(tempfile.mkdtemp(prefix="edgepipe-test-")).resolve()
    root.chmod(0o777)
    place = Place(root)
    yield place
    for process in place.processes:
        process.kill()
        process.wait()
    for folder in root.glob("**"):
        folder.chmod(0o700)
    shutil.rmtree(root)
