"""The advice of the sum reader's refusals, followed in Python."""

import coset
import pytest

FLIPPED = coset.Circuit(3).add("x", [0])


def value(observable, **options):
    return coset.expectation(FLIPPED, observable, **options).value


def test_a_short_label_goes_on_the_first_qubits_through_a_pauli_sum():
    with pytest.raises(coset.InputError, match=r"the circuit has 3.*coset\.PauliSum\(SUM\)"):
        value("IZ", qubit_order="right")
    assert value(coset.PauliSum("IZ", qubit_order="right")) == -1


def test_the_codes_of_quest_take_either_order():
    with pytest.raises(coset.InputError, match="qubit_order='left' for QuEST 3, or qubit_order='right' for QuEST 4"):
        value("0.5 3 0 0")
    assert value("0.5 3 0 0", qubit_order="left") == -0.5
    assert value("0.5 3 0 0", qubit_order="right") == 0.5


def test_an_order_must_not_contradict_the_format():
    with pytest.raises(coset.InputError, match="leave out qubit_order='left'"):
        value('{"paulis": [["IIZ", 1]]}', qubit_order="left")
    assert value('{"paulis": [["IIZ", 1]]}') == -1
    assert value('[["IIZ", 1]]', qubit_order="left") == 1


def test_a_product_that_is_too_large_for_text_is_made_with_matmul():
    total = " + ".join(f"Z{qubit}" for qubit in range(1400))
    with pytest.raises(coset.InputError, match="with '@' in Python"):
        coset.PauliSum(f"({total})^2")
    assert len(coset.PauliSum(total) @ coset.PauliSum(total)) == 1 + 1400 * 1399 // 2
