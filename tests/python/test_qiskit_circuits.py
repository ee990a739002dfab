import coset
import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit import ClassicalRegister, Gate, QuantumRegister, library
from qiskit.circuit.classical import expr
from qiskit.quantum_info import (
    DensityMatrix,
    Operator,
    Pauli,
    SparseObservable,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_statevector,
    random_unitary,
)
from qiskit.synthesis import LieTrotter, MatrixExponential, SuzukiTrotter
from support import STANDARD_GATES, close, exact, random_circuit, random_observable, scrambler


def check_operation(operation, reference=None):
    """On shuffled qubits of an entangled state."""
    rng = np.random.default_rng(1)
    targets = [3, 0, 4, 1, 2][: operation.num_qubits]
    circuit, observable = scrambler(5, rng), random_observable(5, rng, 40)
    state = Statevector(circuit).evolve(operation if reference is None else reference, targets)
    circuit.append(operation, targets)
    assert coset.expectation(circuit, observable).value == close(state.expectation_value(observable).real, 1e-9)


@pytest.mark.parametrize("name", [name for name, gate in STANDARD_GATES.items() if gate.num_qubits])
def test_standard_gate(name):
    gate = STANDARD_GATES[name]
    check_operation(gate.base_class(*[0.3, 1.1, -0.7, 2.3][: len(gate.params)]))


@pytest.mark.parametrize(
    "operation",
    [
        *(library.UnitaryGate(random_unitary(2**qubits, seed=qubits)) for qubits in (1, 2, 3)),
        library.UnitaryGate(random_unitary(4, seed=4)).control(1),
        library.CXGate(ctrl_state=0),
        library.RYGate(0.4).control(2, ctrl_state=1, annotated=False),
        library.MCXGate(4),
        library.MCPhaseGate(0.7, 3),
        library.PermutationGate([2, 0, 1]),
        library.PauliGate("XZY"),
        library.DiagonalGate(np.exp(1j * np.arange(4) ** 2)),
        library.QFTGate(4),
        library.HamiltonianGate(SparsePauliOp(["XI", "ZZ"]).to_matrix(), 0.6),
        library.PauliProductRotationGate(Pauli("-XIYZ"), 0.4),
        library.SGate().control(2, annotated=True).inverse(annotated=True),
        library.RXGate(0.9).power(0.3, annotated=True),
        random_clifford(3, seed=5),
    ],
    ids=lambda operation: operation.name,
)
def test_library_operation(operation):
    check_operation(operation, Operator(operation))


@pytest.mark.parametrize("seed", range(10))
def test_random_nested_circuit(seed):
    rng = np.random.default_rng(seed)
    inner = random_circuit(3, 4, rng)
    inner.append(random_circuit(2, 3, rng).to_gate(), [2, 0])
    circuit = random_circuit(4, 10, rng)
    circuit.append(inner.to_instruction(), [3, 1, 0])
    circuit.barrier()
    circuit.delay(10, 1)
    observable = random_observable(4, rng)
    assert coset.expectation(circuit, observable).value == close(exact(circuit, observable), 1e-9)


def test_own_gate_with_a_standard_name_means_its_definition():
    body = QuantumCircuit(1, name="h")
    body.rx(0.3, 0)
    check_operation(body.to_gate(), library.RXGate(0.3))


def test_own_gate_with_only_a_matrix():
    class Turn(Gate):
        def __array__(self, dtype=None, copy=None):
            return random_unitary(4, seed=2).data

    check_operation(Turn("turn", 2, []), random_unitary(4, seed=2))


def test_truncation_is_that_of_the_exported_file():
    rng = np.random.default_rng(3)
    circuit = scrambler(5, rng)
    circuit.append(scrambler(2, rng).to_gate(), [3, 1])
    observable = random_observable(5, rng)
    ours, files = (
        [coset.expectation(source, observable, cutoff=0.02, dense_gates=dense) for dense in (False, True)]
        for source in (circuit, qasm2.dumps(circuit))
    )
    assert ours[0].dropped_l1 != ours[1].dropped_l1
    assert [(one.terms, one.value) for one in ours] == [(one.terms, close(one.value)) for one in files]


@pytest.mark.parametrize(
    "synthesis", [LieTrotter(reps=3), SuzukiTrotter(2), SuzukiTrotter(4, reps=2, preserve_order=False)]
)
def test_evolution_follows_its_synthesis(synthesis):
    gate = library.PauliEvolutionGate(random_observable(4, np.random.default_rng(0), 6), 0.7, synthesis=synthesis)
    check_operation(gate, gate.definition)


