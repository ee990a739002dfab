#!/usr/bin/env python3
"""Writes step.qasm and magnetization.txt into the current folder.

Usage: generate.py [THETA_H], where THETA_H is an OpenQASM expression; the default is pi/4.
"""

import sys
from pathlib import Path

ROWS = 7
COLUMNS = 15


def heavy_hex() -> tuple[int, list[tuple[int, int]]]:
    """The qubit count and the edges of IBM's Eagle processor, in IBM's numbering.

    Seven rows of qubits are chains. A bridge qubit joins two rows at every fourth column.
    Qubits are numbered in reading order, and the first and the last row each lack a corner.
    """
    sites: list[tuple[int, int]] = []
    for row in range(ROWS):
        sites += [(2 * row, column) for column in range(COLUMNS)]
        if row + 1 < ROWS:
            sites += [(2 * row + 1, column) for column in range(2 * (row % 2), COLUMNS, 4)]
    sites.remove((0, COLUMNS - 1))
    sites.remove((2 * (ROWS - 1), 0))
    number = {site: qubit for qubit, site in enumerate(sites)}
    edges = [(number[y, x], number[near]) for y, x in sites for near in ((y, x + 1), (y + 1, x)) if near in number]
    return len(sites), edges


def main() -> None:
    theta_h = sys.argv[1] if len(sys.argv) > 1 else "pi/4"
    qubits, edges = heavy_hex()
    step = [
        f"// One step of the kicked Ising model on the {qubits}-qubit heavy-hex graph, with theta_h = {theta_h}.",
        "// The experiment is that of Kim et al., Nature 618, 500 (2023). Written by generate.py.",
        "OPENQASM 2.0;",
        'include "qelib1.inc";',
        f"qreg q[{qubits}];",
        f"rx({theta_h}) q;",
    ] + [f"rzz(-pi/2) q[{a}], q[{b}];" for a, b in edges]
    magnetization = [f"# The mean of Z over {qubits} qubits. Written by generate.py."]
    magnetization += [f"{1 / qubits!r} Z{qubit}" for qubit in range(qubits)]
    Path("step.qasm").write_text("\n".join(step) + "\n")
    Path("magnetization.txt").write_text("\n".join(magnetization) + "\n")


if __name__ == "__main__":
    main()
