"""Finds the exact values of the accuracy benchmark without Coset, and keeps them in exact.csv.

Usage: exact.py. It needs Qiskit Aer. It solves the problems that are new or have changed, or without the file, all.
"""

import cmath
import functools
import itertools
import math
from typing import Any

import numpy
import qiskit
import qiskit_aer
import scipy.sparse.linalg
from exact_table import read_table, write_table
from families import ALL, problems
from problem import BlochVector, Gate, Problem, Sum, factors

LABELS: dict[str, BlochVector] = {"0": (0, 0, 1), "1": (0, 0, -1), "+": (1, 0, 0)}


def bloch_vectors(problem: Problem) -> list[BlochVector]:
    state = problem.state or "0" * problem.qubits
    return [LABELS[label] for label in state] if isinstance(state, str) else state


def operator(terms: Sum, qubits: int) -> Any:
    listed = [("".join(factors(string).values()), list(factors(string)), value) for string, value in terms.items()]
    return qiskit.quantum_info.SparsePauliOp.from_sparse_list(listed, qubits)


def preparation(problem: Problem) -> Any:
    circuit = qiskit.QuantumCircuit(problem.qubits)
    for qubit, (x, y, z) in enumerate(bloch_vectors(problem)):
        circuit.u(math.atan2(math.hypot(x, y), z), math.atan2(y, x), 0, qubit)
    return circuit


def by_state_vector(problem: Problem) -> float:
    circuit = preparation(problem)
    for name, qubits, angle in problem.gates * problem.repeat:
        getattr(circuit, name)(*([] if angle is None else [angle]), *qubits)
    circuit.save_expectation_value(operator(problem.observable, problem.qubits), range(problem.qubits))
    simulator = qiskit_aer.AerSimulator(method="statevector", fusion_max_qubit=2)
    return float(simulator.run(circuit, shots=1).result().data()["expectation_value"])


def aer_channel(channel: dict[str, Any]) -> Any:
    if channel["type"] == "depolarizing":
        return qiskit_aer.noise.depolarizing_error(channel["p"], channel["qubits"])
    if channel["type"] == "amplitude_damping":
        return qiskit_aer.noise.amplitude_damping_error(channel["gamma"])
    flips = [(string[0], probability) for string, probability in channel["probabilities"].items()]
    return qiskit_aer.noise.pauli_error([*flips, ("I", 1 - sum(channel["probabilities"].values()))])


def transfer_matrix(gate: Gate, problem: Problem) -> Any:
    """That of a gate and its noise. The gate's first qubit is the most significant, and Qiskit's is the least."""
    circuit = qiskit.QuantumCircuit(len(gate.qubits))
    getattr(circuit, gate.name)(*([] if gate.angle is None else [gate.angle]), *reversed(range(len(gate.qubits))))
    matrix = qiskit.quantum_info.PTM(circuit).data.real
    for rule in problem.noise:
        if gate.name in rule["gates"]:
            channel = qiskit.quantum_info.PTM(aer_channel(rule["channel"])).data.real
            matrix = (channel if len(channel) == len(matrix) else numpy.kron(channel, channel)) @ matrix
    return matrix


def by_density_matrix(problem: Problem) -> float:
    """From the expectation values of all 4^n strings, which is several times faster than Aer's complex matrix."""
    # Gates on one qubit wait to join the next on two, and consecutive gates on one pair become one matrix.
    waiting = [numpy.eye(4)] * problem.qubits
    blocks: list[tuple[tuple[int, ...], Any]] = []
    for gate in problem.gates * problem.repeat:
        matrix = transfer_matrix(gate, problem)
        if len(gate.qubits) == 1:
            waiting[gate.qubits[0]] = matrix @ waiting[gate.qubits[0]]
            continue
        a, b = gate.qubits
        matrix = matrix @ numpy.kron(waiting[a], waiting[b])
        waiting[a] = waiting[b] = numpy.eye(4)
        blocks.append((gate.qubits, matrix @ blocks.pop()[1] if blocks and blocks[-1][0] == gate.qubits else matrix))
    blocks += [((qubit,), matrix) for qubit, matrix in enumerate(waiting)]

    values: Any = functools.reduce(numpy.multiply.outer, (numpy.array([1, *v]) for v in bloch_vectors(problem)))
    axes = list(range(problem.qubits))
    for qubits, matrix in blocks:
        front = numpy.moveaxis(values, [axes.index(qubit) for qubit in qubits], range(len(qubits)))
        values = (matrix @ front.reshape(len(matrix), -1)).reshape(values.shape)
        axes = [*qubits, *(qubit for qubit in axes if qubit not in qubits)]
    return sum(
        coefficient * float(values[tuple("IXYZ".index(factors(string).get(qubit, "I")) for qubit in axes)])
        for string, coefficient in problem.observable.items()
    )


