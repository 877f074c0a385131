import json

import pytest
from example_workspace import ExampleWorkspace


class CoveredWorkspace(ExampleWorkspace):
    """A workspace whose original is given by each test."""

    def set_up(self, run, *inputs, keys=""):
        engines = f'[engines.old]\nrun = {json.dumps(run)}\n{keys}\n[engines.new]\nrun = "cat"\n'
        comparison = '[[comparisons]]\nscenarios = "scenarios"\noriginal = "old"\n'
        self.write("lastro.toml", f'remake = "new"\n{engines}{comparison}')
        for text in inputs:
            self.add_scenario(text)

    def add_scenario(self, text, **setup):
        number = len(list(self.root.glob("scenarios/*")))
        self.write(f"scenarios/{number}.json", json.dumps({"setup": {"input": [text], **setup}}))

    def unreached_lines(self):
        parts = self.json("coverage")["unreached"]
        return [(each["file"], each["first_line"], each["last_line"]) for each in parts]

    def problem(self):
        answer = self.json("coverage", status=3)
        assert (answer["reached"], answer["total"], answer["unreached"]) == (None, None, [])
        return answer["originals"][0]["problem"]


@pytest.fixture
def workspace(tmp_path, monkeypatch, need):
    need("sh")
    (tmp_path / "100% mine").mkdir()
    monkeypatch.chdir(tmp_path / "100% mine")
    monkeypatch.setenv("LASTRO_CACHE", str(tmp_path / "cache"))
    return CoveredWorkspace(tmp_path / "100% mine")
