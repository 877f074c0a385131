"""Installed outside the checkout, from a wheel and from a git URL."""

import json
import os
import re
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from epochal.match.match import load_compiled_systems
from epochal.sim.kernel.runtime.compiler import cache_folder

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def install(source, target, *options):
    """Only Lastro itself, so the test needs no network. Its dependencies are this environment's."""
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        *options,
        "--no-build-isolation",
        "--no-index",
        "--target",
        target,
        source,
    )
    return os.environ | {"PYTHONPATH": str(target)}


def files_of(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in paths if "__pycache__" not in path.parts)


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return folder / "site", install(next(folder.glob("*.whl")), folder / "site")


@pytest.fixture
def uncompiled(from_wheel):
    """An installation that has one system left to compile. It shares the others with the checkout."""
    load_compiled_systems()
    known, module = set(cache_folder().glob("spatial_sort-*")), from_wheel[0] / "epochal/sim/movement/spatial_sort.py"
    module.write_text(f"{module.read_text(encoding='utf-8')}# {uuid.uuid4()}\n", encoding="utf-8")
    yield from_wheel
    for folder in set(cache_folder().glob("spatial_sort-*")) - known:
        shutil.rmtree(folder)


def test_two_first_demos_started_together_both_show_the_lap_and_share_one_compile(uncompiled, tmp_path):
    site, environment = uncompiled
    lastro = [sys.executable, "-c", "from lastro.cli import main; main()"]
    options = {"cwd": tmp_path, "env": environment, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    pair = [subprocess.Popen([*lastro, "demo", "--out", *words], **options) for words in (["a"], ["b", "--json"])]
    (text, _), (document, _) = outputs = [process.communicate() for process in pair]
    assert [process.returncode for process in pair] == [0, 0], outputs
    assert any("Compiling" in stderr for _, stderr in outputs)
    assert "Compiling" not in run(*lastro, "lab", "run", cwd=tmp_path / "a/lap", env=environment).stderr
    assert str(site) in text and re.findall(r"^(\d)\. ", text, re.MULTILINE) == list("123456")
    assert_it_is_a_whole_lap(json.loads(document))


def assert_it_is_a_whole_lap(lap):
    comparison, (old, new) = lap["comparison"], lap["findings"]
    assert [comparison[name]["verdict"] for name in ("before", "fit", "after")] == ["fail", "pass", "pass"]
    assert (comparison["before"]["original"]["engine"], lap["fix"]["verdict"]) == ("zero-ad", "accepted")
    assert (old["status"], new["status"]) == ("superseded", "current")
    page = Path(lap["report"]).read_text(encoding="utf-8")
    assert all(id_ in page for id_ in (old["id"], new["id"], lap["fix"]["id"]))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_installs_what_the_wheel_does(from_wheel, tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "src", repository / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Add"],
    ):
        run("git", *step, cwd=repository)
    install(f"git+{repository.as_uri()}", tmp_path / "site", "--no-compile")
    for package in ("lastro", "epochal"):
        assert (
            files_of(tmp_path / "site" / package)
            == files_of(from_wheel[0] / package)
            == files_of(ROOT / "src" / package)
        )
