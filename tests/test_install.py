"""Installed outside the checkout, from a wheel and from a git URL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def install(source, target):
    """Only Lastro itself, so the test needs no network. Its dependencies are this environment's."""
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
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


def test_two_first_demos_started_together_both_pass_and_share_one_compile(from_wheel, tmp_path):
    site, environment = from_wheel
    environment |= {"EPOCHAL_CACHE": str(tmp_path / "cache")}
    demo = [sys.executable, "-c", "from lastro.cli import main; main()", "demo", "--out"]
    options = {"cwd": tmp_path, "env": environment, "text": True}
    pair = [subprocess.Popen([*demo, out], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) for out in "ab"]
    outputs = [process.communicate() for process in pair]
    assert [process.returncode for process in pair] == [0, 0], outputs
    assert all("PASS" in stdout and str(site) in stdout for stdout, _ in outputs)
    assert any("Compiling" in stderr for _, stderr in outputs)
    assert "Compiling" not in run(*demo, "c", cwd=tmp_path, env=environment).stderr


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
    install(f"git+{repository.as_uri()}", tmp_path / "site")
    for package in ("lastro", "epochal"):
        assert (
            files_of(tmp_path / "site" / package)
            == files_of(from_wheel[0] / package)
            == files_of(ROOT / "src" / package)
        )
