"""EstimatorGradient inside qiskit-algorithms and qiskit-machine-learning, beside their own gradients."""

import numpy as np
import pytest
from coset.qiskit import EstimatorGradient, EstimatorV2
from qiskit.circuit import Parameter
from qiskit.circuit.library import efficient_su2, real_amplitudes, zz_feature_map
from qiskit.primitives import StatevectorEstimator
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import noise, primitives
from qiskit_algorithms import VQE
from qiskit_algorithms.gradients import ParamShiftEstimatorGradient, ReverseEstimatorGradient
from qiskit_algorithms.optimizers import L_BFGS_B
from qiskit_machine_learning.neural_networks import EstimatorQNN
from support import close, random_observable


def test_gradients_follow_the_parameters_that_are_asked_for():
    rng = np.random.default_rng(0)
    circuits = [efficient_su2(3, reps=1), real_amplitudes(2, reps=2)]
    observables = [random_observable(one.num_qubits, rng) for one in circuits]
    values = [rng.normal(size=one.num_parameters) for one in circuits]
    wanted = [[circuits[0].parameters[at] for at in (7, 0, 3)], None]
    theirs = ReverseEstimatorGradient().run(circuits, observables, values, wanted).result()
    for precision in (None, 1e-8, [0, 1e-8]):
        ours = EstimatorGradient().run(circuits, observables, values, wanted, precision=precision).result()
        assert np.concatenate(ours.gradients) == close(np.concatenate(theirs.gradients), 1e-8)
        assert ours.metadata[0]["parameters"] == wanted[0]


def test_the_noise_of_the_estimator_counts():
    model, rng = noise.NoiseModel(), np.random.default_rng(1)
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.1).tensor(noise.depolarizing_error(0.2, 1)), "cx")
    problem = [real_amplitudes(3, reps=1)], [random_observable(3, rng)], [rng.normal(size=6)]
    aer = primitives.EstimatorV2(options={"backend_options": {"method": "density_matrix", "noise_model": model}})
    ours = EstimatorGradient(EstimatorV2(noise=model)).run(*problem).result()
    assert ours.gradients[0] == close(ParamShiftEstimatorGradient(aer).run(*problem).result().gradients[0])


@pytest.mark.filterwarnings("ignore:Unknown solver options. iprint")  # L_BFGS_B passes it to any SciPy
def test_vqe_finds_the_ground_state_with_no_finite_differences():
    hamiltonian = SparsePauliOp(["ZZI", "IZZ", "XII", "IXI", "IIX"], [-1, -1, -0.7, -0.7, -0.7])
    estimator, ansatz = EstimatorV2(), real_amplitudes(3, reps=3)
    vqe = VQE(estimator, ansatz, L_BFGS_B(), gradient=EstimatorGradient(estimator), initial_point=np.full(12, 0.3))
    result = vqe.compute_minimum_eigenvalue(hamiltonian)
    assert result.eigenvalue == close(np.linalg.eigvalsh(hamiltonian.to_matrix())[0], 1e-6)
    assert result.cost_function_evals < 3 * result.optimizer_result.nit


@pytest.mark.parametrize("input_gradients", [False, True])
def test_a_network_gets_the_gradients_of_parameter_shifts(input_gradients):
    rng, features, ansatz = np.random.default_rng(2), zz_feature_map(2), real_amplitudes(2, reps=1)
    shared = {
        "circuit": features.compose(ansatz),
        "observables": [random_observable(2, rng, 3) for _ in range(2)],
        "input_params": features.parameters,
        "weight_params": ansatz.parameters,
        "input_gradients": input_gradients,
        "default_precision": 0,
    }
    ours = EstimatorQNN(estimator=EstimatorV2(), gradient=EstimatorGradient(), **shared)
    theirs = EstimatorQNN(estimator=StatevectorEstimator(), **shared)
    data, weights = rng.normal(size=(3, 2)), rng.normal(size=4)
    assert ours.forward(data, weights) == close(theirs.forward(data, weights))
    for found, expected in zip(ours.backward(data, weights), theirs.backward(data, weights), strict=True):
        assert found == (None if expected is None else close(expected))


def test_mistakes_are_named():
    circuit, observable = real_amplitudes(2, reps=1), SparsePauliOp("ZZ")
    with pytest.raises(ValueError, match="there is 1 circuit, but parameter_values has 4"):
        EstimatorGradient().run(circuit, observable, [0.1] * 4)
    with pytest.raises(ValueError, match="circuit 0 has no parameter .*other"):
        EstimatorGradient().run(circuit, observable, [[0.1] * 4], [[Parameter("other")]])
    with pytest.raises(TypeError, match="must be coset.qiskit.EstimatorV2, not qiskit's StatevectorEstimator"):
        EstimatorGradient(StatevectorEstimator())
