"""Each run of a plain program starts from the same state, in a folder of its own."""

import os
import resource
import shutil
import subprocess
import sys

import pytest
from program_pair import FIRST, RECORDED

from lastro.core.workspace import read_workspace
from lastro.lab.plain_programs import background_processes, folder_contents, run_folder, runner
from lastro.lab.plain_programs.reruns import run_program
from lastro.lab.plain_programs.runner import ProgramInput

DESTRUCTIVE_SCRIPT = """
cat data deep/er/file ro/file link; ls -A . deep ~ "$TMPDIR" ..
echo more >> data; echo x > link; mv deep moved; ln -s moved deep; chmod 0 ro/file; chmod 500 ro
mkdir -p new/folder; date > new/folder/file; touch ~/a "$TMPDIR/b" ../c; rm -f many/1
"""


def run(pair, engine="new", **given):
    return run_program(read_workspace(pair.root), engine, ProgramInput(**given))


@pytest.fixture(params=["small", "kept"])
def folder(request, pair, monkeypatch):
    """Each test runs with a folder that is made anew, and with one that is kept and restored."""
    if request.param == "kept":
        monkeypatch.setattr(run_folder, "SMALL_ENTRIES", 0)
    return pair


def test_a_run_changes_nothing_and_the_next_starts_alike(folder):
    for name in ("data", "deep/er/file", "ro/file", "many/1", "../outside"):
        folder.write(name, f"{name}\n")
    (folder.root / "link").symlink_to("../outside")
    folder.set_up("true", DESTRUCTIVE_SCRIPT)
    before = folder.tree()
    outputs = [run(folder).output for _ in range(3)]
    assert outputs[0].stdout.startswith(b"data\ndeep/er/file\nro/file\n../outside\n")
    assert len({each.stdout for each in outputs}) == 1 and {"data", "many/1", "link"} < outputs[2].files.keys()
    assert folder.tree() == before


