"""Channel, a physical map on a few qubits."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._checks import MOST_QUBITS, counted, real, type_name, whole
from ._pauli_sum import SumLike
from ._sum_sources import read_terms


def _entries(matrix: npt.ArrayLike) -> npt.NDArray[np.complex128]:
    if type(matrix).__module__.startswith("qiskit"):
        raise TypeError(
            f"{type_name(matrix)} has its qubits the other way round; append it to a QuantumCircuit, or give an array"
        )
    array = np.asarray(matrix, dtype=np.complex128)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise ValueError(f"a matrix must be square, but this has the shape {array.shape}")
    return array.ravel()


def _strings(qubits: int, source: SumLike, role: str) -> tuple[int, _core.PauliSum]:
    return whole("qubits", qubits, most=MOST_QUBITS), read_terms(source, role, None).to_real(role)


class Channel:
    """A completely positive, trace-preserving map on a few qubits. `Circuit.apply` and `Circuit.add_noise` place it.

    Make one with the static methods. In a matrix, the channel's qubit 0 is the most significant bit of an index;
    Qiskit has it the other way round. A matrix that misses what it claims to be by more than 1e-8 is refused.
    """

    def __init__(self, native: Any) -> None:
        if not isinstance(native, _core.Channel):
            raise TypeError("make a Channel with one of its static methods, such as Channel.unitary(matrix)")
        self._native = native

    @staticmethod
    def depolarizing(p: float, qubits: int = 1) -> "Channel":
        """rho becomes (1 - p) rho + p I / 2^n, on one to four qubits, as in Qiskit."""
        return Channel(_core.Channel.depolarizing(real("p", p), whole("qubits", qubits, most=MOST_QUBITS)))

    @staticmethod
    def dephasing(p: float) -> "Channel":
        """Z with probability `p`."""
        return Channel(_core.Channel.dephasing(real("p", p)))

    @staticmethod
    def amplitude_damping(gamma: float, excited_population: float = 0) -> "Channel":
        """With probability `gamma`, the qubit relaxes to a state that has `excited_population` in |1>."""
        population = real("excited_population", excited_population)
        return Channel(_core.Channel.amplitude_damping(real("gamma", gamma), population))

    @staticmethod
    def pauli(qubits: int, errors: SumLike) -> "Channel":
        """Each string of `errors` is applied with its coefficient as the probability: `{"X0": 0.01, "Z0 Z1": 0.02}`."""
        return Channel(_core.Channel.pauli(*_strings(qubits, errors, "the errors")))

    @staticmethod
    def pauli_lindblad(qubits: int, generators: SumLike) -> "Channel":
        """exp(L), where L(rho) is the sum of rate (P rho P - rho), and each term of `generators` is rate P."""
        return Channel(_core.Channel.pauli_lindblad(*_strings(qubits, generators, "the generators")))

    @staticmethod
    def unitary(matrix: npt.ArrayLike) -> "Channel":
        """A unitary on one or two qubits."""
        return Channel(_core.Channel.unitary(_entries(matrix).tolist()))

    @staticmethod
    def kraus(operators: Iterable[npt.ArrayLike]) -> "Channel":
        """rho becomes the sum of K rho K^H, on one or two qubits."""
        return Channel(_core.Channel.kraus([_entries(matrix).tolist() for matrix in operators]))

    @staticmethod
    def transfer_matrix(matrix: npt.ArrayLike) -> "Channel":
        """R[i, j] = tr(P_i E(P_j)) / 2^n on one or two qubits, with the operators in the order I, X, Y, Z."""
        entries = _entries(matrix)
        if np.abs(entries.imag).max(initial=0) > 1e-8:
            raise ValueError("a transfer matrix must be real")
        return Channel(_core.Channel.transfer_matrix(entries.real.tolist()))

    @property
    def qubits(self) -> int:
        """The number of qubits that it acts on."""
        return self._native.qubits()

    def __repr__(self) -> str:
        return f"<Channel on {counted(self.qubits, 'qubit')}>"
