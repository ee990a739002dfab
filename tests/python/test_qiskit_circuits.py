import functools
import pickle

import coset
import numpy as np
import pytest
from coset.qiskit import EstimatorV2
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit import ClassicalRegister, Gate, Instruction, QuantumRegister, library
from qiskit.circuit.classical import expr
from qiskit.quantum_info import (
    DensityMatrix,
    Operator,
    Pauli,
    PauliList,
    SparseObservable,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_statevector,
    random_unitary,
)
from qiskit.synthesis import LieTrotter, MatrixExponential, QDrift, SuzukiTrotter
from qiskit_aer.noise import NoiseModel, PauliError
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


@pytest.mark.parametrize(
    "operator",
    [SparsePauliOp(["X", "Z"]), [Pauli("XX"), Pauli("ZI")], SparseObservable("0") + SparseObservable("+")],
)
def test_one_exponential_of_terms_in_conflict_needs_a_synthesis(operator):
    gate = library.PauliEvolutionGate(operator, 0.7)
    inner = QuantumCircuit(gate.num_qubits)
    inner.append(gate, inner.qubits)
    for operation in (gate, gate.control(1), inner.to_gate(), inner.to_gate().inverse(annotated=True)):
        with pytest.raises(ValueError, match=r"do not commute.*MatrixExponential.*SuzukiTrotter\(order=1\)"):
            check_operation(operation, Operator(np.eye(2**operation.num_qubits)))
    check_operation(library.PauliEvolutionGate(operator, 0.7, synthesis=SuzukiTrotter(order=1)), gate.definition)


@pytest.mark.parametrize("seed", range(6))
def test_one_conflict_among_many_commuting_terms_is_found(seed):
    random = np.random.default_rng(seed)
    diagonal = PauliList.from_symplectic(random.integers(2, size=(700, 12)), np.zeros((700, 12)))
    diagonal.z[:, 0] = False
    diagonal.z[random.integers(700), 0] = True
    clifford = random_clifford(12, seed=seed)

    def convert(terms):
        circuit = QuantumCircuit(12)
        circuit.append(library.PauliEvolutionGate(SparsePauliOp(terms.evolve(clifford)), 0.1), range(12))
        return coset.to_circuit(circuit)

    assert convert(diagonal).qubits == 12
    with pytest.raises(ValueError, match="do not commute"):
        convert(diagonal.insert(int(random.integers(700)), Pauli("I" * 11 + "X")))


def test_the_evolution_of_a_wide_projector_is_not_expanded():
    circuit = QuantumCircuit(30)
    circuit.append(library.PauliEvolutionGate(SparseObservable("1" * 29 + "X"), 0.3), range(30))
    assert coset.Circuit.from_qiskit(circuit).qubits == 30


def drifting(seed):
    hamiltonian = SparsePauliOp(["XYI", "ZIZ", "IXX"], [0.5, -0.7, 0.3])
    gate = library.PauliEvolutionGate(hamiltonian, 0.9, synthesis=QDrift(reps=2, seed=seed))
    circuit = scrambler(3, np.random.default_rng(0))
    circuit.append(gate, [0, 1, 2])
    circuit.append(gate, [2, 0, 1])
    return circuit, gate


@pytest.mark.parametrize("seed", [3, None])
@pytest.mark.parametrize("noise", [None, NoiseModel()])
def test_a_random_synthesis_has_the_draws_that_qiskit_makes_next(seed, noise):
    circuit, _ = drifting(seed)
    observable = random_observable(3, np.random.default_rng(0))
    values = [coset.expectation(one, observable, noise=noise).value for one in (circuit, circuit, circuit.copy())]
    assert values == close([exact(circuit.decompose(), observable)] * 3)


def test_a_random_synthesis_that_was_drawn_is_kept():
    _, gate = drifting(3)
    check_operation(gate, gate.definition)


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


