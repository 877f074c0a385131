import shutil
from contextlib import chdir

import pytest
from example_workspace import ExampleWorkspace


@pytest.fixture(scope="session")
def filled_project(tmp_path_factory, need):
    need("git"), need("awk")
    with chdir(root := tmp_path_factory.mktemp("project")):
        ExampleWorkspace(root).fill()
    return root


@pytest.fixture
def project(filled_project, tmp_path, monkeypatch):
    """A fresh copy of the example workspace, as the current folder."""
    monkeypatch.chdir(shutil.copytree(filled_project, tmp_path / "my project"))
    return ExampleWorkspace(tmp_path / "my project")


@pytest.fixture
def empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return ExampleWorkspace(tmp_path)
