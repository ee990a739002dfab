"""Takes the Cliffords out of a job, for a peer that would treat them as any other rotation."""

import math
from typing import NamedTuple

from job import Gate, Job


class Operator(NamedTuple):
    """i^phase X^x Z^z, where x and z have a bit for each qubit."""

    x: int
    z: int
    phase: int

    def times(self, other: "Operator") -> "Operator":
        swaps = (self.z & other.x).bit_count()
        return Operator(self.x ^ other.x, self.z ^ other.z, (self.phase + other.phase + 2 * swaps) % 4)


class Frame:
    """For the product C of the Cliffords so far, what C^dagger P C is for X and Z on each qubit."""

    def __init__(self, qubits: int) -> None:
        self.of_x = [Operator(1 << qubit, 0, 0) for qubit in range(qubits)]
        self.of_z = [Operator(0, 1 << qubit, 0) for qubit in range(qubits)]

    def image(self, gate: Gate) -> Operator:
        product = Operator(0, 0, gate.letters.count("Y"))  # Y is iXZ
        for letter, qubit in zip(gate.letters, gate.qubits, strict=True):
            if letter != "Z":
                product = product.times(self.of_x[qubit])
            if letter != "X":
                product = product.times(self.of_z[qubit])
        return product

    def add_quarter_turn(self, gate: Gate) -> None:
        # A string P that anticommutes with the axis G becomes i sin(angle) G P.
        factor = Operator(0, 0, 1 if gate.angle > 0 else 3).times(self.image(gate))
        for letter, qubit in zip(gate.letters, gate.qubits, strict=True):
            if letter != "X":
                self.of_x[qubit] = factor.times(self.of_x[qubit])
            if letter != "Z":
                self.of_z[qubit] = factor.times(self.of_z[qubit])

    def conjugate(self, gate: Gate) -> Gate:
        """The image of the gate's axis, with its sign in the angle."""
        x, z, phase = self.image(gate)
        qubits = tuple(qubit for qubit in range((x | z).bit_length()) if (x | z) >> qubit & 1)
        letters = "".join("IXZY"[(x >> qubit & 1) + 2 * (z >> qubit & 1)] for qubit in qubits)
        is_negated = (phase - letters.count("Y")) % 4 == 2
        return Gate(letters, -gate.angle if is_negated else gate.angle, qubits)


def fold_cliffords(job: Job) -> tuple[list[Gate], Gate]:
    """The rotations of all repeats, and the observable with its coefficient for an angle. They give the same terms."""
    frame = Frame(job.qubits)
    rotations = []
    for gate in [rotation for written in job.gates for rotation in written.rotations()] * job.repeat:
        if abs(gate.angle) == math.pi / 2:
            frame.add_quarter_turn(gate)
        else:
            rotations.append(frame.conjugate(gate))
    return rotations, frame.conjugate(Gate(job.observable.letters, 1.0, job.observable.qubits))
