"""The real relay around a mock of `perform`, which notes each request in a file beside `sys.argv[1]`."""

import json
import os
import sys
from pathlib import Path

from lastro.core.errors import BadInputError, EngineError
from lastro.live.remote.relay import serve


def note(**facts):
    with Path(sys.argv[1]).open("a") as notes:
        print(json.dumps({"pid": os.getpid(), **facts}), file=notes)


def perform(request, stop):
    note(request=request if len(str(request)) < 1000 else "long")
    print("chatter on stdout, which is not part of the answer")
    if stop.wait(request.get("wait_s", 0)):
        note(stopped=True)
    match request.get("fail"):
        case "bad_input":
            raise BadInputError("is not a number; write 4", ("commands", 2), "ferry.toml")
        case "engine":
            raise EngineError("it crashed\nThe end of its output: é")
        case "bug":
            raise ZeroDivisionError("a bug")
    return {"echo": request, "arguments": sys.argv[2:]}


serve(perform)
