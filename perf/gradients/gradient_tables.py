"""Measures the gradients of the `coset` package that Python finds, and prints a table for docs/gradients.md.

Usage: gradient_tables.py errors | times [--peer FOLDER] [--seed N].

FOLDER holds another version of the package, which gets a second number in each cell of `errors`, and which `times` is
relative to. Without it, times are relative to that of the value alone.
"""

import argparse
import functools
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import coset
import numpy as np
from circuits import ANGLES, FAMILIES, Case, Gate, draw_case

# Exact gradients need few qubits, and telling times need many.
QUBITS_FOR_ERRORS = 10
QUBITS_FOR_TIMES = 32
WEIGHT_LIMIT = 4


class Runs:
    """Runs one case in Coset, on one thread."""

    def __init__(self, case: Case, **truncation: float) -> None:
        self.angles = np.array([gate.number for gate in case.gates if gate.letters != "cx"])
        self.circuit = coset.Circuit(len(case.state))
        for position, gate in enumerate(case.gates):
            if gate.letters == "cx":
                self.circuit.add("cx", list(gate.qubits))
                continue
            self.circuit.rotate(gate.string(), self.circuit.add_parameter(f"angle{position}", gate.number))
            if case.noise:
                self.circuit.apply(coset.Channel.depolarizing(case.noise), list(gate.qubits))
        self.observable = coset.PauliSum({term.string(): term.number for term in case.observable})
        self.options: dict[str, Any] = {"state": case.state, "threads": 1, "progress": False, **truncation}
        if hasattr(coset.Result, "overlap_uncertainty"):  # a peer may be too old to make any
            self.options["uncertainty"] = False

    def value(self, angles: Any = None) -> float:
        angles = self.angles if angles is None else angles
        return float(coset.expectation(self.circuit, self.observable, parameters=angles, **self.options).value)

    def gradient(self) -> Any:
        result = coset.differentiate(self.circuit, self.observable, parameters=self.angles, **self.options)
        return result.parameter_gradient

    def by_parameter_shift(self) -> Any:
        shifts = math.pi / 2 * np.eye(len(self.angles))
        return np.array([self.value(self.angles + shift) - self.value(self.angles - shift) for shift in shifts]) / 2


def by_state_vector(case: Case) -> Any:
    """The exact gradient of a case without noise."""
    index = np.arange(2 ** len(case.state))

    def times_string(term: Gate, vector: Any) -> Any:
        for letter, qubit in zip(term.letters, term.qubits, strict=True):
            signs = 1 - 2 * (index >> qubit & 1)
            flipped = vector[index ^ 1 << qubit]
            vector = {"X": flipped, "Y": -1j * signs * flipped, "Z": signs * vector}[letter]
        return vector

    def through(gate: Gate, sign: int, vector: Any) -> Any:
        if gate.letters == "cx":
            return vector[index ^ (index >> gate.qubits[0] & 1) << gate.qubits[1]]
        half = sign * gate.number / 2
        return math.cos(half) * vector - 1j * math.sin(half) * times_string(gate, vector)

    polar_angles = [math.atan2(x, z) for x, _, z in reversed(case.state)]
    state = functools.reduce(np.kron, (np.array([math.cos(polar / 2), math.sin(polar / 2)]) for polar in polar_angles))
    for gate in case.gates:
        state = through(gate, 1, state)
    observed = sum(term.number * times_string(term, state) for term in case.observable)
    slopes = []
    for gate in reversed(case.gates):
        if gate.letters != "cx":
            slopes.append(np.vdot(observed, times_string(gate, state)).imag)
        state, observed = through(gate, -1, state), through(gate, -1, observed)
    return np.array(slopes[::-1])


def least_seconds(call: Callable[[], object]) -> float:
    """The least CPU time of two calls."""
    seconds = []
    for _ in range(2):
        start = time.process_time()
        call()
        seconds.append(time.process_time() - start)
    return min(seconds)


def cells(qubits: int, seed: int) -> list[tuple[Case, dict[str, float]]]:
    """The cases and their truncation, row by row. The last of each row has a weight limit and no cutoff."""
    columns = [(angles, {"cutoff": cutoff}) for angles, (_, cutoff) in ANGLES.items()]
    columns.append(("up to 0.5", {"cutoff": 0, "max_weight": WEIGHT_LIMIT}))
    return [(draw_case(family, angles, qubits, seed), limits) for family in FAMILIES for angles, limits in columns]


def own_results(what: str, seed: int) -> list[Any]:
    if what == "errors":
        return [Runs(case, **limits).gradient().tolist() for case, limits in cells(QUBITS_FOR_ERRORS, seed)]
    return [least_seconds(Runs(case, **limits).gradient) for case, limits in cells(QUBITS_FOR_TIMES, seed)]


def error_ratios(versions: list[list[Any]], seed: int) -> list[list[float]]:
    """For each cell and version, the gradient's distance from the exact one, over that of parameter shifts.

    Under the weight limit those give the slope of the value, and this is the relative distance from them.
    """
    ratios = []
    for cell, (case, limits) in enumerate(cells(QUBITS_FOR_ERRORS, seed)):
        shifted = Runs(case, **limits).by_parameter_shift()
        if "max_weight" in limits:
            wanted, unit = shifted, np.linalg.norm(shifted)
        else:
            wanted = Runs(case, cutoff=0).gradient() if case.noise else by_state_vector(case)
            unit = np.linalg.norm(shifted - wanted)
        ratios.append([float(np.linalg.norm(found[cell] - wanted) / unit) for found in versions])
    return ratios


def print_table(ratios: list[list[float]]) -> None:
    columns = len(ANGLES) + 1
    print("| |", " | ".join(ANGLES), "| weight limit |")
    print("|---|" + "--:|" * columns)
    for row, family in enumerate(FAMILIES):
        texts = [" / ".join(f"{ratio:.2g}" for ratio in cell) for cell in ratios[row * columns : (row + 1) * columns]]
        print(f"| `{family}` |", " | ".join(texts), "|")
    at_cutoffs = [cell for number, cell in enumerate(ratios) if number % columns < len(ANGLES)]
    means = [statistics.geometric_mean(version) for version in zip(*at_cutoffs, strict=True)]
    print("\nGeometric mean at the cutoffs:", " / ".join(f"{mean:.2g}" for mean in means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["errors", "times"])
    parser.add_argument("--peer")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    versions = [own_results(arguments.what, arguments.seed)]
    if arguments.as_peer:
        print(json.dumps(versions[0]))
        return
    if arguments.peer:
        command = [sys.executable, __file__, arguments.what, f"--seed={arguments.seed}", "--as-peer"]
        versions.append(json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": arguments.peer})))
    if arguments.what == "errors":
        print_table(error_ratios(versions, arguments.seed))
        return
    if not arguments.peer:
        runs = [Runs(case, **limits) for case, limits in cells(QUBITS_FOR_TIMES, arguments.seed)]
        versions.append([least_seconds(run.value) for run in runs])
    print_table([[own / other] for own, other in zip(*versions, strict=True)])


if __name__ == "__main__":
    main()
