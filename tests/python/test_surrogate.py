"""Surrogates, against Qiskit's state vector."""

import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import coset
import h5py
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import efficient_su2
from qiskit.quantum_info import SparsePauliOp, Statevector
from scipy.optimize import minimize
from support import ROOT

OBSERVABLE = SparsePauliOp(["ZZIX", "IYXI", "ZIII", "IIII"], [1, -0.5, 0.25, 2])


def exact(circuit, values):
    return Statevector(circuit.assign_parameters(values)).expectation_value(OBSERVABLE).real


def exact_gradient(circuit, values, step=1e-6):
    return [
        (exact(circuit, values + one) - exact(circuit, values - one)) / (2 * step) for one in step * np.eye(len(values))
    ]


def with_formulas():
    a, b, c = ParameterVector("θ", 3)
    circuit = QuantumCircuit(4)
    circuit.h([0, 1])
    angles = [
        a * b,
        (a - c).sin() / (2 + b * b),
        (a * a + 1).log(),
        1 / (3 - (b - c)),
        -((b + 2) ** 1.5),
        c.exp() * 0.1,
    ]
    for position, angle in enumerate([*angles, 2 * a - b / 3 + 1, a]):
        circuit.u(angle, b, 0.3, position % 4)
        circuit.cry(angle, position % 4, (position + 1) % 4)
    return circuit


@pytest.mark.parametrize("circuit", [efficient_su2(4, reps=2), with_formulas()], ids=["library", "formulas"])
def test_a_recording_at_zeros_has_the_values_and_gradients_of_qiskit(circuit):
    surrogate = coset.record(circuit, OBSERVABLE, parameters=np.zeros(circuit.num_parameters))
    assert surrogate.parameters == tuple(one.name for one in circuit.parameters)
    sets = np.random.default_rng(1).uniform(-1, 1, (9, circuit.num_parameters))
    values, gradients = surrogate.values_and_gradients(sets)
    assert values == pytest.approx([exact(circuit, one) for one in sets], abs=1e-12)
    assert gradients[3] == pytest.approx(exact_gradient(circuit, sets[3]), abs=1e-7)
    value, gradient = surrogate.value_and_gradient(sets[3])
    assert type(value) is float and value == values[3] and np.array_equal(gradient, gradients[3])
    assert surrogate.value(dict(zip(circuit.parameters, sets[3], strict=True))) == value
    assert np.array_equal(surrogate.values(np.asfortranarray(sets)), values)


def test_a_name_that_the_preparation_shares_is_one_parameter():
    a, b = Parameter("a"), Parameter("b")
    first, second = QuantumCircuit(1), QuantumCircuit(1)
    first.ry(b, 0)
    second.ry(2 * a + b, 0)
    surrogate = coset.record(second, "Z0", prepare=first, parameters={"a": 0, "b": 0}, repeat=2)
    value, gradient = surrogate.value_and_gradient({"a": 0.1, "b": 0.2})
    assert surrogate.parameters == ("b", "a")
    assert value == pytest.approx(np.cos(1)) and gradient == pytest.approx(-np.sin(1) * np.array([3, 4]))


def test_lbfgs_reaches_the_ground_state_under_a_cutoff():
    circuit = efficient_su2(4, reps=3)
    start = np.random.default_rng(2).uniform(-1, 1, circuit.num_parameters)
    surrogate = coset.record(circuit, OBSERVABLE, parameters=start, cutoff=1e-2)
    with pytest.warns(coset.DriftWarning):
        best = minimize(surrogate.value_and_gradient, start, jac=True, method="L-BFGS-B")
    assert exact(circuit, best.x) == pytest.approx(np.linalg.eigvalsh(OBSERVABLE.to_matrix())[0], abs=2e-2)
    assert 1 < surrogate.recordings <= best.nfev


def test_drift_is_measured_and_can_be_made_an_error():
    circuit = efficient_su2(4, reps=2)
    near, far = np.full((2, circuit.num_parameters), [[0.05], [0.8]])
    surrogate = coset.record(circuit, OBSERVABLE, parameters=0 * near, cutoff=1e-2, radius=0.2)
    assert (surrogate.drift(near), surrogate.drift(far)) == pytest.approx((0.25, 4))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert 0 < abs(surrogate.value(near) - exact(circuit, near)) <= surrogate.uncertainty(near) < 0.5
        with pytest.raises(coset.DriftWarning):
            surrogate.value(far)
    assert surrogate.recordings == 1
    with pytest.warns(coset.DriftWarning):
        assert surrogate.values([near, far]) == pytest.approx([exact(circuit, near), exact(circuit, far)], abs=0.05)


