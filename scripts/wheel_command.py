#!python
"""The `coset` command of a wheel. It starts the program, which must lie beside the libraries that the wheel carries."""

import os
import signal
import sys
from pathlib import Path

for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
for folder in sys.path:
    if (program := Path(folder, "coset.scripts/coset")).exists():
        os.execv(program, sys.argv)
sys.exit(f"coset: {sys.executable} does not find the installed package. Add the folder that holds it to PYTHONPATH.")
