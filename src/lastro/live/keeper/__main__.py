import signal
import sys
from pathlib import Path

from lastro.core.garbage import collect_rarely
from lastro.core.interrupts import raise_on
from lastro.live.keeper.server import keep

collect_rarely()
raise_on(signal.SIGINT, signal.SIGTERM)
keep(Path(sys.argv[1]))
