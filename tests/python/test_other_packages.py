"""Stim's circuits and OpenFermion's operators."""

import coset
import numpy as np
import openfermion
import pytest
import stim
from qiskit.quantum_info import Statevector
from support import close, scrambler


@pytest.mark.parametrize("seed", range(5))
def test_stabilizers_of_a_stim_circuit(seed):
    rng = np.random.default_rng(seed)
    circuit = stim.Circuit("I 5")
    for name in rng.choice(["H", "S", "SQRT_Y", "CX", "ISWAP", "C_XYZ", "YCZ"], 60):
        circuit.append(name, rng.permutation(6)[:2].tolist())
    for stabilizer in circuit.to_tableau().to_stabilizers():
        assert coset.expectation(circuit, stabilizer).value == 1
        assert coset.expectation(circuit, -stabilizer).value == -1


def test_probabilities_keep_all_their_digits():
    body = stim.Circuit()
    body.append("X_ERROR", [0], 0.0123456789012345, tag="a (tag)")
    assert coset.expectation(body * 3, "Z0").value == close((1 - 2 * 0.0123456789012345) ** 3, 1e-14)


def test_detectors_match_the_error_model():
    circuit = stim.Circuit.generated(
        "surface_code:rotated_memory_z",
        distance=3,
        rounds=3,
        after_clifford_depolarization=0.01,
        before_measure_flip_probability=0.02,
    )
    expected = dict.fromkeys(["D9", "D0", "L0"], 1.0)
    for error in circuit.detector_error_model(flatten_loops=True):
        for target in map(str, error.targets_copy() if error.type == "error" else []):
            if target in expected:
                expected[target] *= 1 - 2 * error.args_copy()[0]
    results = coset.expectation_values(circuit, expected.keys(), ones=[])
    assert [result.value for result in results] == close(list(expected.values()))

    read = coset.parse_circuit(str(circuit), detectors=["L0"])
    assert read.qubits == circuit.num_qubits
    assert coset.expectation(read, "L0").value == close(expected["L0"])
    with pytest.raises(ValueError, match="detectors="):
        coset.expectation(read, "D0")
    with pytest.raises(ValueError, match="outside the circuit"):
        read.add("x", [read.qubits])


def test_a_hubbard_model_of_openfermion():
    fermions = openfermion.fermi_hubbard(2, 1, tunneling=1, coulomb=4, chemical_potential=0.3)
    hamiltonian = openfermion.jordan_wigner(fermions)
    circuit = scrambler(4, np.random.default_rng(0))
    matrix, state = openfermion.get_sparse_operator(hamiltonian), Statevector(circuit).reverse_qargs().data
    assert coset.expectation(circuit, hamiltonian).value == close((state.conj() @ matrix @ state).real)
    assert coset.to_sparse_matrix(hamiltonian).toarray() == close(matrix.toarray())
    with pytest.raises(TypeError, match="FermionOperator.*jordan_wigner"):
        coset.expectation(circuit, fermions)
