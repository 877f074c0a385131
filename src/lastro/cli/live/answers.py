"""The answers of `lastro live` as plain lines, which cost an agent the fewest tokens."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from lastro.core.names import abridge, counted

Answer = dict[str, Any]
LIKELY_POINTERS = range(2**46, 2**47)
"""Where Linux puts the memory of a 64-bit process. Such a number is shown in hexadecimal."""


def footer_lines(answer: Answer) -> Iterator[str]:
    if answer.get("reason"):
        yield f"INCONCLUSIVE {answer['reason']}"
    if pace_s := answer.get("pace_s"):
        yield f"By its own clock, these ticks took {pace_s:g} s each. To measure this screen, set clock.tick_s to that."
    if outdated := answer.get("outdated"):
        yield f"The session still has the profile's old {' and '.join(outdated)}; stop it and start again for the new."
    if "sha256" in answer:
        moment = f"; tick {answer['tick']}, {answer['time_s']:g} s" if "tick" in answer else ""
        build = f"build {answer['build']} ({answer['sha256'][:12]})"
        yield f"{answer['profile']}, {build}, tuning {answer['tuning'] or 'unknown'}{moment}"


def status_lines(answer: Answer) -> Iterator[str]:
    modal = {True: "yes", False: "no", None: "unknown"}[answer["modal"]]
    yield f"Process {answer['pid']} is paused. Lease: {answer['holder'] or 'free'}. Modal screen: {modal}."
    for label, names in (("scan", answer["values"]), ("call", answer["functions"])):
        if names:
            yield f"{label}: {', '.join(names)}"
    proof = {name: word for word in ("proved", "unproved") for name in answer.get(word, ())}
    yield from _columns([[f"inject {usage}", proof.get(name, "set-up")] for name, usage in answer["usage"].items()])
    yield from _stale_proof_lines(answer)


def injection_lines(answer: Answer) -> Iterator[str]:
    if answer["value"] is not None:
        yield from value_lines(answer["value"])
    if "proved" in answer:
        yield f"Sent {answer['command']}" + ("." if answer["proved"] else ", which is unproved on this build.")
    yield from _stale_proof_lines(answer)


def _stale_proof_lines(answer: Answer) -> Iterator[str]:
    stale = answer.get("stale", {})
    for reason in dict.fromkeys(stale.values()):
        names = abridge([name for name in stale if stale[name] == reason])
        yield f"Run `lastro live prove` again for {names}: {reason}."


def value_lines(read: Any) -> Iterator[str]:
    """A record, or a list of records with the same fields, is shown as a table."""
    rows = [read] if isinstance(read, dict) else read
    if isinstance(rows, list) and rows and all(isinstance(row, dict) and row.keys() == rows[0].keys() for row in rows):
        yield from _columns([list(rows[0]), *([_cell(name, each) for name, each in row.items()] for row in rows)])
    else:
        yield _cell("", read)


def candidate_lines(answer: Answer) -> Iterator[str]:
    rows = [[f"{answer['type']}({each['place']})", _cell("", each["value"])] for each in answer["candidates"]]
    yield from _columns(rows)
    end = answer["skip"] + len(rows)
    shown = f", of which {len(rows)} are shown" if len(rows) < answer["count"] else ""
    shown += f"; `find --skip {end}` lists more" if end < answer["count"] else ""
    yield f"{counted(answer['count'], 'candidate')} after {counted(answer['scans'], 'scan')}{shown}"
    if not answer["count"]:
        yield f"The next `find` starts a new search. This one was for {answer['type']}; --type chooses another."
        if answer["is_globals"]:
            yield "It may be on the heap or the stack: leave out --globals."


def call_count_lines(answer: Answer) -> Iterator[str]:
    for title, rows in (("import", answer["imports"]), ("function", answer["functions"])):
        if rows:
            yield from _columns([[title, "per tick", "called from"], *map(_call_count_cells, rows)])
            yield ""
    if suggestion := answer["suggestion"]:
        loop, tick = suggestion["loop"], suggestion["tick"]
        yield f"The main loop is probably {loop['name']}, at {loop['address']:#x}."
        if tick:
            yield f'The tick function is probably {tick["name"]}: clock.hook = "base + {tick["address"]:#x}"'
        else:
            yield "No one function does most of a tick's work, so keep the clock as it is."


def _call_count_cells(row: Answer) -> list[str]:
    rate = "once" if row["is_once"] else f"{'over ' * row['is_more']}{row['per_tick']:g}"
    return [row["name"], rate, abridge([each["name"] or "unknown" for each in row["callers"]])]


def writer_lines(answer: Answer) -> Iterator[str]:
    if not answer["writers"]:
        yield "Nothing wrote there. Watch for more --ticks, or make it change with --key."
        return
    rows = [["address", "in", "times", "last value", "instruction"]]
    for each in answer["writers"]:
        registers = "".join(f", {name} = {value:#x}" for name, value in each["registers"].items())
        text = f"a library, in {each['text'] or 'an unknown call'}" if each["is_in_library"] else each["text"]
        address = "" if each["address"] is None else hex(each["address"])
        rows.append([address, each["name"] or "", str(each["count"]), _cell("", each["value"]), text + registers])
    yield from _columns(rows)


def proof_lines(answer: Answer) -> Iterator[str]:
    outcomes = answer["commands"]
    yield from _columns(
        [[each["verdict"].upper(), name, each["reason"] or _describe_effect(each)] for name, each in outcomes.items()]
    )
    yield f"{len(answer['proved'])} of {counted(len(outcomes), 'command')} proved, as recorded in {answer['record']}"


def doctor_lines(answer: Answer) -> Iterator[str]:
    for check in answer["checks"]:
        yield f"{check['verdict'].upper()} {check['name']}: {check['saw']}"
        if check.get("remedy"):
            yield f"  {check['remedy']}"


def _describe_effect(outcome: Answer) -> str:
    before, after = (_cell("", outcome[key])[:40] for key in ("before", "after"))
    return f"{before} became {after} in {counted(outcome['effect_at_tick'], 'tick')}"


def _cell(name: str, read: Any) -> str:
    if isinstance(read, int) and (name == "this" or read in LIKELY_POINTERS):
        return hex(read)
    return f"{read:.7g}" if isinstance(read, float) else read if isinstance(read, str) else json.dumps(read)


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
