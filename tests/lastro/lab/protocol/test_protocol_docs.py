"""The examples in docs/lastro/reference/protocol.md run, and say what the page says they do."""

import re
from pathlib import Path

from lastro.core.engine_settings import EngineEntry
from lastro.core.workspace import find_workspace
from lastro.lab import run_scenario
from lastro.lab.conformance.runner import check_engine
from lastro.lab.protocol.messages import DescribeAnswer, PlanAnswer
from lastro.lab.protocol.running_engines import close_programs

DOCS = Path(__file__).parents[4] / "docs"
PAGE = (DOCS / "lastro/reference/protocol.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_conversation_is_the_real_one(bench):
    bench.save("kettle.json", blocks("json")[0])
    bench.save("kettle.sh", blocks("sh")[0])
    scenario = bench.save("boil.json", blocks("json")[1])
    bench.save(
        "lastro.toml", blocks("toml")[0].replace("sh kettle.sh", "sh -c 'tee asks | sh kettle.sh | tee answers'")
    )
    assert run_scenario(scenario, out="out").verdict == "pass"
    close_programs()
    for mark, file in (("> ", "asks"), ("< ", "answers")):
        shown = [line.removeprefix(mark) for line in blocks("text")[0].splitlines() if line.startswith(mark)]
        for expected, said in zip(shown, Path(file).read_text().splitlines(), strict=True):
            assert said.startswith(expected[:-3]) if expected.endswith("...") else said == expected
    bench.save("lastro.toml", blocks("toml")[0])
    assert check_engine("kettle", [scenario], find_workspace()).verdict == "pass"


def test_the_wrapper_makes_an_engine_of_a_batch_program(bench):
    bench.save("wrapper.sh", blocks("sh")[1])
    bench.save("billing", "#!/bin/sh\necho ACME +000012.50; echo BOLT -000000.10").chmod(0o755)
    bench.save("lastro.toml", '[engines.billing]\ncommand = "sh wrapper.sh"\ntuning = "production"')
    result = run_scenario(bench.save("month.json", '{"tuning": "production"}'), out="out")
    assert (result.verdict, result.end.reason, result.identity["tuning_is_real"]) == ("pass", "finished", True)
    assert [(line["to"], line["sum"]) for line in bench.trace()[1:-1]] == [("ACME", "12.50"), ("BOLT", "-0.10")]


def test_every_key_is_listed():
    for key in {*DescribeAnswer.model_fields, *PlanAnswer.model_fields}:
        assert f"`{key}`" in PAGE
    pages = (DOCS / f"lastro/reference/{name}.md" for name in ("plain-programs", "services", "databases"))
    of_other_sorts = "".join(page.read_text(encoding="utf-8") for page in pages)
    for key in EngineEntry.model_fields.keys() - {"python"}:
        assert re.search(f"`{key}[` .]", PAGE + of_other_sorts)
