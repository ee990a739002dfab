import coset
import numpy as np
import pytest
from coset.qiskit import EstimatorV2
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.circuit import Instruction, Parameter
from qiskit.circuit.library import PauliEvolutionGate, RXGate, iSwapGate
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import PTM, DensityMatrix, Kraus, SparsePauliOp, random_quantum_channel, random_unitary
from qiskit_aer import AerSimulator, noise
from support import close, random_observable, scrambler


def by_aer(circuit, observable, model):
    circuit = circuit.copy()
    circuit.save_expectation_value(observable, circuit.qubits)
    simulator = AerSimulator(method="density_matrix", noise_model=model, max_parallel_threads=1)
    return simulator.run(circuit, shots=1).result().data()["expectation_value"]


def check_model(circuit, model, reference=None):
    observable = random_observable(circuit.num_qubits, np.random.default_rng(0), 40)
    value = coset.expectation(circuit, observable, noise=model).value
    assert value == close(by_aer(reference or circuit, observable, model), 1e-8)
    assert value != close(coset.expectation(circuit, observable).value, 1e-5)


def lopsided_error(qubits, seed):
    return noise.QuantumError(Kraus(random_quantum_channel(2**qubits, seed=seed)))


@pytest.mark.parametrize(
    "error",
    [
        noise.depolarizing_error(0.2, 3),
        noise.pauli_error([("XIZ", 0.1), ("IYY", 0.2), ("III", 0.7)]),
        noise.PauliError(["XZ", "IY", "II"], [0.1, 0.2, 0.7]),
        noise.PauliLindbladError(["XIZ", "IYY", "ZII"], [0.1, 0.2, 0.05]),
        noise.thermal_relaxation_error(50, 70, 10, 0.1).expand(noise.thermal_relaxation_error(50, 30, 20)),
        noise.coherent_unitary_error(random_unitary(4, seed=1)),
        noise.reset_error(0.1, 0.2),
        lopsided_error(2, 1),
        Kraus(random_quantum_channel(4, seed=2)),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_in_the_circuit(error):
    rng = np.random.default_rng(0)
    circuit, observable = scrambler(4, rng), random_observable(4, rng, 40)
    targets = [2, 0, 3][: error.num_qubits]
    state = DensityMatrix(circuit).evolve(error if isinstance(error, Kraus) else error.to_quantumchannel(), targets)
    circuit.append(error, targets)
    assert coset.expectation(circuit, observable).value == close(state.expectation_value(observable).real)


def test_a_lindblad_error_is_read_by_its_generators():
    """No matrix or list of Pauli errors could hold this one."""
    qubits = 127
    rates = np.random.default_rng(0).uniform(0, 0.01, qubits)
    generators = SparsePauliOp.from_sparse_list([("X", [q], 1) for q in range(qubits)], qubits).paulis
    circuit = QuantumCircuit(qubits)
    circuit.append(noise.PauliLindbladError(generators, rates), range(qubits))
    assert coset.expectation(circuit, "Z3 Z100").value == close(np.exp(-2 * (rates[3] + rates[100])))


def test_errors_by_name_qubits_and_label():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(lopsided_error(2, 1), "cx")
    model.add_quantum_error(noise.pauli_error([("XI", 0.3), ("II", 0.7)]), "cx", [2, 0], warnings=False)
    model.add_all_qubit_quantum_error(noise.PauliLindbladError(["X", "Z"], [0.02, 0.05]), ["u", "rx"])
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.3), "special")
    model.add_all_qubit_quantum_error(noise.pauli_error([("X", 0.2), ("I", 0.8)]), "reset")
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 2), "unitary")
    rng = np.random.default_rng(0)
    circuit = scrambler(3, rng)
    circuit.reset(1)
    circuit.cx(2, 0)
    circuit.cx(0, 2)
    circuit.append(RXGate(0.4, label="special"), [1])
    circuit.append(RXGate(0.4, label="other"), [2])
    circuit.unitary(random_unitary(4, seed=1), [1, 0])
    check_model(circuit, model)


