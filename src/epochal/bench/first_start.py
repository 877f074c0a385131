"""Starts the client as `epochal` does, but draws off the screen. It prints a line at the menu and one when compiled."""

import sys
import time
from contextlib import closing
from pathlib import Path

from epochal.client.app import App
from epochal.client.compositor import Stage
from epochal.client.host.connections import ProcessConnection
from epochal.client.render.context import headless_context, offscreen
from epochal.client.window import WAITING_FRAMES_PER_S

SIZE = (1280, 720)


def main(folder: Path) -> None:
    stage, target = Stage(context := headless_context()), offscreen(context, SIZE)
    with closing(ProcessConnection(folder)) as connection:
        app = App(connection, SIZE, folder)
        stage.draw(app, target)
        context.finish()
        sys.stdout.write("menu\n")
        sys.stdout.flush()
        while not connection.is_prepared:
            time.sleep(1 / WAITING_FRAMES_PER_S)
            app.update(1 / WAITING_FRAMES_PER_S)
            stage.draw(app, target)
        sys.stdout.write("compiled\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
