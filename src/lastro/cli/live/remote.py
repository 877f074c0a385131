"""The options with which a `lastro live` command runs on another machine, and the command that answers there."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

_OPTIONS = (
    click.option("--host", metavar="MACHINE", envvar="LASTRO_HOST", help="Do it there, over your own ssh."),
    click.option(
        "--host-lastro", metavar="PATH", envvar="LASTRO_HOST_LASTRO", help="The lastro there, if it is not on PATH."
    ),
    click.option(
        "--host-shell",
        type=click.Choice(["sh", "cmd", "powershell"]),
        envvar="LASTRO_HOST_SHELL",
        help="The shell to quote that path for. Default: cmd if it has a drive, or else sh.",
    ),
    click.option(
        "--host-timeout",
        type=float,
        metavar="SECONDS",
        envvar="LASTRO_HOST_TIMEOUT",
        help="How long a silent link is waited for. Default: 15.",
    ),
    click.option(
        "--ssh-config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        metavar="FILE",
        envvar="LASTRO_SSH_CONFIG",
        help="Settings for ssh, in place of ~/.ssh/config.",
    ),
)
_FIELDS = {"host_lastro": "lastro", "host_shell": "shell", "host_timeout": "silence_s", "ssh_config": "ssh_config"}
"""The field of `Host` that each companion of --host sets."""


def host_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --host and its companions. The command gets them as one keyword, `host: Host | None`."""

    @functools.wraps(command)
    def with_host(*arguments: Any, host: str | None, **options: Any) -> Any:
        given = {name: value for name in _FIELDS if (value := options.pop(name)) is not None}
        if host is None:
            for name in given:
                if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
                    raise click.UsageError(f"--{name.replace('_', '-')} has no effect without --host")
            return command(*arguments, host=None, **options)
        from lastro.live.remote import Host

        return command(*arguments, host=Host(host, **{_FIELDS[name]: given[name] for name in given}), **options)

    for option in reversed(_OPTIONS):
        option(with_host)
    return with_host


@click.command(hidden=True)
def relay() -> int:
    """The far end of --host: performs the one request that comes on stdin."""
    from lastro.live.remote.relay import main

    return main()
