import pickle
import signal
import threading

import coset
import numpy as np
import pytest
import scipy.linalg
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp, Statevector
from support import KICKED, close, exact

STEP = KICKED / "step.qasm"
PATIENT = {"max_seconds": 1000}  # so that a ladder ends for another reason on any machine


def ring(x, zz, steps):
    circuit = QuantumCircuit(9)
    for _ in range(steps):
        circuit.rx(x, range(9))
        circuit.rz(0.15, range(9))
        for qubit in range(9):
            circuit.rzz(zz, qubit, (qubit + 1) % 9)
    return circuit


def on_ring(letters, qubits):
    return SparsePauliOp.from_sparse_list([(letters, qubits, 1)], 9)


def test_each_of_several_observables_meets_the_tolerance():
    circuit, observables = ring(0.25, 0.3, 12), [on_ring("Z", [4]), on_ring("YZ", [1, 2])]
    results = coset.converge_values(circuit, observables, tolerance=0.02, **PATIENT)
    for result, observable in zip(results, observables, strict=True):
        assert (result.ended_by, result.tolerance_met, result.uncertainty_kind) == ("tolerance", True, "estimate")
        for report in (result, *result.runs):
            assert abs(report.value - exact(circuit, observable)) <= report.uncertainty
        rule = {"rule": result.rule, "guide_factor": result.guide_factor}
        assert coset.expectation(circuit, observable, cutoff=result.cutoff, **rule).value == result.value
    assert pickle.loads(pickle.dumps(results[0])).runs[-1].value == results[0].runs[-1].value


def test_the_tolerance_holds_for_derivatives_by_parameters():
    a, b = Parameter("a"), Parameter("b")
    circuit, observable, values = ring(5 * a, a + b.sin(), 7), on_ring("Z", [4]), np.array([0.05, 0.25])
    result = coset.converge(circuit, observable, parameters=values, gradient=True, tolerance=0.05, **PATIENT)

    def at(shift):
        return exact(circuit.assign_parameters(values + shift), observable)

    slopes = np.array([(at(shift) - at(-shift)) / 2e-5 for shift in 1e-5 * np.eye(2)])
    assert (result.parameters, result.gradient, result.tolerance_met) == (("a", "b"), None, True)
    assert (abs(result.parameter_gradient - slopes) <= result.parameter_gradient_uncertainty + 1e-7).all()
    assert result.parameter_gradient_uncertainty.max() <= 0.05


def test_each_overlap_of_each_step_has_an_uncertainty():
    options = {"repeat": 4, "overlap": "Z62 + 2 Y62 + Z61 X62 Z63"}
    result = coset.converge(STEP, "Z62", cutoffs=[0.03, 0.003], **options)
    errors = abs(result.overlaps - coset.expectation(STEP, "Z62", **options).overlaps)
    assert errors.shape == (4, 3) and (errors <= result.overlap_uncertainty + 1e-12).all()


def test_each_run_has_the_steps_of_a_single_run():
    run = coset.converge(STEP, "Z62", repeat=3, cutoffs=[0.1, 0.01]).runs[0]
    values = [step.value for step in coset.expectation(STEP, "Z62", repeat=3, cutoff=0.1).steps]
    assert [step.value for step in run.steps] == values
    assert pickle.loads(pickle.dumps(run)).steps == run.steps


def test_a_hamiltonian_gets_its_steps_chosen():
    terms = [("ZZ", [q, q + 1], 1) for q in range(5)] + [(letter, [q], 0.7) for q in range(6) for letter in "XZ"]
    hamiltonian, observable = SparsePauliOp.from_sparse_list(terms, 6), SparsePauliOp("IIIYZI")
    state = Statevector(scipy.linalg.expm(1.5j * hamiltonian.to_matrix())[:, 0].copy())
    result = coset.converge(hamiltonian, observable, time=-1.5, tolerance=1e-4, **PATIENT)
    assert abs(result.value - state.expectation_value(observable).real) <= result.uncertainty <= 1e-4
    assert len({run.trotter_steps for run in result.runs}) >= 3

    fixed = coset.converge(hamiltonian, observable, time=-1.5, steps=3, order=1)
    assert fixed.value == close(coset.evolve(hamiltonian, observable, time=-1.5, steps=3, order=1).value)
    assert fixed.trotter_steps == 3


def test_ctrl_c_stops_a_ladder():
    def interrupt(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        coset.converge(STEP, "Z62", repeat=20, max_seconds=np.inf, on_progress=interrupt)
    assert coset.converge(STEP, "Z62").ended_by == "exact"


def test_a_hamiltonian_without_a_time_and_several_observables_point_the_way():
    with pytest.raises(TypeError, match="converge with time"):
        coset.converge(coset.PauliSum("X0"), "Z0")
    with pytest.raises(TypeError, match="converge_values"):
        coset.converge("X0", ["Z0", "Y0"], time=1)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"steps": 3}, "need time"),
        ({"time": 1, "cutoffs": [0.1]}, "cutoffs needs steps"),
        ({"time": 1, "gradient": True}, "gradient needs steps"),
        ({"time": 1, "repeat": 2}, "cannot be combined with repeat"),
        ({"time": 1, "order": 3}, "order"),
        ({"time": 1, "steps": 1, "gradient": True, "overlap": "Z0"}, "cannot be combined with overlap"),
        ({"time": 1, "tolerance": -1}, "tolerance must be 0 or more"),
        ({"time": 1, "max_seconds": np.nan}, "max_seconds must be a finite number"),
    ],
)
def test_wrong_keywords_are_refused(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        coset.converge("X0", "Z0", **keywords)
