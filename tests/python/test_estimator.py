import numpy as np
import pytest
from coset.qiskit import EstimatorV2
from qiskit.circuit.library import efficient_su2
from qiskit.primitives import BaseEstimatorV2, StatevectorEstimator
from qiskit.quantum_info import SparseObservable
from qiskit_aer import noise, primitives
from support import close, exact, random_observable, scrambler


def test_pubs_broadcast_as_in_qiskit():
    rng = np.random.default_rng(0)
    ansatz, fixed = efficient_su2(3, reps=1), scrambler(3, rng)
    fixed.metadata = {"name": "fixed"}
    a, b, c = (random_observable(3, rng) for _ in range(3))
    values = rng.normal(size=(3, ansatz.num_parameters))
    pubs = [
        (fixed, a),
        (fixed, ["IXZ", {"ZZI": 2, "YII": -1}]),
        (ansatz, a, values[0]),
        (ansatz, [a, b, c], values),
        (ansatz, [[a], [b]], values),
        (ansatz, [a, b], values[:, np.newaxis]),
        (ansatz, a, {tuple(reversed(ansatz.parameters)): values}),
    ]
    estimator = EstimatorV2()
    assert isinstance(estimator, BaseEstimatorV2)
    job = estimator.run(pubs)
    assert job.done()
    for ours, theirs in zip(job.result(), StatevectorEstimator().run(pubs).result(), strict=True):
        assert ours.data.evs.shape == ours.data.stds.shape == ours.metadata["terms"].shape == theirs.data.evs.shape
        assert ours.data.evs == close(theirs.data.evs)
        assert ours.metadata.items() >= theirs.metadata.items()


def test_projectors():
    circuit = scrambler(2, np.random.default_rng(0))
    result = EstimatorV2().run([(circuit, SparseObservable("1+"))]).result()[0]
    matrix = np.kron(np.diag([0, 1]), np.full((2, 2), 0.5))
    assert result.data.evs == close(exact(circuit, matrix))


def test_noise_as_in_aer():
    rng = np.random.default_rng(0)
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 2), "cx")
    pubs = [(efficient_su2(3, reps=1), random_observable(3, rng), rng.normal(size=(2, 12)))]
    aer = primitives.EstimatorV2(options={"backend_options": {"noise_model": model, "method": "density_matrix"}})
    estimator = EstimatorV2(noise=model)
    for _ in range(2):
        assert estimator.run(pubs).result()[0].data.evs == close(aer.run(pubs).result()[0].data.evs)


def test_stds_and_the_metadata_bound_the_error_of_truncation():
    rng = np.random.default_rng(0)
    circuit, observable = scrambler(5, rng), random_observable(5, rng)
    result = EstimatorV2(cutoff=0.01).run([(circuit, observable)]).result()[0]
    assert 0 < abs(result.data.evs - exact(circuit, observable)) < result.data.stds <= result.metadata["dropped_l1"]
    assert result.metadata["uncertainty_kind"] in ("bound", "estimate", "range")


@pytest.mark.parametrize("options", [{}, {"cutoff": 0.3}, {"max_terms": 3}])
def test_each_pub_is_worked_to_its_precision(options):
    rng = np.random.default_rng(0)
    circuit, observable = scrambler(5, rng), random_observable(5, rng)
    pubs = [(circuit, observable), (circuit, [observable], None, 1e-6)]
    results = EstimatorV2(default_precision=0.01, **options).run(pubs).result()
    for result, precision in zip(results, (0.01, 1e-6), strict=True):
        assert result.metadata["target_precision"] == precision
        assert abs(result.data.evs - exact(circuit, observable)) <= result.data.stds + 1e-12
        assert result.data.stds <= precision


def test_a_precision_that_is_not_met_does_not_pass_in_silence():
    rng = np.random.default_rng(0)
    pubs = [(scrambler(5, rng), random_observable(5, rng))]
    with pytest.warns(UserWarning, match="1 of 1 value did not reach the precision of 1e-09"):
        result = EstimatorV2(max_weight=2, max_seconds=1).run(pubs, precision=1e-9).result()[0]
    assert result.data.stds > 1e-9
    with pytest.raises(ValueError, match="uncertainty=False"):
        EstimatorV2(uncertainty=False).run(pubs, precision=0.1)


def test_a_wrong_keyword_is_refused_at_once():
    with pytest.raises(TypeError, match="did you mean 'noise'"):
        EstimatorV2(noise_model=None)
