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

# `converge` chooses the truncation. A result prints only the digits that its uncertainty supports.
best = coset.converge(circuit, observable, tolerance=1e-5)
print(best)

# One run with a cutoff of your own has an uncertainty too.
rough = coset.expectation(circuit, observable, cutoff=1e-4)
print(rough)
assert abs(best.value - rough.value) <= best.uncertainty + rough.uncertainty
