"""Finds a low energy of an Ising chain of 40 qubits, with Coset's gradients and SciPy's optimizer."""

import coset
import numpy as np
import numpy.typing as npt
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp
from scipy.optimize import minimize

QUBITS, LAYERS, FIELD = 40, 3, 1.5

couplings = [("ZZ", [qubit, qubit + 1], -1.0) for qubit in range(QUBITS - 1)]
fields = [("X", [qubit], -FIELD) for qubit in range(QUBITS)]
hamiltonian = SparsePauliOp.from_sparse_list(couplings + fields, QUBITS)

# Each gate has an angle of its own. A gradient takes a few times as long as a value, however many there are.
angles = iter(ParameterVector("theta", LAYERS * (2 * QUBITS - 1)))
ansatz = QuantumCircuit(QUBITS)
ansatz.h(range(QUBITS))
for _ in range(LAYERS):
    for qubit in range(QUBITS - 1):
        ansatz.rzz(next(angles), qubit, qubit + 1)
    for qubit in range(QUBITS):
        ansatz.rx(next(angles), qubit)
circuit = coset.Circuit.from_qiskit(ansatz)


def energy_and_gradient(values: npt.NDArray[np.float64]) -> tuple[float, npt.NDArray[np.float64]]:
    result = coset.differentiate(circuit, hamiltonian, parameters=values)
    return result.value, result.parameter_gradient


start = np.full(ansatz.num_parameters, -0.2)
best = minimize(energy_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 100})

# The chain maps to free fermions, which gives its ground energy.
ground = -np.linalg.svd(FIELD * np.eye(QUBITS) + np.eye(QUBITS, k=1), compute_uv=False).sum()
print(f"{ansatz.num_parameters} parameters, {best.nfev} gradients")
print(f"energy {energy_and_gradient(start)[0]:.4f} at the start, {best.fun:.4f} at the end; ground energy {ground:.4f}")
assert ground <= best.fun < 0.999 * ground