def test_gates_inside_definitions_take_noise():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 2), ["cx", "rzz"])
    circuit = QuantumCircuit(3)
    circuit.append(scrambler(3, np.random.default_rng(0)).to_gate(), [2, 0, 1])
    circuit.append(PauliEvolutionGate(SparsePauliOp(["IZZ", "XYY"]), 0.3), range(3))
    check_model(circuit, model, circuit.decompose())


def test_the_model_of_a_device_with_delays():
    device = GenericBackendV2(3, seed=1)
    circuit = transpile(scrambler(3, np.random.default_rng(0)), device, initial_layout=[0, 1, 2], optimization_level=0)
    circuit.delay(20, 1, unit="us")
    check_model(circuit, noise.NoiseModel.from_backend(device))


def test_errors_of_a_measurement_that_is_read():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.3), "measure")
    model.add_readout_error([[0.9, 0.1], [0.25, 0.75]], [0])
    circuit = QuantumCircuit(2, 1)
    circuit.ry(2.0, 0)
    circuit.measure(0, 0)
    with circuit.if_test((0, 1)):
        circuit.x(1)
    one = np.sin(1.0) ** 2 * 0.7
    recorded_one = 0.75 * one + 0.1 * (1 - one)
    results = coset.expectation_values(circuit, ["Z0", "Z1"], noise=model, state="00")
    assert [result.value for result in results] == close([1 - 2 * one, 1 - 2 * recorded_one])

    circuit.save_expectation_value(SparsePauliOp(["IZ", "ZI"], [1, 2]), [0, 1])
    sampled = AerSimulator(noise_model=model, seed_simulator=1).run(circuit, shots=5000).result().data()
    assert coset.expectation(circuit, "Z0 + 2 Z1", noise=model).value == close(sampled["expectation_value"], 0.12)


def test_errors_of_the_measurements_of_ibm():
    model = noise.NoiseModel()
    model.add_all_qubit_readout_error([[0.9, 0.1], [0.1, 0.9]])
    model.add_all_qubit_quantum_error(noise.pauli_error([("X", 0.2), ("I", 0.8)]), "reset")
    circuit = QuantumCircuit(2, 1)
    circuit.x(0)
    circuit.append(Instruction("measure_reset", 1, 1, []), [0], [0])
    with circuit.if_test((0, 1)):
        circuit.x(1)
    assert [one.value for one in coset.expectation_values(circuit, ["Z0", "Z1"], noise=model)] == close([0.6, -0.8])


def test_a_final_measurement_has_its_errors():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.3), "measure")
    model.add_all_qubit_readout_error([[0.9, 0.1], [0.25, 0.75]])
    circuit = QuantumCircuit(2, 1)
    circuit.ry(2.0, [0, 1])
    circuit.measure(0, 0)
    one = np.sin(1.0) ** 2 * 0.7
    expected = 1 - 2 * (0.75 * one + 0.1 * (1 - one))
    assert coset.expectation(circuit, "Z0 X1", noise=model).value == close(expected * np.sin(2.0))
    counts = AerSimulator(noise_model=model, seed_simulator=1).run(circuit, shots=20000).result().get_counts()
    assert expected == close((counts["0"] - counts["1"]) / 20000, 0.03)

    with pytest.raises(ValueError, match="X or Y on qubit 0.*remove_final_measurements"):
        coset.expectation(circuit, "Y0", noise=model)
    with pytest.raises(ValueError, match="a repeat ends in measurements with readout errors"):
        coset.expectation(circuit, "Z0", noise=model, repeat=2)
    rule = {"gates": ["measure"], "before": True, "channel": {"type": "amplitude_damping", "gamma": 0.3}}
    assert coset.expectation(circuit, "Z0", noise={"rules": [rule]}).value == close(1 - 2 * one)


