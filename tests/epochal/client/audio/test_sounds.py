import os
import subprocess
import sys
import time

import numpy as np
import pygame
import pytest

from epochal.client.audio.sounds import SOUND_SPECS, AudioDevice, SilentAudio, Sound, samples
from epochal.client.audio.waves import RATE_HZ

FULL_SCALE = 32767


class Clock:
    now_s = 0.0

    def __call__(self):
        return self.now_s


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def speaker(monkeypatch, clock):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    opened = AudioDevice(clock)
    yield opened
    opened.close()


def playing():
    return sum(pygame.mixer.Channel(number).get_busy() for number in range(pygame.mixer.get_num_channels()))


@pytest.mark.parametrize("sound", Sound)
def test_a_sound_is_short_and_audible_and_neither_clicks_nor_clips(sound):
    wave = samples(sound)[:, 0] / FULL_SCALE
    assert 0.03 < len(wave) / RATE_HZ < 3.5
    assert 0.1 < np.abs(wave).max() < 0.5
    assert np.abs(wave[:4]).max() < 0.002 and np.abs(wave[-40:]).max() < 0.002
    assert abs(wave.mean()) < 0.002


def test_the_takes_of_a_battle_sound_differ():
    assert not np.array_equal(samples(Sound.CLASH, 0), samples(Sound.CLASH, 1))


def test_a_sound_rests_before_it_starts_again(speaker, clock):
    for _ in range(1000):
        speaker.play(Sound.COLLAPSE)
    assert playing() == 1
    clock.now_s += SOUND_SPECS[Sound.COLLAPSE].cooldown_s
    speaker.play(Sound.COLLAPSE)
    assert playing() == 2


def test_a_battle_leaves_room_for_an_alert(speaker, clock):
    for _ in range(100):
        clock.now_s += 10
        speaker.play(Sound.COLLAPSE)
    speaker.play(Sound.ALERT)
    assert pygame.mixer.Channel(0).get_sound().get_raw() == samples(Sound.ALERT).tobytes()


def test_what_reaches_the_device_has_the_volume_and_the_side_asked_for(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tmp_path / "heard.raw"))
    speaker = AudioDevice()
    speaker.volume = 0.625
    speaker.play(Sound.ALERT, volume=0.8, pan=-1)
    deadline_s = time.monotonic() + 20
    while playing() and time.monotonic() < deadline_s:
        time.sleep(0.02)
    speaker.close()
    heard = np.fromfile(tmp_path / "heard.raw", np.int16).reshape(-1, 2)
    left, right = np.abs(heard[-RATE_HZ // 2 :]).max(axis=0)
    assert left == pytest.approx(SOUND_SPECS[Sound.ALERT].peak * FULL_SCALE / 2, rel=0.05)
    assert right == 0


@pytest.mark.parametrize("driver", ["alsa", "none-such"])
def test_without_a_device_nothing_is_heard_or_printed(driver):
    program = (
        "from epochal.client.audio.sounds import Sound, AudioDevice\n"
        "speaker = AudioDevice(); speaker.play(Sound.ALERT); print(speaker.is_open); speaker.close()"
    )
    settings = {"SDL_AUDIODRIVER": driver, "AUDIODEV": "none-such", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    ran = subprocess.run([sys.executable, "-c", program], env=os.environ | settings, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "False\n", "")


def test_silence_and_a_closed_speaker_leave_the_device_shut(speaker):
    speaker.close()
    for quiet in speaker, SilentAudio():
        quiet.play(Sound.CLICK)
        quiet.close()
    assert pygame.mixer.get_init() is None
