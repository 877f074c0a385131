"""The manual's examples run, and it leaves out no public name, option or key."""

import re
from pathlib import Path

import lastro.lab
from lastro.lab.scenario.model import Scenario


def page(name):
    return (Path(__file__).parents[3] / "docs" / name).read_text(encoding="utf-8")


def test_the_example_engine_passes_its_scenario(bench):
    for language, file in (("toml", "lastro.toml"), ("python", "engines/kettle.py"), ("json", "boil.json")):
        bench.save(file, re.search(f"```{language}\n(.*?)```", page("lastro/how-to/engines.md"), re.DOTALL)[1])
    status, result = bench.lastro_json("lab", "run", "boil.json")
    assert (status, result["ticks"]) == (0, 40)


def test_every_public_name_is_listed():
    for name in lastro.lab.__all__:
        assert getattr(lastro.lab, name)
        assert f"`{name}" in page("lastro/how-to/engines.md")


def test_every_key_is_listed(bench):
    for name in bench.run().to_json():
        assert f"`{name}" in page("lastro/reference/results.md")
    for key in Scenario.model_json_schema()["properties"]:
        assert f"`{key}`" in page("lastro/reference/scenarios.md")
