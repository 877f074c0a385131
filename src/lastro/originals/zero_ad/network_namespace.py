"""A network namespace for one game, into which only this process can connect."""

import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

LAUNCHER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("namespace_launcher.py")))
NAMESPACE_ADVICE = (
    "Its interface runs scripts without a password, so it is never opened where other users could reach it. Allow "
    "user namespaces (`unshare --user --map-root-user --net true` must succeed), or run as root with CAP_SYS_ADMIN"
)


class NetworkNamespace:
    """This end of the channel to `namespace_launcher`. A context manager."""

    def __init__(self) -> None:
        self._channel, self._far_end = socket.socketpair()

    def __enter__(self) -> "NetworkNamespace":
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()
        self._far_end.close()

    @property
    def descriptor(self) -> int:
        """The launcher must inherit it."""
        return self._far_end.fileno()

    def command(self, words: Sequence[str], user: int) -> list[str]:
        """The command that runs these words in the namespace, as `user` in place of root."""
        return [*LAUNCHER, str(self.descriptor), str(user), *words]

    def wait_until_made(self, limit_s: float) -> bool:
        """Call it once the command has started. False if the launcher failed, and so never ran the program."""
        self._far_end.close()
        self._channel.settimeout(limit_s)
        with suppress(OSError):
            return bool(self._channel.recv(1))
        return False

    def connect(self, address: tuple[str, int], limit_s: float) -> socket.socket:
        """A TCP connection to an address in the namespace. Raises `OSError`."""
        self._channel.send(b".")
        descriptors = socket.recv_fds(self._channel, 1, 1)[1]
        if not descriptors:
            raise ConnectionError("its network namespace is gone")
        connection = socket.socket(fileno=descriptors[0])
        try:
            connection.set_inheritable(False)
            connection.settimeout(limit_s)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.connect(address)
        except BaseException:
            connection.close()
            raise
        return connection
