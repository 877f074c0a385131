"""The daemon: the background process that keeps a program paused between one command and the next.

A session's private folder has:

    lock          locked for as long as its daemon lives
    daemon.json   the address of the daemon's local socket or pipe, and its key
    ending.json   why the last daemon ended, and its trace
    trace-*.jsonl every command and its result, written as it happens

A client connects, sends one request as JSON, and gets one outcome. If it disconnects first, the request is cancelled.

The daemon outlives the command that starts it, and on Windows the Task Scheduler may start it. So it is found through
these files, and is not a `PythonChild`.
"""

LOCK = "lock"
ADDRESS = "daemon.json"
ENDING = "ending.json"
