"""Wrong remakes whose code does not name the cause of their difference, and right ones that resemble them."""

import os
import sys
from pathlib import Path

import pytest
from program_pair import RECORDED

from lastro.lab.plain_programs import repeats

linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs GNU tools or Linux's terminals")
zones = pytest.mark.skipif(not Path("/usr/share/zoneinfo/Pacific").is_dir(), reason="it needs the time zones")
COLUMNS = "n=$(stty size 2>/dev/null <&3 | cut -d' ' -f2); n=${COLUMNS:-${n:-80}}"
WRONG_IN_RUN = "echo >> $COUNT; [ $(wc -l < $COUNT) = {} ] && echo wrong; echo a"


@linux
@pytest.mark.parametrize(
    "loosening, old, new, words",
    [
        ("terminal", "echo a", 'tty -s <&1 && [ -z "$NO_COLOR" ] && echo b; echo a', "on a terminal"),
        ("terminal", f"exec 3>&1; {COLUMNS}; echo $((n > 80))", "echo 0", "on a terminal"),
        ("terminal", f"exec 3>&1; {COLUMNS}; echo $((n < 80))", "echo 0", "on a narrow terminal"),
        pytest.param("time_zone", "echo 02", "date --utc -d @$(date -d 1970-01-02 +%s) +%d", "east", marks=zones),
        ("original_files", "echo t_*.sh", "echo [ot]*.sh", "names of the original's"),
    ],
)
def test_a_condition_is_tried_whatever_the_code_says(pair, monkeypatch, loosening, old, new, words):
    for name, value in {"TZ": "UTC", "COLUMNS": "80", "NO_COLOR": "1"}.items():
        monkeypatch.setenv(name, value)
    pair.write("t_a.sh", "")
    pair.set_up(old, new, comparison=RECORDED).record()
    assert words in pair.diagnosis("fail")
    assert pair.set_up(old, new, remake=f'ignore = ["{loosening}"]', comparison=RECORDED).compare("pass")["loosenings"]


@pytest.mark.parametrize("new", ["echo a; exec >&- 2>&-; sleep 0.02", "(sleep 0.02; echo a) &"])
def test_a_terminal_does_not_hang_up_on_a_right_remake(pair, new):
    pair.set_up("echo a", new).compare("pass")


def test_a_remake_that_would_read_the_originals_files_is_inconclusive(pair):
    pair.write("t_a.sh", "a\n")
    pair.set_up("cat t_*.sh # TODO", "cat [ot]*.sh | grep -v content")
    assert "would read the original's old.sh" in pair.diagnosis("inconclusive")
    pair.set_up("cat t_*.sh # TODO", "cat [ot]*.sh | grep -v content", remake='uses = ["old.sh"]').compare("fail")


@pytest.fixture
def counting(pair, monkeypatch):
    """Sets up a remake that is wrong in one run only. The limits on time are lifted, as the machine may be busy."""
    monkeypatch.setenv("HOME", str(pair.root.parent))
    for name in ("ALWAYS", "HASH_ORDER", "RARE"):
        monkeypatch.setattr(repeats, name, getattr(repeats, name)._replace(limit_s=60))
    return lambda run, code: pair.set_up(
        "echo a", f"{WRONG_IN_RUN.format(run)}; {code}", remake='env.COUNT = "~/count"'
    )


@pytest.mark.parametrize("run, code", [(2, ":"), (6, ":"), (35, ": |shuf|cat")])
def test_a_remake_that_is_wrong_in_one_run_fails(counting, need, run, code):
    need("shuf")
    assert "another run of the remake" in counting(run, code).diagnosis("fail")


@pytest.mark.parametrize("code", ["def unique(x): return list({ *x })", "import networkx", "from os import urandom"])
def test_python_that_may_vary_is_repeated_more(pair, counting, code):
    pair.write("util.py", code)
    assert "another run of the remake" in counting(12, "read -r line < util.py; :").diagnosis("fail")


def test_a_fixed_hash_seed_counts_only_if_it_is_declared(pair, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    assert "output varies" in pair.set_up("echo 0", "echo $PYTHONHASHSEED").diagnosis("fail")
    pair.set_up("echo 0", "echo $PYTHONHASHSEED", remake='env.PYTHONHASHSEED = "0"').compare("pass")


@pytest.mark.parametrize(
    "newer, declared, verdict",
    [
        ("old.c", "", "inconclusive"),
        ("lib/rates.c", "", "inconclusive"),
        ("include/rates.h", "", "inconclusive"),
        ("lib/other.c", 'sources = ["lib"]', "inconclusive"),
        ("new.c", "", "pass"),
        ("lib/other.c", "", "pass"),
    ],
)
def test_an_original_that_is_older_than_its_own_source_proves_nothing(pair, newer, declared, verdict):
    pair.set_up("./old", "./new", declared)
    pair.write("old.c", '#include "rates.h"\n')
    for name in ("lib/rates.c", "lib/other.c", "include/rates.h", "new.c"):
        pair.write(name, "")
    for name, sources in (("old", b"\0rates.c\0"), ("new", b"")):
        (pair.root / name).write_bytes(Path("/bin/echo").read_bytes() + sources)
        (pair.root / name).chmod(0o755)
    later_s = (pair.root / "new").stat().st_mtime + 10
    for name in (newer, "new"):
        os.utime(pair.root / name, (later_s, later_s))
    assert (f"{newer} is newer than the original's old" in pair.diagnosis(verdict)) == (verdict != "pass")
