"""Records and replays variational circuits under a weight limit, in Coset and in monoprop, and prints the times.

Coset's Python package must be on PYTHONPATH. monoprop replays with and without paring, and the faster counts. It has no
Clifford gates, so the circuits are made of rotations.
"""

import argparse
import os
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import coset
import numpy as np

String = tuple[str, tuple[int, ...]]


class Case(NamedTuple):
    """Each rotation has a parameter of its own."""

    qubits: int
    rotations: list[String]
    observable: dict[String, float]
    ones: list[int]
    max_weight: int


def grid_bonds(rows: int, columns: int) -> list[tuple[int, int]]:
    sites = [(row * columns + column, row, column) for row in range(rows) for column in range(columns)]
    across = [[(s, s + 1) for s, _, column in sites if column % 2 == odd and column + 1 < columns] for odd in (0, 1)]
    down = [[(s, s + columns) for s, row, _ in sites if row % 2 == odd and row + 1 < rows] for odd in (0, 1)]
    return [bond for layer in across + down for bond in layer]


def ising(rows: int, columns: int, layers: int, max_weight: int) -> Case:
    qubits, bonds = range(rows * columns), grid_bonds(rows, columns)
    turns: list[String] = [(letter, (qubit,)) for letter in "YZ" for qubit in qubits]
    energy: dict[String, float] = {("ZZ", bond): -1 for bond in bonds} | {("X", (qubit,)): -0.7 for qubit in qubits}
    return Case(len(qubits), (turns + [("ZZ", bond) for bond in bonds]) * layers + turns, energy, [], max_weight)


def heisenberg(qubits: int, layers: int, max_weight: int) -> Case:
    layer: list[String] = [(letter * 2, bond) for bond in grid_bonds(1, qubits) for letter in "XYZ"]
    return Case(qubits, layer * layers, dict.fromkeys(layer, 1), list(range(1, qubits, 2)), max_weight)


CASES = {
    "ising-32-4": ising(1, 32, 3, 4),
    "ising-32-5": ising(1, 32, 4, 5),
    "ising-100-4": ising(1, 100, 4, 4),
    "ising-100-5": ising(1, 100, 4, 5),
    "grid-36-4": ising(6, 6, 3, 4),
    "grid-100-4": ising(10, 10, 2, 4),
    "heisenberg-32-4": heisenberg(32, 3, 4),
    "heisenberg-64-5": heisenberg(64, 4, 5),
}


def best_seconds(work: Callable[[], object], seconds: float) -> float:
    """The fastest of at least three calls, and of as many as fit."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return min(times)


def coset_recorder(case: Case, values: Any, backend: str | None, threads: int) -> Callable[[], Any]:
    def text(string: String) -> str:
        return " ".join(f"{letter}{qubit}" for letter, qubit in zip(*string, strict=True))

    circuit = coset.Circuit(case.qubits)
    for number, (rotation, value) in enumerate(zip(case.rotations, values, strict=True)):
        circuit.rotate(text(rotation), circuit.add_parameter(f"p{number}", value))
    observable = coset.PauliSum({text(string): weight for string, weight in case.observable.items()})
    return lambda: coset.record(
        circuit, observable, max_weight=case.max_weight, ones=case.ones, backend=backend, threads=threads
    )


def monoprop_recorder(case: Case, values: Any) -> Callable[[float | None], Any]:
    import monoprop

    def operator(terms: dict[String, float]) -> Any:
        paulis = {monoprop.Pauli(*string): weight for string, weight in terms.items()}
        return monoprop.PauliOperator(paulis, num_qubits=case.qubits)

    gates = [monoprop.ExpGate(operator({rotation: -0.5})) for rotation in case.rotations]
    circuit = monoprop.Circuit(gates=gates, parameters=list(values), initial_state=case.ones, system_size=case.qubits)
    observable = operator(case.observable)

    def record(paring: float | None) -> Any:
        propagator = monoprop.PauliPropagator(observable, case.ones, cutoff=case.max_weight)
        propagator.build_graph(circuit)
        return propagator.expectation_value_and_gradient_functional(paring)

    return record


def measure(name: str, settings: argparse.Namespace) -> None:
    case, seconds = CASES[name], settings.seconds
    sets = np.random.default_rng(1).uniform(-1, 1, (settings.sets, len(case.rotations)))
    record, record_peer = (
        coset_recorder(case, sets[0], settings.backend, settings.threads),
        monoprop_recorder(case, sets[0]),
    )
    surrogate, peers = record(), {paring: record_peer(paring) for paring in (None, 1e-15)}
    for peer in peers.values():
        np.testing.assert_allclose(
            np.hstack(surrogate.value_and_gradient(sets[1])), np.hstack(peer(sets[1])), atol=1e-9
        )

    peer_replay = min(best_seconds(partial(peer, sets[1]), seconds) for peer in peers.values())
    peer_recording = best_seconds(lambda: record_peer(None), seconds)
    recording = best_seconds(record, seconds)
    for _ in range(12):  # An optimizer makes hundreds of calls, and the first of a large surrogate have one thread.
        surrogate.value_and_gradient(sets[1])
    replay = best_seconds(lambda: surrogate.value_and_gradient(sets[1]), seconds)
    in_batch = best_seconds(lambda: surrogate.values_and_gradients(sets), seconds) / len(sets)
    cells = [(recording, peer_recording), (replay, peer_replay), (in_batch, peer_replay)]
    print(
        f"{name:16}{surrogate.size:11,}",
        *(f"{1e3 * own:9.3f} ms {peer / own:6.1f}x" for own, peer in cells),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES), metavar="NAME")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="of both")
    parser.add_argument("--backend", help="of Coset's batch")
    parser.add_argument("--sets", type=int, default=1000, help="in the batch")
    parser.add_argument("--seconds", type=float, default=0.5, help="that each call is repeated for")
    settings = parser.parse_args()
    os.environ["monoprop_NUM_THREADS"] = str(settings.threads)
    print(f"{'':16}{'size':>11}", *(f"{head:>20}" for head in ("recording", "value and gradient", "each in a batch")))
    for name in settings.cases:
        measure(name, settings)


if __name__ == "__main__":
    main()
