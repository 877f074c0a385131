"""A whole made-up install, through the commands that the manual gives."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from lastro.pipelines import Options, Product, run

DOCS = Path(__file__).parents[4] / "docs"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("install")
    manual = (DOCS / "lastro/how-to/pipelines.md").read_text(encoding="utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL))
    for program, *words in (shlex.split(line, comments=True) for line in commands.splitlines()):
        subprocess.run([Path(sys.executable).with_name(program), *words], cwd=made, check=True, capture_output=True)
    return made


def test_every_format_is_met_and_written_back(folder):
    manifest = json.loads((folder / "exports" / "manifest.json").read_bytes())
    steps = Options().registry().suites["empire-earth"].steps
    formats = {step.name for step in steps if not isinstance(step, Product)} - {"pk01"}
    assert {each["format"] for each in manifest["formats"] if each["identical"] == each["files"]} == formats
    assert [each["path"] for each in manifest["files"] if each["overridden_by"]] == ["Data/data.ssa/db/dbworld.dat"]
    assert (folder / "exports/data/db/rules.toml").exists()


def test_every_link_of_the_page_leads_to_a_file_and_the_retail_counts_are_there(folder):
    page = (folder / "exports" / "index.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:href|src)="([^"]+)"', page)
    assert len(links) > 100
    assert [link for link in links if not (folder / "exports" / unquote(link)).is_file()] == []
    assert all(f">{count}<" in page for count in ("4,940", "730", "58", "3,115", "3,398"))


def test_a_second_run_skips_everything_and_a_loose_file_that_is_no_model_hides_none(folder):
    manifest = run(folder / "game", folder / "exports")
    assert all(each.skipped for each in manifest.files)
    model = next(each for each in manifest.files if each.format == "cem")
    (folder / "game/Data/Models").mkdir()
    (folder / "game/Data/Models" / Path(model.name).name).write_text("0123456789abcdef01234567")
    assert run(folder / "game", folder / "exports").counts["models"] == manifest.counts["models"]
    assert (folder / "exports" / f"{model.name}.glb").exists()
