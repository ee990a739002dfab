import coset
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import PauliEvolutionGate, efficient_su2, qaoa_ansatz
from qiskit.quantum_info import SparsePauliOp
from qiskit.synthesis import SuzukiTrotter
from scipy.optimize import minimize
from support import close, exact, random_circuit, random_observable, scrambler


def slopes(function, values, step=1e-5):
    return [(function(values + shift) - function(values - shift)) / (2 * step) for shift in step * np.eye(len(values))]


def check_gradient(circuit, rng):
    observable = random_observable(circuit.num_qubits, rng)
    converted = coset.Circuit.from_qiskit(circuit)
    assert converted.parameters == tuple(parameter.name for parameter in circuit.parameters)

    def value(values):
        return exact(circuit.assign_parameters(values).decompose("PauliEvolution"), observable)

    for values in rng.uniform(0.2, 0.9, (2, circuit.num_parameters)):
        result = coset.differentiate(converted, observable, parameters=values)
        assert result.parameters == converted.parameters
        assert result.value == close(value(values), 1e-9)
        assert result.parameter_gradient == close(slopes(value, values), 1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_gradient_through_expressions_and_definitions(seed):
    rng = np.random.default_rng(seed)
    b, a, theta = Parameter("b"), Parameter("a"), ParameterVector("θ", 11)
    angles = [b, 2 * a - b / 3 + 1, theta[10], theta[2] * a, (a + theta[2]).sin() / b, (-b).exp(), a**2, abs(a - 2)]
    turns = iter(angles * 20)
    circuit = random_circuit(3, 8, rng, lambda: next(turns))
    circuit.append(random_circuit(2, 8, rng, lambda: next(turns)).to_gate(), [2, 0])
    for angle in angles:
        circuit.ry(angle, rng.integers(3))
    circuit.global_phase = Parameter("phase")
    check_gradient(circuit, rng)


def test_gradient_of_library_circuits():
    rng = np.random.default_rng(0)
    check_gradient(efficient_su2(3, reps=1), rng)
    check_gradient(qaoa_ansatz(SparsePauliOp(["ZZI", "IZZ"], [1, -0.6]), reps=2), rng)
    circuit = scrambler(3, rng)
    gate = PauliEvolutionGate(random_observable(3, rng, 4), 2 * Parameter("t"), synthesis=SuzukiTrotter(2))
    circuit.append(gate, range(3))
    check_gradient(circuit, rng)


def test_a_converted_circuit_does_not_go_back_to_qiskit(monkeypatch):
    source = efficient_su2(3, reps=1)
    source.rx(2 * source.parameters[0] - source.parameters[5] + 1, 0)
    values = np.linspace(0, 1, 12)
    circuit, expected = coset.Circuit.from_qiskit(source), exact(source.assign_parameters(values), SparsePauliOp("IIZ"))
    source.clear()
    monkeypatch.delattr(coset._qiskit._angles.Angles, "_at")
    assert coset.differentiate(circuit, "Z0", parameters=values).value == close(expected)


def test_a_step_function_is_not_taken_for_a_line():
    circuit = QuantumCircuit(1)
    circuit.ry((Parameter("a") - 5).sign(), 0)
    values = [coset.expectation(circuit, "X0", parameters=[a]).value for a in (4, 6)]
    assert values == close([-np.sin(1), np.sin(1)])


@pytest.fixture
def two_turns():
    theta = ParameterVector("t", 2)
    circuit = QuantumCircuit(1)
    circuit.ry(theta[1], 0)
    circuit.rz(theta[0], 0)
    return circuit, theta


def test_values_by_position_name_parameter_or_vector(two_turns):
    circuit, theta = two_turns
    for given in ([0.1, 0.7], {"t[1]": 0.7, theta[0]: 0.1}, {theta: np.array([0.1, 0.7])}):
        assert coset.expectation(circuit, "X0", parameters=given).value == close(np.sin(0.7) * np.cos(0.1))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, r"no value for 't\[0\]', 't\[1\]'"),
        ([1], "has 2 parameters, but got 1 value"),
        ([[1, 2]], "a real number for each"),
        ([1, np.nan], r"'t\[1\]' must be a finite"),
        ({"t[0]": 1, "t[1]": 1, "u": 1}, "no parameter 'u'"),
        ({"t[0]": 1j, "t[1]": 1}, "must be a real number"),
    ],
)
def test_wrong_values(two_turns, given, message):
    with pytest.raises((ValueError, TypeError), match=message):
        coset.expectation(two_turns[0], "X0", parameters=given)