def test_noise_after_a_final_measurement_leaves_it_final():
    circuit = QuantumCircuit(1, 1)
    circuit.h(0)
    circuit.measure(0, 0)
    circuit.append(noise.depolarizing_error(0.1, 1), [0])
    assert coset.expectation(circuit, "X0").value == close(0.9)


def model_with(gate, qubits=None):
    model, error = noise.NoiseModel(), noise.depolarizing_error(0.1, 2)
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 1), "u")
    for pair in qubits or ():
        model.add_quantum_error(error, gate, pair)
    if qubits is None:
        model.add_all_qubit_quantum_error(error, gate)
    return model


def test_a_model_that_misses_a_gate_on_several_qubits_is_refused():
    circuit, model = scrambler(3, np.random.default_rng(0)), model_with("cx")
    circuit.rzz(0.3, 0, 1)
    with pytest.raises(ValueError, match=r"no error for rzz on \[0, 1\].*to cx.*add_basis_gates\(\['rzz'\]\)"):
        coset.Circuit.from_qiskit(circuit, noise=model)
    check_model(transpile(circuit, basis_gates=["u", "cx"], optimization_level=0), model)
    model.add_basis_gates(["rzz"])
    check_model(circuit, model)

    labelled, reference = circuit.copy(), circuit.copy()
    circuit.iswap(0, 2)
    with pytest.raises(ValueError, match="no error for iswap.*label='exact'$"):
        coset.Circuit.from_qiskit(circuit, noise=model)
    labelled.append(iSwapGate(label="exact"), [0, 2])
    reference.unitary(iSwapGate().to_matrix(), [0, 2])
    check_model(labelled, model, reference)


def test_a_model_for_another_gate_or_other_pairs_is_refused():
    circuit = scrambler(3, np.random.default_rng(0))
    with pytest.raises(ValueError, match=r"no error for cx on \[0, 1\].*to ecr"):
        coset.expectation(circuit, "Z0", noise=model_with("ecr"))
    check_model(circuit, model_with("cx", [[0, 1]]))

    line, labelled = model_with("cx", [[0, 1], [1, 2]]), circuit.copy()
    circuit.cx(0, 2)
    with pytest.raises(ValueError, match=r"no error for cx on \[0, 2\].*coupling map.*label='exact'"):
        coset.expectation(circuit, "Z0", noise=line)
    labelled.cx(0, 2, label="exact")
    check_model(labelled, line)


def test_a_gate_is_not_exact_merely_for_its_label_or_its_place_in_the_basis():
    circuit, model = QuantumCircuit(2), model_with("ecr")
    circuit.ecr(0, 1)
    circuit.cx(0, 1)
    with pytest.raises(ValueError, match=r"no error for cx on \[0, 1\]"):
        coset.expectation(circuit, "Z0", noise=model)
    circuit, model = QuantumCircuit(2), model_with("cx")
    circuit.cz(0, 1)
    model.add_basis_gates(["cz"])
    with pytest.raises(ValueError, match="no error for cz.*label='exact'$"):
        coset.expectation(circuit, "Z0", noise=model)
    circuit.cx(0, 1)
    check_model(circuit, model)
    circuit.cx(0, 1, label="entangler")
    with pytest.raises(ValueError, match="the label 'entangler' keeps"):
        coset.expectation(circuit, "Z0", noise=model)


def test_a_model_that_matches_nothing_is_refused():
    circuit, readout = QuantumCircuit(2), noise.NoiseModel()
    circuit.h(0)
    readout.add_all_qubit_readout_error([[0.9, 0.1], [0.1, 0.9]])
    for model in (model_with("ecr"), readout):
        with pytest.raises(ValueError, match="matches nothing.*errors for (ecr, u|measure)"):
            coset.expectation(circuit, "Z1", noise=model)
    assert coset.expectation(circuit.measure_all(inplace=False), "Z1", noise=readout).value == close(0.8)


