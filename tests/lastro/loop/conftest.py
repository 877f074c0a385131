import shutil
from contextlib import chdir

import pytest
from shop_support import Shop


@pytest.fixture(scope="session")
def filled_shop(tmp_path_factory, need):
    need("git"), need("awk")
    with chdir(root := tmp_path_factory.mktemp("shop")):
        Shop(root).fill()
    return root


@pytest.fixture
def shop(filled_shop, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(filled_shop, tmp_path / "my shop"))
    return Shop(tmp_path / "my shop")


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(tmp_path)
