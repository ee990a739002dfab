"""Turns the arguments of a run into the library's types, and checks that they fit each other."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from . import _core
from ._checks import counted, real
from ._circuit import Circuit
from ._circuit_sources import CircuitLike, is_aer_model, load_circuit, load_noise
from ._engine import engine
from ._errors import MemoryBudgetExceeded, warn, warn_of_each
from ._options import PLAIN_OPTIONS, Options, add_default_budget, native_options, switch
from ._parameters import Binding, by_name
from ._pauli_sum import PauliSum, SumLike
from ._reporter import Reporter
from ._results import step_reports
from ._state import Vectors, padded, start_vectors
from ._sum_sources import is_qiskit_operator, read_terms
from ._terms import Terms

T = TypeVar("T")


def _is_detector(observable: object) -> bool:
    return isinstance(observable, str) and re.fullmatch(r"[DL][0-9]+", observable) is not None


def _load_circuits(circuit: CircuitLike, detectors: list[str], options: Options) -> tuple[list[Circuit], Binding]:
    """The preparation, if there is one, and the circuit: copies with their noise and the values of their parameters."""
    given, noise, prepare = options.get("parameters"), options.get("noise"), options.get("prepare")
    named = by_name(given) if isinstance(given, Mapping) else {}
    model = noise if is_aer_model(noise) else load_noise(noise)
    circuits = [] if prepare is None else [load_circuit(prepare, "the preparation", model, named)]
    circuits.append(load_circuit(circuit, "the circuit", model, named, detectors))
    if circuits[0].qubits != circuits[-1].qubits:
        widths = f"{counted(circuits[0].qubits, 'qubit')}, but the circuit has {circuits[-1].qubits:,}"
        raise ValueError(f"the preparation has {widths}")
    if noise is not None and isinstance(model, _core.NoiseModel):
        warn_of_each(model.add_to([one._native for one in circuits]))

    # An input that is a whole number is used up when its file is read, and is no parameter.
    sources = [prepare, circuit][-len(circuits) :]
    just_read = [one for one, source in zip(circuits, sources, strict=True) if isinstance(source, str | os.PathLike)]
    used_up = {name for name in named for one in just_read if one._native.has_input(name)}
    for name in used_up.difference(*(one.parameters for one in circuits)):
        del named[name]
    return circuits, Binding(circuits, named if given is None or isinstance(given, Mapping) else given)


class Problem:
    """A run that is ready to start. It shares nothing that the caller could change meanwhile."""

    def __init__(self, circuit: CircuitLike, observables: Sequence[SumLike], options: Options) -> None:
        self._given = options
        self.options = native_options(options)
        add_default_budget(self.options)
        self._backend = engine.backend_name(options.get("backend"))

        detectors = list(dict.fromkeys(str(one) for one in observables if _is_detector(one)))
        self._circuits, self.binding = _load_circuits(circuit, detectors, options)
        self.circuit = self._circuits[-1]
        self.has_qiskit_circuit = any(one._is_from_qiskit for one in self._circuits)
        self.is_beside_qiskit = self.has_qiskit_circuit or any(map(is_qiskit_operator, observables))
        self.observables = [self._observable(one) for one in observables]
        overlap = options.get("overlap")
        self._overlap = None if overlap is None else self._sum(overlap, "overlap")

        # Each circuit resets its extra qubits before it uses them, so the two can share them.
        native = self.circuit._native
        native.add_extra_qubits(max(0, self._circuits[0]._native.extra_qubits - native.extra_qubits))
        self._qubits = self.circuit.qubits + native.extra_qubits
        self._state = padded(self._start_vectors(), self._qubits)
        self.options.state = _core.ProductState.from_vectors(self._state)
        if len(self._circuits) > 1:
            self.options.set_prepare(self._circuits[0]._native)

    def _start_vectors(self) -> Vectors:
        state, ones, order = self._given.get("state"), self._given.get("ones"), self._given.get("qubit_order")
        vectors = start_vectors(state, ones, order, self.is_beside_qiskit, self.circuit.qubits)
        if self._circuits[0]._starts_moved and any(vector != vectors[0] for vector in vectors):
            warn(
                "the circuit was transpiled onto other qubits, and the state is taken to be on those. Qubit i as it "
                "was written starts on circuit.layout.initial_index_layout()[i]."
            )
        return vectors

    def _sum(self, source: SumLike, role: str) -> _core.PauliSum:
        terms = read_terms(source, role, self._given.get("qubit_order"), self.circuit.qubits)
        if self.circuit._ends_moved and not is_qiskit_operator(source):
            warn(
                f"the circuit was transpiled onto other qubits, and {role} is taken to be on those. For the qubits as "
                "they were written, give a SparsePauliOp after apply_layout(circuit.layout)."
            )
        return terms.to_real(role)

    def _observable(self, source: SumLike) -> _core.PauliSum:
        if not _is_detector(source):
            return self._sum(source, "the observable")
        if source not in self.circuit._detectors:
            raise ValueError(f"{source!r} needs a Stim circuit; if that is read beforehand, name it in detectors=[...]")
        if self.options.direction == _core.Direction.schrodinger:
            raise ValueError(f"the observable {source!r} cannot be combined with the schrodinger direction")
        return _core.PauliSum.from_strings([f"Z{self.circuit._detectors[str(source)]}"])

    def run(self, work: Callable[[_core.Backend, _core.Watch], T]) -> tuple[T, list[list[float]]]:
        """Returns what `work` does, and the overlaps of each repeat of each observable."""
        options, watch = self._given, _core.Watch()
        if self._overlap is not None:
            watch.gather_overlaps(self._overlap)
        if (checkpoint := options.get("checkpoint")) is not None:
            seconds = real("checkpoint_every", options.get("checkpoint_every", 600))
            watch.use_checkpoint(checkpoint, seconds, switch(options, "resume"))
        reporter = Reporter(watch, options)
        job = engine.on_backend(lambda backend: work(backend, watch), self._backend, options.get("threads"))
        try:
            return engine.call(job, watch, reporter.poll, checkpoint is not None), watch.overlaps()
        except MemoryBudgetExceeded as error:
            error.steps = step_reports(cast(Any, error.steps))  # they arrive as the library's
            raise
        finally:
            reporter.close()

    def settings(self) -> dict[str, Any]:
        """For PropagateResult.settings."""
        noise = self._given.get("noise")
        noise_name = os.fspath(noise) if isinstance(noise, str | os.PathLike) else f"<{type(noise).__name__}>"
        return {name: getattr(self.options, name) for name in PLAIN_OPTIONS} | {
            "circuit": self.circuit._name,
            "qubits": self._qubits,
            "observable": PauliSum._of(Terms.of_native(self.observables[0])),
            "state": self._state or None,
            "direction": self.options.direction.name,
            "backend": self._backend,
            "noise": None if noise is None else noise_name,
            "prepare": self._circuits[0]._name if len(self._circuits) > 1 else None,
            "overlap_strings": None if self._overlap is None else PauliSum._of(Terms.of_native(self._overlap)),
            "hamiltonian": None,
            "time": None,
            "order": None,
        }
