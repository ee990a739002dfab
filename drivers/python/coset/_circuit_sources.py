"""Makes circuits from files, text, Hamiltonians and the circuits of other packages."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _core
from ._checks import MOST_QUBITS, UPhase, choice, is_aer_model, is_instance, listed, real, type_name, whole
from ._circuit import Circuit
from ._errors import warn_of_each
from ._foreign._circuits import foreign_circuit
from ._parameters import by_name
from ._pauli_sum import SumLike
from ._sum_sources import read_terms

if TYPE_CHECKING:
    from ._qiskit._noise import AerNoise


class _ForeignCircuit(Protocol):
    """Qiskit's QuantumCircuit and Stim's Circuit."""

    @property
    def num_qubits(self) -> int: ...


class _CirqCircuit(Protocol):
    def all_qubits(self) -> Any: ...


class _PytketCircuit(Protocol):
    def get_commands(self) -> Any: ...


class _PennyLaneTape(Protocol):
    @property
    def operations(self) -> Any: ...


CircuitLike: TypeAlias = (
    Circuit | str | os.PathLike[str] | _ForeignCircuit | _CirqCircuit | _PytketCircuit | _PennyLaneTape
)
NoiseFile: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


def load_noise(noise: object, budget: int | None = None) -> _core.NoiseModel:
    if noise is None:
        return _core.NoiseModel()
    if isinstance(noise, str | os.PathLike):
        return _core.read_noise_model(noise, "", budget)
    if isinstance(noise, Mapping):
        return _core.read_noise_model(None, json.dumps(noise), budget)
    raise TypeError(f"noise must be a noise file, a dict with its content or an Aer NoiseModel, not {type_name(noise)}")


def _stim_lines(circuit: Any) -> Iterator[str]:
    """Writes a Stim circuit as text. Stim's own text rounds probabilities to six digits."""
    for instruction in circuit:
        if instruction.name == "REPEAT":
            yield f"REPEAT {instruction.repeat_count} {{"
            yield from _stim_lines(instruction.body_copy())
            yield "}"
        elif arguments := instruction.gate_args_copy():
            # A tag may hold a bracket, but a target does not.
            head, _, targets = str(instruction).rpartition(")")
            numbers = (repr(int(number) if number.is_integer() else number) for number in arguments)
            yield f"{head.rpartition('(')[0]}({', '.join(numbers)}){targets}"
        else:
            yield str(instruction)


def _read(
    file: str | os.PathLike[str] | None,
    text: str,
    noise: _core.NoiseModel,
    parameters: dict[str, float],
    detectors: Sequence[str],
    u_phase: UPhase | None,
    budget: int | None = None,
) -> Circuit:
    circuit = Circuit(0)
    phase = choice("u_phase", u_phase, "spec", "qiskit") and _core.UPhase[str(u_phase)]
    circuit._native, warnings = _core.read_circuit(file, text, noise, parameters, detectors, phase, budget)
    warn_of_each(warnings)
    circuit._name = "<text>" if file is None else os.fspath(file)
    first = circuit.qubits + circuit._native.extra_qubits - len(detectors)
    circuit._detectors = {name: first + place for place, name in enumerate(detectors)}
    return circuit


