"""Reads the terms of a sum from text, files, lists and the operators of other packages."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._checks import QubitOrder, counted, is_instance, is_right, type_name
from ._engine import engine
from ._errors import InputError, warn_of_each
from ._fermions import is_fermionic, jordan_wigner
from ._foreign._operators import foreign_terms, is_foreign_operator
from ._terms import Terms

_DENSE_LABEL = re.compile(r"(?!I$)[IXYZ]+")
_BYTES_PER_TERM, _BYTES_PER_FACTOR = 250, 50  # counting all copies that are made of a sum before a run
_ORDER_ADVICE = "If this function has no such keyword, give it a coset.PauliSum, which has."
_LAYOUT_ADVICE = "If the circuit was transpiled, use observable.apply_layout(circuit.layout)."


class _ReaderOptions(NamedTuple):
    """What the readers of `_core` take after the text or the file."""

    qubits: int | None
    from_right: bool | None
    is_blocked: bool
    budget: int | None
    role: _core.Role


class Reading(NamedTuple):
    """What a text or a file holds."""

    terms: Terms
    width: int
    drives: list[_core.Drive]
    complex_sums: list[_core.ComplexPauliSum]


def is_qiskit_operator(source: object) -> bool:
    return is_instance(source, "qiskit.quantum_info", "SparsePauliOp", "Pauli", "SparseObservable")


def read_terms(
    source: Any, role: str, order: QubitOrder | None, qubits: int | None = None, budget: int | None = None
) -> Terms:
    """`role` is what errors call the sum. If it is for a run, that has `qubits` qubits and `budget` bytes."""
    return read_with_width(source, role, order, qubits, budget)[0]


def read_with_width(
    source: Any,
    role: str,
    order: QubitOrder | None,
    qubits: int | None = None,
    budget: int | None = None,
    is_blocked: bool = False,
) -> tuple[Terms, int]:
    """The terms, and the qubits that a Qiskit operator, dense labels or a molecule are for, or else 0."""
    width = 0
    from_right = is_right(order)
    if isinstance(source, str | os.PathLike):
        return _of_text_or_file(source, role, _ReaderOptions(qubits, from_right, is_blocked, budget, _core.Role.sum))[
            :2
        ]
    if is_qiskit_operator(source):
        _check_width(role, source.num_qubits, qubits)
        is_sparse = is_instance(source, "qiskit.quantum_info", "SparseObservable")
        return _of_sparse_observable(source, role, budget) if is_sparse else _of_qiskit(source), source.num_qubits

    if isinstance(getattr(source, "_terms", None), Terms):
        terms: Terms = source._terms
    elif is_instance(source, "openfermion", "QubitOperator"):
        strings = [" ".join(f"{pauli}{qubit}" for qubit, pauli in term) for term in source.terms]
        terms = Terms.of_strings(strings, list(source.terms.values()))
    elif is_fermionic(source):
        terms = jordan_wigner(source, role, budget)
    elif is_instance(source, "stim", "PauliString"):
        x, z = source.to_numpy()
        terms = Terms.of_bits(x[np.newaxis], z[np.newaxis], [source.sign])
    elif is_foreign_operator(source):
        terms = foreign_terms(source, role)
    elif isinstance(source, Mapping | list | tuple):
        terms, width = _of_pairs(
            source.items() if isinstance(source, Mapping) else source, role, from_right, qubits, budget
        )
    else:
        is_mappable = type(source).__module__.startswith(("openfermion", "ffsim"))
        advice = "; map it to qubits first, as with its package's jordan_wigner" if is_mappable else ""
        raise TypeError(f"{role} must be a Pauli sum, not {type_name(source)}{advice}")
    if qubits is not None and terms.reach() > qubits:
        raise ValueError(f"{role} acts on qubit {terms.reach() - 1}, but the circuit has {counted(qubits, 'qubit')}")
    return terms, width


def read_dynamics(source: Any, role: str, order: QubitOrder | None, budget: int | None, kind: _core.Role) -> Reading:
    """Reads any sum. A text or a file may also have drives, complex numbers or several jumps, as `kind` says."""
    if isinstance(source, str | os.PathLike):
        return _of_text_or_file(source, role, _ReaderOptions(None, is_right(order), False, budget, kind))
    terms, width = read_with_width(source, role, order, budget=budget)
    return Reading(terms, width, [], [terms.to_complex()] if kind != _core.Role.hamiltonian else [])


def _check_width(role: str, width: int, qubits: int | None) -> None:
    if qubits not in (None, width):
        raise ValueError(f"{role} is for {counted(width, 'qubit')}, but the circuit has {qubits:,}. {_LAYOUT_ADVICE}")


def _of_sparse_observable(operator: Any, role: str, budget: int | None) -> Terms:
    """Each projector doubles the strings of its term, and Qiskit ends the process if they do not fit."""
    starts = np.asarray(operator.boundaries, np.int64)
    projectors = np.diff(np.concatenate(([0], np.cumsum(np.asarray(operator.bit_terms) > 3)))[starts])
    if projectors.any():
        each = _BYTES_PER_TERM + _BYTES_PER_FACTOR * (np.diff(starts) - projectors / 2)
        free = _core.free_host_bytes()
        room = min(free, budget or free)
        if np.ldexp(each, np.minimum(projectors, 64)).sum() > room:
            raise ValueError(
                f"{role} has a term with projectors on {projectors.max()} qubits, which is 2^{projectors.max()} Pauli "
                f"strings, and its strings do not fit in {room // 2**20:,} MiB. Project fewer qubits in each term"
            )
        operator = operator.as_paulis()
    paulis = np.array([0, 2, 1, 3], np.uint8)[np.asarray(operator.bit_terms)]
    ends = np.array(operator.boundaries, np.int64)[1:]
    return Terms(ends, np.array(operator.indices, np.uint32), paulis, ends).with_coefficients(operator.coeffs)


def _of_qiskit(operator: Any) -> Terms:
    from qiskit.quantum_info import SparsePauliOp

    if not isinstance(operator, SparsePauliOp):
        operator = SparsePauliOp(operator)
    if operator.parameters:
        raise ValueError(f"the SparsePauliOp has the unbound parameter '{next(iter(operator.parameters))}'")
    phases = np.array([1, -1j, -1, 1j])[operator.paulis.phase]
    return Terms.of_bits(operator.paulis.x, operator.paulis.z, operator.coeffs * phases)


def _of_pairs(
    pairs: Iterable[Any], role: str, from_right: bool | None, qubits: int | None, budget: int | None
) -> tuple[Terms, int]:
    strings, coefficients, width = [], [], 0
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str)):
            raise TypeError(
                f"{role} must list pairs such as ('X0 Y3', 0.5), not {pair!r}; "
                "expectation_values and converge_values take several observables"
            )
        string, coefficient = pair
        if _DENSE_LABEL.fullmatch(string):
            if from_right is None:
                raise ValueError(
                    f"either end of the label {string!r} in {role} could be qubit 0; "
                    f"give qubit_order='right' for Qiskit's order, or qubit_order='left'. {_ORDER_ADVICE}"
                )
            _check_width(f"the label {string!r} in {role}", len(string), qubits)
            if width not in (0, len(string)):
                raise ValueError(f"the label {string!r} in {role} is not as long as those before it")
            width = len(string)
            letters = reversed(string) if from_right else string
            string = " ".join(f"{letter}{qubit}" for qubit, letter in enumerate(letters) if letter != "I")
        strings.append(string)
        coefficients.append(coefficient)
    return Terms.of_strings(strings, coefficients), width


def _of_reading(reading: "_core._Reading") -> Reading:
    warn_of_each(reading[2])
    terms = Terms.of_native(reading[0])._replace(dropped=reading[0].dropped, has_default_spins=reading[5])
    return Reading(terms, reading[1], *reading[3:5])


def _with_advice(error: InputError) -> InputError:
    if "but the circuit has" in str(error):
        error.args = (f"{error}. {_LAYOUT_ADVICE}",)
    elif "give qubit_order=" in str(error):
        error.args = (f"{error}. {_ORDER_ADVICE}",)
    return error


def _of_file(file: str | os.PathLike[str], options: _ReaderOptions) -> Reading:
    try:
        return _of_reading(engine.call(lambda: _core.read_pauli_sum(file, *options)))
    except InputError as error:
        raise _with_advice(error) from None


def _of_text_or_file(text: str | os.PathLike[str], role: str, options: _ReaderOptions) -> Reading:
    if not isinstance(text, str):
        return _of_file(text, options)
    try:
        reading = _core.parse_pauli_sum(text, *options)
    except InputError as error:
        if os.path.exists(text) or re.fullmatch(r".*[\w-]\.[A-Za-z]\w{1,3}", text):
            return _of_file(text, options)
        error.args = (str(error).replace("<text>", role, 1),)
        raise _with_advice(error) from None
    if os.path.isfile(text):
        raise ValueError(
            f"{role} {text!r} is both a file and a Pauli sum; write Path({text!r}) for the file, "
            f"or {text + ' '!r} for the sum"
        )
    return _of_reading(reading)
