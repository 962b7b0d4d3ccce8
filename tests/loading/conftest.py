import shutil

import pytest
from sales_files import STORE

from ruleduck.store.location import Store


@pytest.fixture(scope="session")
def blank_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("blank") / STORE
    with Store(path).writing():
        pass
    return path


@pytest.fixture
def store(in_empty_folder, blank_store):
    """An empty store, since making one takes longer than most loads."""
    shutil.copy(blank_store, STORE)
