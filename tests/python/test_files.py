"""Runs and the files that they write."""

import math

import coset
import h5py
import pytest
from support import close


def turn():
    return coset.Circuit(1).add("rx", [0], [0.3])


def test_write_result_replaces_only_a_result(tmp_path):
    result = coset.propagate(turn(), "Z0")
    (tmp_path / "notes.txt").write_text("a week of work")
    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["measured"] = [1, 2, 3]
    for file in (tmp_path / "notes.txt", tmp_path / "data.h5"):
        before = file.read_bytes()
        with pytest.raises(OSError, match="is not a result file"):
            coset.write_result(file, result)
        assert file.read_bytes() == before
    coset.write_result(tmp_path / "r.h5", coset.propagate(turn(), "X0"))
    coset.write_result(tmp_path / "r.h5", result)
    assert coset.read_result(tmp_path / "r.h5").value == close(math.cos(0.3))


def test_a_checkpoint_serves_one_run_at_a_time(python, build_dir):
    program = f"""
        import os, subprocess, time, coset

        def value():
            return coset.expectation(STEP, "Z62", checkpoint="job.h5").value

        flags = ["--observable", "Z0", "--repeat", "1000000000", "--max-terms", "9", "--checkpoint-every", "0"]
        other = subprocess.Popen(["{build_dir}/bin/coset", "run", STEP, "--json", "--checkpoint", "job.h5", *flags])
        try:
            while other.poll() is None and not os.path.exists("job.h5"):
                time.sleep(0.01)
            value()
        except (OSError, RuntimeError) as error:
            refusal = error
        finally:
            other.kill()
            other.wait()
        os.remove("job.h5")
        print(refusal, value(), value(), os.listdir(), sep="\\n")
    """
    refusal, first, second, files = python(program).stdout.splitlines()
    assert "job.h5: cannot be written: it is in use by another run" in refusal
    assert float(first) == float(second) == close(math.sqrt(0.5))
    assert files == "['program.py']"
