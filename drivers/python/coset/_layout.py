"""Says which qubits of a circuit the sums and states of a run mean, where a transpiler has moved them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ._checks import QubitOrder
from ._pauli_sum import SumLike
from ._state import UP, StateLike, Vectors, start_vectors
from ._sum_sources import is_qiskit_operator, read_terms
from ._terms import Terms

Layout: TypeAlias = Literal["virtual", "physical"]


class Numbering(NamedTuple):
    """The qubits at one end of a circuit."""

    qubits: int
    places: tuple[int, ...] = ()  # the physical qubit of each virtual one; empty if the circuit has no layout
    layout: Layout | None = None  # the ones that the caller means

    def terms(self, source: SumLike, role: str, order: QubitOrder | None, budget: int | None = None) -> Terms:
        """Qiskit's operators are on the physical qubits, as they are for its own estimators."""
        if not self.places or self.layout == "physical" or is_qiskit_operator(source):
            return read_terms(source, role, order, self.qubits, budget)
        if self.layout == "virtual":
            return read_terms(source, role, order, len(self.places)).moved_to(self.places)
        terms = read_terms(source, role, order, self.qubits)
        if self._has_moved() and any(self.places[q : q + 1] != (q,) for q in np.unique(terms.qubits).tolist()):
            raise _ambiguous(role, ", or give one of Qiskit's operators after apply_layout(circuit.layout)")
        return terms

    def vectors(
        self, state: "StateLike | None", ones: Iterable[int] | None, order: QubitOrder | None, needs_order: bool
    ) -> Vectors:
        """The Bloch vector of each physical qubit, or none for |0...0>."""
        is_virtual = self.layout == "virtual" and self.places
        if self.layout is None and self._has_moved():
            try:
                vectors = start_vectors(state, ones, order, needs_order, self.qubits)
            except ValueError:
                start_vectors(state, ones, order, needs_order, len(self.places))
                raise _ambiguous("the state") from None
            if vectors and any(vectors[qubit] != vectors[place] for qubit, place in enumerate(self.places)):
                raise _ambiguous("the state")
            return vectors
        vectors = start_vectors(state, ones, order, needs_order, len(self.places) if is_virtual else self.qubits)
        if not (is_virtual and vectors):
            return vectors
        placed = dict(zip(self.places, vectors, strict=True))
        return [placed.get(qubit, UP) for qubit in range(self.qubits)]

    def check_continues(self, before: "Numbering", role: str) -> None:
        """Refuses a circuit that does not find its virtual qubits where `role` has left them."""
        if self.layout == "physical" or not (self._has_moved() or before._has_moved()):
            return
        if self.places != before.places:
            raise ValueError(
                f"a transpiler has moved qubits, so that {role} does not end with them where the circuit starts. "
                "Compose the circuits before you transpile, or give layout='physical' to join them as they are"
            )

    def _has_moved(self) -> bool:
        return self.places != tuple(range(len(self.places)))


def _ambiguous(role: str, more_advice: str = "") -> ValueError:
    return ValueError(
        f"a transpiler has moved the circuit's qubits, and {role} could mean either kind. Give the run "
        f"layout='virtual' for the qubits as you wrote them, or layout='physical' for the transpiled ones{more_advice}"
    )
