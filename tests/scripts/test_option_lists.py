"""The man page and Python's keywords list the options that the library has."""

import subprocess
import sys

import pytest
from harness import BUILD, SOURCE, unsanitized

LISTS = ["packaging/edgepipe.1", "src/python/edgepipe/_keywords.py"]


@unsanitized
@pytest.mark.parametrize("name", LISTS)
def test_a_list_is_up_to_date(tmp_path, name):
    for path in LISTS:
        (tmp_path / path).parent.mkdir(parents=True)
    subprocess.run([sys.executable, SOURCE / "scripts/list_options.py", BUILD / "libedgepipe.so",
                    tmp_path], check=True)
    fresh = (tmp_path / name).read_text()
    assert "sigma" in fresh
    assert (SOURCE / name).read_text() == fresh, "run scripts/list_options.py"