def test_an_angle_that_is_not_finite_is_named():
    circuit = QuantumCircuit(1)
    circuit.ry(1 / Parameter("a"), 0)
    with pytest.raises(ValueError, match="1/a is not a finite real number at a = 0"):
        coset.expectation(circuit, "X0", parameters=[0])


def test_the_gradient_by_angle_cannot_pass_for_that_by_parameter(two_turns):
    result = coset.differentiate(two_turns[0], "X0", parameters=[0.1, 0.7])
    with pytest.raises(AttributeError, match="use parameter_gradient"):
        _ = result.gradient


def test_a_parameter_of_both_the_preparation_and_the_circuit_counts_once():
    a, b = Parameter("a"), Parameter("b")
    prepare, circuit = QuantumCircuit(1), QuantumCircuit(1)
    prepare.ry(b, 0)
    circuit.ry(a + 2 * b, 0)
    result = coset.differentiate(circuit, "X0", prepare=prepare, repeat=2, parameters={a: 0.1, b: 0.2})
    assert result.parameters == ("b", "a")
    assert result.parameter_gradient == close(np.cos(1.2) * np.array([5, 2]))


def test_own_parameters():
    circuit = coset.Circuit(1)
    a, b = circuit.add_parameter("a", 0.3), circuit.add_parameter("b", 0.5)
    formula = (2 - a) * b.sin() / (1 + a**2) - (-b).exp() + np.float64(3) / b.sqrt() + 2**a * a.acos()
    circuit.add("ry", [0], [formula]).rotate("Y0", b).rotate("Y0", 0.25)

    def angle(values):
        a, b = values
        return (2 - a) * np.sin(b) / (1 + a**2) - np.exp(-b) + 3 / np.sqrt(b) + 2**a * np.arccos(a) + b + 0.25

    result = coset.differentiate(circuit, "X0", parameters={"b": 0.8})
    values = np.array([0.3, 0.8])
    assert result.gradient == close([np.cos(angle(values))] * 3)
    assert result.parameter_gradient == close(slopes(lambda at: np.sin(angle(at)), values), 1e-7)
    assert coset.expectation(circuit, "X0").value == close(np.sin(angle([0.3, 0.5])))
    with pytest.raises(ValueError, match="another circuit"):
        other = coset.Circuit(1)
        other.add_parameter("a", 0)
        other.rotate("X0", a)


def test_inputs_of_openqasm():
    text = "OPENQASM 3; input float t; input int n; qubit q; for int i in [1:n] { ry(t) q; }"
    result = coset.differentiate(text, "X0", parameters={"t": 0.2, "n": 3})
    assert result.parameter_gradient == close([3 * np.cos(0.6)])
    circuit = coset.parse_circuit(text, parameters={"t": 0.2, "n": 3})
    assert coset.expectation(circuit, "X0", parameters=[0.1]).value == close(np.sin(0.3))
    with pytest.raises(ValueError, match="no parameter 'n'"):
        coset.expectation(circuit, "X0", parameters={"n": 2})
    with pytest.raises(coset.InputError, match=r"parameters=\{'t': VALUE\}"):
        coset.expectation(text, "X0")


def test_lbfgs_converges_under_a_weight_limit():
    ansatz = efficient_su2(8, su2_gates=["ry"], reps=3, entanglement="linear")
    terms = [("ZZ", [q, q + 1], -1) for q in range(7)] + [("X", [q], -1) for q in range(8)]
    hamiltonian = SparsePauliOp.from_sparse_list(terms, 8)
    circuit = coset.Circuit.from_qiskit(ansatz)
    options = {"max_weight": 4, "uncertainty": False}

    def value(values):
        return coset.expectation(circuit, hamiltonian, parameters=values, **options).value

    def value_and_gradient(values):
        result = coset.differentiate(circuit, hamiltonian, parameters=values, **options)
        assert result.dropped_l2 > 0.1
        return result.value, result.parameter_gradient

    start = np.random.default_rng(1).uniform(-1, 1, ansatz.num_parameters)
    assert value_and_gradient(start)[1] == close(slopes(value, start), 1e-7)
    found = minimize(value_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-13, "gtol": 1e-4})
    assert found.success, found.message
    assert np.abs(slopes(value, found.x)).max() < 2e-4
    assert found.fun < value(start) - 5
