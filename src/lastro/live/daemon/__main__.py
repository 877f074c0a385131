"""The daemon's entry point. Its argument is the file to which it writes its address."""

import signal
import sys
from pathlib import Path

from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.interrupts import raise_on
from lastro.live.daemon.server import serve_session

collect_rarely()
raise_on(signal.SIGINT, signal.SIGTERM)
serve_session(Path(sys.argv[1]))
