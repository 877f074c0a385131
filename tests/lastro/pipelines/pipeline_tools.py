"""Helpers for the tests of every file format."""

import random
import re

from lastro.pipelines import Options, run, validate
from lastro.pipelines.collection_loader import open_path


def put(folder, files):
    """Write the files, given as bytes by name, into the folder, and return it."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def opened(folder, name, data, code_page="cp1252"):
    """Write the file, and return it as a pipeline gets it."""
    path = put(folder, {name: data}) / name
    return open_path(path, Options().registry().steps, code_page).only_file(path)


def report_of(folder, name, data):
    return validate(put(folder, {name: data}) / name).files[0]


def exported(tmp_path, files, **options):
    """Run the pipelines on the files, and return the manifest and the output folder."""
    return run(put(tmp_path / "in", files), tmp_path / "out", Options(**options)), tmp_path / "out"


def damaged(data, seed, count=60):
    """Copies that are cut short, have a byte changed, or have a huge or negative number put in."""
    generator = random.Random(seed)
    for index in range(count):
        # Counts and sizes are mostly near the start.
        at = generator.randrange(min(len(data), 200) if index % 2 else len(data))
        patch = generator.choice([generator.randbytes(1), b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0"])
        yield data[:at] if index % 3 == 0 else data[:at] + patch + data[at + len(patch) :]


def assert_damage_is_handled(tmp_path, name, data, seed=1, count=60, also="line"):
    """Each damaged copy is either refused with a position, or written back unchanged and exported."""
    copies = {f"{index}/{name}": copy for index, copy in enumerate(damaged(data, seed, count))}
    manifest, _ = exported(tmp_path, copies, jobs=1)
    assert any(not report.ok for report in manifest.files)
    for report in manifest.files:
        assert report.identical if report.ok else "the pipeline raised" not in report.error, report
        assert report.ok or re.search(f"offset|{also}", report.error), report
