"""Aer's errors and noise models, as channels. Aer has no cheap public list of errors, so this reads its fields."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import PTM, Pauli, PauliList

from .._channel import Channel
from .._checks import is_instance
from .._errors import warn
from .._pauli_sum import PauliSum


def matrix_channel(operator: Any) -> Channel:
    """For any channel that Qiskit's PTM takes. Its qubit 0 is the least significant in a matrix, and ours the most."""
    if operator.num_qubits > 2:
        raise ValueError(f"it is a channel on {operator.num_qubits} qubits; beyond 2, only Pauli errors are supported")
    matrix = PTM(operator).data
    if operator.num_qubits == 2:
        matrix = matrix.reshape(4, 4, 4, 4).transpose(1, 0, 3, 2).reshape(16, 16)
    return Channel.transfer_matrix(matrix)


def _weighted(paulis: Any, weights: Any) -> PauliSum:
    acts = (paulis.x | paulis.z).any(axis=1)
    return PauliSum.from_arrays(paulis.x[acts], paulis.z[acts], np.asarray(weights)[acts])


def _error_channel(error: Any) -> Channel:
    """For a QuantumError, a PauliError or a PauliLindbladError."""
    if is_instance(error, "qiskit_aer.noise", "PauliLindbladError"):
        return Channel.pauli_lindblad(error.num_qubits, _weighted(error.generators, error.rates))
    if is_instance(error, "qiskit_aer.noise", "PauliError"):
        return Channel.pauli(error.num_qubits, _weighted(error.paulis, error.probabilities))
    try:
        paulis = PauliList([Pauli(circuit) for circuit in error.circuits])
    except QiskitError:
        return matrix_channel(error)
    return Channel.pauli(error.num_qubits, _weighted(paulis, error.probabilities))


class ErrorChannels(dict[str, Channel]):
    """Converts each error once."""

    def of(self, error: Any) -> Channel:
        if error.id not in self:
            self[error.id] = _error_channel(error)
        return self[error.id]


@functools.cache
def _gates_that_aer_runs() -> frozenset[str]:
    from qiskit_aer import AerSimulator

    return frozenset(AerSimulator().configuration().basis_gates)


class AerNoise:
    """Finds the error that Aer puts after an instruction."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._channels = ErrorChannels()
        self._foreign_gates: set[str] = set()
        self._basis_gates = frozenset(model.basis_gates)

    def with_passes(self, circuit: Any) -> Any:
        """A device's model places some errors itself, such as the relaxation during delays."""
        passes = self._model._pass_manager()
        return circuit if passes is None else passes.run(circuit)

    def channel(self, name: str, label: str | None, qubits: Sequence[int]) -> Channel | None:
        """A label stands in for a gate's name, and an error for these qubits for one on all."""
        key = name if label is None or name in ("measure", "reset") else label
        error = self._model._local_quantum_errors.get(key, {}).get(tuple(qubits))
        if error is None:
            error = self._model._default_quantum_errors.get(key)
        if error is None:
            return None
        if error.num_qubits != len(qubits):
            raise ValueError(f"it acts on {len(qubits)} qubits, but its error in the noise model on {error.num_qubits}")
        return self._channels.of(error)

    def readout(self, qubit: int) -> Channel | None:
        error = self._model._local_readout_errors.get((qubit,), self._model._default_readout_error)
        if error is None:
            return None
        basis = np.eye(2)
        return Channel.kraus(
            np.sqrt(probability) * np.outer(basis[recorded], basis[true])
            for (true, recorded), probability in np.ndenumerate(error.probabilities)
        )

    def is_whole(self, name: str) -> bool:
        """Whether Aer runs this gate as it is, so that the gates of its definition get no errors."""
        return name in _gates_that_aer_runs()

    def note_noiseless(self, name: str, qubits: Sequence[int]) -> None:
        if len(qubits) > 1 and name not in self._basis_gates:
            self._foreign_gates.add(name)

    def warn_of_gaps(self) -> None:
        model = self._model
        if self._foreign_gates and any(error.num_qubits > 1 for error in self._errors()):
            warn(
                f"the noise model has no errors for {', '.join(sorted(self._foreign_gates))}, which are exact. "
                f"Transpile the circuit to its basis gates to give them noise: {', '.join(model.basis_gates)}"
            )
        elif not self._channels and self._errors():
            warn(f"the noise model matches no gate; it has errors for {', '.join(model.noise_instructions)}")

    def _errors(self) -> list[Any]:
        local = (error for by_qubits in self._model._local_quantum_errors.values() for error in by_qubits.values())
        return [*self._model._default_quantum_errors.values(), *local]
