"""Measures how often the uncertainty of `coset.echo` covers its error, on mirrored circuits of 16 qubits.

The exact values come from state vectors with random amplitudes, and are good to about 0.001. The file that --exact
names keeps them for later calls.
"""

import argparse
import json
import math
import random
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import coset
import numpy as np
import numpy.typing as npt

QUBITS = 16
RANDOM_STATES = 3
EXACT_PRECISION = 0.002

Rotation = tuple[str, tuple[int, ...], float]  # the Paulis, their qubits and the angle
State: TypeAlias = npt.NDArray[np.complex128]

ALL = tuple(range(QUBITS))
CHAIN = [(q, q + 1) for start in (0, 1) for q in range(start, QUBITS - 1, 2)]
GRID = [(q, q + 1) for q in ALL if q % 4 < 3] + [(q, q + 4) for q in range(QUBITS - 4)]
TWO_RINGS = [(q, q // 8 * 8 + (q + 1) % 8) for start in (0, 1) for q in range(start, QUBITS, 2)] + [(3, 8), (6, 13)]


@dataclass(frozen=True)
class Problem:
    name: str
    forwards: list[Rotation]
    kick: list[Rotation]
    observed: tuple[int, ...]  # the qubits of a string of Z
    is_held_out: bool = False

    def gates(self) -> list[Rotation]:
        return self.forwards + self.kick + undone(self.forwards)


def undone(gates: list[Rotation]) -> list[Rotation]:
    return [(paulis, qubits, -angle) for paulis, qubits, angle in reversed(gates)]


def field(pauli: str, angle: float, qubits: Iterable[int] = ALL) -> list[Rotation]:
    return [(pauli, (qubit,), angle) for qubit in qubits]


def bonds(edges: list[tuple[int, int]], **angles: float) -> list[Rotation]:
    return [(paulis, edge, angle) for edge in edges for paulis, angle in angles.items()]


def scrambler(draw: random.Random, edges: list[tuple[int, int]], layers: int, angles: list[float]) -> list[Rotation]:
    gates: list[Rotation] = []
    for edge in edges * layers:
        gates += [(pauli, (qubit,), draw.choice(angles)) for qubit in edge for pauli in "XZ"]
        gates.append(("ZZ", edge, math.pi / 2))
    return gates


def floquet(weak: float) -> list[Rotation]:
    """One cycle on two rings, in which the qubits that join them turn by `weak`."""
    turns: list[Rotation] = [("X", (q,), weak if q in (3, 6) else 1.1) for q in ALL]
    return turns + field("Z", 0.7) + bonds(TWO_RINGS, ZZ=math.pi / 2)


def problems() -> Iterator[Problem]:
    draw, quarter, far = random.Random(1), math.pi / 2, range(8, QUBITS)
    any_angle = [draw.uniform(-3, 3) for _ in range(100)]
    kicked = field("X", 0.9) + field("Z", 0.5) + bonds(CHAIN, ZZ=quarter)
    exchange = bonds(CHAIN, XX=0.4, YY=0.4, ZZ=0.4)
    fine = field("X", 0.2) + field("Z", 0.1) + bonds(CHAIN, ZZ=0.2)
    yield Problem("kicked chain", kicked * 12, field("X", 0.3, far), (4,))
    yield Problem("kicked chain, hard kick", kicked * 14, field("Y", 0.9, far), (5, 6))
    yield Problem("kicked grid", (field("X", 0.6) + bonds(GRID, ZZ=quarter)) * 10, field("Z", 0.3, far), (1,))
    yield Problem("Ising chain, fine steps", fine * 40, field("X", 0.4, far), (6,))
    yield Problem("Ising grid", (field("X", 0.4) + bonds(GRID, ZZ=0.2)) * 12, field("Z", 0.25), (5,))
    yield Problem("free fermions", (field("X", 0.7) + bonds(CHAIN, ZZ=0.8)) * 10, field("X", 0.5, far), (6,))
    yield Problem("Heisenberg", exchange * 8, field("Z", 0.5, far), (6,))
    yield Problem("Heisenberg, conserved kick", exchange * 8, field("Z", 0.3), (6,))
    yield Problem("XXZ", bonds(CHAIN, XX=0.6, YY=0.6, ZZ=0.3) * 6, field("X", 0.3, range(6, QUBITS)), (6,))
    yield Problem("random chain", scrambler(draw, CHAIN, 8, any_angle), field("Y", 0.4, far), (6,))
    yield Problem("butterfly", scrambler(draw, CHAIN, 8, any_angle), field("X", math.pi, [11]), (6,))
    yield Problem("nested echo", floquet(0.5) * 5 + undone(floquet(-0.5) * 5), field("X", 0.3, far), (0, 1))
    yield Problem("deep nested echo", floquet(0.15) * 10 + undone(floquet(-0.15) * 10), field("X", 0.3, far), (0,))

    eighths = [k * math.pi / 4 for k in range(8)]
    tilted = field("X", 0.5) + field("Z", 0.3) + bonds(TWO_RINGS, ZZ=0.6)
    yield Problem("Clifford+T", scrambler(draw, CHAIN, 9, eighths), field("Z", 0.5, far), (5,), True)
    yield Problem("random grid", scrambler(draw, GRID, 3, any_angle), field("X", 0.25), (0,), True)
    yield Problem("tilted rings", tilted * 12, bonds(TWO_RINGS[4:8], ZZ=0.6), (3,), True)
    yield Problem("XY grid", bonds(GRID, XX=0.5, YY=0.5) * 4, field("Z", 0.6, far), (5,), True)
    yield Problem("kicked rings", floquet(0.4) * 12, field("X", 0.4, far) + field("Z", 0.3, far), (0,), True)
    yield Problem("Ising butterfly", fine * 30, field("Z", quarter, [8]), (6,), True)
    yield Problem("nested chain", kicked * 7 + field("Z", 0.4, [7]) + undone(kicked * 7), field("X", 0.7), (5,), True)


def after_string(state: State, paulis: str, qubits: tuple[int, ...]) -> State:
    """A state has one axis for each qubit."""
    for pauli, qubit in zip(paulis, qubits, strict=True):
        shape = [2 if axis == qubit else 1 for axis in ALL]
        if pauli != "Z":
            state = np.flip(state, qubit)
        if pauli != "X":
            state = state * (1 if pauli == "Z" else -1j) * np.reshape([1, -1], shape)
    return state


def exact_echo(problem: Problem) -> float:
    def after_circuit(state: State) -> State:
        for paulis, qubits, angle in problem.gates():
            state = math.cos(angle / 2) * state - 1j * math.sin(angle / 2) * after_string(state, paulis, qubits)
        return state

    def observed(state: State) -> State:
        return after_string(state, "Z" * len(problem.observed), problem.observed)

    draw, values = np.random.default_rng(1), []
    for _ in range(RANDOM_STATES):
        state = np.exp(2j * np.pi * draw.random([2] * QUBITS)) / 2 ** (QUBITS / 2)
        values.append(np.vdot(after_circuit(observed(state)), observed(after_circuit(state))).real)
    return statistics.fmean(values)


def arguments_of(problem: Problem) -> tuple[coset.Circuit, str]:
    circuit = coset.Circuit(QUBITS)
    for paulis, qubits, angle in problem.gates():
        circuit.rotate(" ".join(f"{pauli}{qubit}" for pauli, qubit in zip(paulis, qubits, strict=True)), angle)
    return circuit, " ".join(f"Z{qubit}" for qubit in problem.observed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, nargs="+", default=[1, 5], help="the limits of the calls")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--exact", type=Path, default=Path("build/exact_echoes.json"))
    arguments = parser.parse_args()

    exact = json.loads(arguments.exact.read_text()) if arguments.exact.exists() else {}
    ratios: dict[bool, list[float]] = {False: [], True: []}
    for problem in problems():
        if problem.name not in exact:
            exact[problem.name] = exact_echo(problem)
            arguments.exact.write_text(json.dumps(exact))
        line = f"{problem.name:28} {exact[problem.name]:7.3f}"
        for seconds in arguments.seconds:
            echo = coset.echo(*arguments_of(problem), max_seconds=seconds, seed=arguments.seed)
            error = abs(echo.value - exact[problem.name])
            ratios[problem.is_held_out].append(error / math.hypot(echo.uncertainty, EXACT_PRECISION))
            line += f" {echo.value:9.3f} +- {echo.uncertainty:.3f}"
        print(line, flush=True)
    for is_held_out, found in ratios.items():
        print(
            f"{'Held out' if is_held_out else 'Fitted'}: {sum(ratio <= 1 for ratio in found)} of {len(found)} covered;",
            f"error over uncertainty: median {statistics.median(found):.2f}, largest {max(found):.2f}",
        )


if __name__ == "__main__":
    main()
