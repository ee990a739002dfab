"""Random problems, and their answers from Qiskit."""

from pathlib import Path

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Gate
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import SparsePauliOp, Statevector, random_pauli_list

ROOT = Path(__file__).resolve().parents[2]
KICKED = ROOT / "examples/kicked_ising"
STANDARD_GATES = {name: gate for name, gate in get_standard_gate_name_mapping().items() if isinstance(gate, Gate)}


def close(expected, tolerance=1e-10):
    return pytest.approx(expected, abs=tolerance, rel=0)


def random_observable(qubits, rng, terms=12):
    return SparsePauliOp(random_pauli_list(qubits, terms, rng, phase=False), rng.normal(size=terms))


def scrambler(qubits, rng):
    """Makes an entangled state in which no string has the value 0."""
    circuit = QuantumCircuit(qubits)
    for _ in range(2):
        for qubit in range(qubits):
            circuit.u(*rng.uniform(0.3, 2.8, 3), qubit)
            if qubit > 0:
                circuit.cx(qubit - 1, qubit)
    return circuit


def random_circuit(qubits, gates, rng, angle=None):
    angle = angle or (lambda: rng.uniform(-np.pi, np.pi))
    circuit = scrambler(qubits, rng)
    for name in rng.choice([name for name, gate in STANDARD_GATES.items() if gate.num_qubits <= qubits], gates):
        gate = STANDARD_GATES[name]
        targets = rng.permutation(qubits)[: gate.num_qubits].tolist()
        circuit.append(gate.base_class(*(angle() for _ in gate.params)), targets)
    return circuit


def exact(circuit, observable):
    return Statevector(circuit).expectation_value(observable).real
