"""Runs each of the open problems. Every function yields a name and a result for each call that it makes."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import coset

KICKED_STEP = Path(__file__).resolve().parents[1] / "kicked_ising/step.qasm"

Answers = Iterator[tuple[str, coset.Convergence | coset.Echo]]


@dataclass(frozen=True)
class Setup:
    folder: Path
    seconds: float  # for each call
    backend: str | None
    memory_budget: str | None

    def find(self, *names: str) -> Path:
        """The first file with one of these names, anywhere under the folder."""
        for name in names:
            for file in sorted(self.folder.rglob(name)):
                return file
        raise FileNotFoundError(f"there is no {' or '.join(names)} under {self.folder}")

    def keywords(self) -> dict[str, Any]:
        return {"max_seconds": self.seconds, "backend": self.backend, "memory_budget": self.memory_budget}


def su2(setup: Setup) -> Answers:
    """The density of fermions after a meson has evolved, less that after the vacuum has."""
    meson = setup.find("x_100_meson.qasm", "su2_meson.qasm")
    vacuum = setup.find("x_100_SCV.qasm", "su2_vacuum.qasm")
    qubits = coset.read_circuit(vacuum).qubits
    weights = [0.5 if qubit % 4 >= 2 else -0.5 for qubit in range(qubits)]
    density = " ".join(f"{weight:+} Z{qubit}" for qubit, weight in enumerate(weights))
    yield "meson", coset.converge(meson, density, **setup.keywords())
    yield "vacuum", coset.converge(vacuum, density, **setup.keywords())

    # The two circuits differ only in the qubits that they flip at the start, and most of their errors are the same. If
    # one more qubit chooses between those starts, one call gives the difference, with the uncertainty of that alone.
    flips = Counter(meson.read_text().splitlines()) - Counter(vacuum.read_text().splitlines())
    both = coset.Circuit(qubits + 1).add("h", [qubits])
    for flipped in re.findall(r"x q\[(\d+)\];", "".join(flips.elements())):
        both.add("cx", [qubits, int(flipped)])
    both.append(coset.read_circuit(vacuum), range(qubits))
    difference = " ".join(f"{-2 * weight:+} Z{qubit} Z{qubits}" for qubit, weight in enumerate(weights))
    yield "difference", coset.converge(both, difference, **setup.keywords())


def kicked(setup: Setup) -> Answers:
    """IBM's kicked Ising model at the angles k pi / 32. It needs no file."""
    step = KICKED_STEP.read_text()
    for k in range(17):
        circuit = coset.parse_circuit(step.replace("rx(pi/4)", f"rx({k * math.pi / 32!r})"))
        yield str(k), coset.converge(circuit, "Z62", repeat=20, tolerance=0.01, **setup.keywords())


def floquet(setup: Setup) -> Answers:
    """The magnetization after 16 cycles, from a file with all of them or with one."""
    file = setup.find("floquet_51q_cycle.qasm", "floquet_mixed_field_ising_mag_51qx16c.qasm")
    circuit = coset.read_circuit(file)
    magnetization = " + ".join(f"{1 / circuit.qubits!r} Z{qubit}" for qubit in range(circuit.qubits))
    repeat = 16 if file.stem.endswith("cycle") else 1
    yield "16 cycles", coset.converge(circuit, magnetization, repeat=repeat, tolerance=0.02, **setup.keywords())


def echo(setup: Setup) -> Answers:
    """The operator Loschmidt echo on 49 qubits, at two depths."""
    for gates, layers in ((648, 3), (1296, 6)):
        file = setup.find(f"49Q_OLE_circuit_L_{layers}_b_0.25_delta0.15.qasm", f"echo_49x{gates}.qasm")
        yield f"{gates} gates", coset.echo(file, "Z52 Z59 Z72", **setup.keywords())


PROBLEMS: dict[str, Callable[[Setup], Answers]] = {"su2": su2, "kicked": kicked, "floquet": floquet, "echo": echo}
