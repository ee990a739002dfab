import json
import pickle
import threading

import coset
import h5py
import numpy as np
import pytest
import scipy.linalg
from qiskit.quantum_info import DensityMatrix, Statevector
from support import KICKED, close, exact, random_observable, scrambler

STEP = KICKED / "step.qasm"
ISING = "Z0 Z1 + 0.5 X0 + Z1 Z2 + 0.5 X1 + 0.3 Y2"


def numbers(steps):
    rows = [step if isinstance(step, dict) else vars(step) for step in steps]
    return [[row[name] for name in ("value", "terms", "dropped_l1", "dropped_l2")] for row in rows]


@pytest.mark.parametrize("backend", coset.built_backends())
@pytest.mark.parametrize(
    "options",
    [
        {"cutoff": 1e-3},
        {"max_weight": 5, "state": "+r1" * 42 + "0"},
        {"max_terms": 500, "max_terms_interval": 3, "reorder": True},
        {"cutoff": 3e-3, "noise": KICKED / "noise.json", "prepare": STEP, "direction": "schrodinger"},
    ],
    ids=lambda options: "-".join(options),
)
def test_the_command_gives_the_same_bits(command, options, backend):
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in options.items()]
    theirs = command("run", STEP, "--observable", "Z62", "--repeat", 4, *flags)
    ours = coset.expectation(str(STEP), "Z62", repeat=4, backend=backend, **options)
    assert numbers([*ours.steps, ours]) == numbers([*theirs["steps"], theirs])
    assert ours.dropped_l1 > 0


def test_several_observables_each_have_their_own_overlaps():
    circuit = coset.Circuit(1).add("rx", [0], [0.3])
    z, y = coset.expectation_values(circuit, ["Z0", "2 Y0"], repeat=3, overlap="Z0 + 10 Y0")
    cos, sin = np.cos([0.3, 0.6, 0.9]), np.sin([0.3, 0.6, 0.9])
    assert z.overlaps == close(np.transpose([cos, 10 * sin]))
    assert y.overlaps == close(np.transpose([-2 * sin, 20 * cos]))
    assert coset.expectation_values(circuit, []) == []


@pytest.mark.parametrize("is_pickled", [False, True])
def test_the_sum_answers_where_it_lies(is_pickled):
    rng = np.random.default_rng(0)
    circuit, observable, other = scrambler(3, rng), random_observable(3, rng), random_observable(3, rng)
    result = coset.propagate(circuit, observable)
    terms = pickle.loads(pickle.dumps(result)).sum if is_pickled else result.sum
    matrix = terms.to_qiskit().to_matrix()
    x, z, coefficients = terms.to_arrays()
    assert len(terms) == result.terms == len(coefficients)
    assert x.shape == z.shape == (result.terms, 3)
    assert (np.diff(abs(coefficients)) <= 0).all()
    assert terms.expectation() == result.value == close(exact(circuit, observable))
    assert terms.expectation(ones=[1]) == close(matrix[2, 2])
    mixed = DensityMatrix(np.eye(4) / 4).tensor(DensityMatrix.from_label("r"))
    assert terms.expectation([[0, 1, 0], [0, 0, 0], [0, 0, 0]]) == close(np.trace(matrix @ mixed.data))
    assert terms.l2_norm() == close(np.linalg.norm(observable.to_matrix()) / 8**0.5)
    assert terms.overlaps(other) == close([np.trace(matrix @ term.to_matrix()) / 8 for term in other])
    assert terms.overlap(other) == close(terms.overlaps(other).sum())
    assert coset.expectation(circuit.inverse(), terms).value == close(observable.to_matrix()[0, 0])


@pytest.mark.parametrize("group_terms", [False, True])
def test_evolve_approaches_the_exponential(group_terms):
    rng = np.random.default_rng(0)
    hamiltonian, observable, prepare = random_observable(3, rng, 6), random_observable(3, rng), scrambler(3, rng)
    result = coset.evolve(hamiltonian, observable, time=1, steps=20, order=4, group_terms=group_terms, prepare=prepare)
    assert result.times == close(np.arange(1, 21) / 20)
    for time, step in zip(result.times, result.steps, strict=True):
        state = Statevector(scipy.linalg.expm(-1j * time * hamiltonian.to_matrix()) @ Statevector(prepare).data)
        assert step.value == close(state.expectation_value(observable).real, 1e-4)


