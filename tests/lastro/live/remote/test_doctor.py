"""Each of the doctor's checks passes where it should, and fails with a remedy where it should."""

import sys

import pytest

from lastro.live import doctor

WINDOW = "[launch.window]\nsize = [320, 200]"


def by_name(answer):
    return {check["name"]: check for check in answer["checks"]}


def verdicts(answer):
    return {name: check["verdict"] for name, check in by_name(answer).items()}


def test_a_sound_machine_and_program_pass(example_game):
    answer = example_game.live("doctor", "ferry")
    assert verdicts(answer) == dict.fromkeys(["frida", "desktop", "privileges", "build", "launch"], "pass")
    assert "with the tuning 'retail'" in by_name(answer)["launch"]["saw"]
    example_game.wait_until_none_is_left()


def test_a_real_screenshot_is_verified(example_game, need):
    need("Xvfb"), need("/usr/games/7kaa")
    check = by_name(example_game.live("doctor", "seven-kingdoms", "--display", "virtual"))["screenshot"]
    assert check["saw"] == "a verified picture of 800x600 pixels"


def test_a_program_that_shows_no_window_fails_the_screenshot(example_game, need):
    need("Xvfb")
    checks = by_name(example_game.live("doctor", example_game.extend(WINDOW), "--display", "virtual", status=1))
    assert checks["launch"]["verdict"] == "pass"
    assert checks["screenshot"]["saw"] == "the program has no window"
    assert "start it with a display" in checks["screenshot"]["remedy"]


def test_an_unknown_build_is_not_launched(example_game):
    with example_game.program.open("ab") as program:
        program.write(b"patched")
    done = example_game.lastro("live", "doctor", example_game.extend(WINDOW))
    assert done.returncode == 1
    assert f"FAIL build: {example_game.program}: is not a build" in done.stdout
    assert "\n  check the addresses with `lastro binary`" in done.stdout
    assert "INCONCLUSIVE screenshot: not tried\n  fix the check 'build' first" in done.stdout


def test_a_program_that_never_gets_ready_fails_the_launch(example_game):
    never_ready = example_game.extend('guards = { ready = "False" }\nlaunch = { timeout_s = 0.5 }')
    assert "guards.ready" in by_name(example_game.live("doctor", never_ready, status=1))["launch"]["remedy"]
    example_game.wait_until_none_is_left()


def test_a_bare_machine_is_told_what_to_install(monkeypatch, tmp_path):
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    monkeypatch.setitem(sys.modules, "frida", None)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    answer = doctor.doctor(None)
    assert answer["verdict"] == "fail"
    assert "pip install -e '.[live]'" in by_name(answer)["frida"]["remedy"]
    assert "install Xvfb" in by_name(answer)["desktop"]["remedy"]


@pytest.mark.parametrize(
    ("scope", "capabilities", "verdict", "remedy"),
    [
        (0, "0", "pass", None),
        (1, "0", "pass", "for `attach`"),
        (2, "fff7ffff", "fail", "sysctl kernel.yama.ptrace_scope=0"),
        (2, "80000", "pass", None),
        (3, "80000", "fail", "restart the machine"),
    ],
)
def test_privileges_follow_the_kernels_scope(monkeypatch, tmp_path, scope, capabilities, verdict, remedy):
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    for name, text in (("PTRACE_SCOPE", f"{scope}\n"), ("OWN_STATUS", f"CapPrm:\t0\nCapEff:\t{capabilities}\n")):
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(doctor, name, tmp_path / name)
    check = by_name(doctor.doctor(None))["privileges"]
    assert check["verdict"] == verdict
    assert remedy in check["remedy"] if remedy else check["remedy"] is None
