import os
from pathlib import Path

import pytest
from helpers import ROOT, write_toy

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """No test reads or writes the user's Weka packages or data cache."""
    home = tmp_path_factory.mktemp("home")
    os.environ.update(WEKA_HOME=str(home / "wekafiles"), LFLC_DATA_DIR=str(home / "data"))
    for name in ("MEKA_HOME", "LFLC_PYTHON", "LFLC_MEMORY_GB", "LFLC_DATA_URL"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def meka_home():
    home = Path(os.environ.get("LFLC_TEST_MEKA_HOME", ROOT / "plugins" / "target" / "lib"))
    if not any(home.rglob("meka*.jar")):
        pytest.skip("needs MEKA: run scripts/build_jars.py, or set LFLC_TEST_MEKA_HOME")
    return home


@pytest.fixture
def toy(tmp_path):
    return write_toy(tmp_path / "toy.arff")