def load_circuit(
    source: object,
    role: str,
    noise: "_core.NoiseModel | AerNoise",
    parameters: dict[str, float],
    u_phase: UPhase | None,
    budget: int | None,
    detectors: Sequence[str] = (),
) -> Circuit:
    """A circuit that the caller may change. It has the errors of an Aer model, but only the opaque gates of another."""
    if is_instance(source, "qiskit.circuit", "QuantumCircuit"):
        return Circuit._of_qiskit(source, None if isinstance(noise, _core.NoiseModel) else noise)
    if not isinstance(noise, _core.NoiseModel):
        raise TypeError(
            f"an Aer NoiseModel needs a QuantumCircuit, but {role} is {type_name(source)}; "
            "to convert both once, use Circuit.from_qiskit(circuit, noise=model)"
        )
    if isinstance(source, Circuit):
        return source.copy()
    if is_instance(source, "stim", "Circuit"):
        return _read(None, "\n".join(["TICK", *_stim_lines(source)]), noise, parameters, detectors, u_phase, budget)
    if isinstance(source, str) and ("\n" in source or ";" in source) and not os.path.exists(source):
        return _read(None, source, noise, parameters, detectors, u_phase, budget)
    if isinstance(source, str | os.PathLike):
        return _read(source, "", noise, parameters, detectors, u_phase, budget)
    if (converted := foreign_circuit(source, role)) is not None:
        return converted
    raise TypeError(
        f"{role} must be a circuit of Coset, Qiskit, Stim, Cirq or pytket, a tape of PennyLane, or a file, not "
        f"{type_name(source)}; a Hamiltonian goes to evolve, or to converge with time"
    )


def to_circuit(source: CircuitLike) -> Circuit:
    """Converts any circuit that a run takes, once: for many runs, or to join, invert or pickle it.

    Symbols of Cirq and pytket become its parameters, in the order of their names. Each run gives their values.
    """
    return load_circuit(source, "the circuit", _core.NoiseModel(), {}, None, None)


def _read_whole(
    file: str | os.PathLike[str] | None,
    text: str,
    noise: NoiseFile | None,
    parameters: Mapping[str, float] | None,
    detectors: Iterable[str],
    u_phase: UPhase | None,
) -> Circuit:
    if is_aer_model(noise):
        raise TypeError("an Aer NoiseModel needs a QuantumCircuit; load the file with Qiskit, and use from_qiskit")
    model, values = load_noise(noise), by_name(parameters or {})
    circuit = _read(file, text, model, values, listed("detectors", detectors), u_phase)
    for name in values:
        if not circuit._native.has_input(name):
            raise ValueError(f"{circuit._name} has no input {name!r}")
    if noise is not None:
        warn_of_each(model.add_to([circuit._native]))
    return circuit


def read_circuit(
    file: str | os.PathLike[str],
    *,
    noise: NoiseFile | None = None,
    parameters: Mapping[str, float] | None = None,
    detectors: Iterable[str] = (),
    u_phase: UPhase | None = None,
) -> Circuit:
    """Reads OpenQASM 2, OpenQASM 3 or Stim's format once, for many runs. Raises InputError.

    Args:
        noise: A noise file, or a dict with its content.
        parameters: A value for each `input` of OpenQASM 3. Real ones become the circuit's parameters.
        detectors: Those detectors and logical observables of a Stim circuit, such as "D3" and "L0", that will be
            given as observables.
        u_phase: Whose phase `U` has under a control in OpenQASM 3: that of the "spec", or of "qiskit".
    """
    return _read_whole(file, "", noise, parameters, detectors, u_phase)


def parse_circuit(
    text: str,
    *,
    noise: NoiseFile | None = None,
    parameters: Mapping[str, float] | None = None,
    detectors: Iterable[str] = (),
    u_phase: UPhase | None = None,
) -> Circuit:
    """`read_circuit` for a text."""
    return _read_whole(None, text, noise, parameters, detectors, u_phase)


def trotter_step(hamiltonian: SumLike, qubits: int, time: float, order: int = 2) -> Circuit:
    """One step of a product formula of order 1, 2 or 4 for exp(-i time hamiltonian). The terms act in their order."""
    width = whole("qubits", qubits, most=MOST_QUBITS)
    terms = read_terms(hamiltonian, "the Hamiltonian", None, width).to_real("the Hamiltonian")
    circuit = Circuit(0)
    evolution = _core.Evolution(terms, real("time", time), whole("order", order, 1, 4), [], [], False)
    circuit._native = evolution.circuit(width, 1, None)[0]
    circuit._name = "<Trotter step>"
    return circuit
