import shutil
import tempfile
from pathlib import Path

import pytest
from harness import Place


def unlock(folder):
    """Tests leave folders that cannot be read, and links to what is not theirs to change."""
    folder.chmod(0o700)
    for path in folder.iterdir():
        if not path.is_symlink() and path.is_dir():
            unlock(path)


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
    unlock(root)
    shutil.rmtree(root)
