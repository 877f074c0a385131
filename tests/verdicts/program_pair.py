"""A workspace with two small shell programs, an original and a remake."""

import json

from example_workspace import ExampleWorkspace

SETTINGS = """\
remake = "new"

[engines.old]
run = "sh old.sh"
{original}

[engines.new]
run = "sh new.sh"
like = "old"
{remake}

[[comparisons]]
scenarios = "scenarios"
original = "old"
{comparison}
"""
RECORDED = 'recordings = "recordings"'
TABLE = 'output = { key = ["k"], fields = { k = "text", v = "decimal", note = "text" } }'
JSON = 'output = { format = "json", key = ["k"], fields = { k = "text", v = "text" } }'
FIRST = "scenarios/a.json"
STATUSES = {"pass": 0, "fail": 1, "bad_input": 2, "inconclusive": 3}


class ProgramPair(ExampleWorkspace):
    def set_up(self, old, new, original="", remake="", comparison="", **scenario):
        self.write("lastro.toml", SETTINGS.format(original=original, remake=remake, comparison=comparison))
        self.write("old.sh", f"{old}\n")
        self.write("new.sh", f"{new}\n")
        self.write(FIRST, json.dumps({"setup": {"input": ["1"]}, **scenario}))
        return self

    def printing(self, old, new, original="", **options):
        """The two programs print these texts or bytes."""
        for name, content in (("old", old), ("new", new)):
            (self.root / f"{name}.out").write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.set_up("cat old.out", "cat new.out", original, **options)

    def append(self, name, text):
        self.write(name, (self.root / name).read_text() + text)

    def accept(self, **entry):
        keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
        self.append("lastro.toml", f'[[accept]]\nreason = "deliberate"\n{keys}')

    def start_history(self):
        self.git("init", "--quiet", "--initial-branch=main")
        self.commit()

    def record(self, *options):
        return self.json("lab", "record", *options)["recordings"][0]

    def compare(self, verdict, *options):
        """The first scenario's comparison, which must have this verdict."""
        return self.json("compare", FIRST, *options, status=STATUSES[verdict])

    def diagnosis(self, verdict, *options):
        found = self.compare(verdict, *options)
        return "\n".join([*found["diagnosis"], *found["notes"]])

    def tree(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}
