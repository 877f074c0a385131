"""bootstrap.py and play.py, on a project with no dependencies. .ci/check_start.sh installs the real one."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    files = {
        "lastro.pth": os.path.abspath("src"),
        "dependency.py": "",
        "lastro-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: lastro\\nVersion: 1\\nProvides-Extra: dev\\n",
        "lastro-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
        "lastro-1.dist-info/entry_points.txt": "[console_scripts]\\nlastro = epochal:main\\nepochal = epochal:main\\n",
        "lastro-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(os.path.join(folder, "lastro-1-py3-none-any.whl"), "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return "lastro-1-py3-none-any.whl"
"""
GAME = "import dependency, sys\n\ndef main():\n    print('played', *sys.argv[1:])\n"


def play(folder):
    return subprocess.run([sys.executable, folder / "play.py", "a b"], capture_output=True, text=True, cwd="/")


def messages_of_a_good_start(folder):
    done = play(folder)
    assert (done.returncode, done.stdout) == (0, "played a b\n"), done.stderr
    return done.stderr


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "My Games"
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "constraints.txt": ""}
    files |= {"src/lastro/__init__.py": "", "src/epochal/__init__.py": GAME}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for name in ("bootstrap.py", "play.py"):
        shutil.copy(ROOT / name, folder)
    return folder


def test_an_environment_is_kept_while_it_works_and_replaced_when_it_does_not(project):
    assert "Installing" in messages_of_a_good_start(project)
    assert messages_of_a_good_start(project) == ""

    # Python ignores a .pth file that iCloud has hidden, as if it were not there.
    next(project.rglob("lastro.pth")).unlink()
    assert messages_of_a_good_start(project) == ""

    (project / "constraints.txt").write_text("six==1.17.0\n")
    assert messages_of_a_good_start(project).startswith("Installing")

    # As in an environment that the user made.
    (project / ".venv/bootstrap.json").unlink()
    assert messages_of_a_good_start(project).startswith("Installing")

    moved = project.rename(project.with_name("moved"))
    assert "Replacing" in messages_of_a_good_start(moved)

    # A failed replacement leaves the old environment as it was.
    (moved / "backend.py").write_text("raise SystemExit('no network')")
    dependency = next(moved.rglob("dependency.py"))
    dependency.rename(dependency.with_name("mine.py"))
    done = play(moved)
    assert done.returncode == 1 and "Replacing" in done.stderr and "the installation failed" in done.stderr
    assert dependency.with_name("mine.py").exists() and not list(moved.glob(".venv-*"))


def test_a_folder_that_is_no_environment_is_not_deleted(project):
    (project / ".venv").mkdir()
    (project / ".venv/notes.txt").write_text("mine")
    assert "is not a virtual environment" in play(project).stderr
    assert (project / ".venv/notes.txt").read_text() == "mine"