def test_a_saved_surrogate_replays_and_records_again_without_qiskit(tmp_path):
    circuit, values = with_formulas(), [0.1, 0.2, 0.3]
    noise = {"rules": [{"gates": ["cry"], "channel": {"type": "amplitude_damping", "gamma": 0.1}}]}
    surrogate = coset.record(circuit, OBSERVABLE, parameters=values, cutoff=1e-3, noise=noise, noise_scale=2, ones=[2])
    surrogate.save(tmp_path / "s.h5")
    copy = pickle.loads(pickle.dumps(surrogate))
    assert copy.parameters == surrogate.parameters and copy.size == surrogate.size
    assert np.array_equal(copy.value_and_gradient(values)[1], surrogate.value_and_gradient(values)[1])
    program = "import coset, sys; print(coset.read_surrogate(sys.argv[1]).value([1, 1, 1]), 'qiskit' in sys.modules)"
    line = [sys.executable, "-c", program, tmp_path / "s.h5"]
    printed = subprocess.run(line, check=True, capture_output=True, text=True, cwd=Path(coset.__file__).parents[1])
    with pytest.warns(coset.DriftWarning):
        assert printed.stdout.split() == [repr(surrogate.value([1, 1, 1])), "False"]


def test_a_file_of_version_1_opens():
    """It has ry(a) and rx(a * b) on qubit 0, and Z0 as the observable."""
    surrogate = coset.read_surrogate(ROOT / "tests/io/data/surrogate_v1.h5")
    assert surrogate.value({"a": 0.3, "b": 2}) == pytest.approx(np.cos(0.3) * np.cos(0.6))
    surrogate.record_again([1, 1])
    assert surrogate.value([0.3, 2]) == pytest.approx(np.cos(0.3) * np.cos(0.6))


@pytest.mark.parametrize("name", ["firsts", "seconds", "run_ends", "first_factors", "angle_sources", "angle_ends"])
def test_a_file_whose_positions_do_not_fit_is_refused(tmp_path, name):
    coset.record(with_formulas(), OBSERVABLE, parameters=[0, 0, 0]).save(tmp_path / "s.h5")
    with h5py.File(tmp_path / "s.h5", "r+") as file:
        file["recording"][name][-1] = 10**9
    with pytest.raises(coset.InputError, match="do not fit each other"):
        coset.read_surrogate(tmp_path / "s.h5")


def test_wrong_calls_are_refused(tmp_path):
    surrogate = coset.record(with_formulas(), OBSERVABLE, parameters=[0, 0, 0])
    for call, kind, message in [
        (lambda: surrogate.value([1, 2]), ValueError, "has 3 parameters, but got 2 values"),
        (lambda: surrogate.value([[1, 2, 3]]), TypeError, "for many sets, use values"),
        (lambda: surrogate.value([1j, 2, 3]), TypeError, "a real number for each"),
        (lambda: surrogate.value({"θ[0]": 1}), ValueError, r"no value for 'θ\[1\]'"),
        (lambda: surrogate.value([0, -3, 0]), ValueError, r"not finite at 'θ\[1\]' = -3"),
        (lambda: surrogate.values(np.zeros((3, 2))), ValueError, "each set has 2 values"),
        (lambda: coset.record(coset.Circuit(1), "Z0", rule="guided"), ValueError, "a surrogate cannot be combined"),
        (lambda: coset.read_surrogate(ROOT / "tests/io/data/result_v1.h5"), coset.InputError, "not a 'surrogate'"),
    ]:
        with pytest.raises(kind, match=message):
            call()
    (tmp_path / "notes.txt").write_text("keep me")
    with pytest.raises(OSError, match="left alone"):
        surrogate.save(tmp_path / "notes.txt")
    assert surrogate.values(np.zeros((0, 3))).shape == (0,)


def test_threads_share_the_replay_of_a_large_surrogate_with_the_same_bits(python):
    python(
        """
        import coset
        import numpy as np
        from qiskit.circuit.library import efficient_su2

        ansatz = efficient_su2(60, reps=5, entanglement="pairwise")
        energy = {f"Z{q} Z{q + 1}": -1 for q in range(59)} | {f"X{q}": -0.5 for q in range(60)}
        sets = np.random.default_rng(1).uniform(-1, 1, (14, ansatz.num_parameters))
        surrogate = coset.record(ansatz, energy, parameters=sets[0], max_weight=5)
        assert surrogate._native.gains_from(8), surrogate.size
        values, gradients = surrogate.values_and_gradients(sets)
        for one, value, gradient in zip(sets, values, gradients):
            found = surrogate.value_and_gradient(one)
            assert found[0] == value == surrogate.value(one) and np.array_equal(found[1], gradient)
        """,
        OMP_NUM_THREADS="8",
    )
