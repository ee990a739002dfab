"""Builds Coset's circuit from a QuantumCircuit."""

from collections.abc import Sequence
from typing import Any

from qiskit import QuantumCircuit

from .. import _core
from .._checks import Floats, type_name
from .._circuit import Circuit
from .._circuit_sources import is_aer_model
from .._errors import warn
from .._expression import Expression
from ._angles import Angles, is_symbolic, number
from ._flattening import flatten
from ._noise import AerNoise
from ._steps import Step, without_final_measurements


class _QiskitCircuit(Circuit):
    """Its parameters are Qiskit's, and those of the native circuit are the angles that depend on them."""

    _names: tuple[str, ...]
    _angles: Angles

    @property
    def parameters(self) -> tuple[str, ...]:
        return self._names

    def add_parameter(self, name: str, value: float) -> Expression:
        raise TypeError("a circuit from Qiskit takes its parameters from the QuantumCircuit")

    def _own_values(self) -> dict[str, float]:
        return {}

    def _set_values(self, values: Floats) -> None:
        self._native.set_parameters(self._angles.evaluate(values))

    def _by_parameter(self, values: Floats, native_gradient: Floats) -> Floats:
        return self._angles.by_parameter(values, native_gradient)


def _axis(step: Step, qubits: Sequence[int]) -> str:
    return " ".join(f"{letter}{qubit}" for letter, qubit in zip(step.axis, qubits, strict=True))


class _Builder:
    def __init__(self, native: _core.Circuit) -> None:
        self.expressions: list[Any] = []  # one for each parameter of the native circuit
        self._native = native
        self._definitions: dict[object, str] = {}

    def add(self, step: Step) -> None:
        if step.name == "measure":
            return self._measure(step)
        if step.channel is not None:
            self._native.apply(step.channel._native, step.qubits)
        elif step.name == "reset":
            self._native.reset(step.qubits[0])
        elif step.name == "rotation":
            self._native.rotate(_axis(step, step.qubits), self._angles(step.angles)[0])
        else:
            name, angles = self._define(step) if step.body else (step.name, step.angles)
            self._native.add(name, step.qubits, self._angles(angles))
        if step.condition:
            self._native.only_if(step.condition)

    def _measure(self, step: Step) -> None:
        """With a readout error, the outcome is copied to an extra qubit, which then suffers it and is measured."""
        qubit, condition = step.qubits[0], step.condition
        if step.channel is not None:
            self.add(Step("channel", [qubit], channel=step.channel, condition=condition))
        if step.readout is not None:
            self._native.add_extra_qubits(1 - self._native.extra_qubits)
            copy = self._native.qubits()
            self.add(Step("reset", [copy]))
            self.add(Step("cx", [qubit, copy], condition=condition))
            self._native.without_noise()
            self.add(Step("channel", [copy], channel=step.readout))
            qubit = copy
        self._native.measure(qubit, step.bit)
        if condition:
            self._native.only_if(condition)

    def _define(self, step: Step) -> tuple[str, list[Any]]:
        """The name of a gate that takes all the angles of its body, and those angles."""
        place_of = {qubit: place for place, qubit in enumerate(step.qubits)}
        calls = []
        angles: list[Any] = []
        for inner in step.body:
            name, own = self._define(inner) if inner.body else (inner.name, inner.angles)
            places = tuple(place_of[qubit] for qubit in inner.qubits)
            calls.append((name, _axis(inner, places), (), 1) if inner.axis else (name, "", places, len(own)))
            angles += own
        key = (len(step.qubits), *calls)
        if key not in self._definitions:
            self._definitions[key] = f"definition {len(self._definitions) + 1}"
            self._native.define(self._definitions[key], len(step.qubits), calls)
        return self._definitions[key], angles

    def _angles(self, angles: Sequence[Any]) -> Sequence[float | _core.Expression]:
        if not any(map(is_symbolic, angles)):
            return [number(angle) for angle in angles]
        return [self._parameter(angle) if is_symbolic(angle) else _core.Expression(number(angle)) for angle in angles]

    def _parameter(self, expression: Any) -> _core.Expression:
        self.expressions.append(expression)
        return _core.Expression.parameter(self._native.add_parameter(f"angle {len(self.expressions)}", 0))


def convert(source: Any, noise_model: Any) -> Circuit:
    if not isinstance(source, QuantumCircuit):
        raise TypeError(f"the circuit must be a QuantumCircuit, not {type_name(source)}")
    if noise_model is not None and not is_aer_model(noise_model):
        raise TypeError(f"noise must be an Aer NoiseModel here, not {type_name(noise_model)}; a run takes a noise file")
    noise = None if noise_model is None else AerNoise(noise_model)
    noisy = source if noise is None else noise.with_passes(source)
    steps = flatten(noisy, noise)
    kept = without_final_measurements(steps)
    if noise is not None:
        noise.warn_of_gaps()
        if _noisy_measurements(steps) > _noisy_measurements(kept):
            warn("final measurements are ignored, and so are their errors in the noise model")

    circuit = _QiskitCircuit(source.num_qubits).add_bits(source.num_clbits)
    builder = _Builder(circuit._native)
    for step in kept:
        builder.add(step)
    parameters = list(source.parameters)
    circuit._names = tuple(parameter.name for parameter in parameters)
    circuit._angles = Angles(parameters, builder.expressions)
    circuit._name = source.name
    circuit._is_from_qiskit = True
    if source.layout is not None:
        starts_on = source.layout.initial_index_layout(filter_ancillas=True)
        ends_on = source.layout.final_index_layout()
        circuit._starts_moved = starts_on != list(range(len(starts_on)))
        circuit._ends_moved = ends_on != list(range(len(ends_on)))
    return circuit


def _noisy_measurements(steps: Sequence[Step]) -> int:
    return sum(step.name == "measure" and (step.channel or step.readout) is not None for step in steps)