def test_a_model_is_for_the_preparation_too():
    start, circuit = scrambler(2, np.random.default_rng(0)), QuantumCircuit(2)
    circuit.h(0)
    observable, model = SparsePauliOp("XZ"), model_with("cx")
    result = EstimatorV2(noise=model, prepare=start).run([(circuit, observable)]).result()[0]
    assert result.data.evs == close(by_aer(start.compose(circuit), observable, model))


@pytest.mark.parametrize(("unit", "waits"), [("dt", [0, 100_000, 400_000]), ("us", [7.5, 30])])
def test_the_length_of_a_delay_as_a_parameter(unit, waits):
    model, observable = noise.NoiseModel.from_backend(GenericBackendV2(2, seed=1)), SparsePauliOp(["IZ", "IX"])
    circuit = QuantumCircuit(2)
    circuit.sx(0)
    circuit.delay(2 * Parameter("wait"), 0, unit)
    circuit.rz(Parameter("angle"), 0)
    values = [[0.4, wait] for wait in waits]
    expected = close([by_aer(circuit.assign_parameters(one), observable, model) for one in values], 1e-7)
    converted = coset.Circuit.from_qiskit(circuit, noise=model)
    assert [coset.expectation(converted, observable, parameters=one).value for one in values] == expected
    assert [coset.expectation(circuit, observable, parameters=one, noise=model).value for one in values] == expected
    assert EstimatorV2(noise=model).run([(circuit, observable, values)]).result()[0].data.evs == expected

    with pytest.raises(ValueError, match="no derivative by 'wait'.*assign_parameters"):
        coset.differentiate(converted, observable, parameters=values[0])
    with pytest.raises(ValueError, match="the delay of 2\\*wait"):
        coset.expectation(converted, observable, parameters=[0.4, -1])
    with pytest.raises(TypeError, match="change it in Qiskit"):
        converted.add("x", [0])


def test_a_delay_in_a_loop_has_its_noise():
    model, circuit = noise.NoiseModel.from_backend(GenericBackendV2(2, seed=1)), QuantumCircuit(2)
    circuit.x(0)
    plain = circuit.copy()
    plain.delay(30, 0, "us")
    with circuit.for_loop(range(3)):
        circuit.delay(10, 0, "us")
    assert coset.expectation(circuit, "Z0", noise=model).value == close(by_aer(plain, SparsePauliOp("IZ"), model), 1e-7)


def depolarized(*gates, qubits=2, p=0.1, **keys):
    return {"gates": list(gates), "channel": {"type": "depolarizing", "qubits": qubits, "p": p}} | keys


@pytest.mark.parametrize("export", [lambda circuit: circuit, qasm2.dumps, qasm3.dumps])
def test_a_rule_finds_every_copy_of_its_gate(export):
    rng = np.random.default_rng(0)
    circuit, observable = scrambler(3, rng), random_observable(3, rng, 30)
    for seed in range(3):
        layer = scrambler(2, rng)
        layer.name = "layer"
        circuit.unitary(random_unitary(2, seed=seed), [seed])
        circuit.unitary(random_unitary(4, seed=seed), [2, 0])
        circuit.append(layer.to_gate(), [1, 2])
    state = DensityMatrix.from_label("000")
    for instruction in circuit.data:
        qubits = [circuit.find_bit(qubit).index for qubit in instruction.qubits]
        state = state.evolve(instruction.operation, qubits)
        if instruction.name in ("layer", "unitary") and len(qubits) == 2:
            state = state.evolve(noise.depolarizing_error(0.1, 2).to_quantumchannel(), qubits)
    result = coset.expectation(export(circuit), observable, noise={"rules": [depolarized("layer", "unitary")]})
    assert result.value == close(state.expectation_value(observable).real, 1e-8)


def test_a_rule_does_not_come_before_a_matrix():
    circuit = QuantumCircuit(1)
    circuit.unitary([[0, 1], [1, 0]], [0])
    model = {"rules": [{"before": True, "channel": {"type": "amplitude_damping", "gamma": 0.3}}]}
    with pytest.raises(ValueError, match=r"before a UnitaryGate.*decompose\('unitary'\)"):
        coset.expectation(circuit, "Z0", noise=model)
    assert coset.expectation(circuit.decompose("unitary"), "Z0", noise=model).value == close(-1)


