"""The guided first game, played by doing what each lesson says."""

from client_driver import ClientDriver

from epochal.client.host import messages


def test_the_lessons_lead_to_a_victory_and_a_save_goes_on_with_them(tmp_path):
    client = ClientDriver(tmp_path)
    client.connection.send(messages.StartGame("first game"))
    client.wait(0.1)

    def after(title):
        """Lets the game run until the lesson with this title is shown."""
        for _ in range(100):
            client.wait(0.1)
            if client.control("title").text == title:
                return
            client.match.run_to(client.match.tick + 40)
        raise AssertionError(f"{title!r} never came; the lesson is {client.control('title').text!r}")

    def click_subject(**how):
        client.press("show")
        client.click(*client.session.camera.focus, **how)

    def press_lit_button(**how):
        [lit] = [each for each in client.app.hud.drawn() if each.form == "commands" and each.state.checked]
        client.press(lit.name, **how)

    after("Select")
    client.select_all()
    after("Gather food")
    click_subject(button=3)
    after("Train citizens")
    click_subject()
    press_lit_button()
    after("Gather wood")
    client.press("gatherers_1")
    click_subject(button=3)
    for title, place in (("Build", (21, 22)), ("Build again", (22, 19))):
        after(title)
        client.match.run_to(client.match.tick + 600)
        press_lit_button()
        client.click(*place)
    after("Advance")
    client.key("F4", "Shift+F4")
    client.wait(0.1)
    assert client.control("title").text == "Advance"
    click_subject()
    press_lit_button()
    after("Know your enemy")
    click_subject()
    after("Train the counter")
    assert client.control("threat_1").text == "Spearman"
    click_subject()
    press_lit_button(held=["Shift"])
    after("Attack")
    client.press("army")
    click_subject(button=3, held=["Ctrl"])
    after("Win")
    click_subject(button=3)
    client.match.run_to(client.match.tick + 1200)
    client.wait(0.1)
    assert client.session.ended.is_won


def test_lessons_can_be_skipped_and_closed(tmp_path):
    client = ClientDriver(tmp_path)
    client.connection.send(messages.StartGame("first game"))
    client.wait(0.1)
    client.press("skip")
    assert client.control("number").text == "2 of 11"
    client.press("end")
    assert "lesson" not in client.forms
