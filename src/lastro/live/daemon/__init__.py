"""The keeper: the process that holds a program between one command and the next.

A session's private folder has:

    lock          held for as long as its keeper lives
    keeper.json   the address of the keeper's local socket or pipe, and the key to it
    ending.json   why the last keeper ended, and its trace
    trace-*.jsonl every command and what came of it, written as it happens

A client connects, sends one request as JSON, and gets one outcome. If it hangs up first, the command is given up.
"""

LOCK = "lock"
ADDRESS = "keeper.json"
ENDING = "ending.json"