def test_an_aer_model_needs_a_qiskit_circuit():
    with pytest.raises(TypeError, match=r"from_qiskit\(circuit, noise=model\)"):
        coset.expectation(coset.Circuit(1), "Z0", noise=noise.NoiseModel())


def test_a_noisy_gradient():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.3), "rx")
    circuit = QuantumCircuit(1)
    circuit.rx(2 * Parameter("a"), 0)
    result = coset.differentiate(coset.Circuit.from_qiskit(circuit, noise=model), "Z0", parameters=[0.4])
    assert (result.value, *result.parameter_gradient) == close([0.7 * np.cos(0.8) + 0.3, -1.4 * np.sin(0.8)])


KRAUS = Kraus(random_quantum_channel(4, seed=3))


@pytest.mark.parametrize(
    ("channel", "error"),
    [
        (coset.Channel.depolarizing(0.2, 2), noise.depolarizing_error(0.2, 2)),
        (coset.Channel.dephasing(0.2), noise.pauli_error([("Z", 0.2), ("I", 0.8)])),
        (coset.Channel.amplitude_damping(0.3, 0.1), noise.amplitude_damping_error(0.3, 0.1)),
        (coset.Channel.pauli(2, {"X0 Z1": 0.2}), noise.pauli_error([("XZ", 0.2), ("II", 0.8)])),
        (coset.Channel.pauli_lindblad(2, "0.1 X0 + 0.3 Y1"), noise.PauliLindbladError(["XI", "IY"], [0.1, 0.3])),
        (coset.Channel.unitary(random_unitary(4, seed=1).data), random_unitary(4, seed=1)),
        (coset.Channel.kraus(KRAUS.data), KRAUS),
        (coset.Channel.transfer_matrix(PTM(KRAUS).data), KRAUS),
    ],
)
def test_own_channels_have_qubit_0_on_the_left(channel, error):
    rng = np.random.default_rng(0)
    source, observable = scrambler(3, rng), random_observable(3, rng, 30)
    targets = [2, 0][: channel.qubits]
    reference = error.to_quantumchannel() if hasattr(error, "to_quantumchannel") else error
    expected = DensityMatrix(source).evolve(reference, targets[::-1]).expectation_value(observable).real
    circuit = coset.Circuit.from_qiskit(source).apply(channel, targets)
    assert coset.expectation(circuit, observable).value == close(expected)


def test_a_qiskit_matrix_is_not_taken_in_the_wrong_order():
    with pytest.raises(TypeError, match="other way round"):
        coset.Channel.unitary(random_unitary(4, seed=1))


def test_rules_measurements_and_conditions():
    flip = coset.Channel.pauli(1, {"X0": 0.1})
    circuit = coset.Circuit(3).add_bits(1).add_noise(flip, gates=["measure"], before=True)
    circuit.add_noise(flip, gates=["x"], on=[1], targets=[2])
    circuit.add("x", [0]).measure(0, 0).add("x", [1]).only_if({0: True}).reset(0).add("x", [1]).without_noise()
    values = [result.value for result in coset.expectation_values(circuit, ["Z0", "Z1", "Z2"])]
    assert values == close([1, 0.8, 1 - 2 * 0.9 * 0.1])


def test_a_noise_dict_leaves_the_circuit_alone():
    circuit = coset.Circuit(1).add("x", [0])
    rule = {"gates": ["x"], "channel": {"type": "depolarizing", "qubits": 1, "p": 0.25}}
    assert coset.expectation(circuit, "Z0", noise={"rules": [rule]}).value == -0.75
    with pytest.raises(coset.InputError, match="rule 1 matches no gate, and no rule is for 'x' on \\[0\\]"):
        coset.expectation(circuit, "Z0", noise={"rules": [rule | {"gates": ["y"]}]})
    assert coset.expectation(circuit, "Z0").value == -1
