"""Prints how the time and the memory for a PauliEvolutionGate grow with ten times the terms.

Coset's Python package must be on PYTHONPATH. The terms commute, so Coset has to show that they do.
"""

import argparse
import tracemalloc
from time import perf_counter

import coset
import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit.library import PauliEvolutionGate
from qiskit.quantum_info import SparsePauliOp

QUBITS = 100


def circuit_of(terms: int) -> QuantumCircuit:
    """Each qubit has an axis of its own, and each term three qubits."""
    random = np.random.default_rng(1)
    axes = random.choice(list("XYZ"), QUBITS)
    places = (random.choice(QUBITS, 3, replace=False) for _ in range(terms))
    operator = SparsePauliOp.from_sparse_list([("".join(axes[own]), own, 1e-4) for own in places], QUBITS)
    circuit = QuantumCircuit(QUBITS)
    circuit.append(PauliEvolutionGate(operator, 1), range(QUBITS))
    return circuit


def seconds_and_mib(circuit: QuantumCircuit, backend: str) -> tuple[float, float]:
    """The memory is the most that Python held."""

    def seconds() -> float:
        began = perf_counter()
        coset.expectation(circuit, "X0 + Z0", cutoff=1e-3, uncertainty=False, backend=backend)
        return perf_counter() - began

    fastest = min(seconds() for _ in range(3))
    tracemalloc.start()
    seconds()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return fastest, peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=100_000)
    parser.add_argument("--backend", choices=coset.built_backends(), default=coset.built_backends()[0])
    arguments = parser.parse_args()
    small_seconds, small_mib = seconds_and_mib(circuit_of(arguments.terms // 10), arguments.backend)
    seconds, mib = seconds_and_mib(circuit_of(arguments.terms), arguments.backend)
    print(f"{arguments.terms:,} terms: {seconds:.2f} s, {seconds / small_seconds:.1f} times that of a tenth;", end=" ")
    print(f"{mib:.0f} MiB, {mib / small_mib:.1f} times")


if __name__ == "__main__":
    main()
