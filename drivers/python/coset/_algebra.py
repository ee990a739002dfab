"""Arithmetic on sums. Each function takes whatever PauliSum does, and runs on `backend`, by default the fastest."""

from typing import Any, NamedTuple

from . import _core
from ._checks import whole
from ._engine import engine
from ._pauli_sum import PauliSum, SumLike
from ._sum_sources import is_qiskit_operator, read_terms


class SumNorms(NamedTuple):
    """The sum of the magnitudes of the coefficients, and the root of the sum of their squares."""

    l1: float
    l2: float


class WeightClass(NamedTuple):
    """The terms that act on `weight` qubits: their number, their L2 norm, and the coefficient of greatest magnitude."""

    weight: int
    terms: int
    norm: float
    largest: float


def _complex(source: SumLike) -> _core.ComplexPauliSum:
    return read_terms(source, "the sum", None).to_complex()


def _real(source: SumLike) -> _core.PauliSum:
    return read_terms(source, "the sum", None).to_real("the sum")


def merge_terms(sum: SumLike, *, backend: str | None = None) -> PauliSum:
    """The same operator with equal strings summed, in the order of their first appearance, and without zeros."""
    terms = _complex(sum)
    return PauliSum._of_native(engine.compute(lambda on: on.merge_terms(terms), backend))


def multiply(left: SumLike, right: SumLike, *, backend: str | None = None) -> PauliSum:
    """The operator product, with equal strings summed."""
    a, b = _complex(left), _complex(right)
    return PauliSum._of_native(engine.compute(lambda on: on.multiply(a, b), backend))


def commutator(left: SumLike, right: SumLike, *, backend: str | None = None) -> PauliSum:
    """left right - right left, with equal strings summed."""
    a, b = _complex(left), _complex(right)
    return PauliSum._of_native(engine.compute(lambda on: on.commutator(a, b), backend))


def overlap(left: SumLike, right: SumLike, *, backend: str | None = None) -> complex:
    """Tr(adjoint(left) right) / 2^n on n qubits. It is a float if it is real."""
    a, b = _complex(left), _complex(right)
    value = engine.compute(lambda on: on.overlap(a, b), backend)
    return value if value.imag else value.real


def norms(sum: SumLike, *, backend: str | None = None) -> SumNorms:
    """The norms of the coefficients, once equal strings are summed."""
    terms = _complex(sum)
    return SumNorms(*engine.compute(lambda on: on.norms(terms), backend))


def commuting_groups(sum: SumLike, *, qubit_wise: bool = False, backend: str | None = None) -> list[PauliSum]:
    """Splits the terms of a real sum into groups that commute, with `qubit_wise` on each qubit."""
    terms = _real(sum)
    groups = engine.compute(lambda on: on.commuting_groups(terms, qubit_wise), backend)
    return [PauliSum._of_native(group) for group in groups]


def spectrum(sum: SumLike) -> list[WeightClass]:
    """A real sum's terms by weight, for each weight that occurs. Equal strings are not summed."""
    terms = _real(sum)
    return [WeightClass(*row) for row in engine.compute(lambda on: on.spectrum(terms))]


def to_sparse_matrix(sum: SumLike, qubits: int | None = None, *, backend: str | None = None) -> Any:
    """The matrix as SciPy's `csr_array`, by default on the qubits up to the last that the sum acts on.

    Qubit 0 is the most significant bit of an index. Qiskit has it the other way round, so one of its operators must be
    made a PauliSum first.
    """
    from scipy.sparse import csr_array

    if is_qiskit_operator(sum):
        raise ValueError(
            "this matrix has qubit 0 as the most significant bit of an index, and Qiskit's as the least; "
            "give PauliSum(operator) for this order, or use operator.to_matrix(sparse=True) for Qiskit's"
        )
    terms = read_terms(sum, "the sum", None)
    width = terms.reach() if qubits is None else whole("qubits", qubits)
    native = terms.to_complex()
    return csr_array(engine.compute(lambda on: on.matrix(native, width), backend), shape=(2**width, 2**width))
