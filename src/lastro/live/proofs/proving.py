"""Proves commands: each must cause its declared effect, and a control run without it must not show the effect."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import counted, match_name
from lastro.live.errors import FrozenError, RequestCancelledError, SessionEndedError
from lastro.live.profile.model import Profile, ProofSpec
from lastro.live.proofs.dependencies import digests_of
from lastro.live.session.freeze_detection import MODAL, why_frozen, why_not_failed
from lastro.live.session.session import Session
from lastro.live.structures import to_json_value

SessionFactory = Callable[[], AbstractContextManager[Session]]
_PRECEDENCE = ("failed", "inconclusive", "proved")


def prove(profile: Profile, open_session: SessionFactory, commands: Sequence[str], control: str) -> dict[str, Any]:
    """Prove these commands, or all. `control` is what `open_session` gives: a `fresh` launch, or the `same` program."""
    names = [match_name("command", name, profile.commands) for name in commands] or profile.provable
    for name in set(names) - set(profile.provable):
        raise BadInputError(f"{name} declares no effect, so it cannot be proved; give it a `proof`")
    if not names:
        raise BadInputError(f"the profile {profile.name!r} has no command with a `proof`; add one")
    with open_session() as session:
        identity, digests = session.identity(), digests_of(profile, names, session.settings)
    outcomes = {name: _prove_one(profile, name, open_session, control) for name in names}
    worst = min((outcome["verdict"] for outcome in outcomes.values()), key=_PRECEDENCE.index)
    return {
        "verdict": {"proved": "pass", "failed": "fail"}.get(worst, worst),
        **identity,
        "control": control,
        "proved": [name for name, outcome in outcomes.items() if outcome["verdict"] == "proved"],
        "commands": {name: {**outcome, "digest": digests[name]} for name, outcome in outcomes.items()},
    }


def _prove_one(profile: Profile, name: str, open_session: SessionFactory, control: str) -> dict[str, Any]:
    proof = profile.commands[name].proof
    if proof is None:
        return {"verdict": "inconclusive", "reason": "it declares no effect; give it a `proof`"}
    try:
        with in_file(None, ("commands", name, "proof")):
            with open_session() as session:
                given = _run_given(session, proof)
                # In one program the control must come first, while the command has not been sent.
                without = _observe(session, proof, given, None)
                if control == "same":
                    return _verdict(_observe(session, proof, given, name), without, proof)
            with open_session() as session:
                return _verdict(_observe(session, proof, _run_given(session, proof), name), without, proof)
    except EngineError as error:
        if isinstance(error, RequestCancelledError) or (isinstance(error, SessionEndedError) and control == "same"):
            raise
        return {"verdict": "inconclusive", "reason": str(error)}


def _run_given(session: Session, proof: ProofSpec) -> dict[str, Any]:
    given: dict[str, Any] = {}
    session.scope.run(proof.given, given)
    return given


def _observe(session: Session, proof: ProofSpec, given: dict[str, Any], command: str | None) -> dict[str, Any]:
    """Watch for the effect. Raises `FrozenError` if it cannot be told whether the effect came."""
    if session.guard("modal"):
        raise FrozenError(MODAL)
    evaluate, since_s = session.scope.evaluate, session.time_s
    seen = {"before": to_json_value(evaluate(proof.observe, given))}
    if command:
        _send(session, command, proof, given, seen["before"])
    for tick in range(1, proof.ticks + 1):
        session.step(1)
        seen["after"] = to_json_value(evaluate(proof.observe, given))
        if evaluate(proof.effect, given | seen):
            return {**seen, "effect_at_tick": tick}
        if session.guard("modal"):
            break
    if reason := (why_not_failed if command else why_frozen)(session, since_s):
        raise FrozenError(reason)
    return {**seen, "effect_at_tick": None}


def _send(session: Session, command: str, proof: ProofSpec, names: dict[str, Any], before: Any) -> None:
    """The effect must be the program's doing, and come in the ticks that the control runs too."""
    evaluate, is_steps = session.scope.evaluate, bool(session.profile.commands[command].do)
    arguments = [evaluate(argument, names) for argument in proof.arguments]
    writes, ticks = session.memory.program_writes, session.link.ticks_run
    session.inject(command, *arguments)
    if is_steps and session.link.ticks_run != ticks:
        raise EngineError("the command steps the program, and the control does not; leave the stepping to the proof")
    has_written = is_steps and session.memory.program_writes != writes
    if has_written and to_json_value(evaluate(proof.observe, names)) != before:
        raise EngineError(
            "the command writes to memory, and what is observed changes at once; observe what the program does next"
        )


def _verdict(sent: dict[str, Any], control: dict[str, Any], proof: ProofSpec) -> dict[str, Any]:
    verdict, reason = "proved", None
    if control["effect_at_tick"]:
        verdict, reason = "inconclusive", "the effect comes without the command too; declare one that only it can cause"
    elif not sent["effect_at_tick"]:
        verdict, reason = "failed", f"`{proof.effect}` did not hold within {counted(proof.ticks, 'tick')}"
    return {"verdict": verdict, "reason": reason, **sent, "control": control}
