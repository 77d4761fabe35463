import pytest
from virtual_board import Guest


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    machine = Guest(tmp_path_factory.mktemp("board"))
    yield machine
    machine.cut_power()


@pytest.fixture
def guest(machine):
    """One boot serves every test. Each finds an empty working folder, and an untouched GPU."""
    machine.reset()
    return machine
