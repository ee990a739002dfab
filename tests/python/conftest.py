import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import coset
import pytest
from support import ROOT

os.environ["MPLBACKEND"] = "agg"


@pytest.fixture
def build_dir():
    return Path(os.environ.get("COSET_BUILD_DIR", ROOT / "build"))


@pytest.fixture
def command(build_dir):
    """Runs the coset command, and returns its JSON."""

    def run(*arguments):
        line = [build_dir / "bin/coset", *map(str, arguments), "--json"]
        return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)

    return run


@pytest.fixture
def python(tmp_path):
    """Runs a program in a new interpreter that must end cleanly, and returns what it printed."""

    def run(program, launcher=(), **variables):
        file = tmp_path / "program.py"
        file.write_text(f"STEP = {str(ROOT / 'examples/kicked_ising/step.qasm')!r}\n" + textwrap.dedent(program))
        variables = os.environ | {"PYTHONPATH": str(Path(coset.__file__).parents[1])} | variables
        ended = subprocess.run(
            [*launcher, sys.executable, file], cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=120
        )
        assert ended.returncode == 0, ended.stderr
        return ended

    return run
