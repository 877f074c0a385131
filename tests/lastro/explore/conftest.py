import json

import pytest
from program_pair import ProgramPair


class ExploredPair(ProgramPair):
    def programs(self, old, new, lines=("A 100", "B 250"), keys="", **setup):
        """Each is a command."""
        self.set_up("", "", keys, comparison='recordings = "recordings"', setup={"input": list(lines), **setup})
        self.replace("lastro.toml", "sh old.sh", old)
        self.replace("lastro.toml", "sh new.sh", new)
        for name in ("old.sh", "new.sh"):
            (self.root / name).unlink()
        return self

    def explore(self, runs, *options, status=0):
        self.call("lab", "record")
        return self.json("explore", "--time", 600, "--runs", runs, *options, status=status)

    def setups(self, names):
        return [json.loads((self.root / name).read_text()).get("setup", {}) for name in names]

    def lines(self, names):
        inputs = [each.get("input", []) for each in self.setups(names)]
        return [line for each in inputs for line in (each.splitlines() if isinstance(each, str) else each)]


@pytest.fixture
def pair(tmp_path, monkeypatch, need):
    need("sh"), need("awk")
    (tmp_path / "my workspace").mkdir()
    monkeypatch.chdir(tmp_path / "my workspace")
    # The tests share it, so that `cat` and `env` are indexed once.
    monkeypatch.setenv("LASTRO_CACHE", str(tmp_path.parent / "explore-cache"))
    return ExploredPair(tmp_path / "my workspace")
