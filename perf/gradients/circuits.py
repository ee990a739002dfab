"""The circuits on which gradients are measured. Each family can be drawn on any even number of qubits."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

Draw = Callable[[], float]


class Gate(NamedTuple):
    """A rotation about a Pauli string, or CX if `letters` is "cx". As a term of a sum, `number` is its coefficient."""

    letters: str
    qubits: tuple[int, ...]
    number: float = 0

    def string(self) -> str:
        return " ".join(f"{letter}{qubit}" for letter, qubit in zip(self.letters, self.qubits, strict=True))


class Case(NamedTuple):
    """A circuit and an observable. `state` has a Bloch vector for each qubit, and `noise` follows each rotation."""

    gates: list[Gate]
    observable: list[Gate]
    state: list[tuple[float, float, float]]
    noise: float = 0


# For each kind of angle, how one is drawn, and the cutoff.
ANGLES: dict[str, tuple[Callable[[random.Random], float], float]] = {
    "up to 0.02": (lambda source: source.uniform(-0.02, 0.02), 1e-4),
    "up to 0.15": (lambda source: source.uniform(-0.15, 0.15), 1e-4),
    "up to 0.5": (lambda source: source.uniform(-0.5, 0.5), 1e-3),
    "any": (lambda source: source.uniform(-math.pi, math.pi), 3e-3),
    "mixed": (lambda source: source.uniform(-1, 1) * (1 if source.random() < 1 / 3 else 0.02), 1e-3),
    "near Cliffords": (lambda source: int(4 * source.random()) * math.pi / 2 + source.uniform(-0.02, 0.02), 1e-4),
}
UP, DOWN, PLUS = (0, 0, 1), (0, 0, -1), (1, 0, 0)


def bonds(qubits: int) -> list[tuple[int, int]]:
    return [(left, left + 1) for first in (0, 1) for left in range(first, qubits - 1, 2)]


def ising_energy(qubits: int) -> list[Gate]:
    return [Gate("ZZ", bond, 1) for bond in bonds(qubits)] + [Gate("X", (qubit,), 0.7) for qubit in range(qubits)]


def ansatz(qubits: int, draw: Draw, pairs: list[tuple[int, int]], layers: int) -> list[Gate]:
    gates = []
    for layer in range(layers + 1):
        gates += [Gate("cx", pair) for pair in pairs if layer > 0]
        gates += [Gate(letter, (qubit,), draw()) for qubit in range(qubits) for letter in "YZ"]
    return gates


def ladders(qubits: int, draw: Draw) -> Case:
    return Case(ansatz(qubits, draw, sorted(bonds(qubits)), 3), ising_energy(qubits), [UP] * qubits)


def bricks(qubits: int, draw: Draw) -> Case:
    return Case(ansatz(qubits, draw, bonds(qubits), 3), ising_energy(qubits), [UP] * qubits)


def noisy(qubits: int, draw: Draw) -> Case:
    return bricks(qubits, draw)._replace(noise=0.01)


def deep(qubits: int, draw: Draw) -> Case:
    return Case(ansatz(qubits, draw, bonds(qubits), 8), [Gate("Z", (qubits // 2,), 1)], [UP] * qubits)


def trotter(qubits: int, draw: Draw) -> Case:
    gates = [Gate(letter * 2, bond, draw()) for _ in range(3) for bond in bonds(qubits) for letter in "XYZ"]
    return Case(gates, [Gate("ZZ", bond, 1) for bond in bonds(qubits)], [UP, DOWN] * (qubits // 2))


def tilted(qubits: int, draw: Draw) -> Case:
    gates = [term._replace(number=draw()) for _ in range(5) for term in ising_energy(qubits)]
    state = [(math.sin(0.3 + 0.4 * qubit), 0.0, math.cos(0.3 + 0.4 * qubit)) for qubit in range(qubits)]
    return Case(gates, ising_energy(qubits), state)


def qaoa(qubits: int, draw: Draw) -> Case:
    edges = [*bonds(qubits), (0, qubits - 1), *((qubit, qubit + qubits // 2) for qubit in range(qubits // 2))]
    cost = [Gate("ZZ", edge, 1) for edge in edges]
    layer = cost + [Gate("X", (qubit,)) for qubit in range(qubits)]
    return Case([gate._replace(number=draw()) for _ in range(3) for gate in layer], cost, [PLUS] * qubits)


def kicked(qubits: int, draw: Draw) -> Case:
    """Only the kicks are drawn. The couplings, on a ring with some chords, are Cliffords that have derivatives too."""
    chords = [(qubit, qubit + qubits // 2) for qubit in range(1, qubits // 2, 3)]
    couplings = [Gate("ZZ", edge, -math.pi / 2) for edge in [*bonds(qubits), (0, qubits - 1), *chords]]
    gates = [gate for _ in range(10) for gate in [Gate("X", (qubit,), draw()) for qubit in range(qubits)] + couplings]
    return Case(gates, [Gate("Z", (qubits // 2,), 1)], [UP] * qubits)


FAMILIES = {family.__name__: family for family in (ladders, bricks, noisy, deep, trotter, tilted, qaoa, kicked)}


def draw_case(family: str, angles: str, qubits: int, seed: int) -> Case:
    source = random.Random(f"{family} {angles} {seed}")
    return FAMILIES[family](qubits, lambda: ANGLES[angles][0](source))
