"""PauliEvolutionGate, as the rotations of its product formula."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from qiskit.quantum_info import SparseObservable, SparsePauliOp
from qiskit.synthesis import LieTrotter, QDrift, SuzukiTrotter
from scipy.sparse import csr_array

from ._steps import Step

_PAIRS_AT_ONCE = 1 << 22  # about how many pairs of terms that share a qubit are compared in one go
_PROBES = 64  # each misses a term's conflicts with a chance of one half


def _anticommutes_with_any(x: Any, z: Any) -> Any:
    """For each term, without looking at pairs: the others commute with it only if every product of them does."""
    x, z = x.astype(np.uint8), z.astype(np.uint8)  # an overflow keeps the parity
    chosen = np.random.default_rng(0).integers(2, size=(x.shape[0], _PROBES), dtype=np.uint8)
    return ((x @ (z.T @ chosen) + z @ (x.T @ chosen)) & 1).any(axis=1)


def _terms_commute(gate: Any) -> bool:
    """A projector commutes only with factors along its own axis, but terms with opposite ones have the product 0."""
    parts = gate.operator if isinstance(gate.operator, list) else [gate.operator]
    whole = SparseObservable.zero(gate.num_qubits)
    for part in parts:
        whole += SparseObservable.from_sparse_pauli_op(part) if isinstance(part, SparsePauliOp) else part
    whole = whole.simplify(tol=np.finfo(float).tiny ** 0.5)
    factors = np.asarray(whole.bit_terms)  # bit 0 is Z, bit 1 is X, and a higher bit marks a projector

    def where(holds: Any) -> Any:
        arrays = holds.astype(np.int64), np.array(whole.indices, np.int64), np.array(whole.boundaries, np.int64)
        matrix = csr_array(arrays, shape=(len(whole), gate.num_qubits))
        matrix.eliminate_zeros()
        return matrix

    z, x = where(factors & 1), where(factors >> 1 & 1)
    axes = [factors & 3 == axis for axis in (1, 2, 3)]
    crossing = [(where(along & (factors > 3)), where(~along)) for along in axes]
    opposite = [(where(along & (factors >> 2 == 1)), where(along & (factors >> 2 == 2))) for along in axes]
    products = [
        [(one, other.T.tocsr()) for pair in pairs for one, other in (pair, pair[::-1])]
        for pairs in ([(x, z)], crossing, opposite)
    ]
    partners = [sum(one @ np.diff(other.indptr) for one, other in pairs) for pairs in products]
    suspects = np.flatnonzero(_anticommutes_with_any(x, z) | (partners[1] > 0))
    starts = np.flatnonzero(np.diff(np.cumsum(sum(partners)[suspects]) // _PAIRS_AT_ONCE, prepend=-1))
    for first, end in pairwise([*starts, len(suspects)]):
        terms = suspects[first:end]
        odd, crossed, orthogonal = (sum(one[terms] @ other for one, other in pairs) for pairs in products)
        odd.data %= 2
        if ((odd + crossed > 0) > (orthogonal > 0)).nnz:
            return False
    return True


def check_synthesis(gate: Any) -> None:
    """Qiskit's Statevector takes the exact exponential, but its transpiler by default one step of first order."""
    formula = gate.synthesis
    is_default = type(formula) is LieTrotter and vars(formula) == vars(LieTrotter())
    if is_default and gate.time != 0 and not _terms_commute(gate):
        raise ValueError(
            "its terms do not commute, so it could mean the exact exponential or one Trotter step. Give it "
            "synthesis=SuzukiTrotter(order=2, reps=...) or MatrixExponential(), or use coset.evolve. For one step of "
            "first order, give it SuzukiTrotter(order=1): LieTrotter() is the default, and so states nothing"
        )


def with_settled_draws(gate: Any, copies: dict[int, Any]) -> Any:
    """A gate whose definition is the same in every conversion.

    A QDrift draws from a copy of its generator, which `copies` keeps for the other gates that share it. So the draws
    are those that Qiskit would make next.
    """
    if not isinstance(gate.synthesis, QDrift) or gate._definition is not None:
        return gate
    settled = copy.copy(gate)
    settled.synthesis = copy.copy(gate.synthesis)
    settled.synthesis.rng = copy.deepcopy(gate.synthesis.rng, copies)
    return settled


def evolution_rotations(gate: Any, qubits: Sequence[int]) -> list[Step] | None:
    """None if the gate is its definition, which Qiskit makes only once."""
    formula = gate.synthesis
    is_undrawn = isinstance(formula, QDrift) and gate._definition is None
    if not (isinstance(formula, SuzukiTrotter) or is_undrawn) or formula._atomic_evolution is not None:
        return None
    rotations = formula.expand(gate)
    if any(letters.strip("XYZ") for letters, _, _ in rotations):  # projectors
        return None
    return [
        Step("rotation", [qubits[place] for place in places], [angle], letters)
        for letters, places, angle in rotations
        if letters
    ]
