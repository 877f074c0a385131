"""The options with which a `lastro live` command runs on another machine, and the command that answers there."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lastro.mcp.declarations import ShellOption

_OPTIONS = (
    click.option(
        "--host",
        cls=ShellOption,
        metavar="MACHINE",
        envvar="LASTRO_HOST",
        help="Run the command on this machine, through your own ssh.",
    ),
    click.option(
        "--host-lastro",
        cls=ShellOption,
        metavar="PATH",
        envvar="LASTRO_HOST_LASTRO",
        help="The path of lastro on that machine, if it is not on PATH.",
    ),
    click.option(
        "--host-shell",
        cls=ShellOption,
        type=click.Choice(["sh", "cmd", "powershell"]),
        envvar="LASTRO_HOST_SHELL",
        help="The shell to quote that path for. Default: cmd if the path has a drive letter, or else sh.",
    ),
    click.option(
        "--host-timeout",
        cls=ShellOption,
        type=float,
        metavar="SECONDS",
        envvar="LASTRO_HOST_TIMEOUT",
        help="How long to wait on a silent connection. Default: 15.",
    ),
    click.option(
        "--ssh-config",
        cls=ShellOption,
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        metavar="FILE",
        envvar="LASTRO_SSH_CONFIG",
        help="A configuration file for ssh, instead of ~/.ssh/config.",
    ),
)
_FIELDS = {"host_lastro": "lastro", "host_shell": "shell", "host_timeout": "silence_s", "ssh_config": "ssh_config"}
"""The field of `RemoteHost` that each option besides --host sets."""


def host_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --host and its related options. The command gets them as one keyword, `host: Host | None`."""

    @functools.wraps(command)
    def with_host(*arguments: Any, host: str | None, **options: Any) -> Any:
        given = {name: value for name in _FIELDS if (value := options.pop(name)) is not None}
        if host is None:
            for name in given:
                if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
                    raise click.UsageError(f"--{name.replace('_', '-')} has no effect without --host")
            return command(*arguments, host=None, **options)
        from lastro.live.remote import RemoteHost

        return command(*arguments, host=RemoteHost(host, **{_FIELDS[name]: given[name] for name in given}), **options)

    for option in reversed(_OPTIONS):
        option(with_host)
    return with_host


@click.command(hidden=True)
def relay() -> int:
    """The remote end of --host: performs the one request that arrives on stdin."""
    from lastro.live.remote.relay import main

    return main()