def test_evolve_on_more_qubits_than_the_hamiltonian_reaches():
    result = coset.evolve("IIX", "ZIZ", time=0.2, steps=1, qubits=3, qubit_order="right", ones=[2])
    assert result.value == close(-np.cos(0.4))


@pytest.mark.parametrize(("hamiltonian", "qubits"), [("X0 + Z4000000000", None), ("X0", 1_000_001)])
def test_evolve_keeps_to_the_limit_on_qubits(hamiltonian, qubits):
    with pytest.raises(ValueError, match="the limit is 1,000,000"):
        coset.evolve(hamiltonian, "Z0", time=1, steps=1, qubits=qubits, group_terms=True, ones=[0])


@pytest.mark.parametrize("hamiltonian", ["IIIX", {"IIIX": 1}])
def test_evolve_has_the_qubits_of_dense_labels(hamiltonian):
    keywords = {"time": 0.2, "steps": 1, "qubit_order": "right"}
    assert coset.evolve(hamiltonian, "ZIIZ", **keywords).value == close(np.cos(0.4))
    with pytest.raises(ValueError, match="the state has 5 qubits, but the circuit has 4"):
        coset.evolve(hamiltonian, "Z0", state="00001", **keywords)
    assert coset.evolve(hamiltonian, "Z0", state="00001", qubits=5, **keywords).value == close(-np.cos(0.4))


def test_the_phase_of_a_controlled_u_is_stated():
    text = "OPENQASM 3; qubit[2] q; h q[0]; ctrl @ U(pi, 0, pi) q[0], q[1];"
    with pytest.raises(coset.InputError, match="u_phase="):
        coset.expectation(text, "X0 X1")
    for u_phase, expected in (("qiskit", 1), ("spec", 0)):
        assert coset.expectation(text, "X0 X1", u_phase=u_phase).value == close(expected)
        assert coset.expectation(coset.parse_circuit(text, u_phase=u_phase), "X0 X1").value == close(expected)
    with pytest.raises(ValueError, match="u_phase must be 'spec' or 'qiskit'"):
        coset.parse_circuit(text, u_phase="")


def test_evolve_is_that_of_the_command(command):
    theirs = command("evolve", ISING, "--observable=Z1 Z3", "--time=2", "--steps=4", "--group-terms", "--state=0+01")
    ours = coset.evolve(ISING, "Z1 Z3", time=2, steps=4, group_terms=True, state="0+01")
    assert numbers(ours.steps) == numbers(theirs["steps"])


@pytest.mark.parametrize(
    ("flags", "options", "ended_by"),
    [
        ([], {}, "exact"),
        (
            ["--tolerance=3", "--cutoffs=0.5,0.05,0.005,0.0005"],
            {"tolerance": 3, "cutoffs": [0.5, 0.05, 0.005, 0.0005]},
            "tolerance",
        ),
        (["--max-seconds=0"], {"max_seconds": 0}, "time"),
        (["--cutoffs=0.1,0.01"], {"cutoffs": [0.1, 0.01]}, "cutoffs"),
    ],
)
def test_converge_is_that_of_the_command(command, flags, options, ended_by):
    theirs = command("converge", STEP, "--observable=20 Z62", "--repeat=4", *flags)
    ours = coset.converge(STEP, "20 Z62", repeat=4, **options)
    assert ours.ended_by == theirs["ended_by"] == ended_by
    assert numbers([*ours.runs, ours]) == numbers([*theirs["runs"], theirs])
    assert [(run.cutoff, run.norm_kept) for run in ours.runs] == [
        (run["cutoff"], close(run["norm_kept"])) for run in theirs["runs"]
    ]


def test_dropped_l1_ends_a_ladder_only_where_it_bounds_the_error():
    head = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; rx(0.3) q[0];'
    assert len(coset.converge(coset.parse_circuit(head + "ry(0.009) q[1];"), "Z1", tolerance=0.01).runs) == 1
    # The first cutoff drops 0.009 I, whose value each reset would have doubled.
    resets = coset.parse_circuit(head + "reset q[0]; reset q[1];")
    assert coset.converge(resets, "X0 + 0.009", direction="schrodinger", tolerance=0.01).value == close(0.036)


