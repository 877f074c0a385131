"""Windows' Task Scheduler as its documentation describes it. The first argument is a folder for the tasks."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

folder, verb, _, name, *rest = sys.argv[1:]
task = Path(folder, f"{name}.task")
if verb == "/Create":
    if Path(folder, "denied").exists():
        sys.exit("ERROR: Access is denied.")
    shutil.copy(rest[1], task)
elif verb == "/Delete":
    task.unlink()
elif not Path(folder, "logged-out").exists():
    definition = ElementTree.parse(task)
    assert definition.findtext(".//{*}LogonType") == "InteractiveToken"
    command = [definition.findtext(".//{*}Command"), *shlex.split(definition.findtext(".//{*}Arguments"))]
    nowhere = subprocess.DEVNULL
    # Like a task, it has nothing of the caller's: no variables, no folder and no pipes.
    subprocess.Popen(command, env={}, cwd="/", stdout=nowhere, stderr=nowhere, start_new_session=True)
