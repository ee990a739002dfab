"""Runs a brickwork of the suite `physics` on paulistrings-rs (`pip install paulistrings-rs`).

Reads the job as JSON from standard input, and prints the value, the terms and the seconds as JSON.
"""

import importlib.util
import json
import os
import sys
import time
from typing import TypedDict

PACKAGE_MISSING = 77


class Gate(TypedDict):
    left: int
    matrix: list[tuple[float, float]]


class Job(TypedDict):
    qubits: int
    observed: int
    repeat: int
    cutoff: float
    threads: int
    gates: list[Gate]


def propagate(job: Job) -> dict[str, float]:
    os.environ["RAYON_NUM_THREADS"] = str(job["threads"])
    import numpy
    import paulistrings

    circuit = paulistrings.Circuit(job["qubits"])
    for gate in job["gates"] * job["repeat"]:
        matrix = numpy.array([complex(*entry) for entry in gate["matrix"]]).reshape(4, 4)
        circuit.unitary_2q(gate["left"], gate["left"] + 1, matrix)
    label = "".join("Z" if qubit == job["observed"] else "I" for qubit in range(job["qubits"]))
    observable = paulistrings.PauliSum.from_strings({label: 1.0})

    start = time.perf_counter()
    evolved = observable.propagate(circuit, paulistrings.truncation.coeff(job["cutoff"]), direction="heisenberg")
    value = evolved.expectation("z+").real
    return {"value": value, "terms": len(evolved), "seconds": time.perf_counter() - start}


if __name__ == "__main__":
    request = json.load(sys.stdin)
    if importlib.util.find_spec("paulistrings") is None:
        sys.exit(PACKAGE_MISSING)
    print(json.dumps(propagate(request)))
