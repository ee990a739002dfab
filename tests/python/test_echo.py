"""The operator Loschmidt echo, against Qiskit's matrices."""

import pickle

import coset
import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.quantum_info import Operator, SparsePauliOp
from support import close, random_circuit, random_observable


def dense_echo(circuit, observable):
    unitary, matrix = Operator(circuit).data, observable.to_matrix()
    return np.trace(matrix @ unitary.conj().T @ matrix @ unitary).real / len(matrix)


def mirrored(forwards, angle, kicked):
    circuit = forwards.copy()
    circuit.rx(angle, kicked)
    return circuit.compose(forwards.inverse())


def bricks(qubits, layers, rng):
    circuit = QuantumCircuit(qubits)
    for layer in range(layers):
        for qubit in range(qubits):
            circuit.u(*rng.uniform(-3, 3, 3), qubit)
        for qubit in range(layer % 2, qubits - 1, 2):
            circuit.cz(qubit, qubit + 1)
    return circuit


@pytest.mark.parametrize("seed", range(4))
def test_a_small_echo_is_exact(seed):
    rng = np.random.default_rng(seed)
    circuit, observable = mirrored(random_circuit(4, 20, rng), 0.4, [2, 3]), random_observable(4, rng)
    echo = coset.echo(circuit, observable, tolerance=1e-8, max_seconds=600)
    assert echo.value == close(dense_echo(circuit, observable), 1e-8)
    assert echo.tolerance_met


def test_a_circuit_that_is_no_mirror_image_has_an_echo_too():
    rng = np.random.default_rng(4)
    circuit, observable = random_circuit(4, 20, rng), random_observable(4, rng)
    echo = coset.echo(circuit, observable, tolerance=1e-8, max_seconds=600)
    assert echo.value == close(dense_echo(circuit, observable), 1e-8)
    assert echo.kick_rotations > echo.rotations


def test_an_echo_without_a_mirror_image_is_not_sure_of_the_0_that_truncation_leaves():
    circuit = bricks(30, 40, np.random.default_rng(5))
    echo = coset.echo(circuit, "Z15", max_seconds=0.5, memory_budget="256M")
    assert echo.uncertainty_kind == "range"


@pytest.mark.parametrize("level", [0, 1])
def test_the_mirror_image_is_found_in_a_transpiled_circuit(level):
    written = mirrored(bricks(8, 12, np.random.default_rng(6)), 0.3, range(4, 8))
    circuit = transpile(written, basis_gates=["rz", "sx", "x", "cz"], optimization_level=level, seed_transpiler=1)
    observable = SparsePauliOp("IIIIIIZI")
    echo = coset.echo(circuit, observable, terms=256, samples=200)
    assert echo.kick_rotations <= 12 < echo.rotations
    assert echo.value == close(dense_echo(written, observable), 0.01)


def test_parameters_a_seed_and_the_result():
    angle = Parameter("angle")
    circuit = mirrored(bricks(8, 10, np.random.default_rng(7)), angle, [6, 7])
    echo = coset.echo(circuit, "Z0", parameters={"angle": 0.5}, terms=16, samples=10, seed=1)
    bound = circuit.assign_parameters([0.5])
    assert echo.value == close(coset.echo(bound, "Z0", terms=16, samples=10, seed=1).value)
    assert echo.value != coset.echo(bound, "Z0", terms=16, samples=10).value
    assert [(run.terms, run.samples) for run in echo.runs] == [(16, 10)]
    assert echo.tolerance_met is None and pickle.loads(pickle.dumps(echo)) == echo
    assert "+-" in repr(echo)


@pytest.mark.parametrize(
    "keywords", [{"terms": 8}, {"terms": 8, "samples": 8, "max_seconds": 1}, {"max_seconds": -1}, {"seed": -1}]
)
def test_wrong_keywords_are_refused(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        coset.echo(coset.Circuit(1), "Z0", **keywords)