def test_an_edit_of_the_workspace_reaches_the_next_run(folder):
    folder.set_up("true", "cat data/*")
    folder.write("data/a", "1")
    assert run(folder).output.stdout == b"1"
    stamp = (folder.root / "data/a").stat()
    folder.write("data/a", "2")
    os.utime(folder.root / "data/a", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    folder.write("data/b", "3")
    assert run(folder).output.stdout == b"23"
    (folder.root / "data/a").unlink()
    assert run(folder).output.stdout == b"3"


def test_a_scenarios_files_are_there_for_its_run_alone(folder):
    folder.write("data", "own\n")
    folder.set_up("true", "cat data in/* 2>/dev/null; ls")
    given = run(folder, files={"data": b"given\n", "in/put": b"deep\n"}).output
    assert given.stdout.startswith(b"given\ndeep\n") and not given.files
    assert run(folder).output.stdout.startswith(b"own\ndata\nlastro.toml\n")


def test_a_kept_folder_is_used_again_and_checked_after_a_long_rest(pair, monkeypatch):
    monkeypatch.setattr(run_folder, "SMALL_ENTRIES", 0)
    pair.write("data", "1")
    pair.set_up("true", "cat data; ls -i data >&2")
    assert run(pair).output.stderr == run(pair).output.stderr
    next(folder_contents.cache_folder().rglob("data")).unlink()
    monkeypatch.setattr(run_folder, "TRUSTED_S", -1)
    assert run(pair).output.stdout == b"1"


def test_the_kept_folders_of_a_workspace_that_is_gone_are_removed(pair, monkeypatch):
    monkeypatch.setattr(run_folder, "SMALL_ENTRIES", 0)
    run(pair.set_up("true", "true"))
    moved = pair.root.rename(pair.root.with_name("moved"))
    run_program(read_workspace(moved), "new", ProgramInput())
    assert len(list(folder_contents.cache_folder().iterdir())) == 1


def test_parallel_runs_do_not_see_each_other(pair):
    program = "cat > OUT.DAT; sleep 0.2; cat OUT.DAT"
    pair.set_up(program, program, setup={"input": ["case 1"]})
    assert pair.json("lab", "fuzz", "--original", "old", "--runs", 4, "--jobs", 2)["verdict"] == "pass"


def test_init_leaves_the_users_files_alone(pair):
    pair.write("ledger", "1\n")
    pair.write("old.sh", "echo 2 >> ledger; echo a > made; cat ledger")
    pair.json("init", "--original", "sh old.sh", "--remake", "sh -c 'rm ledger'")
    assert (pair.root / "ledger").read_text() == "1\n" and not (pair.root / "made").exists()


def test_the_remake_has_neither_the_originals_files_nor_any_recording(pair):
    for name in ("legacy/core.sh", "legacy/rates", "shared", "kept/events.jsonl"):
        pair.write(name, "echo a\n")
    pair.set_up("sh legacy/core.sh", "find . -type f | sort", 'sources = ["legacy"]', comparison=RECORDED)
    pair.replace("lastro.toml", '.sh"', '.sh legacy/rates"')
    pair.record()
    pair.json("lab", "run", FIRST, "--engine", "old")
    pair.start_history()
    expected = ["kept/events.jsonl", "lastro.toml", "legacy/rates", "new.sh", FIRST, "shared"]
    assert run(pair).output.stdout.decode().replace("./", "").split() == expected


@pytest.mark.parametrize("call", ["sh old.sh", 'sh "$OLD"', "sh alias"])
def test_a_remake_that_calls_the_original_fails_unless_it_is_given_it(pair, call):
    pair.set_up("echo a", call, remake=f'env.OLD = "{pair.root}/old.sh"')
    (pair.root / "alias").symlink_to(pair.root / "old.sh")
    assert "the remake crashed" in pair.diagnosis("fail")
    pair.replace("lastro.toml", 'like = "old"', 'like = "old"\nuses = "old.sh"')
    assert pair.compare("pass")["loosenings"] == ["the remake is given old.sh"]


def test_the_note_names_the_file_that_the_remake_lacked(pair):
    assert "lacks old.sh, which is the original's" in pair.set_up("echo a", "sh old.sh").diagnosis("fail")


def test_data_that_a_scenarios_arguments_name_is_in_both(pair):
    pair.write("legacy/rates", "19\n")
    pair.set_up('cat "$1"', 'cat "$1"', 'sources = "legacy"', setup={"arguments": ["legacy/rates"]}).compare("pass")


def test_a_scenario_gives_files_and_an_engine_has_variables(pair):
    pair.write("inputs/march", "3\n")
    setup = {"files": {"data/IN.DAT": "inputs/march"}}
    program = 'cat data/IN.DAT; echo "$TZ $MINE"'
    pair.set_up(program, program, 'env = { TZ = "UTC", MINE = "a" }', comparison=RECORDED, setup=setup).record()
    assert run(pair, "old", files={"data/IN.DAT": b"3\n"}).output.stdout == b"3\nUTC a\n"
    pair.compare("pass")
    pair.replace("lastro.toml", 'like = "old"', 'like = "old"\nenv.MINE = "b"')
    assert "'UTC b' in the remake" in pair.diagnosis("fail")
    pair.write("inputs/march", "4\n")
    assert "have changed since it was recorded" in pair.diagnosis("inconclusive")


def test_paths_that_lead_out_of_the_workspace_or_back_into_it_reach_copies(pair):
    pair.write("../legacy/old.sh", ". ../legacy/lib.sh; echo b >> ../legacy/lib.sh")
    pair.write("../legacy/lib.sh", "echo a\n")
    pair.set_up("", 'echo a; echo x > "$(dirname "$0")/made"', 'sources = "../legacy"')
    pair.replace("lastro.toml", "sh old.sh", "sh ../legacy/old.sh")
    pair.replace("lastro.toml", '"sh new.sh"', f'["sh", "{pair.root}/new.sh"]')
    assert [list(run(pair, side).output.files) for side in ("old", "new")] == [["../legacy/lib.sh"], ["made"]]
    assert (pair.root / "../legacy/lib.sh").read_text() == "echo a\n" and not (pair.root / "made").exists()


def test_a_named_file_outside_every_copy_makes_the_run_inconclusive(pair):
    pair.set_up('echo a > "$1"; echo a', "echo a", setup={"arguments": [str(pair.root.parent / "out")]})
    assert "outside its own folder" in pair.diagnosis("inconclusive")


def test_an_environment_is_copied_only_if_the_program_names_it(pair):
    pair.write(".venv/pyvenv.cfg", "")
    pair.write("big/data", "")
    assert run(pair.set_up("", "ls -A", 'exclude = "big"')).output.stdout == b"lastro.toml\nnew.sh\nscenarios\n"
    assert run(pair.set_up("", "ls .venv")).output.stdout == b"pyvenv.cfg\n"


def test_a_link_that_leads_round_in_a_circle_is_left_out(pair):
    (pair.root / "up").symlink_to("..")
    (pair.root / "self").symlink_to("self")
    assert b"up" not in run(pair.set_up("", "ls")).output.stdout


@pytest.mark.parametrize(
    "module, limit, program, words",
    [
        (run_folder, "WRITTEN_FILES_MAX", "touch a b c d e f", "more than 5 files"),
        (run_folder, "WRITTEN_BYTES_MAX", "seq 9 > a", "MiB of files"),
        (runner, "PRINTED_BYTES_MAX", "seq 9 >&2", "printed more than"),
    ],
)
def test_too_much_output_is_inconclusive(pair, monkeypatch, module, limit, program, words):
    monkeypatch.setattr(module, limit, 5)
    assert words in pair.set_up(program, program).diagnosis("inconclusive")


def test_too_large_a_workspace_is_refused(pair, monkeypatch):
    monkeypatch.setattr(folder_contents, "ENTRIES_MAX", 2)
    assert "`exclude`" in pair.set_up("echo a", "echo a").compare("bad_input")["error"]["message"]


def test_a_process_that_only_one_side_leaves_running_is_a_difference(pair, monkeypatch):
    monkeypatch.setattr(background_processes, "BACKGROUND_S", 0.2)
    assert "only the remake left a process running" in pair.set_up("echo a", "echo a; sleep 600 &").diagnosis("fail")


def test_work_that_both_sides_leave_undone_is_no_evidence(pair, monkeypatch):
    monkeypatch.setattr(background_processes, "BACKGROUND_S", 0.2)
    programs = [f"echo a; (sleep 600; echo {late} > out) &" for late in "xy"]
    assert 'ignore = ["background"]' in pair.set_up(*programs).diagnosis("inconclusive")
    assert "left running" in pair.set_up(*programs, 'ignore = "background"').compare("pass")["loosenings"][0]


def test_a_full_disk_leaves_no_recording(pair, monkeypatch):
    pair.set_up("echo a > f", "true", comparison=RECORDED)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(1, 1, 0))
    assert "is full" in pair.json("lab", "record", status=3)["recordings"][0]["problem"]
    assert not (pair.root / "recordings").exists()