def test_the_default_ladder_of_a_tiny_observable_ends_at_zero():
    # The turn makes a term of the smallest double, which only a cutoff of 0 keeps.
    result = coset.converge(coset.Circuit(1).add("rx", [0], [0.0005]), "1e-320 Y0")
    assert (result.cutoff, result.value, result.ended_by) == (0, -5e-324, "exact")


def test_each_row_of_the_table_of_options_is_a_documented_keyword():
    names = {option.name for option in coset._core.option_table()}
    assert {"cutoff", "premerge"} <= names <= coset.Options.__annotations__.keys()
    assert [name for name in names if f" {name}: " not in coset.Options.__doc__] == []


def test_advice_names_keywords_and_leaves_quoted_text_alone():
    with pytest.raises(coset.InputError, match=r"give it one with parameters=\{'t': VALUE\}$"):
        coset.parse_circuit("OPENQASM 3; input float t; qubit q;")
    with pytest.raises(coset.InputError, match="^--qubit-order left.qasm"):
        coset.read_circuit("--qubit-order left.qasm")
    noise = {"rules": [{"channel": {"type": "pauli", "qubits": 2, "probabilities": {"XZ": 0.1}}}]}
    with pytest.raises(coset.InputError, match="which end is qubit 0; give each operator its qubit"):
        coset.expectation(coset.Circuit(2), "Z0", noise=noise)


