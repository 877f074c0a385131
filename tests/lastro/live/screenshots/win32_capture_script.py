"""Run by a Windows Python: photographs real windows of its own, and prints each problem as JSON."""

import io
import json
import os
import time
import tkinter

from PIL import Image

from lastro.live.screenshots.capture import WindowCapture
from lastro.live.screenshots.displays import has_desktop

SIZE = 240, 160
capture = WindowCapture(os.getpid(), {}, SIZE)
seen = {"desktop": has_desktop()}


def take(name, time_s):
    for _ in range(10):
        program.update()
        time.sleep(0.05)
    shot = capture.take(time_s, patience_s=0)
    seen[name] = shot.problem
    return shot


program = tkinter.Tk()
program.withdraw()
take("absent", 0)
program.geometry("240x160+100+100")
canvas = tkinter.Canvas(program, background="white", highlightthickness=0)
canvas.pack(fill="both", expand=True)
program.deiconify()
take("blank", 0)
canvas.create_rectangle(20, 30, 60, 70, fill="#ff0000", width=0)
picture = Image.open(io.BytesIO(take("good", 1).png))
seen["square"] = picture.getchannel("G").point(lambda green: 255 - green).getbbox()
take("stale", 2)
mail = tkinter.Toplevel(program, background="blue")
mail.title("Mail")
mail.geometry("150x60+150+170")
mail.attributes("-topmost", True)
take("covered", 1)
mail.attributes("-alpha", 0)
take("under a clear window", 1)
mail.destroy()
take("uncovered", 1)
program.geometry("+-100+100")
take("off screen", 1)
program.geometry("300x160+100+100")
take("resized", 1)
program.iconify()
take("minimised", 1)
print(json.dumps(seen))
