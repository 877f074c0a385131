"""How much of a stream a plain program took in. One that refuses its input, or never reads it, was not tested."""

import re
from contextlib import closing
from dataclasses import replace

from lastro.lab.fuzz.oracles import STREAM_FILE, Trial, advice_of
from lastro.lab.fuzz.streams import Command, Stream
from lastro.lab.plain_programs.crashes import describe_crash
from lastro.lab.plain_programs.engine import BatchEngine
from lastro.lab.plain_programs.interface import PlainRun
from lastro.lab.plain_programs.output_layout import FAILURE, LINE
from lastro.lab.program_output import Output
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Experiment, Options, bind


def count_uptake(trial: Trial, engine: LoadedEngine, output: Output | None) -> Trial:
    """Moves the commands that the program did not take from accepted to refused. `output` is what it left."""
    commands = trial.stream.commands
    if trial.faults or not (output and commands and isinstance(engine.engine, BatchEngine)):
        return trial
    if crash := describe_crash(output):
        taken, doubt = 0, f"crashed: {crash}"
    elif output.input_unread:
        taken, doubt = 0, "never read its input; put {input} in its command where it takes a file's name"
    else:
        taken, doubt = _taken(engine.engine, _baseline(trial.stream, engine), output, len(commands))
    spare = len(commands) - taken
    for verb, count in list(trial.coverage.accepted.items()):
        moved = min(count, spare)
        trial.coverage.accepted[verb] -= moved
        trial.coverage.refused[verb] += moved
        spare -= moved
    return replace(
        trial,
        answer=replace(output, stderr=b"").digest(),
        doubt=trial.doubt or (None if taken else f"{engine.description.name} {doubt}"),
    )


def malformed_commands(stream: Stream, engine: LoadedEngine) -> list[Command]:
    """Those whose lines look like none of the setup's, where no `input` is declared. Few programs survive these."""
    if not isinstance(engine.engine, BatchEngine) or engine.engine.writer.is_declared:
        return []
    advised = advice_of(_bind_setup(stream, engine)).command
    shapes = [each["pattern"] for each in advised["properties"]["line"]["anyOf"]] if advised else []
    return [each for each in stream.commands if not any(re.fullmatch(shape, each["line"]) for shape in shapes)]


def _taken(program: BatchEngine, baseline: Output, output: Output, count: int) -> tuple[int, str]:
    """The number of commands that it took, as far as its output shows, and what it did if that is none."""
    if (output.stdout, output.files) == (baseline.stdout, baseline.files):
        return 0, "did the same as without the generated input, so it refused or ignored all of it"
    before, after = program.reader.read(baseline), program.reader.read(output)
    kinds = [kind for kind in after if kind not in (LINE, FAILURE)]
    records = min(max(sum(len(after[kind]) - len(before[kind]) for kind in kinds), 0), count)
    if output.status:
        return records, f"ended with status {output.status}; declare its `input`, so that it is given what it accepts"
    complaints = max(len(after[LINE]) - len(before[LINE]), 0) if kinds else 0
    return max(records, count - complaints), "printed no record for the generated input; declare its `input`"


def _baseline(stream: Stream, engine: LoadedEngine) -> Output:
    """What the program does with the setup and no command."""
    with closing(_bind_setup(stream, engine).start(())) as run:
        run.step(())
        output = run.output() if isinstance(run, PlainRun) else None
    assert output
    return output


def _bind_setup(stream: Stream, engine: LoadedEngine) -> Experiment:
    return bind(replace(stream, tuning="", commands=(), checks={}).scenario(), STREAM_FILE, engine, Options(None))
