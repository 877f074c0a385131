"""The answers of `lastro live`, as plain lines."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from lastro.core.names import counted, some

Answer = dict[str, Any]


def footer(answer: Answer) -> Iterator[str]:
    if answer.get("reason"):
        yield f"INCONCLUSIVE {answer['reason']}"
    if "sha256" in answer:
        moment = f"; tick {answer['tick']}, {answer['time_s']:g} s" if "tick" in answer else ""
        build = f"build {answer['build']} ({answer['sha256'][:12]})"
        yield f"{answer['profile']}, {build}, tuning {answer['tuning'] or 'unknown'}{moment}"


def status(answer: Answer) -> Iterator[str]:
    modal = {True: "yes", False: "no", None: "unknown"}[answer["modal"]]
    yield f"Process {answer['pid']} is held. Lease: {answer['holder'] or 'free'}. Modal screen: {modal}."
    for label, names in (("scan", answer["values"]), ("call", answer["functions"])):
        if names:
            yield f"{label}: {', '.join(names)}"
    standing = {name: word for word in ("proved", "unproved") for name in answer.get(word, ())}
    yield from _columns([[f"inject {usage}", standing.get(name, "set-up")] for name, usage in answer["usage"].items()])
    yield from _stale(answer)


def injected(answer: Answer) -> Iterator[str]:
    if answer["value"] is not None:
        yield from value(answer["value"])
    if "proved" in answer:
        yield f"Sent {answer['command']}" + ("." if answer["proved"] else ", which is unproved on this build.")
    yield from _stale(answer)


def _stale(answer: Answer) -> Iterator[str]:
    stale = answer.get("stale", {})
    for reason in dict.fromkeys(stale.values()):
        yield f"Run `lastro live prove` again for {some([name for name in stale if stale[name] == reason])}: {reason}."


def value(read: Any) -> Iterator[str]:
    """Records make a table."""
    rows = [read] if isinstance(read, dict) else read
    if isinstance(rows, list) and rows and all(isinstance(row, dict) and row.keys() == rows[0].keys() for row in rows):
        yield from _columns([list(rows[0]), *([_cell(name, each) for name, each in row.items()] for row in rows)])
    else:
        yield _cell("", read)


def found(answer: Answer) -> Iterator[str]:
    rows = [[f"{answer['type']}({each['place']})", _cell("", each["value"])] for each in answer["candidates"]]
    yield from _columns(rows)
    shown = f", of which {len(rows)} are shown" if len(rows) < answer["count"] else ""
    yield f"{counted(answer['count'], 'place')} after {counted(answer['scans'], 'scan')}{shown}"
    if not rows:
        yield f"The next scan starts again. This one was for {answer['type']}, and --type chooses another."


def proved(answer: Answer) -> Iterator[str]:
    outcomes = answer["commands"]
    yield from _columns(
        [[each["verdict"].upper(), name, each["reason"] or _seen(each)] for name, each in outcomes.items()]
    )
    yield f"{len(answer['proved'])} of {counted(len(outcomes), 'command')} proved, as recorded in {answer['record']}"


def checks(answer: Answer) -> Iterator[str]:
    for check in answer["checks"]:
        yield f"{check['verdict'].upper()} {check['name']}: {check['saw']}"
        if check.get("remedy"):
            yield f"  {check['remedy']}"


def _seen(outcome: Answer) -> str:
    before, after = (_cell("", outcome[key])[:40] for key in ("before", "after"))
    return f"{before} became {after} in {counted(outcome['effect_at_tick'], 'tick')}"


def _cell(name: str, read: Any) -> str:
    if name == "this" and isinstance(read, int):
        return hex(read)
    return f"{read:.7g}" if isinstance(read, float) else read if isinstance(read, str) else json.dumps(read)


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
