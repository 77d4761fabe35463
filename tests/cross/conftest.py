import subprocess

import pytest
from harness import package


@pytest.fixture
def command(place):
    (place / "any where").mkdir()
    subprocess.run(["tar", "-xf", package("tar.gz"), "-C", place / "any where",
                    "--strip-components=1"], check=True)
    return place / "any where/bin/edgepipe"