def by_exponential(problem: Problem) -> float:
    """From exp(-i H t) times a state vector, with no Trotter steps."""
    matrix = operator(problem.hamiltonian, problem.qubits).to_matrix(sparse=True)
    start = qiskit.quantum_info.Statevector(preparation(problem)).data
    end = qiskit.quantum_info.Statevector(scipy.sparse.linalg.expm_multiply(-1j * problem.time * matrix, start))
    return float(end.expectation_value(operator(problem.observable, problem.qubits)).real)


def pfaffian(matrix: Any, indices: list[int]) -> float:
    if not indices:
        return 1
    first, *rest = indices
    minors = (matrix[first, other] * pfaffian(matrix, rest[:at] + rest[at + 1 :]) for at, other in enumerate(rest))
    return float(sum((-1) ** at * minor for at, minor in enumerate(minors)))


def by_free_fermions(problem: Problem) -> float:
    """For strings of Z after RZ, and RXX and RYY on neighbours, from a basis state.

    Qubit q has the Majorana operators 2q and 2q + 1. Each of those gates turns two of them into each other, and Wick's
    theorem gives the value from the covariances of all pairs.
    """
    covariance = numpy.kron(numpy.diag([z for _, _, z in bloch_vectors(problem)]), [[0.0, 1], [-1, 0]])
    planes = {"rz": (0, 1), "rxx": (1, 2), "ryy": (3, 0)}
    for name, qubits, angle in problem.gates * problem.repeat:
        assert angle is not None
        plane = [2 * qubits[0] + offset for offset in planes[name]]
        turn = numpy.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        covariance[plane, :] = turn @ covariance[plane, :]
        covariance[:, plane] = covariance[:, plane] @ turn.T
    return sum(
        coefficient * pfaffian(covariance, [2 * qubit + half for qubit in factors(string) for half in (0, 1)])
        for string, coefficient in problem.observable.items()
    )


def by_commuting_gates(problem: Problem) -> float:
    """For strings of X and Y after RZZ gates alone.

    Such a string is a sum of products of raising and lowering operators. The gates multiply each product by a phase
    that is linear in the Z of the other qubits, so its value is a product over the qubits.
    """
    angles = numpy.zeros((problem.qubits, problem.qubits))
    for _, (a, b), angle in problem.gates * problem.repeat:
        angles[[a, b], [b, a]] += angle
    total = 0j
    for string, coefficient in problem.observable.items():
        letters = factors(string)
        for choice in itertools.product((1, -1), repeat=len(letters)):
            signs = dict(zip(letters, choice, strict=True))
            value = complex(coefficient)
            for qubit, (x, y, z) in enumerate(bloch_vectors(problem)):
                if qubit in signs:
                    value *= (x + 1j * signs[qubit] * y) / 2 * (1 if letters[qubit] == "X" else -1j * signs[qubit])
                else:
                    phase = cmath.exp(1j * sum(sign * angles[other, qubit] for other, sign in signs.items()))
                    value *= phase.real + 1j * z * phase.imag
            total += value
    return total.real


def exact_value(problem: Problem) -> float:
    if problem.stand_in:
        return exact_value(problem.stand_in)
    if problem.method == "published":
        return problem.published
    if problem.method == "free fermions":
        return by_free_fermions(problem)
    if problem.method == "commuting gates":
        return by_commuting_gates(problem)
    if problem.hamiltonian:
        return by_exponential(problem)
    return by_density_matrix(problem) if problem.noise else by_state_vector(problem)


def main() -> None:
    everything = problems(ALL)
    values = read_table(everything)
    for name, problem in everything.items():
        if name not in values:
            values[name] = exact_value(problem)
            print(f"{name} {values[name]:.12f}", flush=True)
            write_table(everything, values)


if __name__ == "__main__":
    main()