@pytest.mark.parametrize(
    "gate",
    [
        library.PauliEvolutionGate(SparsePauliOp(["XXI", "YYI", "ZZY", "III"], [0.3, -1, 2, 5]), 0.7),
        library.PauliEvolutionGate([SparsePauliOp("XXI"), SparsePauliOp("ZZY")], 0.7),
        library.PauliEvolutionGate(SparseObservable("1+Z"), 0.7),
        library.PauliEvolutionGate(SparsePauliOp(["XI", "ZY"]), 0.7, synthesis=MatrixExponential()),
    ],
)
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_exact_evolution(gate):
    check_operation(gate, Operator(gate.to_matrix()))


def test_one_exponential_of_terms_in_conflict_is_trotterized_openly():
    gate = library.PauliEvolutionGate(SparsePauliOp(["X", "Z"]), 0.7)
    with pytest.warns(UserWarning, match="do not commute.*one Trotter step") as caught:
        check_operation(gate, gate.definition)
    assert caught[0].filename == __file__


def test_initialize_resets_first():
    rng = np.random.default_rng(0)
    circuit, observable = scrambler(3, rng), random_observable(3, rng, 30)
    state = random_statevector(4, seed=1)
    mixed = DensityMatrix(circuit).reset([0, 2]).evolve(library.StatePreparation(state), [2, 0])
    circuit.initialize(state, [2, 0])
    assert coset.expectation(circuit, observable).value == close(mixed.expectation_value(observable).real)


def test_final_measurements_are_ignored_and_others_are_not():
    circuit = QuantumCircuit(1)
    circuit.h(0)
    circuit.measure_all()
    assert coset.expectation(circuit, "X0").value == 1
    circuit.h(0)
    assert coset.expectation(circuit, "Z0").value == 0


def check_branches(add_branches, angle_for):
    """Measures three qubits, and then turns a fourth by `angle_for(outcome)`."""
    bits = ClassicalRegister(3)
    circuit = QuantumCircuit(QuantumRegister(4), bits)
    circuit.compose(scrambler(3, np.random.default_rng(0)), range(3), inplace=True)
    probabilities = Statevector(circuit).probabilities(range(3))
    circuit.measure(range(3), bits)
    add_branches(circuit, bits)
    expected = sum(probability * np.sin(angle_for(outcome)) for outcome, probability in enumerate(probabilities))
    assert coset.expectation(circuit, "X3").value == close(expected)


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (lambda c: (c[1], 0), lambda n: not n & 2),
        (lambda c: (c, 6), lambda n: n == 6),
        (lambda c: expr.less(c, 3), lambda n: n < 3),
        (lambda c: expr.bit_xor(c[0], c[2]), lambda n: (n ^ n >> 2) & 1),
        (lambda c: expr.logic_and(expr.bit_not(c[0]), expr.logic_not(c[1])), lambda n: n & 3 == 0),
        (lambda c: expr.equal(expr.bit_and(expr.bit_not(c), 5), 4), lambda n: ~n & 5 == 4),
        (lambda c: expr.index(expr.shift_left(c, 1), 2), lambda n: n & 2),
    ],
)
def test_if_and_else(condition, holds):
    def add(circuit, bits):
        with circuit.if_test(condition(bits)) as otherwise:
            circuit.ry(0.4, 3)
        with otherwise:
            circuit.ry(-1.1, 3)

    check_branches(add, lambda outcome: 0.4 if holds(outcome) else -1.1)


def test_switch_with_a_nested_if_and_a_loop():
    def add(circuit, bits):
        with circuit.switch(bits) as case:
            with case(1, 4), circuit.for_loop(range(3)) as turn:
                circuit.ry(0.1 * turn, 3)
            with case(case.DEFAULT), circuit.if_test((bits[1], 1)), circuit.box():
                circuit.ry(1.2, 3)

    check_branches(add, lambda outcome: 0.3 if outcome in (1, 4) else 1.2 if outcome & 2 else 0)


