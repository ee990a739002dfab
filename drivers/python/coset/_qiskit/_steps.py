"""The flat form of a Qiskit circuit, between reading it and building Coset's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from .._channel import Channel

Parity: TypeAlias = frozenset[int]  # the exclusive or of these bits, of which there is mostly one
Condition: TypeAlias = tuple[tuple[Parity, bool], ...]  # parities, and the values that they must have

NEVER: Condition = ((frozenset(), True),)


@dataclass(slots=True)
class Step:
    name: str  # a built-in gate, "rotation", "defined", "unitary", "channel", "delay", "reset" or "measure"
    qubits: Sequence[int]
    angles: Sequence[Any] = ()  # numbers or parameter expressions
    axis: str = ""  # of a rotation: a letter for each qubit
    body: Sequence["Step"] = ()  # of a defined gate: gates and rotations, on qubits of the circuit
    operation: Any = None  # Qiskit's, for a defined gate, and for a delay whose noise waits for a parameter
    channel: Channel | None = None  # or the matrix of a unitary, or the noise before a measurement
    bit: int = 0  # that a measurement writes
    readout: Channel | None = None  # what happens to that bit, as a channel on a qubit that holds it
    cases: Sequence[Condition] = ()  # if there are any, the step acts where one of them holds

    @property
    def is_noise(self) -> bool:
        return self.name in ("channel", "delay")


def split_final_measurements(steps: Sequence[Step]) -> tuple[list[Step], list[Step]]:
    """The other steps, and the final measurements.

    A measurement is final if nothing later reads its bit, and only noise and final measurements act on its qubit.
    """
    touched: set[int] = set()
    read: set[int] = set()
    others, final = [], []
    for step in reversed(steps):
        if step.name == "measure" and not step.cases and step.qubits[0] not in touched and step.bit not in read:
            final.append(step)
            continue
        others.append(step)
        if not step.is_noise and step.cases != [NEVER]:
            touched.update(step.qubits)
        if step.cases:
            read.update(bits_of(step.cases))
    return others[::-1], final[::-1]


def bits_of(cases: Sequence[Condition]) -> set[int]:
    return {bit for case in cases for parity, _ in case for bit in parity}
