"""PauliEvolutionGate, as the rotations of its product formula."""

from collections.abc import Sequence
from typing import Any

from qiskit.quantum_info import SparsePauliOp
from qiskit.synthesis import ProductFormula, SuzukiTrotter
from scipy.sparse import csr_array

from .._errors import warn
from ._steps import Step


def warn_of_trotter_error(gate: Any) -> None:
    """Qiskit's Statevector takes the exact exponential. Its default synthesis is one step of first order."""
    formula = gate.synthesis
    if not (isinstance(formula, SuzukiTrotter) and formula.order == 1 and formula.reps == 1):
        return
    parts = gate.operator if isinstance(gate.operator, list) else [gate.operator]
    whole = SparsePauliOp.sum(
        [part if isinstance(part, SparsePauliOp) else SparsePauliOp.from_sparse_observable(part) for part in parts]
    )
    paulis = whole.simplify(atol=0, rtol=0).paulis
    meetings = csr_array(paulis.x, dtype=int) @ csr_array(paulis.z, dtype=int).T
    if ((meetings + meetings.T).data % 2).any():
        warn(
            "the terms of a PauliEvolutionGate do not commute, so it is applied as its synthesis: one Trotter step of "
            "first order. For more, give it synthesis=SuzukiTrotter(order=2, reps=...), or use coset.evolve."
        )


def evolution_rotations(gate: Any, qubits: Sequence[int]) -> list[Step] | None:
    """None if the synthesis is not a product of Pauli rotations."""
    formula = gate.synthesis
    if not isinstance(formula, ProductFormula) or getattr(formula, "_atomic_evolution", None) is not None:
        return None
    rotations = formula.expand(gate)
    if any(letters.strip("XYZ") for letters, _, _ in rotations):  # projectors
        return None
    return [
        Step("rotation", [qubits[place] for place in places], [angle], letters)
        for letters, places, angle in rotations
        if letters
    ]
