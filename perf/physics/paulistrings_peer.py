"""Runs a brickwork of the suite `physics` on paulistrings-rs (`pip install paulistrings-rs`).

The first argument is "QUBITS OBSERVED REPEAT CUTOFF THREADS". Each other one is a gate: its left qubit, and the 16
entries of its matrix. Prints the value, the terms and the seconds.
"""

import importlib.util
import os
import sys
import time

PACKAGE_MISSING = 77


def propagate(job: str, *gates: str) -> None:
    qubits, observed, repeat, cutoff, threads = job.split()
    os.environ["RAYON_NUM_THREADS"] = threads
    import numpy
    import paulistrings

    circuit = paulistrings.Circuit(int(qubits))
    for left, *entries in map(str.split, gates * int(repeat)):
        circuit.unitary_2q(int(left), int(left) + 1, numpy.array(list(map(complex, entries))).reshape(4, 4))
    label = "".join("Z" if qubit == int(observed) else "I" for qubit in range(int(qubits)))
    observable = paulistrings.PauliSum.from_strings({label: 1.0})

    start = time.perf_counter()
    evolved = observable.propagate(circuit, paulistrings.truncation.coeff(float(cutoff)), direction="heisenberg")
    print(evolved.expectation("z+").real, len(evolved), time.perf_counter() - start)


if __name__ == "__main__":
    if importlib.util.find_spec("paulistrings") is None:
        sys.exit(PACKAGE_MISSING)
    propagate(*sys.argv[1:])