def test_a_measurement_that_ends_a_repeat_or_a_preparation_is_not_final():
    turn = QuantumCircuit(1)
    turn.ry(0.6, 0)
    measured = turn.measure_all(inplace=False)
    expected = [np.cos(0.6) ** 2, np.cos(0.6) * np.sin(0.6)]
    for results in (
        coset.expectation_values(coset.Circuit.from_qiskit(measured), ["Z0", "X0"], repeat=2),
        coset.expectation_values(turn, ["Z0", "X0"], prepare=measured),
    ):
        assert [result.value for result in results] == close(expected)


def test_the_measurements_and_resets_of_ibm():
    def values(*names):
        circuit = QuantumCircuit(2, 1)
        circuit.ry(0.6, 0)
        for name in names:
            operation = Gate(name, 1, []) if name == "xslow" else Instruction(name, 1, int("measure" in name), [])
            circuit.append(operation, [0], range(operation.num_clbits))
        with circuit.if_test((0, 1)):
            circuit.x(1)
        return [result.value for result in coset.expectation_values(circuit, ["X0", "Z0", "Z1"])]

    assert values("measure_2") == close([0, np.cos(0.6), np.cos(0.6)])
    assert values("measure_3", "reset_2") == values("measure_reset") == close([0, 1, np.cos(0.6)])
    assert values("xslow", "measure_reset_2") == close([0, 1, -np.cos(0.6)])
    with pytest.raises(ValueError, match="'measurement_of_mine': it has no definition"):
        values("measurement_of_mine")


@pytest.mark.parametrize("by_index", [False, True])
def test_a_condition_on_the_parity_of_many_bits(by_index):
    count = 100
    flips, bits = np.linspace(0.001, 0.02, count), ClassicalRegister(count)
    circuit = QuantumCircuit(QuantumRegister(count + 1), bits)
    for qubit, flip in enumerate(flips):
        circuit.append(PauliError(["X", "I"], [flip, 1 - flip]), [qubit])
    circuit.measure(range(count), bits)
    parity = functools.reduce(expr.bit_xor, [expr.index(bits, i) for i in range(count)] if by_index else bits)
    with circuit.if_test(expr.equal(parity, False)) as otherwise:
        circuit.ry(0.4, count)
    with otherwise:
        circuit.x(count)
    even = (1 + (1 - 2 * flips).prod()) / 2
    assert coset.expectation(circuit, f"Z{count}", memory_budget="100M").value == close(even * np.cos(0.4) - (1 - even))


def test_a_parity_in_an_own_circuit():
    circuit = coset.Circuit(3).add_bits(2).add("ry", [0], [0.3]).add("ry", [1], [0.5]).measure(0, 0).measure(1, 1)
    parity = circuit.add_parity([0, 1])
    circuit.add("x", [2]).only_if({parity: True})
    assert coset.expectation(circuit, "Z2").value == close(np.cos(0.3) * np.cos(0.5))


def test_each_angle_under_a_condition_has_one_entry_of_the_gradient():
    def build(angles):
        bits = ClassicalRegister(2)
        circuit = QuantumCircuit(QuantumRegister(3), bits)
        circuit.h([0, 1])
        circuit.measure([0, 1], bits)
        with circuit.if_test(expr.greater(bits, 3)):
            circuit.ry(angles[0], 2)
        with circuit.if_test((bits[0], 1)), circuit.if_test((bits[0], 0)):
            circuit.ry(angles[1], 2)
        with circuit.if_test(expr.not_equal(bits, 2)):
            circuit.ry(angles[2], 2)
        circuit.ry(angles[3], 2)
        return circuit

    turned = -0.75 * np.sin(0.3 + 0.4)
    expected = [0, 0, turned, turned - 0.25 * np.sin(0.4)]
    assert coset.differentiate(build([0.1, 0.2, 0.3, 0.4]), "Z2").gradient == close(expected)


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
        (lambda c: expr.not_equal(expr.equal(c[0], c[1]), expr.bit_not(c[2])), lambda n: n.bit_count() & 1),
        (lambda c: expr.logic_or(expr.bit_xor(c[0], c[1]), c[0]), lambda n: n & 3),
        (lambda c: expr.logic_not(expr.bit_xor(c[1], c[1])), lambda n: True),
        (lambda c: expr.logic_and(c, expr.bit_xor(c[2], True)), lambda n: 0 < n < 4),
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
    assert coset.expectation(flipped, SparseObservable.zero(3)).value == 0


