import pytest

from tests.hosts.lite.runtimes import settings
from tests.support.command import run


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lite")
    assert run("build", "lite", "-o", folder).exit_code == 0
    return folder


@pytest.fixture(scope="session")
def main(built):
    return settings(built / "lsqsheet-lite.xlsx")["main.py"]
