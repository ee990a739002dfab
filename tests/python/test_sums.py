import functools
import itertools
import pickle

import coset
import numpy as np
import pytest
from qiskit.quantum_info import SparsePauliOp
from support import close

PAULIS = {"I": np.eye(2), "X": np.array([[0, 1], [1, 0]]), "Y": np.array([[0, -1j], [1j, 0]]), "Z": np.diag([1, -1])}


def dense(terms, qubits=3):
    total = np.zeros((2**qubits, 2**qubits), complex)
    for string, coefficient in terms:
        letters = {int(factor[1:]): factor[0] for factor in string.split() if factor != "I"}
        total += coefficient * functools.reduce(np.kron, [PAULIS[letters.get(qubit, "I")] for qubit in range(qubits)])
    return total


def random_sum(rng, is_complex=True, terms=20):
    coefficients = rng.normal(size=terms) + (1j * rng.normal(size=terms) if is_complex else 0)
    return coset.PauliSum.from_arrays(*rng.integers(2, size=(2, terms, 3)), coefficients)


@pytest.mark.parametrize("backend", coset.built_backends())
@pytest.mark.parametrize("seed", range(4))
def test_algebra_matches_dense_matrices(seed, backend):
    rng = np.random.default_rng(seed)
    a, b = random_sum(rng), random_sum(rng, seed % 2)
    left, right = dense(a), dense(b)
    assert dense(sum([2j * a - b / 2, -a])) == close(2j * left - 0.5 * right - left)
    assert dense(np.float64(2) * a.adjoint()) == close(2 * left.conj().T)
    assert dense(a.real() + 1j * a.imag()) == close(left)
    assert dense(a @ b) == close(left @ right)
    assert dense(coset.multiply(a, b, backend=backend)) == close(left @ right)
    assert dense(coset.commutator(a, b, backend=backend)) == close(left @ right - right @ left)
    assert coset.overlap(a, b, backend=backend) == close(np.trace(left.conj().T @ right) / 8)
    assert coset.to_sparse_matrix(a, 3, backend=backend).toarray() == close(left)
    merged = coset.merge_terms(a + a, backend=backend)
    assert dense(merged) == close(2 * left)
    assert merged.strings == list(dict.fromkeys(a.strings))
    assert coset.norms(a + a, backend=backend) == close((abs(merged.coefficients).sum(), np.linalg.norm(left) / 2**0.5))


@pytest.mark.parametrize("qubit_wise", [False, True])
def test_groups_commute_and_keep_each_term(qubit_wise):
    terms = random_sum(np.random.default_rng(0), False)
    groups = coset.commuting_groups(terms, qubit_wise=qubit_wise)
    assert sorted(itertools.chain(*groups)) == sorted(terms)
    assert len(groups) < len(terms)
    for group in groups:
        assert len(group.to_qiskit(3).group_commuting(qubit_wise)) == 1


def test_spectrum():
    assert coset.spectrum("3 X0 - 4 Z5 + 0.5 X0 Y1 Z2") == [(1, 2, close(5), -4), (3, 1, 0.5, 0.5)]
    assert coset.spectrum(coset.PauliSum()) == []


def test_spellings_and_round_trips(tmp_path):
    terms = coset.PauliSum("0.5 X0 Y2 - 2 Z1 + 3 I")
    assert list(terms) == [("X0 Y2", 0.5), ("Z1", -2), ("I", 3)]
    assert terms != coset.PauliSum("0.5 X0 Y2 - 2 Z1 + 4 I")
    (tmp_path / "sum.txt").write_text("0.5 X0 Y2\n-2 Z1\n3 I\n")
    x, z, coefficients = terms.to_arrays()
    assert (x + 2 * z).tolist() == [[1, 0, 3], [0, 2, 0], [0, 0, 0]]
    assert terms.to_qiskit() == SparsePauliOp(["YIX", "IZI", "III"], [0.5, -2, 3])
    for same in [
        coset.PauliSum(tmp_path / "sum.txt"),
        coset.PauliSum(str(tmp_path / "sum.txt")),
        coset.PauliSum({"Y2 X0": 0.5, "Z1": -2, "I": 3}),
        coset.PauliSum([("YIX", 0.5), ("IZI", -2 + 0j), ("III", 3)], qubit_order="right"),
        coset.PauliSum(terms.to_qiskit(5)),
        coset.PauliSum.from_arrays(x, z, coefficients),
        eval(repr(terms), vars(coset)),
        pickle.loads(pickle.dumps(terms)),
    ]:
        assert same == terms


def test_an_empty_sum():
    empty = coset.merge_terms("X0 - X0")
    assert (len(empty), empty.qubits, empty.strings) == (0, 0, [])
    assert not empty.to_qiskit(2).to_matrix().any()
    assert coset.expectation(coset.Circuit(1).add("t", [0]), empty).value == 0


def test_a_sum_never_changes():
    coefficients = np.ones(1)
    terms = coset.PauliSum.from_arrays([[1]], [[0]], coefficients)
    coefficients[0] = terms.to_arrays()[2][0] = 2
    with pytest.raises(ValueError, match="read-only"):
        terms.coefficients[0] = 2
    assert list(terms) == [("X0", 1)]


def test_imaginary_parts_may_cancel_in_an_observable():
    assert coset.expectation(coset.Circuit(1), [("Z0", 1 + 2j), ("Z0", 1 - 2j)]).value == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: coset.PauliSum("X0 + Q1"), "the sum:1:6"),
        (lambda: coset.PauliSum("absent.txt"), "absent.txt: "),
        (lambda: coset.PauliSum({"X0 Z0": 1}), "qubit 0"),
        (lambda: coset.PauliSum({"X0": 1, "X1": np.inf}), "term 1 is not a finite"),
        (lambda: coset.PauliSum({"X0": "1"}), "must be numbers"),
        (lambda: coset.PauliSum(["X0", "X1"]), "must list pairs"),
        (lambda: coset.PauliSum({"XX": 1, "X": 1}, qubit_order="left"), "not as long"),
        (lambda: coset.PauliSum("XX", qubit_order="big"), "'left' or 'right'"),
        (lambda: coset.PauliSum(np.eye(2)), "not numpy's ndarray"),
        (lambda: coset.PauliSum.from_arrays([[2]], [[0]], [1]), "one bit"),
        (lambda: coset.PauliSum.from_arrays([[1]], [[0]], [1, 2]), "1 strings"),
        (lambda: coset.PauliSum("X3").to_arrays(2), "at least 4"),
        (lambda: coset.to_sparse_matrix(SparsePauliOp("XZ")), "most significant"),
        (lambda: coset.to_sparse_matrix("X40"), "30"),
    ],
)
def test_wrong_sums(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_word_that_is_both_a_sum_and_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Z0").write_text("X1")
    with pytest.raises(ValueError, match="both a file and a Pauli sum"):
        coset.PauliSum("Z0")
    assert coset.PauliSum("Z0 ").strings == ["Z0"]


@pytest.mark.parametrize("source", ["XZ", {"XZ": 1}])
def test_a_function_without_an_order_says_where_to_give_it(source):
    with pytest.raises(ValueError, match="qubit_order='right'.*no such keyword.*coset.PauliSum") as caught:
        coset.merge_terms(source)
    assert "--" not in str(caught.value)
    assert coset.merge_terms(coset.PauliSum(source, qubit_order="right")) == coset.PauliSum("Z0 X1")
