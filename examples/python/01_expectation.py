"""The value of an observable after a Qiskit circuit on 100 qubits, and how far to trust it."""

import coset
from qiskit import QuantumCircuit
from qiskit.quantum_info import SparsePauliOp

QUBITS = 100

circuit = QuantumCircuit(QUBITS)
for _ in range(12):
    circuit.rx(0.4, range(QUBITS))
    for qubit in range(QUBITS - 1):
        circuit.rzz(0.5, qubit, qubit + 1)
observable = SparsePauliOp.from_sparse_list([("ZZ", [49, 50], 1), ("X", [50], 0.5)], QUBITS)

result = coset.expectation(circuit, observable, cutoff=1e-8)
print(f"{result.value:.6f} from {result.terms:,} terms; the error is at most {result.dropped_l1:.1e}")

ladder = coset.converge(circuit, observable, tolerance=1e-5)
for run in ladder.runs:
    print(f"cutoff {run.cutoff:7.0e}: {run.value:.6f} from {run.terms:,} terms")
assert abs(ladder.value - result.value) < 1e-4
