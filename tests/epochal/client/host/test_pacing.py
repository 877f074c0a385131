"""The host's pace: which ticks get a scene, and which an autosave."""

from epochal.client.host.pacing import AUTOSAVE_DELAY_MAX_S, AUTOSAVE_NOTICE_S, SCENE_DELAY_MAX_S, Pacer


class TimedHost:
    """A host whose work only takes time."""

    is_running, speed = True, 1.5

    def __init__(self):
        self.now_s, self.step_s, self.done, self.prepared_s = 0.0, 0.0, [], []

    def step(self):
        self.now_s += self.step_s

    def report(self):
        self.now_s += 0.008
        self.done[-1] += "scene"
        return True

    def prepare_autosave(self):
        self.prepared_s.append(self.now_s)

    def begin_autosave(self):
        self.done[-1] += "save"


def play(steps_s, autosave_every_s=1000):
    host = TimedHost()
    pacer = Pacer(host, lambda: host.now_s, autosave_every_s)
    for host.step_s in steps_s:
        host.now_s += pacer.wait_s
        host.done.append("")
        pacer.step()
    return host.done


def test_quick_ticks_each_have_a_scene():
    assert set(play([0.01] * 100)[1:]) == {"scene"}


def test_the_scene_of_a_slow_tick_waits_for_the_next():
    assert play([0.01] * 5 + [0.025, 0.01])[-3:] == ["scene", "", "scene"]


def test_a_scene_that_has_waited_takes_the_quicker_of_two_slow_ticks():
    assert play([0.01] * 5 + [0.03, 0.02] * 6)[5:] == ["", "scene"] * 6


def test_a_game_that_is_always_slow_is_still_shown_and_saved():
    done = play([0.05] * 100, autosave_every_s=1)
    assert done.count("scene") >= 100 * 0.05 / (2 * SCENE_DELAY_MAX_S)
    assert done.index("save") * 0.05 <= 1 + AUTOSAVE_DELAY_MAX_S


def test_an_autosave_takes_the_place_of_a_scene_in_a_quick_tick():
    done = play([0.01] * 25 + [0.03] * 10 + [0.01] * 5, autosave_every_s=1)
    assert done.index("save") == 35


def test_the_memory_for_each_autosave_is_reserved_once_and_ahead():
    host = TimedHost()
    pacer = Pacer(host, lambda: host.now_s, 20)
    for host.now_s in range(41):
        host.done.append("")
        pacer.report_or_save()
    assert [second for second, done in enumerate(host.done) if done == "save"] == [20, 40]
    assert host.prepared_s == [20 - AUTOSAVE_NOTICE_S, 40 - AUTOSAVE_NOTICE_S]
