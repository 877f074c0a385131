"""Estimates how much of a stream a plain program consumed. One that refuses or never reads its input was not tested."""

import re
from contextlib import closing
from dataclasses import replace

from lastro.lab.fuzz.oracles import STREAM_FILE, StreamResult
from lastro.lab.fuzz.streams import Command, CommandStream
from lastro.lab.generators.command_shapes import ANY_VERB
from lastro.lab.generators.similar_lines import SAMPLED_CHARACTERS_MAX
from lastro.lab.plain_programs.crashes import describe_crash, describe_refusal
from lastro.lab.plain_programs.engine import PlainProgramEngine, PlainProgramPlan
from lastro.lab.plain_programs.interface import PlainRun
from lastro.lab.plain_programs.output_layout import FAILURE, LINE
from lastro.lab.program_output import ProgramOutput
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Experiment, RunOptions, bind_scenario


def count_consumed_input(trial: StreamResult, engine: LoadedEngine, output: ProgramOutput | None) -> StreamResult:
    """Recounts the commands that the program did not consume as refused. `output` is the output of the stream's run."""
    commands = trial.stream.commands
    if trial.faults or not (output and isinstance(engine.engine, PlainProgramEngine)):
        return trial
    if not commands:
        return _count_records(trial, output)
    if crash := describe_crash(output):
        consumed, doubt = 0, f"crashed: {crash}"
    elif output.responses is not None:
        # A service that answers 404 or 422 has still been tested, unless it answers nothing else.
        is_served = not all(each.is_error for each in output.responses)
        consumed, doubt = len(commands) * is_served, "answered every request with an error"
    elif output.input_unread:
        consumed, doubt = 0, "never read its input; put {input} in its command where it takes a file's name"
    else:
        consumed, doubt = _count_consumed(engine.engine, _baseline(trial.stream, engine), output, len(commands))
    unconsumed = len(commands) - consumed
    for verb, count in list(trial.coverage.accepted.items()):
        moved = min(count, unconsumed)
        trial.coverage.accepted[verb] -= moved
        trial.coverage.refused[verb] += moved
        unconsumed -= moved
    return replace(
        trial,
        answer=replace(output, stderr=b"").digest(),
        doubt=trial.doubt or (None if consumed else f"{engine.description.name} {doubt}"),
    )


def _count_records(trial: StreamResult, output: ProgramOutput) -> StreamResult:
    """A stream without commands may have generated records in its setup. They count as one command."""
    setup = trial.stream.setup
    sources = [setup.get("input"), *setup.get("files", {}).values()]
    if not any(isinstance(each, list) and each and isinstance(each[0], dict) for each in sources):
        return trial
    is_consumed = not (output.input_unread or describe_refusal(output))
    (trial.coverage.accepted if is_consumed else trial.coverage.refused)[ANY_VERB] += 1
    return replace(trial, answer=replace(output, stderr=b"").digest())


def malformed_commands(stream: CommandStream, engine: LoadedEngine) -> list[Command]:
    """If no `input` is declared, the commands that look like none of the setup's lines. Few programs accept these."""
    if not isinstance(engine.engine, PlainProgramEngine) or engine.engine.writer.is_declared:
        return []
    plan = _bind_setup(stream, engine).plan
    assert isinstance(plan, PlainProgramPlan)
    shapes = set(map(_shape, plan.input_text[:SAMPLED_CHARACTERS_MAX].splitlines()))
    return [each for each in stream.commands if _shape(each["line"]) not in shapes]


def _shape(line: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", line))


def _count_consumed(
    program: PlainProgramEngine, baseline: ProgramOutput, output: ProgramOutput, count: int
) -> tuple[int, str]:
    """The number of commands that it consumed, as far as its output shows, and the reason to give if that is 0."""
    if (output.stdout, output.files) == (baseline.stdout, baseline.files):
        return 0, "did the same as without the generated input, so it refused or ignored all of it"
    before, after = program.reader.read(baseline), program.reader.read(output)
    kinds = [kind for kind in after if kind not in (LINE, FAILURE)]
    records = min(max(sum(len(after[kind]) - len(before[kind]) for kind in kinds), 0), count)
    if output.status:
        return records, f"ended with status {output.status}; declare its `input`, so that it is given what it accepts"
    complaints = max(len(after[LINE]) - len(before[LINE]), 0) if kinds else 0
    return max(records, count - complaints), "printed no record for the generated input; declare its `input`"


def _baseline(stream: CommandStream, engine: LoadedEngine) -> ProgramOutput:
    """What the program does with the setup and no command."""
    with closing(_bind_setup(stream, engine).start(())) as run:
        run.step(())
        output = run.output() if isinstance(run, PlainRun) else None
    assert output
    return output


def _bind_setup(stream: CommandStream, engine: LoadedEngine) -> Experiment:
    return bind_scenario(
        replace(stream, tuning="", commands=(), checks={}).scenario(), STREAM_FILE, engine, RunOptions(None)
    )
