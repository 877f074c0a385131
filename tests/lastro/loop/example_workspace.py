"""A small workspace in git: a legacy program that adds a tax, and a remake that rounds it the wrong way."""

import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from lastro.cli import lastro
from lastro.core.errors import LastroError
from lastro.core.processes.child import LASTRO
from lastro.lab.protocol.running_engines import close_programs

PROGRAM = """awk 'BEGIN {{ print "order,cents" }} {{ print $1 "," int(($2 * 119 + {}) / 100) }}'\n"""
WORKSPACE = """\
remake = "new"

[engines.old]
run = "sh old.sh"
output = { record = "order", key = ["order"], fields = { order = "text", cents = "decimal" } }

[engines.new]
run = "sh new.sh"
like = "old"

[[comparisons]]
scenarios = "scenarios"
original = "old"
recordings = "recordings"

[[goals]]
title = "Totals match"
scenarios = "scenarios/tax"
topic = "rounding"
"""
MEASURED = {"tuning": "production", "measure": {"sum": "total('order.cents')"}}
SCENARIOS = {
    "scenarios/tax/halves.json": {**MEASURED, "setup": {"input": ["A 250", "B 50", "C 100"]}, "tolerance": {"sum": 1}},
    "scenarios/whole.json": {**MEASURED, "setup": {"input": ["D 1000"]}, "assert": ["sum == 1190", "sum < 2000"]},
}
HALVES, WHOLE = SCENARIOS
RULE = 'rule = "No pennies"\ncheck = "! grep -l penny *.sh"\n[example]\n"bad.sh" = "penny"\n'


class ExampleWorkspace:
    """A folder with helpers to edit its files and to run git and Lastro there. `fill` writes the example."""

    def __init__(self, root):
        self.root = root

    def fill(self):
        self.write("lastro.toml", WORKSPACE)
        self.write("old.sh", PROGRAM.format(50))
        self.write("new.sh", PROGRAM.format(0))
        for name, scenario in SCENARIOS.items():
            self.write(name, json.dumps(scenario))
        self.json("lab", "record")
        self.git("init", "--quiet", "--initial-branch=main")
        self.commit()

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def edit(self, name, /, **keys):
        self.write(name, json.dumps(json.loads((self.root / name).read_text()) | keys))

    def fix_remake(self):
        self.write("new.sh", PROGRAM.format(50))

    def git(self, *words):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
        return subprocess.run(
            ["git", *identity, *words], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Change")

    def call(self, *words, event=None):
        """In this process, which spares a start of Python. Gives the status, stdout and stderr."""
        close_programs()
        done = CliRunner().invoke(lastro, list(map(str, words)), json.dumps(event), standalone_mode=False)
        if done.exception and not isinstance(done.exception, LastroError):
            raise done.exception
        return (2, "", str(done.exception)) if done.exception else (done.return_value or 0, done.stdout, done.stderr)

    def json(self, *words, status=0):
        found, printed, said = self.call(*words, "--json")
        assert found == status, printed + said
        return json.loads(printed) if printed else said

    def process(self, *words, **options):
        return subprocess.run([*LASTRO, *map(str, words)], capture_output=True, text=True, timeout=300, **options)

    def failing_checks(self, *words, status=1):
        """The details of each check that does not pass, by its id."""
        checks = self.json("check", *words, status=status)["checks"]
        return {each["id"]: "\n".join(each["details"]) for each in checks if each["verdict"] != "pass"}

    def add_finding(self, title, *options):
        words = "findings", "add", "--title", title, "--topic", "rounding", "--evidence", "runtime: seen"
        return self.json(*words, *options)["id"]

    def agent(self, script):
        path = Path(self.root).with_name("agent.sh")
        path.write_text(f"lastro() {{ '{sys.executable}' -m lastro \"$@\"; }}\n{script}\n")
        return f"sh {path}"


def claim(value, *more):
    words = "--quantity", "sum", "--value", value, "--tuning", "production", "--scenario", WHOLE, "--measure", "sum"
    return *words, *more