def test_what_cannot_be_simulated_is_named():
    circuit = QuantumCircuit(2, 1)
    circuit.h(0)
    circuit.measure(0, 0)
    opaque, loop, stale = circuit.copy(), circuit.copy(), circuit.copy()
    opaque.append(Gate("mystery", 1, []), [0])
    with loop.while_loop((0, 1)):
        loop.measure(0, 0)
    with stale.if_test((0, 1)):
        stale.measure(1, 0)
    for source, cause in [(opaque, "'mystery': it has neither"), (loop, "'while_loop'"), (stale, "'if_else'.*own")]:
        with pytest.raises(ValueError, match=f"instruction 2, {cause}"):
            coset.expectation(source, "Z0")


@pytest.fixture
def flipped():
    circuit = QuantumCircuit(3)
    circuit.x(0)
    return circuit


@pytest.mark.parametrize("kind", [SparsePauliOp, Pauli, SparseObservable])
def test_qiskit_labels_end_in_qubit_0_and_have_the_width_of_the_circuit(flipped, kind):
    assert coset.expectation(flipped, kind("IIZ")).value == -1
    for label in ("IZ", "IIIZ"):
        with pytest.raises(ValueError, match=f"for {len(label)} qubits, but the circuit has 3.*apply_layout"):
            coset.expectation(flipped, kind(label))


def test_signs_and_projectors(flipped):
    assert coset.expectation(flipped, Pauli("-IIZ")).value == 1
    assert coset.expectation(flipped, SparseObservable("+01")).value == 0.5
    with pytest.raises(ValueError, match="not Hermitian.*Z0"):
        coset.expectation(flipped, Pauli("iIIZ"))


@pytest.mark.parametrize("spell", [str, lambda label: {label: 1}, lambda label: [(label, 1)]])
def test_a_dense_label_needs_an_order_and_the_whole_width(flipped, spell):
    with pytest.raises(ValueError, match="qubit_order='right'"):
        coset.expectation(flipped, spell("IIZ"))
    assert coset.expectation(flipped, spell("IIZ"), qubit_order="right").value == -1
    assert coset.expectation(flipped, spell("IIZ"), qubit_order="left").value == 1
    with pytest.raises(ValueError, match="for 2 qubits, but the circuit has 3.*apply_layout"):
        coset.expectation(flipped, spell("IZ"), qubit_order="right")


def test_a_state_needs_an_order_or_ones():
    rng = np.random.default_rng(0)
    circuit, observable = scrambler(3, rng), random_observable(3, rng)

    def expected(label):
        return close(Statevector.from_label(label).evolve(circuit).expectation_value(observable).real)

    with pytest.raises(ValueError, match=r"qubit_order='right'.*ones=\["):
        coset.expectation(circuit, observable, state="001")
    with pytest.raises(ValueError, match="qubit_order"):
        coset.propagate(circuit, observable).sum.expectation("001")
    assert coset.expectation(circuit, observable, state="r-1", qubit_order="right").value == expected("r-1")
    assert coset.expectation(circuit, observable, state="r-1", qubit_order="left").value == expected("1-r")
    assert coset.expectation(circuit, observable, state="+1+").value == expected("+1+")
    assert coset.expectation(circuit, observable, ones=[0]).value == expected("001")


def test_a_transpiled_circuit():
    rng = np.random.default_rng(0)
    circuit, observable = random_circuit(3, 4, rng), random_observable(3, rng)
    line = [[0, 1], [1, 2], [2, 3], [3, 4]]
    device = transpile(circuit, basis_gates=["rz", "sx", "cz"], coupling_map=line, initial_layout=[4, 1, 2])
    result = coset.expectation(device, observable.apply_layout(device.layout), reorder=True)
    assert result.value == close(exact(circuit, observable), 1e-8)
    with pytest.warns(UserWarning, match="transpiled.*apply_layout"):
        coset.expectation(device, "Z0")
    with pytest.warns(UserWarning, match="transpiled.*initial_index_layout"):
        result = coset.expectation(device, observable.apply_layout(device.layout), ones=[4])
    assert result.value == close(coset.expectation(circuit, observable, ones=[0]).value, 1e-8)


def test_the_final_sum_is_the_heisenberg_operator():
    rng = np.random.default_rng(0)
    circuit, observable = random_circuit(3, 5, rng), random_observable(3, rng)
    unitary = Operator(circuit).data
    final = coset.propagate(circuit, observable).sum.to_qiskit()
    assert final.to_matrix() == close(unitary.conj().T @ observable.to_matrix() @ unitary)
    assert coset.propagate(QuantumCircuit(4), "Z0").sum.to_qiskit() == SparsePauliOp("IIIZ")
