"""Calls in a child process, and the pool of workers that is built on them."""

import os
import subprocess
import sys
import time
from collections import deque
from functools import partial
from pathlib import Path

import pytest

from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.python_child import ChildDiedError, PythonChild, call_in_child
from lastro.core.processes.worker_pool import run_in_workers

SEND = "from lastro.core.processes.python_child import send_to_parent\nimport time\n"
MANY_WORKERS = """
import os, resource, sys
from collections import deque
from pathlib import Path
from lastro.core.processes.worker_pool import RESERVED_DESCRIPTORS, run_in_workers

resource.setrlimit(resource.RLIMIT_NOFILE, (RESERVED_DESCRIPTORS + 9,) * 2)
results = run_in_workers(deque((Path(str(number)), os.getpid) for number in range(40)), 40, os.getpid, "test")
pids = [pid for _, pid in results]
print(len(pids), len(set(pids)))
"""
OWN_FUNCTION = """
from collections import deque
from pathlib import Path
from lastro.core.processes.worker_pool import run_in_workers

class Point:
    x = 3

if {guard}:
    print([getattr(each, "x", each) for _, each in run_in_workers(deque([(Path("a"), Point)]), 1, Point, "test")])
"""


def test_nothing_that_a_child_prints_is_taken_for_its_result(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('at start-up', flush=True)")
    with PythonChild(env={**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}) as child:
        child.submit(os.write, 1, b'{"verdict": "pass"}')
        assert child.result() == 19
    assert child.process.tail().splitlines() == ["at start-up", '{"verdict": "pass"}']
    assert child.process.poll() == 0


def test_large_values_and_functions_by_name(tmp_path):
    assert call_in_child("builtins:bytes.upper", b"a" * 2**22) == b"A" * 2**22
    assert Path(call_in_child(os.getcwd, cwd=tmp_path)).samefile(tmp_path)


def test_a_lastro_error_is_raised_here_and_the_child_goes_on():
    with PythonChild() as child:
        child.submit(exec, "from lastro.core.errors import *; raise BadInputError('no', ('a', 1), 'f')", {})
        with pytest.raises(BadInputError, match=r"f: a\[1\]: no"):
            child.result()
        child.submit(abs, -2)
        assert child.result() == 2


@pytest.mark.parametrize(
    ("code", "cause", "output"),
    [("import os; os._exit(0)", "exit status 0", ""), ("1 / 0", "exit status 1", "ZeroDivisionError")],
)
def test_a_child_that_ends_without_a_result_has_died(code, cause, output):
    with pytest.raises(ChildDiedError) as raised:
        call_in_child(exec, code, {})
    assert raised.value.cause == cause
    assert output in raised.value.output


def test_a_death_is_noticed_while_a_forked_process_has_the_connection():
    with pytest.raises(ChildDiedError, match="exit status 7"):
        call_in_child(exec, "import os, time\nos._exit(7) if os.fork() else time.sleep(600)", {})


def test_messages_arrive_before_the_result_and_a_timeout_leaves_the_call_running(tmp_path):
    code = f"{SEND}import os\nsend_to_parent(1)\nwhile not os.path.exists('go'): time.sleep(0.01)\nsend_to_parent(2)"
    messages = []
    with PythonChild(cwd=tmp_path) as child:
        child.submit(exec, code, {})
        while not messages:
            with pytest.raises(TimeoutError):
                child.result(0.05, messages.append)
        (tmp_path / "go").touch()
        assert child.result(None, messages.append) is None
    assert messages == [1, 2]


def test_endless_messages_do_not_defeat_the_timeout():
    with PythonChild() as child:
        child.submit(exec, f"{SEND}while True: send_to_parent(0)", {})
        with pytest.raises(TimeoutError):
            child.result(1, lambda _: time.sleep(0.001))
    assert child.process.poll() is not None


def test_a_dead_worker_fails_only_its_own_job():
    jobs = {Path("a"): partial(abs, -1), Path("b"): partial(os._exit, 9), Path("c"): partial(abs, -3)}
    results = dict(run_in_workers(deque(jobs.items()), 1, os.getpid, "engine"))
    error = results.pop(Path("b"))
    assert (type(error), str(error)) == (EngineError, "the process that ran the engine died (exit status 9)")
    assert results == {Path("a"): 1, Path("c"): 3}


def test_workers_stay_within_the_limit_on_open_files():
    done = subprocess.run([sys.executable, "-c", MANY_WORKERS], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("40 9\n", "")


@pytest.mark.parametrize(("guard", "printed"), [("__name__ == '__main__'", "[3]"), ("True", "must do so under")])
def test_a_job_may_come_from_the_main_script(tmp_path, guard, printed):
    (tmp_path / "script.py").write_text(OWN_FUNCTION.format(guard=guard))
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert printed in done.stdout + done.stderr
