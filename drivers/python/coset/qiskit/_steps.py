"""The flat form of a Qiskit circuit, between reading it and building Coset's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from .._channel import Channel

Condition: TypeAlias = tuple[tuple[int, bool], ...]  # bits, and the values that they must have


@dataclass(slots=True)
class Step:
    name: str  # a built-in gate, "rotation", "defined", "channel", "reset" or "measure"
    qubits: Sequence[int]
    angles: Sequence[Any] = ()  # numbers or parameter expressions
    axis: str = ""  # of a rotation: a letter for each qubit
    body: Sequence["Step"] = ()  # of a defined gate: gates and rotations, on qubits of the circuit
    channel: Channel | None = None  # or the noise before a measurement
    is_noise: bool = False  # of a channel
    bit: int = 0  # that a measurement writes
    readout: Channel | None = None  # what happens to that bit, as a channel on a qubit that holds it
    condition: Condition = ()


def without_final_measurements(steps: Sequence[Step]) -> list[Step]:
    """A measurement is final if nothing later reads its bit, and only noise and final measurements act on its qubit."""
    touched: set[int] = set()
    read: set[int] = set()
    kept = []
    for step in reversed(steps):
        if step.name == "measure" and step.qubits[0] not in touched and step.bit not in read:
            continue
        kept.append(step)
        if not step.is_noise:
            touched.update(step.qubits)
        if step.condition:
            read.update(bit for bit, _ in step.condition)
    return kept[::-1]
