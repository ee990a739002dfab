"""Follows a spin of a Heisenberg chain in time, without Qiskit. Writes dynamics.h5 and two plots."""

import coset
from matplotlib import pyplot

QUBITS, MIDDLE = 50, 25

hamiltonian = coset.PauliSum({f"{p}{qubit} {p}{qubit + 1}": 0.25 for qubit in range(QUBITS - 1) for p in "XYZ"})
every_z = coset.PauliSum({f"Z{qubit}": 1 for qubit in range(QUBITS)})

result = coset.evolve(
    hamiltonian,
    f"Z{MIDDLE}",
    time=3,
    steps=15,
    group_terms=True,
    ones=range(0, QUBITS, 2),
    overlap=every_z,
    cutoff=3e-5,
)
print(f"Z{MIDDLE} after the last Trotter step:", result)

assert result.overlaps is not None and result.overlap_uncertainty is not None
print("At infinite temperature it has spread to:")
for qubit in range(MIDDLE - 3, MIDDLE + 4):
    print(f"  Z{qubit}: {result.overlaps[-1, qubit]:.4f} +- {result.overlap_uncertainty[-1, qubit]:.4f}")

coset.write_result("dynamics.h5", result)
coset.plot.steps(result)
pyplot.savefig("steps.png")
coset.plot.spectrum(result.sum)
pyplot.savefig("spectrum.png")
