"""A session's trace. Each line is written before the next command starts, so a crash loses none."""

import datetime
import json
from pathlib import Path
from typing import Any

FORMAT = 1
TRACES_KEPT = 20
LINE_BYTES_MAX = 2**20


class SessionTrace:
    """A JSON Lines file of commands and results. Starting one removes the oldest in its folder."""

    def __init__(self, folder: Path) -> None:
        for old in sorted(folder.glob("trace-*.jsonl"))[: 1 - TRACES_KEPT]:
            old.unlink(missing_ok=True)
        self.path = folder / f"trace-{datetime.datetime.now(datetime.UTC):%Y%m%d-%H%M%S-%f}.jsonl"

    def begin(self, **identity: Any) -> None:
        self.write("header", format=FORMAT, **identity)

    def write(self, event: str, **fields: Any) -> None:
        line = json.dumps({"event": event, **fields})
        if len(line) > LINE_BYTES_MAX:
            line = json.dumps({"event": event, "left_out_bytes": len(line)})
        with self.path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")