def test_the_memory_budget(monkeypatch):
    options = {"repeat": 6, "backend": "serial"}
    with pytest.raises(coset.MemoryBudgetExceeded, match="budget of 4.0 MiB in step 5") as caught:
        coset.expectation(STEP, "Z62", memory_budget="4M", **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert numbers(error.steps) == numbers(coset.expectation(STEP, "Z62", repeat=4).steps)
    monkeypatch.setenv("COSET_MEMORY_BUDGET", "4 MiB")
    assert coset.expectation(STEP, "Z62", cutoff=error.suggested_cutoff, **options).peak_bytes <= 4 << 20
    assert coset.expectation(STEP, "Z62", raise_cutoff=True, **options).cutoff > 1e-12
    assert coset.converge(STEP, "Z62", **options).ended_by == "memory"


def test_reading_counts_against_the_memory_budget(tmp_path):
    loop = 'OPENQASM 3; include "stdgates.inc"; qubit q; for int i in [1:50000000] { rx(0.1) q; }'
    for circuit in (loop, "REPEAT 50000000 {\nH 0\n}\n"):
        with pytest.raises(coset.MemoryBudgetExceeded, match="reading the circuit takes more"):
            coset.expectation(circuit, "Z0", memory_budget="1M")
    (tmp_path / "sum.txt").write_text("0.5 Z0\n" * 1_000_000)
    with pytest.raises(coset.MemoryBudgetExceeded, match="reading a Pauli sum takes more"):
        coset.expectation(coset.Circuit(1), tmp_path / "sum.txt", memory_budget="1M")


@pytest.mark.parametrize("as_file", [False, True])
def test_a_noise_model_counts_against_the_memory_budget(tmp_path, as_file):
    """The text is within the budget, and its channels are not."""
    noise = {"rules": [{"channel": {"type": "depolarizing", "qubits": 4, "p": 0.01}, "gates": ["rx"]}] * 10_000}
    (tmp_path / "noise.json").write_text(json.dumps(noise))
    with pytest.raises(coset.MemoryBudgetExceeded, match="reading the noise model takes more"):
        coset.expectation(STEP, "Z0", noise=tmp_path / "noise.json" if as_file else noise, memory_budget="1M")


def test_grouping_terms_counts_against_the_memory_budget():
    pairs = [(f"{one}0 {other}{qubit}", 0.1) for one in "XYZ" for other in "XYZ" for qubit in range(1, 600)]
    options = {"time": 0.01, "steps": 1, "group_terms": True, "cutoff": 0.1, "memory_budget": "1M"}
    assert coset.evolve(pairs[::100], "Z0", **options).value == pytest.approx(1, abs=1e-3)
    with pytest.raises(coset.MemoryBudgetExceeded, match="grouping the terms of the Hamiltonian takes more"):
        coset.evolve(pairs, "Z0", **options)


def test_overlaps_count_against_the_memory_budget():
    with pytest.raises(coset.MemoryBudgetExceeded, match="1,000 overlaps for each of 300 steps") as caught:
        coset.expectation_values(
            coset.Circuit(1), ["Z0"] * 2, overlap=[("Z0", 1)] * 500, repeat=300, memory_budget="2M"
        )
    assert caught.value.suggested_cutoff == 0


def test_results_pickle():
    circuit = coset.Circuit(2)
    circuit.add("ry", [0], [circuit.add_parameter("a", 0.3)])
    for result in [
        coset.expectation(circuit, "X0", overlap="Z0"),
        coset.differentiate(circuit, "X0"),
        coset.converge(circuit, "X0"),
        coset.evolve(ISING, "Z0", time=1, steps=2),
    ]:
        copy = pickle.loads(pickle.dumps(result))
        assert type(copy) is type(result)
        np.testing.assert_equal(vars(copy) | {"sum": None}, vars(result) | {"sum": None})
    assert copy.sum.to_pauli_sum() == result.sum.to_pauli_sum()


def test_a_result_file_goes_to_the_command_and_back(command, tmp_path):
    ours = coset.evolve(ISING, "Z1", time=2, steps=3, overlap="Z0 + Z1", state="0+1", max_weight=2, cutoff=1e-3)
    coset.write_result(tmp_path / "ours.h5", ours)
    assert command("inspect", tmp_path / "ours.h5")["value"] == ours.value
    with h5py.File(tmp_path / "ours.h5") as file:
        assert file["sum/coefficient"][:].tolist() == ours.sum.to_arrays()[2].tolist()
        assert {*file["settings"], *file["settings"].attrs} - {"bloch"} <= ours.settings.keys()
    flags = ["--time=2", "--steps=3", "--overlap=Z0 + Z1", "--state=0+1", "--max-weight=2", "--cutoff=1e-3"]
    command("evolve", ISING, "--observable=Z1", *flags, "--output", tmp_path / "theirs.h5")
    for name in ("ours.h5", "theirs.h5"):
        read = coset.read_result(tmp_path / name)
        assert numbers(read.steps) == numbers(ours.steps)
        assert read.settings | {"circuit": ""} == ours.settings | {"circuit": ""}
        with pytest.warns(UserWarning, match="its sum was truncated"):
            assert read.sum.to_pauli_sum() == ours.sum.to_pauli_sum() == coset.PauliSum(tmp_path / name)
        assert (read.overlaps.tolist(), read.norm_kept) == (ours.overlaps.tolist(), ours.norm_kept)


def test_a_run_from_a_result_file_counts_what_that_had_dropped(tmp_path):
    coset.write_result(tmp_path / "first.h5", coset.propagate(STEP, "Z62", repeat=4, cutoff=0.1))
    with pytest.warns(UserWarning, match="its sum was truncated"):
        second = coset.expectation(STEP, tmp_path / "first.h5", cutoff=0.1)
    whole = coset.expectation(STEP, "Z62", repeat=5, cutoff=0.1)
    for run in (second, coset.expectation(STEP, coset.read_result(tmp_path / "first.h5").sum, cutoff=0.1)):
        assert (run.dropped_l1, run.norm_kept) == (close(whole.dropped_l1), close(whole.norm_kept))


def test_a_result_from_a_file_can_be_written_again(command, tmp_path):
    theirs = command("run", STEP, "--observable=Z62", "--repeat=2", "--gradient", "--output", tmp_path / "first.h5")
    coset.write_result(tmp_path / "second.h5", coset.read_result(tmp_path / "first.h5"))
    again = coset.read_result(tmp_path / "second.h5")
    assert again.gradient.tolist() == theirs["gradient"] == coset.differentiate(STEP, "Z62", repeat=2).gradient.tolist()
    assert again.sum.expectation() == theirs["value"]
    with pytest.raises(OSError, match="absent"):
        coset.write_result(tmp_path / "absent/result.h5", again)
    with pytest.raises(coset.InputError, match="step.qasm"):
        coset.read_result(STEP)


def test_callbacks_run_on_the_calling_thread_and_may_use_coset():
    steps, progress, threads = [], [], set()

    def on_step(step):
        steps.append(step)
        threads.add(threading.current_thread())
        assert coset.norms("3 X0 + 4 Z0").l2 == 5

    result = coset.expectation(STEP, "Z62", repeat=3, on_step=on_step, on_progress=progress.append)
    assert tuple(steps) == result.steps
    assert threads == {threading.current_thread()}
    assert progress[-1] == coset.Progress(3, 1, result.terms)


def test_an_exception_from_a_callback_ends_an_endless_run():
    with pytest.raises(ZeroDivisionError):
        coset.expectation(STEP, "Z62", repeat=10**9, max_terms=100, on_step=lambda step: 1 / 0)
    assert coset.expectation(coset.Circuit(1), "Z0").value == 1


def test_a_fault_in_a_file_has_its_place(tmp_path):
    (tmp_path / "bad.qasm").write_text("qreg q[2];\n  cx q[0];\n")
    with pytest.raises(coset.InputError, match="bad.qasm:2:3: gate 'cx' takes 2 qubits") as caught:
        coset.expectation(tmp_path / "bad.qasm", "Z0")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, str(error)) == (2, 3, str(caught.value))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutof": 1}, "no keyword 'cutof'; did you mean 'cutoff'"),
        ({"cutoff": -1}, "cutoff must be"),
        ({"cutoff": "1e-3"}, "cutoff must be a real number"),
        ({"repeat": 0}, "repeat must be at least 1"),
        ({"max_terms": 2.5}, "max_terms must be a whole number"),
        ({"max_terms_interval": 4}, "max_terms_interval needs max_terms"),
        ({"reorder": "no"}, "reorder must be True or False"),
        ({"direction": "forward"}, "direction must be 'heisenberg' or 'schrodinger'"),
        ({"exchange": "export_rows"}, "exchange must be 'auto' or 'regroup' or 'export'"),
        ({"memory_budget": "lots"}, "memory_budget must be a size"),
        ({"backend": "abacus"}, "no back end 'abacus'"),
        ({"state": "0"}, "state has 1 qubit, but the circuit has 2"),
        ({"state": "0x"}, "another character for qubit 1"),
        ({"state": [1, 0, 0, 0]}, "Bloch vectors.*prepare"),
        ({"state": "00", "ones": [0]}, "not both"),
        ({"ones": [2]}, "ones has qubit 2"),
        ({"ones": [False, True]}, "numbers of qubits"),
        ({"ones": [1, 1]}, "twice"),
        ({"prepare": coset.Circuit(1)}, "preparation has 1 qubit"),
        ({"overlap": {"Z2": 1}}, "overlap acts on qubit 2"),
        ({"noise": 0.1}, "noise must be"),
        ({"resume": True}, "need a checkpoint"),
        ({"communicator": 0}, "mpi4py"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        coset.expectation(coset.Circuit(2), "Z0", **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda circuit: circuit.add("cnot", [0, 1]), "'cnot' is not defined"),
        (lambda circuit: circuit.add("h", 0), r"qubits must be a list, such as \[0\]"),
        (lambda circuit: circuit.add("h", [-1]), "a qubit must be at least 0"),
        (lambda circuit: circuit.add("rx", [0], [1j]), "an angle must be a real number"),
        (lambda circuit: circuit.rotate(["X", "Y"], 1), "the axis must be a string"),
        (lambda circuit: circuit.rotate("X2", 1), "qubit 2"),
        (lambda circuit: circuit.apply(np.eye(2), [0]), "must be a coset.Channel"),
        (lambda circuit: coset.expectation(circuit, "Z2"), "qubit 2 is outside"),
        (lambda circuit: coset.expectation(None, "Z0"), "the circuit must be"),
        (lambda circuit: coset.expectation_values(circuit, "Z0"), "a list of sums"),
        (lambda circuit: coset.converge(circuit, "Z0", cutoff=1), "cannot be combined with cutoff"),
        (lambda circuit: coset.converge(circuit, "Z0", cutoffs=[1e-3, 1e-2]), "falling"),
        (lambda circuit: coset.differentiate(circuit, "Z0", max_terms=5), "max_terms"),
        (lambda circuit: coset.write_result("x.h5", coset.expectation(circuit, "Z0")), "propagate or evolve"),
    ],
)
def test_wrong_calls(call, message):
    circuit = coset.Circuit(2)
    with pytest.raises((ValueError, TypeError), match=message):
        call(circuit)
    assert len(circuit) == 0
