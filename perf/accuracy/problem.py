"""One problem of the accuracy benchmark, and the files and flags that give it to the `coset` command."""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

# Maps a Pauli string such as "X0 Z3" to its coefficient.
Sum = dict[str, float]
BlochVector = tuple[float, float, float]


class Gate(NamedTuple):
    """A gate under the name that OpenQASM and Qiskit both give it."""

    name: str
    qubits: tuple[int, ...]
    angle: float | None = None


def factors(string: str) -> dict[int, str]:
    """The letter of a Pauli string on each qubit that it acts on."""
    return {int(word[1:]): word[0] for word in string.split()}


def string_of(letters: dict[int, str]) -> str:
    return " ".join(f"{letters[qubit]}{qubit}" for qubit in sorted(letters))


def sum_text(terms: Sum) -> str:
    return "".join(f"{coefficient:.15g} {string}\n" for string, coefficient in terms.items())


@dataclass(frozen=True, kw_only=True)
class Problem:
    """The expectation of `observable` after `repeat` times `gates`, or else after `time` under `hamiltonian`.

    Attributes:
        state: A label for each qubit, or a Bloch vector for each. If it is empty, all qubits are 0.
        noise: The rules of a noise model, each with `gates` and `channel`.
        method: How exact.py finds the value.
        stand_in: A problem on fewer qubits that holds the whole light cone, and so has the same value.
        published: The value, where the method is "published".
    """

    qubits: int
    observable: Sum
    gates: list[Gate] = field(default_factory=list)
    repeat: int = 1
    hamiltonian: Sum = field(default_factory=dict)
    time: float = 0
    state: str | list[BlochVector] = ""
    noise: list[dict[str, Any]] = field(default_factory=list)
    method: Literal["dense", "free fermions", "commuting gates", "published"] = "dense"
    stand_in: "Problem | None" = None
    published: float = 0

    def files(self) -> dict[str, str]:
        """The text of each input file, by the end of its name."""
        texts = {"observable.txt": sum_text(self.observable)}
        if self.hamiltonian:
            texts["hamiltonian.txt"] = sum_text(self.hamiltonian)
        else:
            lines = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{self.qubits}];"]
            for name, qubits, angle in self.gates:
                call = name if angle is None else f"{name}({angle:.15g})"
                lines.append(f"{call} {', '.join(f'q[{qubit}]' for qubit in qubits)};")
            texts["qasm"] = "\n".join(lines) + "\n"
        if isinstance(self.state, list):
            texts["state.txt"] = "".join(f"{x:.12f} {y:.12f} {z:.12f}\n" for x, y, z in self.state)
        if self.noise:
            texts["noise.json"] = json.dumps({"rules": self.noise}) + "\n"
        return texts

    def write(self, stem: Path) -> list[str]:
        """Writes the input files beside `stem`, and returns the arguments of `coset converge` for them."""
        paths = {}
        for ending, text in self.files().items():
            paths[ending] = f"{stem}.{ending}"
            Path(paths[ending]).write_text(text)
        if self.hamiltonian:
            words = [paths["hamiltonian.txt"], "--time", str(self.time)]
        else:
            words = [paths["qasm"], "--repeat", str(self.repeat)]
        words += ["--observable", paths["observable.txt"]]
        if self.state:
            words.append(f"--state={paths.get('state.txt', self.state)}")
        if self.noise:
            words += ["--noise", paths["noise.json"]]
        return words

    def digest(self) -> str:
        """A checksum of the inputs, which tells whether a stored exact value is still that of this problem."""
        labels = self.state if isinstance(self.state, str) else ""
        return f"{zlib.crc32(repr((self.files(), labels, self.repeat, self.time)).encode()):08x}"
