"""A workspace with the mock kiosk engine, both as a class and as a program."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mock_kiosk_engine import Kiosk
from pipeline_tools import exported

from lastro.lab.protocol.running_engines import close_programs
from lastro.lab.run.experiment import RunOptions
from lastro.originals.empire_earth.tables.samples import as_files, table_of
from lastro.ui.rectangles import EDGES, MODES
from lastro.ui.screens import ScreenNavigator

LASTRO = str(Path(sys.executable).with_name("lastro"))
WORKSPACE = f"""
remake = "kiosk"

[engines.kiosk]
python = "kiosk.py:Kiosk"

[engines.served]
command = {json.dumps([LASTRO, "engine", "serve", "kiosk"])}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    close_programs()


@pytest.fixture
def workspace(folder):
    (folder / "lastro.toml").write_text(WORKSPACE)
    shutil.copy(Path(__file__).with_name("mock_kiosk_engine.py"), folder / "kiosk.py")


@pytest.fixture
def navigator():
    return lambda fault=None: ScreenNavigator(RunOptions(None, Kiosk(fault)))


@pytest.fixture
def lastro():
    """The exit status, and the JSON document or else all that was printed."""

    def run(*arguments, **variables):
        done = subprocess.run([LASTRO, *arguments], capture_output=True, text=True, env=os.environ | variables)
        assert "Traceback" not in done.stderr
        return done.returncode, json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def original_hud(tmp_path_factory):
    """The original's game screen, written as its binary tables and then exported by the pipeline.

    hud_layout.csv has the ids, kinds and rectangles at 800 by 600, as published in EE-modders/eerv. Its names are not
    the original's labels.
    """
    rows = csv.DictReader(Path(__file__).with_name("hud_layout.csv").read_text().splitlines())
    tables = {"dbuiforms": {3: {"label": "a menu"}}, "dbuiback": {}, "dbuicontrols": {}}
    for row in rows:
        x, y, width, height = (float(row[key]) for key in ("x", "y", "width", "height"))
        stored = dict(zip(EDGES, (x / 800, y / 600, (x + width) / 800, (y + height) / 600), strict=True))
        stored |= {"label": row["name"], **{f"{edge}_mode": MODES.index("fraction") for edge in EDGES}}
        if number := row["control_id"] or row["background_id"]:
            stored |= {"form": int(row["form_id"]), "kind": int(row["kind_code"]), "visible": int(row["visible_flag"])}
        table = "dbuicontrols" if row["control_id"] else "dbuiback" if number else "dbuiforms"
        tables[table][int(number or row["form_id"])] = stored
    files = as_files(table_of(name, each) for name, each in tables.items())
    return exported(tmp_path_factory.mktemp("export"), files, jobs=1)[1]
