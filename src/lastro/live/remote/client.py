"""The local end of `--host`: starts the relay through `ssh`, and waits for its answer."""

import os
from importlib.metadata import version

from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.processes.child import Child, describe_exit, describe_tail
from lastro.live.outcomes import Message, unwrap_outcome
from lastro.live.remote.connection import LinkLostError, RelayConnection
from lastro.live.remote.host import RemoteHost

LOGIN_S_MAX = 60
"""For logging in and starting Lastro there, before which there are no heartbeats."""
DISCONNECT_S = 2
SSH_FAILED = 255


def perform_on(host: RemoteHost, request: Message) -> Message:
    """What `lastro.live.requests.perform` gives or raises on that machine."""
    with _start_ssh(host) as ssh:
        assert ssh.stdin and ssh.stdout
        link = RelayConnection(os.dup(ssh.stdout.fileno()), os.dup(ssh.stdin.fileno()))
        ssh.stdin.close()
        try:
            _await_greeting(host, ssh, link)
            return unwrap_outcome(_exchange(host, ssh, link, request))
        finally:
            link.close()


def _start_ssh(host: RemoteHost) -> Child:
    arguments = host.ssh_arguments()
    try:
        return Child(["ssh", *arguments], pipes=True)
    except OSError as error:
        raise BadInputError(f"`ssh` cannot be started ({error.strerror}); install OpenSSH's client") from None


def _await_greeting(host: RemoteHost, ssh: Child, link: RelayConnection) -> None:
    greeting: Message = {}
    try:
        while "relay" not in greeting:
            greeting = link.receive(max(LOGIN_S_MAX, host.silence_s))
    except LinkLostError as loss:
        raise _login_error(host, ssh, loss) from None
    if greeting["relay"] != (ours := version("lastro")):
        problem = f"{host.destination} has Lastro {greeting['relay']}, and this machine {ours}"
        raise BadInputError(f"{problem}; install the same version on both")


def _login_error(host: RemoteHost, ssh: Child, loss: LinkLostError) -> LastroError:
    status = ssh.wait(DISCONNECT_S)
    said = describe_tail(ssh, "stderr")
    if status is None or status == SSH_FAILED:
        remedy = f"`ssh {host.destination}` must log in without a prompt: with a key, to a known host"
        return EngineError(f"{host.destination} cannot be reached: the link {loss}. {remedy}.{said}")
    problem = f"`{host.command_line()}` did not start on {host.destination} ({describe_exit(status)})"
    remedy = "install Lastro there, and give its path with --host-lastro and the login's shell with --host-shell"
    return BadInputError(f"{problem}; {remedy}.{said}")


def _exchange(host: RemoteHost, ssh: Child, link: RelayConnection, request: Message) -> Message:
    link.send({"request": request, "silence_s": host.silence_s})
    try:
        outcome = link.receive(host.silence_s)
    except LinkLostError as loss:
        status = ssh.wait(DISCONNECT_S / 4)
        if status is not None and 0 < status < SSH_FAILED:
            problem = f"Lastro ended on {host.destination} without an answer ({describe_exit(status)})"
            raise EngineError(f"{problem}.{describe_tail(ssh, 'stderr')}") from None
        sequel = "The session's program stays held: `lastro live status` and `lastro live trace` say how far it got"
        raise EngineError(f"the link to {host.destination} {loss}. {sequel}.{describe_tail(ssh, 'stderr')}") from None
    except KeyboardInterrupt:
        _disconnect(ssh, link, {"cancel": True})
        raise
    _disconnect(ssh, link, {"received": True}, host.silence_s)
    return outcome


def _disconnect(ssh: Child, link: RelayConnection, last_message: Message, patience_s: float = DISCONNECT_S) -> None:
    """Send the last message and wait. Ending `ssh` before the relay has read it would look like a dropped link."""
    link.send(last_message)
    link.close()
    ssh.wait(patience_s)
