import fcntl
import functools
import importlib
import shutil
import sys

import pytest
from boards import Board
from installation import Script, Venv, board_options, call, commit_checkout


@pytest.fixture(scope="session")
def venv(tmp_path_factory):
    """It has the package from `pip install` of a clean checkout, with the usual build."""
    root = tmp_path_factory.mktemp("checkout")
    source, venv = commit_checkout(root / "source"), Venv(root / "venv")
    call("git", "clean", "-dfx", cwd=source)
    venv.install(source)
    shutil.rmtree(source)
    return venv


@pytest.fixture(scope="session")
def installed(venv):
    sys.path.insert(0, str(venv.site))
    package = importlib.import_module("edgepipe")
    assert package.__file__.startswith(str(venv.site))
    return package


@pytest.fixture
def edgepipe(installed):
    yield installed
    installed.close()


@pytest.fixture
def options(place):
    return board_options(place)


@pytest.fixture
def process(edgepipe, options):
    return functools.partial(edgepipe.process, **options)


@pytest.fixture
def open_filter(edgepipe, options):
    return functools.partial(edgepipe.Filter, **options)


@pytest.fixture
def script(venv, place):
    return functools.partial(Script, venv, place)


@pytest.fixture
def board(place):
    return Board(place)


class Lock:
    """The place's GPU lock, as another program sees it."""

    def __init__(self, file):
        self.file = file

    def is_free(self):
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        fcntl.flock(self.file, fcntl.LOCK_UN)
        return True

    def take(self):
        fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.fixture
def lock(place):
    with open(place / "gpu.lock", "w") as file:
        yield Lock(file)