def test_every_letter_of_a_sparse_observable():
    observable = SparseObservable.from_list([("XrZ", 0.3), ("l-Y", -1.1), ("1I+", 0.7), ("III", 2), ("I0I", 1)])
    circuit = scrambler(3, np.random.default_rng(0))
    expected = exact(circuit, SparsePauliOp.from_sparse_observable(observable))
    assert coset.expectation(circuit, observable).value == close(expected)


def test_a_projector_that_is_too_wide_is_refused():
    circuit = QuantumCircuit(100)
    circuit.rx(0.2, 0)

    def zeros(count):
        return SparseObservable("I" * (100 - count) + "0" * count)

    assert coset.expectation(circuit, zeros(12)).value == close(np.cos(0.1) ** 2)
    for refused in (
        lambda: coset.expectation(circuit, zeros(20), memory_budget="50M"),
        lambda: coset.expectation(circuit, zeros(100)),
        lambda: coset.PauliSum(zeros(50)),
        lambda: EstimatorV2().run([(circuit, zeros(50))]),
    ):
        with pytest.raises(ValueError, match="projectors on .* qubits.*Project fewer"):
            refused()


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


def test_the_sum_of_a_run_in_qiskits_order_does_not_fall_back_to_the_other():
    final = coset.propagate(coset.Circuit(3), "IIZ", qubit_order="right").sum
    with pytest.raises(ValueError, match="qubit_order='right'"):
        final.expectation("001")
    assert final.expectation("001", qubit_order="right") == -1


def test_a_transpiled_circuit():
    rng = np.random.default_rng(0)
    circuit, observable = random_circuit(3, 4, rng), random_observable(3, rng)
    line = [[0, 1], [1, 2], [2, 3], [3, 4]]
    device = transpile(circuit, basis_gates=["rz", "sx", "cz"], coupling_map=line, initial_layout=[4, 1, 2])
    result = coset.expectation(device, observable.apply_layout(device.layout), reorder=True)
    assert result.value == close(exact(circuit, observable), 1e-8)


@pytest.mark.parametrize("entangler", ["cx", "cz", "ecr"])
def test_reordering_puts_together_the_rotations_that_the_transpiler_splits(entangler):
    circuit = QuantumCircuit(8)
    for _ in range(6):
        circuit.rz(0.24, range(8))
        for qubit in range(7):
            circuit.rxx(0.08, qubit, qubit + 1)
    device = transpile(circuit, basis_gates=["rz", "sx", "x", entangler], seed_transpiler=1)
    observable = SparsePauliOp("IIIZIIII")
    assert coset.expectation(device, observable, reorder=True, cutoff=0).value == close(
        exact(circuit, observable), 1e-9
    )
    written, merged = (coset.expectation(one, observable, reorder=True, cutoff=1e-6) for one in (circuit, device))
    assert merged.meetings < 1.3 * written.meetings


@pytest.fixture
def routed():
    """A circuit, and its form on a line, where its qubits start on 4, 1 and 2 and end elsewhere."""
    circuit = scrambler(3, np.random.default_rng(0))
    circuit.cx(0, 2)
    line = [[0, 1], [1, 2], [2, 3], [3, 4]]
    device = transpile(circuit, coupling_map=line, initial_layout=[4, 1, 2], optimization_level=0, seed_transpiler=1)
    assert device.layout.final_index_layout() != [4, 1, 2]
    return circuit, device


def test_text_beside_moved_qubits_needs_a_layout(routed):
    circuit, device = routed
    observable = SparsePauliOp(["ZYX", "IZI"], [1, 0.5])
    for source in ("X0 Y1 Z2 + 0.5 Z1", {"X0 Y1 Z2": 1, "Z1": 0.5}, coset.PauliSum(observable)):
        with pytest.raises(ValueError, match="layout='virtual'.*layout='physical'.*apply_layout"):
            coset.expectation(device, source)
        assert coset.expectation(device, source, layout="virtual").value == close(exact(circuit, observable))
    assert coset.expectation(device, "Z4", layout="physical").value == close(exact(device, SparsePauliOp("ZIIII")))
    with pytest.raises(ValueError, match="layout must be 'virtual' or 'physical'"):
        coset.expectation(device, "Z0", layout="logical")


