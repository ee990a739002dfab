"""Qiskit's estimator interface with an Aer noise model: the parity of a GHZ state of 60 qubits, as its phase turns."""

import numpy as np
from coset.qiskit import EstimatorV2
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit_aer.noise import NoiseModel, depolarizing_error

QUBITS, ERROR_RATE = 60, 0.005

circuit = QuantumCircuit(QUBITS)
circuit.h(0)
circuit.rz(Parameter("phase"), 0)
for qubit in range(QUBITS - 1):
    circuit.cx(qubit, qubit + 1)

model = NoiseModel()
model.add_all_qubit_quantum_error(depolarizing_error(ERROR_RATE, 2), "cx")

phases = np.linspace(0, np.pi, 5)
pub = (circuit, "X" * QUBITS, phases[:, np.newaxis])
ideal = EstimatorV2().run([pub]).result()[0].data.evs
noisy = EstimatorV2(noise=model).run([pub]).result()[0].data.evs
for phase, without, with_noise in zip(phases, ideal, noisy, strict=True):
    print(f"phase {phase:.3f}: {without:+.4f} without noise, {with_noise:+.4f} with it")

# The observable passes through every CX, and each one's error shrinks it.
assert np.allclose(noisy, np.cos(phases) * (1 - ERROR_RATE) ** (QUBITS - 1))
