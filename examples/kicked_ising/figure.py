#!/usr/bin/env python3
"""Draws the magnetization after five steps against the kick angle: figure 3a of Kim et al., Nature 618, 500 (2023).

Usage: figure.py EXACT.csv PICTURE

EXACT.csv is exact.csv of https://github.com/tbegusic/arxiv-2308.05077-data (MIT licence), the data of arXiv:2308.05077.
"""

import csv
import math
import sys
from pathlib import Path

import coset
from generate import heavy_hex
from matplotlib import pyplot

STEPS = 5
CUTOFF = 1e-4  # for each qubit's Z


def magnetization(theta_h: float) -> float:
    qubits, edges = heavy_hex()
    step = coset.Circuit(qubits)
    for qubit in range(qubits):
        step.add("rx", [qubit], [theta_h])
    for edge in edges:
        step.add("rzz", edge, [-math.pi / 2])
    results = coset.expectation_values(step, [f"Z{qubit}" for qubit in range(qubits)], repeat=STEPS, cutoff=CUTOFF)
    return sum(result.value for result in results) / qubits


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    rows = list(csv.DictReader(Path(sys.argv[1]).read_text().splitlines()))
    angles, exact = [float(row["theta_h"]) for row in rows], [float(row["4a"]) for row in rows]
    ours = [magnetization(angle) for angle in angles]
    error = max(abs(a - b) for a, b in zip(ours, exact, strict=True))
    print(f"The largest difference from the exact values is {error:.1e}")

    figure, axes = pyplot.subplots(figsize=(6.4, 3.4), layout="constrained")
    axes.plot(angles, exact, color="0.6", label="exact (data of arXiv:2308.05077)")
    axes.plot(angles, ours, "o", color="#1f5fa8", label=f"Coset (largest difference {error:.0e})")
    axes.set_xticks([k * math.pi / 8 for k in range(5)], ["0", "π/8", "π/4", "3π/8", "π/2"])
    axes.set(xlabel="kick angle", ylabel="mean of Z", title=f"IBM's kicked Ising model: 127 qubits, {STEPS} steps")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower left")
    figure.savefig(sys.argv[2], dpi=130)


if __name__ == "__main__":
    main()
