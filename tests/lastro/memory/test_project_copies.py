"""Scratch copies of a project."""

from pathlib import Path

import pytest
from memory_commands import commit, save

from lastro.lab import BadInputError
from lastro.memory.project_copies import ProjectCopy


def test_a_project_inside_a_repository_is_copied_with_all_of_it(tmp_path_factory):
    save("app/main.py", "old")
    save("shared.txt", "")
    save(".gitignore", "node_modules\n")
    save("node_modules/library.js", "")
    commit()
    save("app/main.py", "new")
    now, then = (ProjectCopy(Path("app"), tmp_path_factory.mktemp("copy") / "project") for _ in range(2))
    now.fill_from_working_tree()
    then.fill_from_revision("HEAD")
    assert [(copy.root / "main.py").read_text() for copy in (now, then)] == ["new", "old"]
    now.link_library_folders()
    assert (now.folder / "shared.txt").exists() and (now.folder / "node_modules/library.js").exists()
    now.write_file("main.py", b"changed")
    assert Path("app/main.py").read_text() == "new"
    with pytest.raises(BadInputError, match="leads out of the project"):
        now.write_file("../node_modules/library.js", b"changed")
