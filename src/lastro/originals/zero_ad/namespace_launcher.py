"""A script that runs a program in a new network namespace, which has only a loopback interface. Linux only.

    python namespace_launcher.py DESCRIPTOR USER PROGRAM [ARGUMENT...]

It becomes the program, and so keeps its process id. If it is root, it first changes to the user and group USER. A
process that it leaves in the namespace sends one byte on the Unix socket DESCRIPTOR, and then answers each byte with a
new TCP socket. A socket stays in the namespace that it was made in, whichever process holds it.

It uses only the standard library, so that it starts quickly.
"""

import ctypes
import fcntl
import os
import signal
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x1000_0000, 0x4000_0000
PR_SET_DUMPABLE = 4
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1
INTERFACE_REQUEST = "16sH22x"
"""`struct ifreq`, with a name and flags."""


def call_libc(name: str, *arguments: int) -> None:
    """`os.unshare` needs Python 3.12."""
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*map(ctypes.c_ulong, arguments)) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def change_user(user: int) -> None:
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)


def enter_user_namespace() -> None:
    """Gains the right to make a network namespace, and keeps the same user and group. `exec` drops that right."""
    user, group = os.geteuid(), os.getegid()
    # After a change of user, a process's own files in /proc would belong to root.
    call_libc("prctl", PR_SET_DUMPABLE, 1, 0, 0, 0)
    call_libc("unshare", CLONE_NEWUSER)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        Path("/proc/self", name).write_bytes(text.encode())


def enter_network_namespace(user: int) -> None:
    try:
        call_libc("unshare", CLONE_NEWNET)
        bring_loopback_up()
    except PermissionError:
        # This is an ordinary user, or root in a container that withholds the capability.
        change_user(user)
        enter_user_namespace()
        call_libc("unshare", CLONE_NEWNET)
        bring_loopback_up()
    change_user(user)


def bring_loopback_up() -> None:
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack(INTERFACE_REQUEST, b"lo", IFF_UP))


def serve_sockets(channel: socket.socket) -> None:
    # The program's output must end when the program does.
    os.closerange(0, 3)
    with suppress(OSError):
        channel.send(b".")
        while channel.recv(1):
            with socket.socket() as made:
                socket.send_fds(channel, [b"."], [made.fileno()])


def main(descriptor: str, user: str, *command: str) -> None:
    import array  # noqa: F401 (`send_fds` imports it late, when the new user may be unable to read Python's files)

    with socket.socket(fileno=int(descriptor)) as channel:
        try:
            enter_network_namespace(int(user))
        except OSError as error:
            sys.exit(error.strerror)
        if os.fork() == 0:
            serve_sockets(channel)
            os._exit(0)
    # Python ignores these, which the program would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