def test_an_operator_beside_virtual_qubits_is_not_taken_for_a_physical_one(routed):
    circuit, device = routed
    observable = SparsePauliOp(["ZYX", "IZI"], [1, 0.5])
    expected = close(exact(circuit, observable))
    assert coset.expectation(device, observable, layout="virtual").value == expected
    permuted = transpile(circuit, initial_layout=[2, 0, 1], optimization_level=0)
    with pytest.raises(ValueError, match="before or after apply_layout"):
        coset.expectation(permuted, observable, layout="virtual")
    assert coset.expectation(permuted, coset.PauliSum(observable), layout="virtual").value == expected
    assert coset.expectation(permuted, observable.apply_layout(permuted.layout)).value == expected


def test_an_evolution_of_orthogonal_projectors_needs_no_synthesis():
    circuit, observable = scrambler(2, np.random.default_rng(0)), SparsePauliOp(["ZX", "YZ"])
    refused = circuit.copy()
    circuit.append(library.PauliEvolutionGate(SparseObservable.from_list([("1+", 0.7), ("01", 0.9)]), 1), [0, 1])
    assert coset.expectation(circuit, observable).value == close(exact(circuit, observable))
    refused.append(library.PauliEvolutionGate(SparseObservable.from_list([("1+", 0.7), ("11", 0.9)]), 1), [0, 1])
    with pytest.raises(ValueError, match="do not commute"):
        coset.expectation(refused, observable)


def test_a_state_beside_moved_qubits_needs_a_layout(routed):
    circuit, device = routed
    observable = random_observable(3, np.random.default_rng(0))
    moved = observable.apply_layout(device.layout)
    expected = close(Statevector.from_label("001").evolve(circuit).expectation_value(observable).real)
    unstated = coset.propagate(device, moved).sum
    for start in ({"ones": [0]}, {"ones": [4]}, {"state": "001", "qubit_order": "right"}):
        with pytest.raises(ValueError, match="the state could mean.*layout='virtual'"):
            coset.expectation(device, moved, **start)
        with pytest.raises(ValueError, match="the state could mean"):
            unstated.expectation(**start)
    assert coset.expectation(device, moved, state="001", qubit_order="right", layout="virtual").value == expected
    assert coset.expectation(device, moved, ones=[4], layout="physical").value == expected
    final = pickle.loads(pickle.dumps(coset.propagate(device, moved, layout="virtual").sum))
    assert final.expectation(ones=[0]) == expected
    assert final.overlap("X0 Z2") == close(coset.propagate(circuit, observable).sum.overlap("X0 Z2"))
    assert coset.expectation(device, moved, state="+++++").value == close(
        coset.expectation(circuit, observable, state="+++").value
    )


def test_moved_qubits_do_not_join_a_repeat_or_a_preparation(routed):
    _, device = routed
    observable, flip = SparsePauliOp("ZIIII"), QuantumCircuit(5)
    flip.x(4)
    for keywords, before in (({"repeat": 2}, device), ({"prepare": flip}, flip)):
        with pytest.raises(ValueError, match="does not end with them where the circuit starts.*layout='physical'"):
            coset.expectation(device, observable, **keywords)
        result = coset.expectation(device, observable, layout="physical", **keywords)
        assert result.value == close(exact(before.compose(device), observable))


def test_the_final_sum_is_the_heisenberg_operator():
    rng = np.random.default_rng(0)
    circuit, observable = random_circuit(3, 5, rng), random_observable(3, rng)
    unitary = Operator(circuit).data
    final = coset.propagate(circuit, observable).sum.to_qiskit()
    assert final.to_matrix() == close(unitary.conj().T @ observable.to_matrix() @ unitary)
    assert coset.propagate(QuantumCircuit(4), "Z0").sum.to_qiskit() == SparsePauliOp("IIIZ")
