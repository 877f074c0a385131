import signal
import sys
from pathlib import Path

from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.interrupts import raise_on
from lastro.live.daemon.server import keep

collect_rarely()
raise_on(signal.SIGINT, signal.SIGTERM)
keep(Path(sys.argv[1]))