def test_a_limit_on_file_size_that_the_program_ignores_leaves_no_recording(pair):
    pair.set_up("trap '' XFSZ; seq 99999 > f 2>/dev/null; exit 0", "true", comparison=RECORDED)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "lastro", "lab", "record"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**16, 2**16)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "cut short" in done.stdout) == (3, True)


def test_what_a_daemon_writes_just_after_the_program_is_compared(pair, need):
    need("setsid")
    pair.set_up("echo a", "echo a; setsid sh -c 'sleep 0.3; echo junk > late' > /dev/null 2>&1 &")
    assert "file[late]" in pair.diagnosis("fail")


def test_wine_leaves_nothing_of_its_own_in_a_run(pair, need, monkeypatch, tmp_path):
    need("wine")
    monkeypatch.setenv("WINEPREFIX", str(tmp_path / "prefix"))
    monkeypatch.delenv("WINEDEBUG", raising=False)
    quiet = os.environ | {"WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=d"}
    for command in (["wine", "wineboot"], ["wineserver", "--wait"]):
        subprocess.run(command, env=quiet, stderr=subprocess.DEVNULL, check=True)
    try:
        pair.set_up("wine cmd.exe /c echo a", r"printf 'a\r\n'").compare("pass")
    finally:
        subprocess.run(["wineserver", "--kill"])


@pytest.mark.parametrize(
    "remake, verdict",
    [
        ("touch out", "fail"),
        ("printf 1 | dd of=out conv=notrunc 2> /dev/null", "fail"),
        ("cp out tmp; mv tmp out", "fail"),
        ("seq 3 > out", "pass"),
    ],
)
def test_a_file_from_an_earlier_run_does_not_pass_for_the_remakes_work(pair, remake, verdict):
    # The list must be there, and is sorted already, so both leave it as it is.
    start = "test -s list || exit; sort -o list list; "
    pair.write("list", "a\nb\n")
    pair.set_up(f"{start}seq 3 > out", start + remake, comparison=RECORDED).record()
    pair.write("out", "1\n2\n3\n")
    assert ("left from before the run" in pair.diagnosis(verdict)) == (verdict == "fail")


def test_a_file_that_was_not_there_for_the_original_is_named_as_a_cause(pair):
    pair.set_up("echo a >> ledger", "echo a >> ledger # new", comparison=RECORDED).record()
    pair.write("ledger", "older\n")
    assert "ledger is in the workspace, and was not when the original ran" in pair.diagnosis("fail")
